"""JSON as parser events. libyaml cannot do this: it refuses escaped emoji and long keys."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[][{}\n]|\r\n?|[^][{}\s,:"]++')
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_ENDS = {"}": yaml.MappingEndEvent(), "]": yaml.SequenceEndEvent()}


class _Mark(NamedTuple):
    line: int
    column: int


def json_events(text: str, start: int, end: int, line_start: int) -> Iterator[yaml.Event]:
    """The events of the well-formed JSON value between two offsets."""
    line = 0
    for match in _TOKEN.finditer(text, start, end):
        token = match[0]
        if token[0] in "\r\n":
            line, line_start = line + 1, match.end()
            continue
        if token in _ENDS:
            yield _ENDS[token]
            continue
        mark: Any = _Mark(line, match.start() - line_start)
        if token[0] == '"':
            value = _unescape(token) if "\\" in token else token[1:-1]
            yield yaml.ScalarEvent(None, None, (False, True), value, mark, style='"')
        elif token == "{":
            yield yaml.MappingStartEvent(None, None, True, mark)
        elif token == "[":
            yield yaml.SequenceStartEvent(None, None, True, mark)
        else:
            yield yaml.ScalarEvent(None, None, (True, False), token, mark)


def _unescape(token: str) -> str:
    return _LONE_SURROGATE.sub("\ufffd", json.loads(token))
