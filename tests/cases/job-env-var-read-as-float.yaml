# expect: deny
# rule: job-input-invalid
# path: spec.runtimeEnvYAML
# why: KubeRay's YAML reader takes 3e-4 for a number (PyYAML does not), and Ray accepts only strings in env_vars.
# evidence: converted with kubectl 1.34, which has the same YAML library, then ran ray 2.52 and 2.61 RuntimeEnv
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: demo
spec:
  entrypoint: python main.py
  runtimeEnvYAML: |
    env_vars:
      STAGE: train
      LEARNING_RATE: 3e-4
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
