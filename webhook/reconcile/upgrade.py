"""`upgradeStrategy: Recreate`: telling whether pods were made from an older spec."""

import hashlib
from typing import Any

import orjson

from webhook.objects import Obj, dig
from webhook.reconcile.ownership import annotation

SPEC_HASH = "raygate.io/spec-hash"

# What scaling, suspending and Kueue change, at each level. None of it restarts a cluster.
_VOLATILE = frozenset({"suspend", "upgradeStrategy"})
_VOLATILE_IN_GROUP = frozenset(
    {"replicas", "minReplicas", "maxReplicas", "scaleStrategy", "suspend"}
)
_VOLATILE_IN_POD = frozenset({"tolerations", "schedulingGates"})


def spec_hash(stored_spec: Obj) -> str:
    """Pods keep this value across releases of raygate: to change it restarts their clusters."""
    spec = _without(stored_spec, _VOLATILE) | {
        "headGroupSpec": _stable_group(stored_spec.get("headGroupSpec")),
        "workerGroupSpecs": list(map(_stable_group, stored_spec.get("workerGroupSpecs") or ())),
    }
    return hashlib.sha256(orjson.dumps(_pruned(spec), option=orjson.OPT_SORT_KEYS)).hexdigest()[:16]


def must_recreate(stored_spec: Obj, pods: list[Obj]) -> bool:
    if dig(stored_spec, "upgradeStrategy", "type") != "Recreate":
        return False
    current = ("", spec_hash(stored_spec))
    return any(annotation(pod, SPEC_HASH) not in current for pod in pods)


def _stable_group(group: Obj | None) -> Obj:
    template = {
        "metadata": dig(group, "template", "metadata"),
        "spec": _without(dig(group, "template", "spec"), _VOLATILE_IN_POD),
    }
    return _without(group, _VOLATILE_IN_GROUP) | {"template": template}


def _without(fields: Obj | None, keys: frozenset[str]) -> Obj:
    return {key: value for key, value in (fields or {}).items() if key not in keys}


def _pruned(value: Any) -> Any:
    """Clients written in Go add and drop empty fields whenever they write an object back."""
    if isinstance(value, list):
        return list(map(_pruned, value))
    if isinstance(value, dict):
        fields = ((key, _pruned(each)) for key, each in value.items())
        return {key: each for key, each in fields if each not in (None, {}, [])}
    return value
