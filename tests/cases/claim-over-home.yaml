# expect: warn
# rule: mount-hides-ray
# path: spec.headGroupSpec.template.spec.containers[0].volumeMounts[0]
# why: The claim hides the image's Python and Ray, unless someone has copied them into it.
# evidence: read the Dockerfile of Ray's base image, which installs into /home/ray/anaconda3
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
          - name: homes
            mountPath: /home/
        volumes:
        - name: homes
          persistentVolumeClaim:
            claimName: team-homes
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
