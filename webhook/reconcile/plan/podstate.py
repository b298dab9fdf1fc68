"""What the loop reads from a pod."""

from webhook.base.objects import Obj, dig, named
from webhook.ray.pods.containers import copied_fields
from webhook.ray.views import labels
from webhook.ray.views.conditions import condition
from webhook.reconcile.plan.ownership import label
from webhook.schedulers import SCHEDULERS
from webhook.schedulers.roles import GATE

_GANG_KEYS = {key for each in SCHEDULERS.values() if each.has_roles for _, key in each.gang_keys}


def essentials(pod: Obj) -> Obj:
    """Only what the functions below and the status need, for a cache of every Ray pod."""
    spec, status = pod["spec"], pod.get("status", {})
    metadata = {
        **pod["metadata"],
        # A gang scheduler's annotations describe the whole cluster, on each of its pods.
        "annotations": {
            key: value
            for key, value in pod["metadata"].get("annotations", {}).items()
            if key.startswith("raygate.io/") or key in _GANG_KEYS
        },
    }
    return {
        **pod,
        "metadata": metadata,
        "spec": {
            "containers": [{"name": spec["containers"][0]["name"]}],
            "nodeName": spec.get("nodeName"),
            "restartPolicy": spec["restartPolicy"],
            **copied_fields(spec, "schedulerName", "schedulingGates"),
        },
        "status": {
            "phase": status.get("phase"),
            "podIP": status.get("podIP"),
            "conditions": [ready] if (ready := ready_condition(pod)) else [],
            "containerStatuses": [
                {"name": container["name"], "state": container.get("state", {})}
                for container in status.get("containerStatuses", ())
            ],
        },
    }


def is_head(pod: Obj) -> bool:
    return label(pod, labels.NODE_TYPE) == "head"


def is_terminating(obj: Obj) -> bool:
    return "deletionTimestamp" in obj["metadata"]


def is_bound(pod: Obj) -> bool:
    return bool(pod["spec"].get("nodeName"))


def is_gated(pod: Obj) -> bool:
    """By us: Kueue has gates of its own."""
    return named(pod["spec"].get("schedulingGates"), GATE) is not None


def is_running(pod: Obj) -> bool:
    return bool(dig(pod, "status", "phase") == "Running")


def is_ready(pod: Obj) -> bool:
    return is_running(pod) and dig(ready_condition(pod), "status") == "True"


def has_ended(pod: Obj) -> bool:
    """Whether Ray has stopped in it and the kubelet will not start it again."""
    if dig(pod, "status", "phase") in ("Failed", "Succeeded"):
        return True
    ray = named(dig(pod, "status", "containerStatuses"), pod["spec"]["containers"][0]["name"])
    terminated = dig(ray, "state", "terminated") is not None
    return terminated and pod["spec"].get("restartPolicy") == "Never"


def waiting_states(pod: Obj) -> list[Obj]:
    """Why each container that is not running waits: a `reason`, and perhaps a `message`."""
    statuses = dig(pod, "status", "containerStatuses") or ()
    return [state for each in statuses if (state := dig(each, "state", "waiting"))]


def ready_condition(pod: Obj) -> Obj | None:
    return condition(pod, "Ready")
