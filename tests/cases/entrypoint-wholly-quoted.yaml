# expect: deny
# rule: entrypoint-invalid
# path: spec.entrypoint
# why: The quotes make one word of the command, and the cluster looks for a program of that name.
# evidence: ran KubeRay 1.7.0's submitter script, rebuilt from its source, in bash, quoted the result as ray 2.52 and 2.61 do, and ran it in sh
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: demo
spec:
  entrypoint: '"python main.py --epochs 3"'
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
