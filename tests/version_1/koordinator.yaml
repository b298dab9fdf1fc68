apiVersion: ray.io/v1
kind: RayCluster
metadata:
  annotations: {raygate.io/autoscaler-defaults: 'idleTimeoutSeconds,resources,upscalingMode', raygate.io/scheduling: '{"scheduler":"koordinator","gang":true,"via":"podGroup","mode":"Strict","schedulerName":"koord-scheduler"}'}
  labels: {ray.io/scheduler-name: koordinator}
  name: koordinator
  uid: 3833374f-9e47-4e70-b428-e3256f36788f
spec:
  autoscalerOptions:
    idleTimeoutSeconds: 60
    resources:
      limits: {cpu: 500m, memory: 512Mi}
      requests: {cpu: 500m, memory: 512Mi}
    upscalingMode: Default
  enableInTreeAutoscaling: true
  headGroupSpec:
    rayStartParams: {}
    template:
      spec:
        containers:
        - image: rayproject/ray:2.52.0
          name: ray-head
          resources:
            limits: {cpu: '2', memory: 4Gi}
  rayVersion: 2.52.0
  upgradeStrategy: {type: Recreate}
  workerGroupSpecs:
  - groupName: workers
    maxReplicas: 3
    minReplicas: 1
    numOfHosts: 1
    priority: 0
    rayStartParams: {}
    replicas: 1
    scaleStrategy: {}
    template:
      spec:
        containers:
        - image: rayproject/ray:2.52.0
          name: ray-worker
          resources:
            limits: {cpu: '2', memory: 4Gi}
  - groupName: spot
    maxReplicas: 3
    minReplicas: 0
    numOfHosts: 1
    priority: 0
    rayStartParams: {}
    replicas: 1
    scaleStrategy: {}
    template:
      spec:
        containers:
        - image: rayproject/ray:2.52.0
          name: ray-worker
          resources:
            limits: {cpu: '2', memory: 4Gi}
---
apiVersion: scheduling.sigs.k8s.io/v1alpha1
kind: PodGroup
metadata:
  annotations: {gang.scheduling.koordinator.sh/groups: '["default/ray-koordinator-headgroup","default/ray-koordinator-workers"]',
    gang.scheduling.koordinator.sh/match-policy: once-satisfied, gang.scheduling.koordinator.sh/mode: Strict,
    raygate.io/applied: '{"annotations":["gang.scheduling.koordinator.sh/groups","gang.scheduling.koordinator.sh/match-policy","gang.scheduling.koordinator.sh/mode"],"labels":["app.kubernetes.io/managed-by","ray.io/cluster"],"spec":["minMember"],"queue":null}'}
  labels: {app.kubernetes.io/managed-by: raygate, ray.io/cluster: koordinator}
  name: ray-koordinator-headgroup
  ownerReferences:
  - {apiVersion: ray.io/v1, blockOwnerDeletion: true, controller: true, kind: RayCluster, name: koordinator,
    uid: 3833374f-9e47-4e70-b428-e3256f36788f}
  uid: 17891297-8b2f-4f78-b978-c796f7e4f05d
spec: {minMember: 1}
---
apiVersion: scheduling.sigs.k8s.io/v1alpha1
kind: PodGroup
metadata:
  annotations: {gang.scheduling.koordinator.sh/match-policy: once-satisfied, gang.scheduling.koordinator.sh/mode: Strict,
    raygate.io/applied: '{"annotations":["gang.scheduling.koordinator.sh/match-policy","gang.scheduling.koordinator.sh/mode"],"labels":["app.kubernetes.io/managed-by","ray.io/cluster"],"spec":["minMember"],"queue":null}'}
  labels: {app.kubernetes.io/managed-by: raygate, ray.io/cluster: koordinator}
  name: ray-koordinator-spot
  ownerReferences:
  - {apiVersion: ray.io/v1, blockOwnerDeletion: true, controller: true, kind: RayCluster, name: koordinator,
    uid: 3833374f-9e47-4e70-b428-e3256f36788f}
  uid: 2199277f-739b-47b4-856b-ec6bec89087b
