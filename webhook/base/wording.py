"""Users' values in messages, and guesses at what they meant."""

import json
from collections.abc import Iterable
from typing import Any

_LONGEST_SHOWN = 60


def shown(value: Any) -> str:
    """A scalar as JSON, cut short: fit to stand in a one-line message."""
    text = json.dumps(value)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."


def closest(word: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `word` is probably a misspelling of."""
    from difflib import get_close_matches  # only a faulty object pays for the import

    by_lower_case = {candidate.lower(): candidate for candidate in candidates}
    matches = get_close_matches(word[:_LONGEST_SHOWN].lower(), by_lower_case, n=1, cutoff=0.7)
    return by_lower_case[matches[0]] if matches else None


def one_of(value: str, allowed: Iterable[str]) -> str:
    """A hint for a value that is not among the allowed ones."""
    choices = ", ".join(allowed)
    meant = closest(value, allowed)
    return f"Did you mean {meant}? The choices are {choices}." if meant else f"Use {choices}."
