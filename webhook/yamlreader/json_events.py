"""JSON as parser events. libyaml cannot do this: it refuses escaped emoji and long keys."""

import json
import re
from collections.abc import Iterator

import yaml

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[][{}\n]|[^][{}\s,:"]++')
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def json_events(text: str) -> Iterator[yaml.Event]:
    """The events of one JSON value that is already known to be well formed."""
    mark = _mark(0)
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token[0] == '"':
            value = _unescape(token) if "\\" in token else token[1:-1]
            yield yaml.ScalarEvent(None, None, (False, True), value, mark, style='"')
        elif token == "\n":
            mark = _mark(mark.line + 1)
        elif token == "{":
            yield yaml.MappingStartEvent(None, None, True, mark)
        elif token == "}":
            yield yaml.MappingEndEvent(mark)
        elif token == "[":
            yield yaml.SequenceStartEvent(None, None, True, mark)
        elif token == "]":
            yield yaml.SequenceEndEvent(mark)
        else:
            yield yaml.ScalarEvent(None, None, (True, False), token, mark)


def _mark(line: int) -> yaml.Mark:
    return yaml.Mark("", 0, line, 0, None, 0)


def _unescape(token: str) -> str:
    return _LONE_SURROGATE.sub("\ufffd", json.loads(token))
