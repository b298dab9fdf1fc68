"""Ray version numbers."""

import re

Version = tuple[int, int, int]

_GENERIC = re.compile(r"\s*v?(0|[1-9][0-9]{0,8})\.([0-9]{1,9})(?:\.([0-9]{1,9}))?")


def parse_version(text: str) -> Version | None:
    """Read `rayVersion` as KubeRay does: two or more numbers, then anything."""
    match = _GENERIC.match(text)
    return (int(match[1]), int(match[2]), int(match[3] or 0)) if match else None
