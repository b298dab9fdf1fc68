"""libyaml's events, mended for the one escape that go-yaml has and it lacks: `\\'`."""

import re
from collections.abc import Iterator
from typing import Any

from yaml import ScalarEvent
from yaml._yaml import CParser

# Only the parser knows which backslashes are inside double quotes. So each one before an
# apostrophe becomes the escape of a noncharacter, and is then dropped or put back.
_ESCAPED_APOSTROPHE = re.compile(r"\\\\|\\(?=')")
_STAND_IN = r"\U0010FFFF"


def yaml_events(text: str) -> Iterator[Any]:
    if "\\'" not in text:
        return _parse(text)
    marked = _ESCAPED_APOSTROPHE.sub(
        lambda match: _STAND_IN if match[0] == "\\" else match[0], text
    )
    return map(_unmark, _parse(marked))


def _parse(text: str) -> Iterator[Any]:
    return iter(CParser(text.encode(errors="surrogatepass")).get_event, None)


def _unmark(event: Any) -> Any:
    if isinstance(event, ScalarEvent):
        stand_in, meant = ("\U0010ffff", "") if event.style == '"' else (_STAND_IN, "\\")
        event.value = event.value.replace(stand_in, meant)
    return event
