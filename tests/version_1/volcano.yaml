apiVersion: ray.io/v1
kind: RayCluster
metadata:
  annotations: {raygate.io/autoscaler-defaults: 'idleTimeoutSeconds,resources,upscalingMode', raygate.io/scheduling: '{"scheduler":"volcano","gang":true,"via":"podGroup","schedulerName":"volcano"}'}
  labels: {ray.io/scheduler-name: volcano}
  name: volcano
  uid: a8dbda91-882c-4ae1-ad4a-71ebce7991ef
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
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata:
  annotations: {raygate.io/applied: '{"annotations":[],"labels":["app.kubernetes.io/managed-by","ray.io/cluster"],"spec":["minMember","minResources","minTaskMember","priorityClassName","queue"],"queue":"default"}'}
  labels: {app.kubernetes.io/managed-by: raygate, ray.io/cluster: volcano}
  name: ray-volcano-pg
  ownerReferences:
  - {apiVersion: ray.io/v1, blockOwnerDeletion: true, controller: true, kind: RayCluster, name: volcano,
    uid: a8dbda91-882c-4ae1-ad4a-71ebce7991ef}
  uid: b3297728-3011-4630-9f48-c7324bf62c6f
spec:
  minMember: 2
  minResources: {cpu: 4500m, memory: 8704Mi}
  minTaskMember: {headgroup: 1, workers: 1}
  priorityClassName: batch
  queue: default
---
apiVersion: v1
kind: Pod
metadata:
  name: volcano-head-f7cdb
  generateName: volcano-head-
  uid: ccde7af5-4c73-4bcf-8abc-ce112037925b
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/managed-by: raygate, app.kubernetes.io/name: kuberay,
    ray.io/cluster: volcano, ray.io/group: headgroup, ray.io/identifier: volcano-head, ray.io/is-ray-node: 'yes',
    ray.io/node-type: head}
  annotations: {ray.io/ft-enabled: 'false', raygate.io/spec-hash: 22a797ed56ce3941, scheduling.k8s.io/group-name: ray-volcano-pg,
    volcano.sh/task-spec: headgroup}
  ownerReferences:
  - {apiVersion: ray.io/v1, kind: RayCluster, name: volcano, uid: a8dbda91-882c-4ae1-ad4a-71ebce7991ef,
    controller: true, blockOwnerDeletion: true}
spec:
  schedulerName: volcano
  containers:
  - {name: ray-head, image: 'rayproject/ray:2.52.0'}
---
apiVersion: v1
kind: Pod
metadata:
  name: volcano-spot-worker-s4nqk
  generateName: volcano-spot-worker-
  uid: c7b3d359-1757-4463-a443-015bf7686749
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/managed-by: raygate, app.kubernetes.io/name: kuberay,
    ray.io/cluster: volcano, ray.io/group: spot, ray.io/identifier: volcano-worker, ray.io/is-ray-node: 'yes',
    ray.io/node-type: worker, ray.io/worker-group-replica-index: '0'}
  annotations: {raygate.io/spec-hash: 22a797ed56ce3941, scheduling.k8s.io/group-name: ray-volcano-pg,
    volcano.sh/task-spec: spot}
  ownerReferences:
  - {apiVersion: ray.io/v1, kind: RayCluster, name: volcano, uid: a8dbda91-882c-4ae1-ad4a-71ebce7991ef,
    controller: true, blockOwnerDeletion: true}
spec:
  schedulerName: volcano
  containers:
  - {name: ray-worker, image: 'rayproject/ray:2.52.0'}
---
apiVersion: v1
kind: Pod
metadata:
  name: volcano-workers-worker-2sx7k
  generateName: volcano-workers-worker-
  uid: 28a34e40-1fcb-438c-baee-807ec01d0c14
  labels: {app.kubernetes.io/created-by: kuberay-operator, app.kubernetes.io/managed-by: raygate, app.kubernetes.io/name: kuberay,
    ray.io/cluster: volcano, ray.io/group: workers, ray.io/identifier: volcano-worker, ray.io/is-ray-node: 'yes',
    ray.io/node-type: worker, ray.io/worker-group-replica-index: '0'}
  annotations: {raygate.io/spec-hash: 22a797ed56ce3941, scheduling.k8s.io/group-name: ray-volcano-pg,
    volcano.sh/task-spec: workers}
  ownerReferences:
  - {apiVersion: ray.io/v1, kind: RayCluster, name: volcano, uid: a8dbda91-882c-4ae1-ad4a-71ebce7991ef,
    controller: true, blockOwnerDeletion: true}
spec:
  schedulerName: volcano
  containers:
  - {name: ray-worker, image: 'rayproject/ray:2.52.0'}
