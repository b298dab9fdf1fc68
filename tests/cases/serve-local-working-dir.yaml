# expect: deny
# rule: serve-config-invalid
# path: spec.serveConfigV2
# why: Serve takes only a URI as working_dir, even when the folder is in the image.
# evidence: ran ServeDeploySchema of ray 2.9, 2.33, 2.52 and 2.61, which all refuse a bare path; 2.61 takes local:///srv/app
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
      runtime_env:
        working_dir: /srv/app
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
