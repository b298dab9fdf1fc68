# Each goes to the releases that its annotation lists.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: 0-plain-but-with-a-name-that-is-too-long-for-a-service
  annotations: {recorded-with: "1.3"}
spec:
  headGroupSpec:
    rayStartParams: {}
    template:
      spec:
        containers:
        - {name: ray, image: "rayproject/ray:2.46.0"}
  workerGroupSpecs:
  - groupName: crossed
    minReplicas: 3
    maxReplicas: 2
    numOfHosts: 0
    rayStartParams: {labels: '''{"zone": "a"}'''}
    template:
      spec:
        containers:
        - {name: ray, image: "rayproject/ray:2.46.0"}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: devices
  annotations: {recorded-with: 1.3 1.7}
spec:
  rayVersion: 2.53.0
  enableInTreeAutoscaling: true
  autoscalerOptions:
    resources: {limits: {cpu: "1", memory: 1Gi}}
    env: [{name: AUTOSCALER_MAX_NUM_FAILURES, value: "9"}]
  headGroupSpec:
    rayStartParams: {num-cpus: "0", include-log-monitor: "true", disable-usage-stats: "true"}
    template:
      metadata: {labels: {team: vision}}
      spec:
        containers:
        - name: ray
          image: rayproject/ray:2.53.0
          resources: {limits: {cpu: "2", memory: 4Gi}}
          ports:
          - {name: gcs, containerPort: 6379}
          - {name: dashboard, containerPort: 8265}
  workerGroupSpecs:
  - groupName: mig
    minReplicas: 1
    maxReplicas: 4
    rayStartParams: {plasma-directory: /scratch}
    template:
      spec:
        containers:
        - name: ray
          image: rayproject/ray:2.53.0-gpu
          command: [pip, install]
          args: [torch]
          resources:
            requests: {cpu: 1500m, memory: 8Gi}
            limits: {nvidia.com/mig-1g.10gb: 2}
  - groupName: tpu
    replicas: 1
    minReplicas: 1
    maxReplicas: 2
    numOfHosts: 2
    rayStartParams: {}
    template:
      spec:
        initContainers:
        - {name: fetch, image: busybox}
        containers:
        - name: ray
          image: rayproject/ray:2.53.0
          env: [{name: SITE, value: own}]
          resources: {limits: {cpu: "8", memory: 16G, google.com/tpu: 4}}
---
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: guarded
  annotations: {recorded-with: "1.7"}
spec:
  rayVersion: 2.56.0
  enableInTreeAutoscaling: true
  autoscalerOptions: {version: v2}
  authOptions: {mode: token}
  gcsFaultToleranceOptions:
    redisAddress: redis:6379
    externalStorageNamespace: guarded
    redisPassword: {valueFrom: {secretKeyRef: {name: redis, key: password}}}
  headGroupSpec:
    template:
      spec:
        containers:
        - {name: ray, image: "rayproject/ray:2.56.0", resources: {limits: {memory: 4Gi}}}
  workerGroupSpecs:
  - groupName: labelled
    minReplicas: 1
    maxReplicas: 2
    labels: {zone: a}
    resources: {CPU: "3", licences: "2"}
    template:
      spec:
        containers:
        - {name: ray, image: "rayproject/ray:2.56.0", resources: {limits: {cpu: "4"}}}
---
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: train
  annotations: {recorded-with: 1.3 1.7}
spec:
  entrypoint: python train.py
  rayClusterSpec:
    rayVersion: 2.46.0
    headGroupSpec:
      rayStartParams: {port: "6380"}
      template:
        spec:
          containers:
          - {name: ray, image: "rayproject/ray:2.46.0", resources: {limits: {cpu: "1"}}}
    workerGroupSpecs:
    - groupName: cpu
      replicas: 2
      numOfHosts: 0
      rayStartParams: {}
      template:
        spec:
          containers:
          - {name: ray, image: "rayproject/ray:2.46.0", resources: {limits: {nvidia.com/gpu: 1}}}
---
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: chat
  annotations: {recorded-with: 1.3 1.7}
spec:
  serveConfigV2: "applications: [{name: chat, import_path: 'chat:app'}]"
  rayClusterConfig:
    rayVersion: 2.53.0
    headGroupSpec:
      rayStartParams: {}
      template:
        spec:
          containers:
          - {name: ray, image: "rayproject/ray:2.53.0"}
    workerGroupSpecs:
    - groupName: cpu
      replicas: 1
      rayStartParams: {}
      template:
        spec:
          containers:
          - {name: ray, image: "rayproject/ray:2.53.0"}
