"""Builds values straight from parser events, which is several times faster than PyYAML's way."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from yaml import AliasEvent, MappingEndEvent, MappingStartEvent, ScalarEvent, SequenceEndEvent

from webhook.base.paths import FieldPath
from webhook.yamlreader.document import Document, DuplicateKey, Outline, YamlError
from webhook.yamlreader.scalars import Scalar, as_json_key, as_json_value, resolve, resolve_tagged

# The deepest field of a RayCronJob is 18 levels down, and about twice that in a CRD.
MAX_DEPTH = 100
TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"

# Room for a `List` of two thousand clusters with their managed fields.
MAX_EVENTS = 3_000_000

# Aliases may repeat this much text, or ten times their stream's length if that is more.
ALIAS_ALLOWANCE = 2_000_000
_COST_OF_A_VALUE = 8

Event = Any
Node = tuple[Any, Outline | None]


class Builder:
    """Builds the documents of one stream, which share one allowance for aliases."""

    def __init__(self, stream_length: int) -> None:
        self._allowance = max(ALIAS_ALLOWANCE, 10 * stream_length)

    def document(self, events: Iterator[Event], first_line: int) -> Document:
        """Reads one node from events whose marks count lines from `first_line`."""
        self._next = islice(events, MAX_EVENTS).__next__
        self._in_brackets = False
        self._first_line = first_line
        self._anchors: dict[str, Node] = {}
        self._duplicates: list[DuplicateKey] = []
        event = self._next()
        try:
            value, outline = self._node(event, ())
        except StopIteration:
            cause = f"this document holds more than {MAX_EVENTS:,} keys and values; split it"
            raise YamlError(first_line, cause) from None
        return Document(value, self._line(event), outline, tuple(self._duplicates))

    def _line(self, event: Event) -> int:
        return int(event.start_mark.line + self._first_line)

    def _node(self, event: Event, path: FieldPath) -> Node:
        kind = type(event)
        if kind is ScalarEvent:
            return self._scalar(event, as_json_value), None
        if kind is AliasEvent:
            value, outline = self._anchored(event)
            return self._copy(value, len(path), self._line(event)), outline
        if len(path) >= MAX_DEPTH:
            raise YamlError(self._line(event), TOO_DEEP)
        if event.anchor:
            self._anchors.pop(event.anchor, None)
        outer, self._in_brackets = self._in_brackets, event.flow_style
        node = self._mapping(path) if kind is MappingStartEvent else self._sequence(path)
        self._in_brackets = outer
        if event.anchor:
            self._anchors.setdefault(event.anchor, node)
        return node

    def _scalar(self, event: Event, convert: Callable[[Scalar], Scalar]) -> Any:
        try:
            if event.tag:
                value = resolve_tagged(event.tag, event.value)
            elif event.style:
                value = event.value
            elif self._in_brackets and "?" in event.value:
                raise ValueError("kubectl needs quotes around a value with `?` inside [ ] or { }")
            else:
                value = resolve(event.value)
            if event.anchor:
                self._anchors[event.anchor] = value, None
            return value if type(value) is str else convert(value)
        except ValueError as error:
            raise YamlError(self._line(event), str(error)) from None

    def _sequence(self, path: FieldPath) -> Node:
        entries: list[Any] = []
        outline: Outline = {}
        while type(event := self._next()) is not SequenceEndEvent:
            value, inner = self._node(event, (*path, len(entries)))
            outline[len(entries)] = event.start_mark.line + self._first_line, inner
            entries.append(value)
        return entries, outline

    def _mapping(self, path: FieldPath) -> Node:
        mapping: dict[str, Any] = {}
        outline: Outline = {}
        written: dict[str, int] = {}
        while type(event := self._next()) is not MappingEndEvent:
            line = event.start_mark.line + self._first_line
            key = (
                self._scalar(event, as_json_key)
                if type(event) is ScalarEvent
                else self._other_key(event)
            )
            if key == "<<" and type(event) is ScalarEvent and not event.style:
                self._merge(mapping, outline, path, line)
                continue
            if key in written:
                self._duplicates.append(DuplicateKey((*path, key), line, written[key]))
            written[key] = line
            event = self._next()
            if type(event) is ScalarEvent:
                mapping[key], inner = self._scalar(event, as_json_value), None
            else:
                mapping[key], inner = self._node(event, (*path, key))
            outline[key] = line, inner
        return mapping, outline

    def _other_key(self, event: Event) -> Any:
        if type(event) is AliasEvent:
            value, outline = self._anchored(event)
            if outline is None and value is not None:
                return as_json_key(self._copy(value, 0, self._line(event)))
        raise YamlError(self._line(event), "a key must be a string, not a mapping, list or null")

    def _merge(self, mapping: dict[str, Any], outline: Outline, path: FieldPath, line: int) -> None:
        """Unlike the YAML specification, go-yaml v2 lets `<<` replace the keys written above it."""
        if len(path) >= MAX_DEPTH - 1:
            raise YamlError(line, TOO_DEEP)
        event = self._next()
        value, inner = self._node(event, (*path, "<<"))
        sources = [(value, inner)]
        if isinstance(value, list) and inner is not None and type(event) is not AliasEvent:
            sources = [(entry, inner[index][1]) for index, entry in enumerate(value)]
        for source, source_outline in reversed(sources):
            if not isinstance(source, dict):
                raise YamlError(line, "`<<` merges only a mapping or a list of mappings")
            mapping.update(source)
            outline.update(source_outline or {})

    def _anchored(self, alias: Event) -> Node:
        if alias.anchor not in self._anchors:
            cause = f"*{alias.anchor} refers to no anchor that ends above it in this document"
            raise YamlError(self._line(alias), cause)
        return self._anchors[alias.anchor]

    def _copy(self, value: Any, depth: int, line: int) -> Any:
        """An alias gets a copy, so that editing one place never edits another."""
        self._allowance -= _COST_OF_A_VALUE + (len(value) if isinstance(value, str) else 0)
        if self._allowance < 0:
            raise YamlError(line, "aliases expand to far more text than the file holds")
        if not isinstance(value, dict | list):
            try:
                return as_json_value(value)
            except ValueError as error:
                raise YamlError(line, str(error)) from None
        if depth >= MAX_DEPTH:
            raise YamlError(line, TOO_DEEP)
        if isinstance(value, list):
            return [self._copy(entry, depth + 1, line) for entry in value]
        self._allowance -= sum(map(len, value))
        return {key: self._copy(entry, depth + 1, line) for key, entry in value.items()}
