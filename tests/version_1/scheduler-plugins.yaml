apiVersion: ray.io/v1
kind: RayCluster
metadata:
  annotations: {raygate.io/autoscaler-defaults: 'idleTimeoutSeconds,resources,upscalingMode', raygate.io/scheduling: '{"scheduler":"scheduler-plugins","gang":true,"via":"podGroup","schedulerName":"scheduler-plugins-scheduler"}'}
  labels: {ray.io/scheduler-name: scheduler-plugins}
  name: scheduler-plugins
  uid: a70d6883-1528-4d53-8651-383d89f7f387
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
apiVersion: scheduling.x-k8s.io/v1alpha1
kind: PodGroup
metadata:
  annotations: {raygate.io/applied: '{"annotations":[],"labels":["app.kubernetes.io/managed-by","ray.io/cluster"],"spec":["minMember","minResources"],"queue":null}'}
  labels: {app.kubernetes.io/managed-by: raygate, ray.io/cluster: scheduler-plugins}
  name: scheduler-plugins
  ownerReferences:
  - {apiVersion: ray.io/v1, blockOwnerDeletion: true, controller: true, kind: RayCluster, name: scheduler-plugins,
    uid: a70d6883-1528-4d53-8651-383d89f7f387}
  uid: 264de742-3bb8-40e9-b5c2-e9a5fcb42f69
spec:
  minMember: 2
  minResources: {cpu: 4500m, memory: 8704Mi}
---
apiVersion: v1
kind: Pod
metadata:
  name: scheduler-plugins-head-dtcgd
  generateName: scheduler-plugins-head-
  uid: f02f1793-8dbc-4f80-816f-8e0e995dbbb0
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/managed-by: raygate, app.kubernetes.io/name: kuberay,
    ray.io/cluster: scheduler-plugins, ray.io/group: headgroup, ray.io/identifier: scheduler-plugins-head,
    ray.io/is-ray-node: 'yes', ray.io/node-type: head, scheduling.x-k8s.io/pod-group: scheduler-plugins}
  annotations: {ray.io/ft-enabled: 'false', raygate.io/spec-hash: 22a797ed56ce3941}
  ownerReferences:
  - {apiVersion: ray.io/v1, kind: RayCluster, name: scheduler-plugins, uid: a70d6883-1528-4d53-8651-383d89f7f387,
    controller: true, blockOwnerDeletion: true}
spec:
  schedulerName: scheduler-plugins-scheduler
  containers:
  - {name: ray-head, image: 'rayproject/ray:2.52.0'}
---
apiVersion: v1
kind: Pod
metadata:
  name: scheduler-plugins-spot-worker-d7xgl
  generateName: scheduler-plugins-spot-worker-
  uid: ae9c04de-a951-4d04-8ffc-8ea64e5f43d2
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/managed-by: raygate, app.kubernetes.io/name: kuberay,
    ray.io/cluster: scheduler-plugins, ray.io/group: spot, ray.io/identifier: scheduler-plugins-worker,
    ray.io/is-ray-node: 'yes', ray.io/node-type: worker, ray.io/worker-group-replica-index: '0', scheduling.x-k8s.io/pod-group: scheduler-plugins}
  annotations: {raygate.io/spec-hash: 22a797ed56ce3941}
  ownerReferences:
  - {apiVersion: ray.io/v1, kind: RayCluster, name: scheduler-plugins, uid: a70d6883-1528-4d53-8651-383d89f7f387,
    controller: true, blockOwnerDeletion: true}
spec:
  schedulerName: scheduler-plugins-scheduler
  containers:
  - {name: ray-worker, image: 'rayproject/ray:2.52.0'}
---
apiVersion: v1
kind: Pod
metadata:
  name: scheduler-plugins-workers-worker-vczll
  generateName: scheduler-plugins-workers-worker-
  uid: b55d68e6-7bdd-485e-b9bc-f7ae061a64fc
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/managed-by: raygate, app.kubernetes.io/name: kuberay,
    ray.io/cluster: scheduler-plugins, ray.io/group: workers, ray.io/identifier: scheduler-plugins-worker,
    ray.io/is-ray-node: 'yes', ray.io/node-type: worker, ray.io/worker-group-replica-index: '0', scheduling.x-k8s.io/pod-group: scheduler-plugins}
  annotations: {raygate.io/spec-hash: 22a797ed56ce3941}
  ownerReferences:
  - {apiVersion: ray.io/v1, kind: RayCluster, name: scheduler-plugins, uid: a70d6883-1528-4d53-8651-383d89f7f387,
    controller: true, blockOwnerDeletion: true}
spec:
  schedulerName: scheduler-plugins-scheduler
  containers:
  - {name: ray-worker, image: 'rayproject/ray:2.52.0'}
