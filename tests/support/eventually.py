"""Waiting for what happens on another thread or in another process."""

import time


def eventually(probe, timeout=60):
    """The first true result of `probe()`. A failed assertion in it counts as "not yet"."""
    deadline, pause = time.monotonic() + timeout, 0.02
    while True:
        last_try = time.monotonic() > deadline
        try:
            result = probe()
            assert result, f"still {result!r} after {timeout} s"
        except AssertionError:
            if last_try:
                raise
            time.sleep(pause)
            pause = min(pause * 1.3, 0.25)  # Asking takes CPU from what is waited for.
        else:
            return result
