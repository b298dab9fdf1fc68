# expect: flag
# rule: probe-cannot-pass
# path: spec.rayClusterConfig.headGroupSpec.template.spec.containers[0].readinessProbe
# why: KubeRay starts Serve only once the head is ready, and this head is ready only once Serve answers.
# evidence: read KubeRay 1.7.0 source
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
            readinessProbe:
              httpGet:
                path: /-/healthz
                port: 8000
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
