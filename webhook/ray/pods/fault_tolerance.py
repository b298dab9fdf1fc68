"""What GCS fault tolerance adds to a cluster's pods."""

from webhook.base.objects import Obj, dig
from webhook.ray.pods.containers import copied_fields, extend, extend_if_absent, literal
from webhook.ray.views import Cluster, Group, labels

STORAGE_VOLUME = "gcs-storage"
STORAGE_PATH = "/data/gcs"


def add_fault_tolerance(pod: Obj, group: Group) -> None:
    ray = pod["spec"]["containers"][0]
    options = group.cluster.spec.get("gcsFaultToleranceOptions")
    if not group.is_head:
        # Workers must outlast the restart of the head.
        extend_if_absent(ray, "env", literal("RAY_gcs_rpc_server_reconnect_timeout_s", "600"))
    elif dig(options, "backend") == "rocksdb":
        _add_embedded_storage(pod["spec"], ray, group.cluster)
    else:
        _add_redis(pod["metadata"]["annotations"], ray, group.cluster)


def _add_redis(annotations: Obj, ray: Obj, cluster: Cluster) -> None:
    options = cluster.spec.get("gcsFaultToleranceOptions")
    storage_namespace = dig(options, "externalStorageNamespace") or cluster.annotations.get(
        labels.STORAGE_NAMESPACE, cluster.uid
    )
    annotations[labels.STORAGE_NAMESPACE] = storage_namespace
    extend_if_absent(ray, "env", literal("RAY_external_storage_namespace", storage_namespace))
    if options is None:
        if (password := cluster.head.params.get("redis-password")) is not None:
            extend_if_absent(ray, "env", literal("REDIS_PASSWORD", password))
        return
    extend(ray, "env", literal("RAY_REDIS_ADDRESS", options.get("redisAddress", "")))
    for field, name in (("redisUsername", "REDIS_USERNAME"), ("redisPassword", "REDIS_PASSWORD")):
        if field in options:
            source = copied_fields(options[field], "value", "valueFrom")
            extend(ray, "env", {"name": name, **source})


def _add_embedded_storage(pod_spec: Obj, ray: Obj, cluster: Cluster) -> None:
    storage = dig(cluster.spec, "gcsFaultToleranceOptions", "storage") or {}
    backend = literal("RAY_gcs_storage", "rocksdb")
    extend_if_absent(ray, "env", backend, literal("RAY_gcs_storage_path", STORAGE_PATH))
    mount = {"name": STORAGE_VOLUME, "mountPath": STORAGE_PATH}
    extend(ray, "volumeMounts", mount | copied_fields(storage, "subPath"))
    claim = {"claimName": storage.get("claimName") or f"{cluster.name}-gcs-pvc"}
    extend(pod_spec, "volumes", {"name": STORAGE_VOLUME, "persistentVolumeClaim": claim})
