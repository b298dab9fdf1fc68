"""Which options a given release of `ray start` has."""

from bisect import bisect_left, bisect_right
from functools import lru_cache
from typing import NamedTuple

from webhook.ray.start.option_table import OPTIONS, RELEASES
from webhook.ray.views.version import Version

OLDEST: Version = RELEASES[0]
NEWEST: Version = RELEASES[-1]


class Option(NamedTuple):
    name: str
    kind: str  # flag, int, float, bool, json, text, or choices joined by "|"
    head_only: bool
    first: Version
    last: Version


@lru_cache
def _all_options() -> tuple[Option, ...]:
    return tuple(Option(*row) for row in OPTIONS)


@lru_cache(maxsize=128)
def options_of(version: Version) -> dict[str, Option]:
    """The options of a release. One that the table skips may have those of either neighbour."""
    before = RELEASES[max(bisect_right(RELEASES, version) - 1, 0)]
    after = RELEASES[min(bisect_left(RELEASES, version), len(RELEASES) - 1)]
    # A patch release adds no options, but a skipped minor release may.
    newest = before if version[:2] == before[:2] else after
    return {o.name: o for o in _all_options() if o.first <= newest and before <= o.last}


def option_in_any_release(name: str) -> Option | None:
    return next((option for option in reversed(_all_options()) if option.name == name), None)


def is_settled(name: str, version: Version) -> bool:
    """Whether the table can say for sure that this release lacks an option it does not list."""
    if not OLDEST <= version <= NEWEST:
        return False
    return name not in options_of(RELEASES[bisect_left(RELEASES, version)])
