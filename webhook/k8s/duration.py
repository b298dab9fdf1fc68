"""Durations as Go's `time.ParseDuration` reads them: `90s`, `1h30m`, `1.5h`."""

import re

_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_TERM = re.compile(rf"([0-9]++\.?+[0-9]*+|\.[0-9]++)({'|'.join(_SECONDS)})")
_DURATION = re.compile(rf"[+-]?(?:0|(?:{_TERM.pattern})+)")
_LONGEST = 2**63 / 1e9


def parse_duration(text: str) -> float | None:
    """Seconds, or None if Go would refuse it."""
    if not _DURATION.fullmatch(text):
        return None
    seconds: float = sum(float(number) * _SECONDS[unit] for number, unit in _TERM.findall(text))
    if seconds > _LONGEST:
        return None
    return -seconds if text.startswith("-") else seconds
