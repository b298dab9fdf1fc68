"""How long to wait before trying again."""

import random

from webhook.kube.errors import ApiError


def backoff(
    failures: int, *, first: float, longest: float, after: Exception | None = None
) -> float:
    """Doubles with each failure, less up to a quarter so that retries spread out.

    It is never less than the API server asked for in the error that it comes `after`.
    """
    seconds = min(first * 2.0 ** min(failures - 1, 32), longest) * random.uniform(0.75, 1)
    return max(seconds, after.retry_after if isinstance(after, ApiError) else 0)
