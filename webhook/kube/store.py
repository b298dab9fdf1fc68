"""Objects as compressed JSON, within a budget of bytes."""

import zlib
from collections import OrderedDict, defaultdict
from collections.abc import Hashable

# Compressing takes up to 40 ms a megabyte, and objects this large are the first to be let go.
_MOST_COMPRESSED = 256 * 1024


class Store:
    """Over its budget it lets the largest go, so that a few huge objects cannot push out the
    many usual ones. Within a factor of two in size, the one stored longest ago goes first.

    One thread may write while others read.
    """

    def __init__(self, budget: int) -> None:
        self.size = 0
        self._budget = budget
        self._packed: dict[Hashable, bytes] = {}
        self._by_magnitude: defaultdict[int, OrderedDict[Hashable, None]] = defaultdict(OrderedDict)

    def get(self, key: Hashable) -> bytes | None:
        packed = self._packed.get(key)
        return packed and zlib.decompress(packed)

    def put(self, key: Hashable, data: bytes) -> None:
        packed = zlib.compress(data, level=1 if len(data) <= _MOST_COMPRESSED else 0)
        self._unlist(key)
        self._packed[key] = packed
        self._by_magnitude[len(packed).bit_length()][key] = None
        self.size += len(packed)
        while self.size > self._budget:
            largest = max(magnitude for magnitude, keys in self._by_magnitude.items() if keys)
            self.discard(next(iter(self._by_magnitude[largest])))

    def discard(self, key: Hashable) -> None:
        self._unlist(key)
        self._packed.pop(key, None)

    def _unlist(self, key: Hashable) -> None:
        if packed := self._packed.get(key):
            del self._by_magnitude[len(packed).bit_length()][key]
            self.size -= len(packed)
