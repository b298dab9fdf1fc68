# expect: allow
# path: spec.headGroupSpec.template.spec.containers[0].volumeMounts
# why: Neither mount covers /home/ray/anaconda3.
# evidence: read the Dockerfile of Ray's base image, which installs into /home/ray/anaconda3
# quiet: mount-hides-ray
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
          volumeMounts:
          - name: cache
            mountPath: /home/ray/.cache
          - name: cache
            mountPath: /home/ray-results
            subPath: results
        volumes:
        - name: cache
          emptyDir: {}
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
