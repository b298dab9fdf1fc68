# expect: deny
# rule: autoscaler-lacks-token
# path: spec.headGroupSpec.template.spec.automountServiceAccountToken
# why: The autoscaler reads the service account's token to reach the API server, and the head pod has none.
# evidence: read KubeRay 1.7.0 source and ray 2.52 load_k8s_secrets; 2.61 can take a client certificate instead
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: demo
spec:
  rayVersion: 2.52.0
  enableInTreeAutoscaling: true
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
        automountServiceAccountToken: false
  workerGroupSpecs:
  - groupName: workers
    replicas: 1
    minReplicas: 1
    maxReplicas: 3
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
