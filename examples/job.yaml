# A job on a cluster of its own, which is deleted ten minutes after the job ends.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: tune
spec:
  entrypoint: python -m tune --trials 20
  runtimeEnvYAML: |
    working_dir: https://example.com/releases/tune-1.4.zip
    env_vars:
      LEARNING_RATE: "3e-4"
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 600
  rayClusterSpec:
    rayVersion: 2.52.0
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"
      template:
        spec:
          containers:
          - name: ray-head
            image: rayproject/ray:2.52.0
            resources:
              limits: {cpu: 2, memory: 4Gi}
    workerGroupSpecs:
    - groupName: trials
      replicas: 2
      template:
        spec:
          containers:
          - name: ray-worker
            image: rayproject/ray:2.52.0
            resources:
              limits: {cpu: 4, memory: 8Gi}
