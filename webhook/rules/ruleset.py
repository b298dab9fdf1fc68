"""An immutable set of rules, indexed by what makes each one run."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, TypeVar

from webhook.rules.rule import Problem, Rule, Scope

Subject = TypeVar("Subject")
Found = list[tuple[Rule, Problem]]


class RuleSet(Mapping[str, Rule]):
    """By name, in the order of their families."""

    def __init__(self, *families: Iterable[Rule]) -> None:
        self._by_name: dict[str, Rule] = {}
        self._by_scope: dict[Scope[Any], list[Rule]] = {}
        for rule in (rule for family in families for rule in family):
            if self._by_name.setdefault(rule.name, rule) is not rule:
                raise ValueError(f"two rules are named {rule.name}")
            self._by_scope.setdefault(rule.scope, []).append(rule)
        self._triggers = frozenset(field for rule in self.values() for field in rule.when)
        self._triggered = lru_cache(maxsize=1024)(self._select)

    def __getitem__(self, name: str) -> Rule:
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)

    def run(self, scope: Scope[Subject], subject: Subject) -> Found:
        fields = self._triggers.intersection(scope.fields_of(subject) if scope.fields_of else ())
        found = []
        for rule in self._triggered(scope, fields):
            for problem in rule.check(subject):
                found.append((rule, problem))
        return found

    def _select(self, scope: Scope[Any], fields: frozenset[str]) -> list[Rule]:
        rules = self._by_scope.get(scope, ())
        return [rule for rule in rules if not rule.when or rule.when & fields]
