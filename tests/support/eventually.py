"""Waiting for what happens on another thread or in another process."""

import time


def eventually(probe, timeout=60):
    """The first true result of `probe()`. A failed assertion in it counts as "not yet"."""
    deadline = time.monotonic() + timeout
    while True:
        last_try = time.monotonic() > deadline
        try:
            result = probe()
            assert result, f"still {result!r} after {timeout} s"
        except AssertionError:
            if last_try:
                raise
            time.sleep(0.05)
        else:
            return result
