"""The conditions in a RayCluster's status."""

from webhook.base.objects import Obj, dig

HEAD_READY = "HeadPodReady"
PROVISIONED = "RayClusterProvisioned"
SUSPENDING = "RayClusterSuspending"
SUSPENDED = "RayClusterSuspended"


def condition(obj: Obj, kind: str) -> Obj | None:
    conditions = dig(obj, "status", "conditions") or ()
    return next((each for each in conditions if each.get("type") == kind), None)


def has_condition(obj: Obj, kind: str) -> bool:
    return bool(dig(condition(obj, kind), "status") == "True")
