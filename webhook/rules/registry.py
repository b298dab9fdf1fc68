"""What a rule is, and the catalogue of them all.

A rule is a generator over one subject, named by its decorator. It sees an object that is well
typed, free of nulls and defaulted as the CRD would, though any field may be missing and any
quantity malformed. It knows nothing of modes, exemptions or the old object's faults.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

from webhook.findings import Severity
from webhook.paths import FieldPath
from webhook.ray.cluster import Cluster
from webhook.ray.group import Group
from webhook.ray.resource import Job, Resource

ERROR = Severity.ERROR
WARNING = Severity.WARNING

Subject = TypeVar("Subject")


class Problem(NamedTuple):
    path: FieldPath
    """Into the user's own object."""
    message: str
    """Printed after the path, so it may start with a verb: `is 0, so the group gets no pods`."""
    hint: str = ""
    """A fix that is more exact than the rule's."""
    certain: bool = True
    """False where failure depends on an unknown, which makes an error rule warn."""
    extent: int | None = None
    """How large a breach is. An update may shrink or keep a breach, but not grow it."""


Problems = Iterator[Problem]


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    severity: Severity
    reason: str
    fix: str
    failing: str
    """Like `passing`, an edit to a minimal valid resource: see `examples`."""
    passing: str
    check: Callable[[Any], Iterable[Problem]]


class Update(NamedTuple):
    old: Resource
    new: Resource


_BY_NAME: dict[str, Rule] = {}


class Scope(Generic[Subject]):
    """The rules over one kind of subject. Call it to decorate a new one."""

    def __init__(self) -> None:
        self.rules: list[Rule] = []

    def __call__(
        self, name: str, severity: Severity, *, reason: str, fix: str, failing: str, passing: str
    ) -> Callable[[Callable[[Subject], Iterable[Problem]]], Rule]:
        def register(check: Callable[[Subject], Iterable[Problem]]) -> Rule:
            if name in _BY_NAME:
                raise ValueError(f"two rules are named {name}")
            rule = _BY_NAME[name] = Rule(name, severity, reason, fix, failing, passing, check)
            self.rules.append(rule)
            return rule

        return register


resource_rule = Scope[Resource]()
"""Any of the four kinds."""
cluster_rule = Scope[Cluster]()
"""A RayCluster's spec, or the one embedded in another kind."""
group_rule = Scope[Group]()
"""The head and each worker group."""
worker_rule = Scope[Group]()
job_rule = Scope[Job]()
"""A RayJob's spec, or a RayCronJob's template for one."""
service_rule = Scope[Resource]()
cron_job_rule = Scope[Resource]()
update_rule = Scope[Update]()
"""A change. These rules are not ratcheted: the old object cannot have had their faults."""


@cache
def all_rules() -> dict[str, Rule]:
    """Every rule by name. Importing a module of this package, or a scheduler, registers its own."""
    package = importlib.import_module("webhook.rules")
    for module in pkgutil.walk_packages(package.__path__, "webhook.rules."):
        importlib.import_module(module.name)
    return dict(sorted(_BY_NAME.items()))
