# KubeRay's CRD accepts this cluster. Not one of its workers would ever start.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: broken
spec:
  rayVersion: 2.52.0
  headGroupSpec:
    template:
      spec:
        containers:
        - name: ray-head
          image: rayproject/ray:2.52.0
          resources:
            limits: {cpu: 1, memory: 2Gi}
  workerGroupSpecs:
  - groupName: gpu_workers
    replicas: 2
    rayStartParams:
      num-cpus: 500m
    template:
      spec:
        containers:
        - name: ray-worker
          image: rayproject/ray:2.52.0
          resources:
            limits: {cpu: 4, memory: 8Gi, nvidia.com/gpu: 1}
          volumeMounts:
          - {name: dataset, mountPath: /data}
        volumes:
        - name: datasets
          persistentVolumeClaim: {claimName: datasets}
