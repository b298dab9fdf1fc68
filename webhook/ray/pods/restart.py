"""`upgradeStrategy: Recreate`: which edits restart a cluster's pods."""

from webhook.base.objects import Obj, dig

# What scaling, suspending and Kueue change, at each level. None of it restarts a cluster.
_VOLATILE = frozenset({"suspend", "idleSuspend", "upgradeStrategy"})
_VOLATILE_IN_GROUP = frozenset(
    {"replicas", "minReplicas", "maxReplicas", "scaleStrategy", "suspend"}
)
_VOLATILE_IN_POD = frozenset({"tolerations", "schedulingGates"})


def recreates(spec: Obj) -> bool:
    return bool(dig(spec, "upgradeStrategy", "type") == "Recreate")


def restarting_fields(spec: Obj) -> Obj:
    return _without(spec, _VOLATILE) | {
        "headGroupSpec": _stable_group(spec.get("headGroupSpec")),
        "workerGroupSpecs": list(map(_stable_group, spec.get("workerGroupSpecs") or ())),
    }


def _stable_group(group: Obj | None) -> Obj:
    template = {
        "metadata": dig(group, "template", "metadata"),
        "spec": _without(dig(group, "template", "spec"), _VOLATILE_IN_POD),
    }
    return _without(group, _VOLATILE_IN_GROUP) | {"template": template}


def _without(fields: Obj | None, keys: frozenset[str]) -> Obj:
    return {key: value for key, value in (fields or {}).items() if key not in keys}
