"""What a rule is, and the catalogue of them all.

A rule is a generator over one subject, named by its decorator. It sees an object that is well
typed, free of nulls and defaulted as the CRD would, though any field may be missing and any
quantity malformed. It knows nothing of modes, exemptions or the old object's faults.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

from webhook.findings import Severity
from webhook.objects import Obj
from webhook.paths import FieldPath
from webhook.ray.cluster import Cluster
from webhook.ray.group import Group
from webhook.ray.resource import Job, Resource
from webhook.ray.schema import SchemaFault
from webhook.ray.templates import Container, Template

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
    breach: tuple[str, int] | None = None
    """Which limit is passed, and the amount. An update may shrink a breach, but not grow it."""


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
    when: frozenset[str]


class Update(NamedTuple):
    old: Resource
    new: Resource


_BY_NAME: dict[str, Rule] = {}


class Scope(Generic[Subject]):
    """The rules over one kind of subject. Call it to decorate a new one.

    A rule with `when` runs only for a subject that has one of those fields, which is what keeps a
    review quick: most manifests use few fields. `fields_of` gives a subject's.
    """

    def __init__(self, fields_of: Callable[[Subject], Obj] | None = None) -> None:
        self.rules: list[Rule] = []
        self._fields_of = fields_of
        self._triggers: frozenset[str] = frozenset()
        self._triggered_by = lru_cache(maxsize=256)(self._select)

    def __call__(
        self,
        name: str,
        severity: Severity,
        *,
        reason: str,
        fix: str,
        failing: str,
        passing: str,
        when: Iterable[str] = (),
    ) -> Callable[[Callable[[Subject], Iterable[Problem]]], Rule]:
        def register(check: Callable[[Subject], Iterable[Problem]]) -> Rule:
            if name in _BY_NAME:
                raise ValueError(f"two rules are named {name}")
            rule = Rule(name, severity, reason, fix, failing, passing, check, frozenset(when))
            _BY_NAME[name] = rule
            self.rules.append(rule)
            self._triggers |= rule.when
            self._triggered_by.cache_clear()
            return rule

        return register

    def rules_for(self, subject: Subject) -> list[Rule]:
        if self._fields_of is None:
            return self.rules
        return self._triggered_by(self._triggers.intersection(self._fields_of(subject)))

    def _select(self, fields: frozenset[str]) -> list[Rule]:
        return [rule for rule in self.rules if not rule.when or rule.when & fields]


_SPEC = attrgetter("spec")

schema_rule = Scope[list[SchemaFault]]()
"""What was wrong with the object before it was brought into shape."""
resource_rule = Scope[Resource]()
"""Any of the four kinds."""
cluster_rule = Scope[Cluster](_SPEC)
"""A RayCluster's spec, or the one embedded in another kind."""
autoscaler_rule = Scope[Cluster](_SPEC)
"""The same, if it autoscales."""
group_rule = Scope[Group](_SPEC)
"""The head and each worker group."""
worker_rule = Scope[Group](_SPEC)
ray_rule = Scope[Group](attrgetter("container"))
"""Each group that has a Ray container. `when` names fields of that container."""
start_rule = Scope[Group]()
"""Each group whose author has a say in how `ray start` is called."""
pod_rule = Scope[Template](_SPEC)
"""Each pod template: the groups' and the submitter's."""
container_rule = Scope[Container](_SPEC)
"""Each container of those, and the options that KubeRay makes a container of."""
job_rule = Scope[Job](_SPEC)
"""A RayJob's spec, or a RayCronJob's template for one."""
service_rule = Scope[Resource](_SPEC)
cron_job_rule = Scope[Resource](_SPEC)
update_rule = Scope[Update]()
"""A change. These rules are not ratcheted: the old object cannot have had their faults."""


@cache
def all_rules() -> dict[str, Rule]:
    """Every rule by name. Importing a module of this package, or a scheduler, registers its own."""
    package = importlib.import_module("webhook.rules")
    for module in pkgutil.walk_packages(package.__path__, "webhook.rules."):
        importlib.import_module(module.name)
    return dict(sorted(_BY_NAME.items()))
