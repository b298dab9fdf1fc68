"""The label and annotation keys that KubeRay, Ray and raygate agree on."""

CLUSTER = "ray.io/cluster"
GROUP = "ray.io/group"
NODE_TYPE = "ray.io/node-type"
IDENTIFIER = "ray.io/identifier"
APP_NAME = "app.kubernetes.io/name"
CREATED_BY = "app.kubernetes.io/created-by"
MANAGED_BY = "app.kubernetes.io/managed-by"
REPLICA_INDEX = "ray.io/worker-group-replica-index"
REPLICA_NAME = "ray.io/worker-group-replica-name"
HOST_INDEX = "ray.io/replica-host-index"
ORIGIN_KIND = "ray.io/originated-from-crd"
ORIGIN_NAME = "ray.io/originated-from-cr-name"
SERVE = "ray.io/serve"

SCHEDULER = "ray.io/scheduler-name"
GANG = "ray.io/gang-scheduling-enabled"
PRIORITY_CLASS = "ray.io/priority-class-name"
KUEUE_QUEUE = "kueue.x-k8s.io/queue-name"
KUEUE_ELASTIC = "kueue.x-k8s.io/elastic-job"  # An annotation, and the gate of pods not yet admitted

FAULT_TOLERANCE = "ray.io/ft-enabled"
STORAGE_NAMESPACE = "ray.io/external-storage-namespace"
OVERWRITE_COMMAND = "ray.io/overwrite-container-cmd"
SERVE_SERVICE = "ray.io/enable-serve-service"

SCHEDULING_RECORD = "raygate.io/scheduling"
AUTOSCALER_DEFAULTS = "raygate.io/autoscaler-defaults"
IGNORE = "raygate.io/ignore"

# Selectors and tools expect these on Ray's objects, whoever makes them.
KUBERAY_IDENTITY = {APP_NAME: "kuberay", CREATED_BY: "kuberay-operator"}
