"""Background chores."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from prometheus_client import Counter

from webhook.kube.errors import ApiError

log = logging.getLogger(__name__)


@contextmanager
def repeating(
    what: str, chore: Callable[[], None], seconds: float, errors: Counter | None = None
) -> Iterator[None]:
    """Do a chore now and then again and again, on a thread. A lasting failure is logged once."""
    stopping = threading.Event()

    def run() -> None:
        last_failure = None
        while not stopping.is_set():
            try:
                chore()
                last_failure = None
            except Exception as error:
                if errors:
                    errors.inc()
                if type(error) is not last_failure:
                    expected = isinstance(error, ApiError | OSError | ValueError)
                    log.error("cannot %s, retrying: %s", what, error, exc_info=not expected)
                last_failure = type(error)
            stopping.wait(seconds)

    threading.Thread(target=run, name=what, daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
