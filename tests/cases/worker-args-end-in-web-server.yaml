# expect: flag
# rule: ray-never-starts
# path: spec.workerGroupSpecs[0].template.spec.containers[0]
# why: The last step is a server that never returns, so the ray start after it never runs.
# evidence: ran the command that KubeRay 1.7.0 builds in bash, with stand-ins for the programs
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: demo
spec:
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
          args:
          - cd /srv/app && uvicorn status:api --port 9000
