# expect: deny
# rule: job-input-invalid
# path: spec.runtimeEnvYAML
# why: A remote working_dir must be an archive, and this is a Git address.
# evidence: ran ray 2.52 and 2.61 RuntimeEnv; 2.52 takes .zip, and 2.61 also .tar.gz, .tgz and .tar.xz
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: demo
spec:
  entrypoint: python main.py
  runtimeEnvYAML: |
    working_dir: https://git.example.com/ml/trainer.git
  shutdownAfterJobFinishes: true
  rayClusterSpec:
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
