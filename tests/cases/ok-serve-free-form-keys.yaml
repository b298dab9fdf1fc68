# expect: allow
# path: spec.serveConfigV2
# why: args and user_config belong to the application, so any key is legal in them.
# evidence: ran ray 2.52 and 2.61 ServeDeploySchema
# quiet: serve-key-ignored
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: demo
spec:
  serveConfigV2: |
    applications:
    - name: demo
      import_path: demo:app
      route_prefix: /
      args:
        importPath: models/small
        working_dir: /srv/app
      deployments:
      - name: Model
        user_config:
          numReplicas: 3
          max_concurrent_queries: 40
          env_vars: {RETRIES: 2}
  rayClusterConfig:
    rayVersion: 2.52.0
    headGroupSpec:
      rayStartParams: {}
      template:
        spec:
          containers:
          - name: ray-head
            image: rayproject/ray:2.52.0
            resources:
              requests:
                cpu: '2'
                memory: 4Gi
              limits:
                cpu: '2'
                memory: 4Gi
    workerGroupSpecs:
    - groupName: workers
      replicas: 1
      minReplicas: 1
      maxReplicas: 1
      rayStartParams: {}
      template:
        spec:
          containers:
          - name: ray-worker
            image: rayproject/ray:2.52.0
            resources:
              requests:
                cpu: '2'
                memory: 4Gi
              limits:
                cpu: '2'
                memory: 4Gi
