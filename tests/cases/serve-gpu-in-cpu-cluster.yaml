# expect: warn
# rule: replica-does-not-fit
# path: spec.serveConfigV2
# why: No pod asks for a GPU, so the replica waits forever unless the node exposes one unasked.
# evidence: ran ray 2.52 autoscaler config for the size of each pod, and compared the request
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: demo
spec:
  serveConfigV2: |
    applications:
    - name: demo
      import_path: demo:app
      route_prefix: /
      deployments:
      - name: Model
        ray_actor_options: {num_cpus: 1, num_gpus: 0.5}
  rayClusterConfig:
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
