"""Writing for people: colour and progress on a terminal only, and users' text kept inert."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO, TypeVar

import click

T = TypeVar("T")

_LONG_RUN = 500  # files or resources; about half a second of work
_WIDEST = 100
_MOST_NAMED = 3


def printable(text: str) -> str:
    """Text that no terminal and no CI runner takes for a command."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    # GitHub obeys `::` at the start of a line and `##[` anywhere; Azure obeys `##vso[`.
    if text.lstrip().startswith("::"):
        text = text.replace("::", r"\x3a:", 1)
    return text.replace("##[", r"##\x5b").replace("##vso[", r"##vso\x5b")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some_of(names: Sequence[str]) -> str:
    return ", ".join([*names[:_MOST_NAMED], *["..."] * (len(names) > _MOST_NAMED)])


class Screen:
    """Styles and wraps text for one stream. A pipe gets it plain, in whole lines."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._terminal = stream.isatty()
        self._colour = (
            self._terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        )

    def style(self, text: str, **style: Any) -> str:
        return click.style(printable(text), **style) if self._colour else printable(text)

    def paragraph(self, text: str, indent: str = "", label: str = "") -> str:
        lines = [text]
        if self._terminal:
            import textwrap

            columns = os.get_terminal_size(self._stream.fileno()).columns or _WIDEST
            width = max(30, min(columns, _WIDEST) - len(indent + label))
            lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
        start = indent + self.style(label, fg="green") if label else indent
        return start + f"\n{indent}{' ' * len(label)}".join(map(printable, lines))

    def write(self, text: str) -> None:
        encoding = self._stream.encoding or "utf-8"
        click.echo(text.encode(encoding, "backslashreplace").decode(encoding), self._stream)


def with_progress(items: Iterable[T], length: int, label: str) -> Iterator[T]:
    if length < _LONG_RUN or not sys.stderr.isatty():
        yield from items
        return
    steps = length // 100
    with click.progressbar(items, length, label, file=sys.stderr, update_min_steps=steps) as bar:
        yield from bar