spec: {minMember: 0}
---
apiVersion: scheduling.sigs.k8s.io/v1alpha1
kind: PodGroup
metadata:
  annotations: {gang.scheduling.koordinator.sh/groups: '["default/ray-koordinator-headgroup","default/ray-koordinator-workers"]',
    gang.scheduling.koordinator.sh/match-policy: once-satisfied, gang.scheduling.koordinator.sh/mode: Strict,
    raygate.io/applied: '{"annotations":["gang.scheduling.koordinator.sh/groups","gang.scheduling.koordinator.sh/match-policy","gang.scheduling.koordinator.sh/mode"],"labels":["app.kubernetes.io/managed-by","ray.io/cluster"],"spec":["minMember"],"queue":null}'}
  labels: {app.kubernetes.io/managed-by: raygate, ray.io/cluster: koordinator}
  name: ray-koordinator-workers
  ownerReferences:
  - {apiVersion: ray.io/v1, blockOwnerDeletion: true, controller: true, kind: RayCluster, name: koordinator,
    uid: 3833374f-9e47-4e70-b428-e3256f36788f}
  uid: 95de050f-6b86-4d7d-851b-34a8dc1b36fa
spec: {minMember: 1}
---
apiVersion: v1
kind: Pod
metadata:
  name: koordinator-head-flw7d
  generateName: koordinator-head-
  uid: c772a474-87b1-403d-bbbf-a3eedb35d732
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/managed-by: raygate, app.kubernetes.io/name: kuberay,
    pod-group.scheduling.sigs.k8s.io: ray-koordinator-headgroup, ray.io/cluster: koordinator, ray.io/group: headgroup,
    ray.io/identifier: koordinator-head, ray.io/is-ray-node: 'yes', ray.io/node-type: head}
  annotations: {ray.io/ft-enabled: 'false', raygate.io/spec-hash: 22a797ed56ce3941}
  ownerReferences:
  - {apiVersion: ray.io/v1, kind: RayCluster, name: koordinator, uid: 3833374f-9e47-4e70-b428-e3256f36788f,
    controller: true, blockOwnerDeletion: true}
spec:
  schedulerName: koord-scheduler
  containers:
  - {name: ray-head, image: 'rayproject/ray:2.52.0'}
---
apiVersion: v1
kind: Pod
metadata:
  name: koordinator-spot-worker-lgtpw
  generateName: koordinator-spot-worker-
  uid: 711c412b-c206-4899-aba3-1d57af265fd2
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/managed-by: raygate, app.kubernetes.io/name: kuberay,
    pod-group.scheduling.sigs.k8s.io: ray-koordinator-spot, ray.io/cluster: koordinator, ray.io/group: spot,
    ray.io/identifier: koordinator-worker, ray.io/is-ray-node: 'yes', ray.io/node-type: worker, ray.io/worker-group-replica-index: '0'}
  annotations: {raygate.io/spec-hash: 22a797ed56ce3941}
  ownerReferences:
  - {apiVersion: ray.io/v1, kind: RayCluster, name: koordinator, uid: 3833374f-9e47-4e70-b428-e3256f36788f,
    controller: true, blockOwnerDeletion: true}
spec:
  schedulerName: koord-scheduler
  containers:
  - {name: ray-worker, image: 'rayproject/ray:2.52.0'}
---
apiVersion: v1
kind: Pod
metadata:
  name: koordinator-workers-worker-wsjmm
  generateName: koordinator-workers-worker-
  uid: c395e3bc-23b0-400d-b6e8-98b549763816
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/managed-by: raygate, app.kubernetes.io/name: kuberay,
    pod-group.scheduling.sigs.k8s.io: ray-koordinator-workers, ray.io/cluster: koordinator, ray.io/group: workers,
    ray.io/identifier: koordinator-worker, ray.io/is-ray-node: 'yes', ray.io/node-type: worker, ray.io/worker-group-replica-index: '0'}
  annotations: {raygate.io/spec-hash: 22a797ed56ce3941}
  ownerReferences:
  - {apiVersion: ray.io/v1, kind: RayCluster, name: koordinator, uid: 3833374f-9e47-4e70-b428-e3256f36788f,
    controller: true, blockOwnerDeletion: true}
spec:
  schedulerName: koord-scheduler
  containers:
  - {name: ray-worker, image: 'rayproject/ray:2.52.0'}
