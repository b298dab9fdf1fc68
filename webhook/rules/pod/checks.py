"""Small checks that combine into a description of a Kubernetes type."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from webhook.base import wording
from webhook.base.findings import SetValue
from webhook.base.objects import Obj
from webhook.base.paths import FieldPath
from webhook.base.wording import shown
from webhook.rules.rule import Problem, Problems

Check = Callable[[Any, FieldPath], Iterable[Problem]]

INT32_MAX = 2**31 - 1
_UNSET: tuple[object, ...] = (None, "", [])
_PLACEHOLDER = re.compile(r"\$\{?[A-Z_][A-Z0-9_]")


def struct(
    *parts: Check | dict[str, Check],
    required: Collection[str] = (),
    pointers: Collection[str] = (),
    **fields: Check,
) -> Check:
    """A part is a check of the whole mapping, or more `fields`.

    As in Go, an empty string is unset, except in one of the `pointers`.
    """
    wholes = [part for part in parts if not isinstance(part, dict)]
    for part in parts:
        fields |= part if isinstance(part, dict) else {}

    def check(value: Obj, path: FieldPath) -> list[Problem]:
        found: list[Problem] = []
        for key in required:
            if not (given := value.get(key)) and given in _UNSET:
                found.append(Problem((*path, key), "is required", f"Set {key}."))
        for key, field in value.items():
            if key in fields and (field != "" or key in pointers):
                found += fields[key](field, (*path, key))
        for whole in wholes:
            found += whole(value, path)
        return found

    return check


def each(check: Check) -> Check:
    def check_all(values: list[Any], path: FieldPath) -> list[Problem]:
        found: list[Problem] = []
        for index, value in enumerate(values):
            found += check(value, (*path, index))
        return found

    return check_all


def all_of(*checks: Check) -> Check:
    return lambda value, path: [problem for check in checks for problem in check(value, path)]


def holds(test: Callable[[Any], object], fault: str, hint: str = "") -> Check:
    """`fault` follows the value: `is "a b", which ...`."""

    def check(value: Any, path: FieldPath) -> tuple[Problem, ...]:
        if test(value):
            return ()
        if isinstance(value, str) and _PLACEHOLDER.search(value):
            # Kubernetes would refuse it, but the file may yet go through envsubst.
            message = f"is {shown(value)}, which {fault} until its variable is replaced"
            return (Problem(path, message, "Substitute it before you apply the file.", False),)
        return (Problem(path, f"is {shown(value)}, which {fault}", hint),)

    return check


def one_of(*allowed: str) -> Check:
    def check(value: str, path: FieldPath) -> tuple[Problem, ...]:
        if value in allowed:
            return ()
        edits = tuple(SetValue(path, each) for each in allowed if each.lower() == value.lower())
        hint = wording.one_of(value, allowed)
        return (Problem(path, f"{shown(value)} is not supported", hint, edits=edits),)

    return check


def between(least: int, most: int = INT32_MAX) -> Check:
    bounds = f"{least} or more" if most == INT32_MAX else f"{least} to {most}"
    return holds(lambda number: least <= number <= most, "is out of range", f"Use {bounds}.")


def exactly_one(*keys: str, or_none: bool = False) -> Check:
    choices = frozenset(keys)

    def check(value: Obj, path: FieldPath) -> Problems:
        given = [key for key in value if key in choices]
        if len(given) > 1:
            yield Problem((*path, given[1]), f"cannot be combined with {given[0]}", "Keep one.")
        elif not given and not or_none:
            yield Problem(path, f"needs one of {', '.join(keys)}", "Add one.")

    return check


def repeats(values: Iterable[object]) -> Iterator[int]:
    """The index of each value that an earlier one equals. None equals nothing."""
    seen = set()
    for index, value in enumerate(values):
        if value is not None and value in seen:
            yield index
        seen.add(value)


def unique(key: str) -> Check:
    def check(values: list[Obj], path: FieldPath) -> Problems:
        for index in repeats(value.get(key) or None for value in values):
            message = f"is {shown(values[index][key])} for the second time"
            yield Problem((*path, index, key), message, "Remove or rename one of the two.")

    return check


def refused(why: str, hint: str = "Remove it.") -> Check:
    return lambda _, path: (Problem(path, why, hint),)
