# expect: flag
# rule: submitter-expands-variable
# path: spec.runtimeEnvYAML
# why: The submitter's shell empties the variable that Ray would fill in, so pip is sent to /requirements.txt.
# evidence: ran KubeRay 1.7.0's submitter script, rebuilt from its source, in bash
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: demo
spec:
  entrypoint: python main.py
  runtimeEnvYAML: |
    working_dir: s3://example-bucket/trainer.zip
    pip:
    - -r ${RAY_RUNTIME_ENV_CREATE_WORKING_DIR}/requirements.txt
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
