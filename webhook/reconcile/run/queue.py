"""Which cluster to look at next."""

import heapq
import math
import threading
import time

from webhook.kube.cache import Key


class WorkQueue:
    """Hands each key to one worker at a time, in the order in which they fall due.

    A key waits in it at most once, so a burst of changes costs one pass. A key that is added
    while a worker has it comes round again afterwards.
    """

    def __init__(self) -> None:
        self._due: dict[Key, float] = {}
        self._heap: list[tuple[float, Key]] = []  # Entries that disagree with `_due` are dead.
        self._busy: set[Key] = set()
        self._changed = threading.Condition()
        self._closed = False

    def add(self, key: Key, delay: float = 0) -> None:
        """Of two times for one key, the earlier stands."""
        due = time.monotonic() + delay
        with self._changed:
            if due < self._due.get(key, math.inf):
                self._due[key] = due
                self._schedule(key)

    def take(self) -> Key | None:
        """Waits for a key, which the caller must give back with `done`. None once closed."""
        with self._changed:
            while not self._closed:
                wait = self._heap[0][0] - time.monotonic() if self._heap else None
                if wait is None or wait > 0:
                    self._changed.wait(wait)
                    continue
                due, key = heapq.heappop(self._heap)
                if self._due.get(key) == due and key not in self._busy:
                    del self._due[key]
                    self._busy.add(key)
                    self._changed.notify()  # Another worker must now time the next entry.
                    return key
            return None

    def done(self, key: Key) -> None:
        with self._changed:
            self._busy.remove(key)
            if key in self._due:
                self._schedule(key)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def depth(self) -> int:
        now = time.monotonic()
        with self._changed:
            return sum(due <= now for due in self._due.values())

    def _schedule(self, key: Key) -> None:
        if key not in self._busy:
            heapq.heappush(self._heap, (self._due[key], key))
            self._changed.notify()
