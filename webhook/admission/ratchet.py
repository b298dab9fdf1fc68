"""An update is denied only for what it makes worse.

Otherwise a new rule or a tighter policy would stop the autoscaler, or hold a finalizer for ever.
"""

from collections import defaultdict
from typing import Any

from webhook.lazy import lazy
from webhook.objects import Obj
from webhook.paths import FieldPath
from webhook.ray.meaning import meaning
from webhook.ray.resource import Resource
from webhook.ray.schema import SchemaFault
from webhook.rules.engine import find_problems
from webhook.rules.registry import Problem

_IDENTIFYING = ("groupName", "name", "mountPath", "containerPort")

Place = tuple[object, ...]


class Ratchet:
    def __init__(self, old: Resource, old_faults: list[SchemaFault], new: Resource) -> None:
        self._old, self._old_faults, self._new = old, old_faults, new

    def holds(self, rule: str, problem: Problem) -> bool:
        """Whether the old object had this problem, at least as badly."""
        place, value = _locate(self._new.obj, problem)
        for earlier, earlier_value in self._earlier.get((rule, place), ()):
            if problem.breach and earlier.breach:
                return problem.breach[1] <= earlier.breach[1]
            if problem.certain and not earlier.certain:
                continue
            # A message may quote a value, which a typed client respells.
            if problem.message == earlier.message or meaning(value) == meaning(earlier_value):
                return True
        return False

    @lazy
    def _earlier(self) -> dict[tuple[str, Place], list[tuple[Problem, Any]]]:
        problems = defaultdict(list)
        for rule, problem in find_problems(self._old, self._old_faults):
            place, value = _locate(self._old.obj, problem)
            problems[rule.name, place].append((problem, value))
        return problems


def _locate(obj: Obj, problem: Problem) -> tuple[Place, Any]:
    """Where a problem is, in terms that survive the reordering of lists, and the value there."""
    if problem.breach:
        return (problem.breach[0],), None
    return _by_name(obj, problem.path)


def _by_name(value: Any, path: FieldPath) -> tuple[Place, Any]:
    place: list[object] = []
    for step in path:
        if isinstance(step, str):
            value = value.get(step) if isinstance(value, dict) else None
            place.append(step)
        else:
            value = value[step] if isinstance(value, list) and step < len(value) else None
            keys = _IDENTIFYING if isinstance(value, dict) else ()
            place.append(next((str(value[key]) for key in keys if key in value), step))
    return tuple(place), value


def is_routine(old: Resource, new: Resource) -> bool:
    """Whether an update only changes finalizers and the like, or scales as an autoscaler may."""
    if (old.labels, old.annotations) != (new.labels, new.annotations):
        return False
    specs = [old.spec, new.spec]
    if old.cluster and new.cluster and new.cluster.autoscaling and not new.cluster.embedded:
        for before, after in zip(old.cluster.workers, new.cluster.workers, strict=False):
            in_range = after.min_replicas <= after.replicas <= after.max_replicas
            if after.replicas != before.replicas and not in_range:
                return False
        specs = [_without_scale(spec) for spec in specs]
    return bool(meaning(specs[0]) == meaning(specs[1]))


def _without_scale(spec: Obj) -> Obj:
    unset = {"replicas": None, "scaleStrategy": None}
    return spec | {
        "workerGroupSpecs": [group | unset for group in spec.get("workerGroupSpecs", ())]
    }
