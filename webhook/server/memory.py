"""Keeps the process near the size of what it really holds."""

import ctypes
import gc
import mmap
import platform
from pathlib import Path

_STATM = Path("/proc/self/statm")
_SLACK_BYTES = 12 * 1024 * 1024
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def tune_allocator() -> None:
    """Call before any thread starts. By default each keeps a heap as large as its largest job."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 512 * 1024)  # Above the buffer of each TLS read.
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 4 * 1024 * 1024)


class Collector:
    """Python collects by the number of objects, whatever their size, and the view of a cluster
    is a cycle. A few dead ones can hold a hundred megabytes, so this collects by growth."""

    def __init__(self) -> None:
        self._least = _resident_bytes()

    def collect_if_grown(self) -> None:
        self._least = min(self._least, now := _resident_bytes())
        if now > self._least + _SLACK_BYTES:
            gc.collect()
            if _GLIBC:
                _GLIBC.malloc_trim(0)
            self._least = _resident_bytes()


def _resident_bytes() -> int:
    try:
        return int(_STATM.read_bytes().split()[1]) * mmap.PAGESIZE
    except OSError:  # Only Linux tells.
        return 0
