# expect: allow
# path: spec.submitterPodTemplate
# why: The submitter has its own pull secret, and mounts the folder that it uploads.
# evidence: read KubeRay 1.7.0 source and ray 2.52 job submission
# quiet: submitter-lacks-files
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: demo
spec:
  entrypoint: python main.py
  runtimeEnvYAML: |
    working_dir: /mnt/code
  submitterPodTemplate:
    spec:
      restartPolicy: Never
      containers:
      - name: submitter
        image: registry.example.com/ml/ray:2.52.0
        volumeMounts:
        - name: code
          mountPath: /mnt/code
      imagePullSecrets:
      - name: registry-login
      volumes:
      - name: code
        configMap:
          name: trainer-code
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: 2.52.0
    headGroupSpec:
      rayStartParams: {}
      template:
        spec:
          containers:
          - name: ray-head
            image: registry.example.com/ml/ray:2.52.0
            resources:
              requests:
                cpu: '2'
                memory: 4Gi
              limits:
                cpu: '2'
                memory: 4Gi
          imagePullSecrets:
          - name: registry-login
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
            image: registry.example.com/ml/ray:2.52.0
            resources:
              requests:
                cpu: '2'
                memory: 4Gi
              limits:
                cpu: '2'
                memory: 4Gi
          imagePullSecrets:
          - name: registry-login
