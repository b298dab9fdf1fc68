# An autoscaling cluster whose GPU replicas span two hosts each. It says nothing of a scheduler:
# the policy chooses one, and raygate sizes the gang.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: training
spec:
  rayVersion: 2.52.0
  enableInTreeAutoscaling: true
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
  - groupName: gpu
    minReplicas: 1
    maxReplicas: 4
    numOfHosts: 2
    template:
      spec:
        containers:
        - name: ray-worker
          image: rayproject/ray:2.52.0-gpu
          resources:
            limits: {cpu: 4, memory: 8Gi, nvidia.com/gpu: 1}
  - groupName: spot
    maxReplicas: 10
    template:
      spec:
        containers:
        - name: ray-worker
          image: rayproject/ray:2.52.0
          resources:
            limits: {cpu: 2, memory: 4Gi}
