# expect: warn
# rule: serve-key-ignored
# path: spec.serveConfigV2
# why: max_concurrent_queries became max_ongoing_requests, and the old name is ignored without an error.
# evidence: ran ServeDeploySchema: ray 2.32 keeps the key, and 2.33, 2.52 and 2.61 drop it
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
      deployments:
      - name: Model
        max_concurrent_queries: 40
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
