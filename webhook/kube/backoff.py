"""How long to wait before trying again."""

import random


def backoff(failures: int, *, first: float, longest: float) -> float:
    """Doubles with each failure, less up to a quarter so that retries spread out."""
    seconds = min(first * 2.0 ** min(failures - 1, 32), longest)
    return seconds * random.uniform(0.75, 1)
