"""A name that must be one of a few."""

from collections.abc import Iterable, Iterator

from webhook.base.paths import FieldPath
from webhook.base.wording import closest, shown
from webhook.policyfile.document import Fault


def unless_among(name: str, known: Iterable[str], path: FieldPath, what: str) -> Iterator[Fault]:
    if name not in (names := list(known)):
        meant = closest(name, names)
        choices = "`raygate explain` lists them" if len(names) > 10 else f"use {', '.join(names)}"
        yield path, f"{shown(name)} is not {what}; {f'did you mean {meant}?' if meant else choices}"
