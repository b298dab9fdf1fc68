# expect: flag
# rule: submitter-lacks-files
# path: spec.runtimeEnvYAML
# why: A local working_dir is uploaded from the submitter, and only the head mounts this folder.
# evidence: read KubeRay 1.7.0 source; ran ray 2.52 and 2.61 RuntimeEnv without the folder
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: demo
spec:
  entrypoint: python main.py
  runtimeEnvYAML: |
    working_dir: /mnt/code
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
            volumeMounts:
            - name: code
              mountPath: /mnt/code
          volumes:
          - name: code
            configMap:
              name: trainer-code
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
