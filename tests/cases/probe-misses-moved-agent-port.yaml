# expect: flag
# rule: probe-cannot-pass
# path: spec.workerGroupSpecs[0].template.spec.containers[0].readinessProbe
# why: The agent was moved to 52400, and KubeRay leaves the user's probe on 52365.
# evidence: read ray 2.52 and KubeRay 1.7.0 source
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
    rayStartParams:
      dashboard-agent-listen-port: '52400'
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
          readinessProbe:
            exec:
              command:
              - bash
              - -c
              - wget -q -O- http://localhost:52365/api/local_raylet_healthz | grep success
