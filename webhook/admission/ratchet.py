"""An update is denied only for what it makes worse.

Otherwise a new rule or a tighter policy would stop the autoscaler, or hold a finalizer for ever.
"""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from webhook.base.memo import once
from webhook.base.objects import Obj
from webhook.base.paths import FieldPath
from webhook.ray.schema import SchemaFault
from webhook.ray.schema.canonical import canonical, differs
from webhook.ray.views import Resource
from webhook.rules.engine import find_problems
from webhook.rules.rule import Problem
from webhook.rules.ruleset import RuleSet

_IDENTIFYING = ("groupName", "name", "mountPath", "containerPort")

Place = tuple[object, ...]


class Ratchet:
    def __init__(
        self, rules: RuleSet, old: Resource, old_faults: list[SchemaFault], new: Resource
    ) -> None:
        self._rules, self._old, self._old_faults, self._new = rules, old, old_faults, new

    def excuses(self, rule: str, problem: Problem) -> bool:
        """Whether the old object had this problem, at least as badly. Each excuses only one."""
        twins = self._earlier[rule, _identity(self._new, problem)]
        for earlier in twins:
            grew = problem.breach and earlier.breach and problem.breach[1] > earlier.breach[1]
            if not grew and (earlier.certain or not problem.certain):
                twins.remove(earlier)
                return True
        return False

    @once
    def _earlier(self) -> dict[tuple[str, Hashable], list[Problem]]:
        problems = defaultdict(list)
        for rule, problem in find_problems(self._rules, self._old, self._old_faults):
            problems[rule.name, _identity(self._old, problem)].append(problem)
        return problems


def _identity(resource: Resource, problem: Problem) -> Hashable:
    """It survives the reordering of lists, the respelling of values and the rewording of rules."""
    if problem.breach:
        return problem.breach[0]
    place, value = by_name(resource.obj, problem.path)
    if problem.about is not None or isinstance(value, dict | list):
        return place, problem.about
    # Go drops a zero, so an absent value and an empty one may be the same problem.
    return place, canonical(value, resource.kind, problem.path) or None


def by_name(value: Any, path: FieldPath) -> tuple[Place, Any]:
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
    return not differs({"spec": specs[0]}, {"spec": specs[1]}, new.kind, "spec")


def _without_scale(spec: Obj) -> Obj:
    unset = {"replicas": None, "scaleStrategy": None}
    return spec | {
        "workerGroupSpecs": [group | unset for group in spec.get("workerGroupSpecs", ())]
    }
