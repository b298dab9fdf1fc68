# expect: deny
# rule: temp-dir-too-long
# path: spec.headGroupSpec.rayStartParams
# why: Ray adds at least 58 bytes for its sockets, and a socket path may have 107.
# evidence: ran ray 2.52 and 2.61 validate_socket_filepath on the shortest socket path that it can give
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: demo
spec:
  rayVersion: 2.52.0
  headGroupSpec:
    rayStartParams:
      temp-dir: /tmp/scratch/recommendation-ranking/nightly-training/ray-temp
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
