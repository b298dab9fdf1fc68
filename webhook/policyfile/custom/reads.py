"""Which parts of its variables an expression can read. No other part is made, or handed to CEL,
which would copy all of a cluster for each of its groups."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from webhook.base.objects import Obj

Chain = tuple[str, ...]
"""A variable, and the fields selected from it."""
Parts = dict[str, "Parts"]
"""By field. No fields means the whole value."""

# Up to the first call, or to a comment, which could hide that a name is called.
_FIELDS = r"\b(?!\s*\()((?:\s*\.\s*\??\s*\w+\b(?!\s*(?:\(|//)))*)"


class Lazy(dict[str, Any]):
    """A mapping in which a function may stand for a value that is costly to make.

    If the function gives None, the mapping has no such field.
    """


def chains_in(text: str, variables: Iterable[str]) -> Iterator[Chain]:
    """A string or a loop's variable can add a chain, which does no harm. None is missed."""
    for name in variables:
        for fields in re.findall(rf"\b{name}{_FIELDS}", text):
            yield (name, *re.findall(r"\w+", fields))


def parts_of(chains: Iterable[Chain]) -> Parts:
    rests: dict[str, list[Chain]] = {}
    for chain in chains:
        rests.setdefault(chain[0], []).append(chain[1:])
    return {field: {} if () in each else parts_of(each) for field, each in rests.items()}


def only(parts: Parts, mapping: Obj) -> Obj:
    """Those parts, as plain data."""
    kept = {}
    for field, inner in parts.items():
        if field in mapping:
            value = mapping[field]
            if callable(value) and (value := value()) is None:
                continue
            if inner and isinstance(value, dict):
                value = only(inner, value)
            elif isinstance(value, Lazy):
                value = only({each: {} for each in value}, value)
            kept[field] = value
    return kept
