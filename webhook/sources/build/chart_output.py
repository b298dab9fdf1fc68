"""Traces what helm printed back to the value that set it, or else to its template."""

import os
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Any

from webhook.base.memo import once
from webhook.base.paths import FieldPath, value_at
from webhook.sources.build.values import ValuesSource, nodes
from webhook.sources.files import File, Place, read_file
from webhook.yamlreader import Document
from webhook.yamlreader.document import Position
from webhook.yamlreader.strings import position_in

_UP_TO_KEY = re.compile(r"[- ]*[^\s:{}]+:(?=\s|$)")
_PART, _EQUAL = 1, 2
_WORD = re.compile(r"[\w-]+")
# The values of these may be secrets, whatever the chart calls them.
_MAY_BE_SECRET = frozenset({"env", "runtimeEnvYAML", "stringData"})


class ChartOutput(File):
    def __init__(self, name: str, text: str, label: str, layers: Sequence[ValuesSource]) -> None:
        super().__init__(name, text, label)
        self._layers = layers

    def place_of(self, document: Document, path: FieldPath, inside: FieldPath = ()) -> Place:
        """A field that no value explains is placed at its nearest parent in the template."""
        own = position_in(document, path, inside)
        parents = (document.position_of(path[:end]) for end in range(len(path), -1, -1))
        found = ((self._template_line(document, line), column) for line, column in (own, *parents))
        line, column = next(((line, column) for line, column in found if line), (1, None))
        in_template = self._template.place_at(Position(line or 1, column))
        if self._template.line(in_template.line).strip() == self.line(own.line).strip():
            return in_template
        place = self._in_values(document, path, inside, in_template.line)
        if place and not _MAY_BE_SECRET.isdisjoint(path):
            return place._replace(excerpt="")
        return place or in_template

    def _in_values(
        self, document: Document, path: FieldPath, inside: FieldPath, line: int
    ) -> Place | None:
        """helm does not say which value it printed, so this takes the one that fits best.

        It must be equal to the field, or be a part of it, and something must tie it to the field:
        its name, the template's line, its neighbours, or that it is a word no other value is.
        """
        while path and value_at(document.value, path) is None:
            path, inside = path[:-1], ()
        wanted, parent = value_at(document.value, path), value_at(document.value, path[:-1])
        words = set(_WORD.findall(self._template.line(line).partition("{{")[2]))
        ranked = []
        for rank, layer, own, value in self._nodes:
            fit = _fit(wanted, own, value)
            if not fit:
                continue
            siblings = value_at(layer.values, own[:-1])
            evidence = len(words.intersection(own)) + _common_end(own, path)
            if evidence or (fit == _EQUAL and isinstance(wanted, str | dict | list)):
                ranked.append((fit, evidence, _agreement(siblings, parent), rank, layer, own))
        if not ranked:
            return None
        *_, layer, own = max(ranked, key=lambda each: each[:4])
        return layer.place(own, inside)

    @once
    def _nodes(self) -> list[tuple[int, ValuesSource, FieldPath, Any]]:
        """Every value that no later layer replaces, with the rank of its layer."""
        latest = {
            path: (rank, layer, path, value)
            for rank, layer in enumerate(self._layers)
            for path, value in nodes(layer.values)
            if value is not None
        }
        return list(latest.values())

    @once
    def _template(self) -> File:
        """The template's file. It is empty for a subchart that came as an archive."""
        file = read_file(self.name) if os.path.isfile(self.name) else None  # noqa: PTH113
        return file if isinstance(file, File) else File(self.name, "")

    def _template_line(self, document: Document, line: int) -> int | None:
        """Found by the keys and their indentation, which rendering leaves alone."""
        for start, end in self._stretches(document, line):
            matcher = SequenceMatcher(
                None, _keys(self.lines[start:end]), _keys(self._template.lines), autojunk=False
            )
            for rendered, written, size in matcher.get_matching_blocks():
                if 0 <= (offset := line - 1 - start - rendered) < size:
                    return written + offset + 1
        return None

    def _stretches(self, document: Document, line: int) -> list[tuple[int, int]]:
        """The document's lines and then, since `range` repeats lines, each list entry's."""
        first = document.line - 1
        after = (n for n in range(line, len(self.lines)) if self.lines[n].startswith("---"))
        stretches = [(first, next(after, len(self.lines)))]
        depth = _indent(self.lines[line - 1]) + 1
        for start in range(line - 1, first, -1):
            if (text := self.lines[start]).strip() and _indent(text) < depth:
                depth = _indent(text)
                if text.lstrip().startswith("- "):
                    stretches.insert(1, (start, line))
        return stretches


def _fit(wanted: Any, path: FieldPath, value: Any) -> int:
    """A template may quote a value, join it to others, or print a mapping's key."""
    if wanted in ("", [], {}, None) or isinstance(wanted, dict | list):
        return _EQUAL * (bool(wanted) and wanted == value)
    if isinstance(value, dict | list):
        return _EQUAL * (wanted == path[-1] and isinstance(wanted, str))
    text, own = str(wanted).strip(), str(value).strip()
    if text.lower() == own.lower() if isinstance(value, bool) else text == own:
        return _EQUAL
    return _PART * (isinstance(wanted, str) and len(own) > 1 and own in text)


def _common_end(one: FieldPath, other: FieldPath) -> int:
    steps = zip(reversed(one), reversed(other), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], steps)))


def _agreement(siblings: Any, printed: Any) -> int:
    """How many of the values beside one were printed beside the field."""
    if not (isinstance(siblings, dict) and isinstance(printed, dict)):
        return 0
    return sum(each in printed.values() for each in siblings.values())


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _keys(lines: list[str]) -> list[str]:
    return [match[0] if (match := _UP_TO_KEY.match(line)) else line.rstrip() for line in lines]
