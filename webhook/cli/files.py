"""Finds the files behind a command's paths, and reads them."""

import os
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from webhook.base.memo import once
from webhook.yamlreader import decode

STDIN = "-"
STDIN_NAME = "<stdin>"
# The API server stores no object over 3 MiB; this leaves room for a dump of a whole cluster.
MAX_FILE_MIB = 64

_MAX_BYTES = MAX_FILE_MIB * 2**20
_PIECE = 2**16
_SUFFIXES = (".yaml", ".yml", ".json")


class Unreadable(NamedTuple):
    file: str
    line: int | None
    cause: str

    def __str__(self) -> str:
        return (
            f"{self.file}:{self.line}: {self.cause}" if self.line else f"{self.file}: {self.cause}"
        )


class File:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text

    def line(self, number: int) -> str:
        return self._lines[number - 1].strip() if number <= len(self._lines) else ""

    @once
    def _lines(self) -> list[str]:
        return self.text.split("\n")


def find_files(paths: Iterable[str]) -> list[str]:
    """The paths, each once, with folders replaced by the manifests under them."""
    found: dict[str, str] = {}
    for path in paths:
        for name in _walk(path) if path != STDIN and os.path.isdir(path) else [path]:  # noqa: PTH112
            found.setdefault(os.path.normpath(name), name)
    return list(found.values())


def _walk(top: str) -> Iterator[str]:
    """Hidden entries are left out. A folder that cannot be listed is kept, to be reported."""
    unlisted: list[OSError] = []
    for folder, subfolders, names in os.walk(top, onerror=unlisted.append):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in sorted(names):
            if name.lower().endswith(_SUFFIXES) and not name.startswith("."):
                yield str(Path(folder, name))
    yield from (error.filename for error in unlisted)


def read_file(path: str) -> File | Unreadable:
    name = STDIN_NAME if path == STDIN else path
    try:
        if path == STDIN:
            data = _read_bounded(sys.stdin.buffer)
        else:
            with Path(path).open("rb") as stream:
                data = _read_bounded(stream)
    except OSError as error:
        return Unreadable(name, None, f"cannot be read: {error.strerror}")
    if len(data) > _MAX_BYTES:
        return Unreadable(name, None, f"is larger than {MAX_FILE_MIB} MiB; split it")
    return File(name, decode(data))


def _read_bounded(stream: BinaryIO) -> bytes:
    """In pieces, since `read(n)` sets n bytes aside at once."""
    pieces = iter(partial(stream.read, _PIECE), b"")
    return b"".join(islice(pieces, _MAX_BYTES // _PIECE + 1))
