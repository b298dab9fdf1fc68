"""Keeps one namespace's large objects from using up the time or the memory of the others."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from weakref import WeakValueDictionary

from webhook.server.review import MAX_BODY_BYTES

LARGE_BYTES = 48 * 1024
"""Work on more JSON than this would hold up other reviews, so it takes turns, on a thread."""

# Parsed, a body can take 30 times its size. Two is the fewest that no namespace can fill.
_AT_ONCE = 2
_NAMESPACE_ROOM = MAX_BODY_BYTES
_TOTAL_ROOM = 4 * MAX_BODY_BYTES


class FairQueue:
    """A namespace has one turn at a time, and then goes behind all that are waiting."""

    def __init__(self) -> None:
        self._running = asyncio.Semaphore(_AT_ONCE)
        self._lines: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def take(self, namespace: str) -> AsyncIterator[None]:
        async with self._lines.setdefault(namespace, asyncio.Lock()), self._running:
            yield


class QueueFullError(Exception):
    """Too many bytes are waiting for a turn."""


class ByteBudget:
    """Counts the bytes of the large bodies that have yet to be answered."""

    def __init__(self) -> None:
        self._held: Counter[str] = Counter()

    @contextmanager
    def seat(self, namespace: str) -> Iterator[Callable[[int], None]]:
        """Gives a function to call with the body's size so far. That may raise NoRoomError."""
        taken = 0

        def grow_to(size: int) -> None:
            nonlocal taken
            self._held[namespace] += size - taken
            taken = size
            if self._held[namespace] > _NAMESPACE_ROOM or self._held.total() > _TOTAL_ROOM:
                raise QueueFullError

        try:
            yield grow_to
        finally:
            self._held -= Counter({namespace: taken})
