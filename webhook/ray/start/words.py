"""Bash's words: quoting, escapes and the expansions that can be foreseen."""

import re
from typing import NamedTuple

_PIECE = re.compile(
    r"""(?P<bare>[^ \t\n;&|<>()'"\\$`]++)
      | \\(?P<escaped>.?)
      | '(?P<single>[^']*+)'
      | (?P<quote>")
      | (?P<expansion>`(?:[^`\\]|\\.)*+` | \$'(?:[^'\\]|\\.)*+' | \$[\w@*\#?$!-] | \$(?="))
      | (?P<nested>\$[({\[] | [<>]\()
      | (?P<dollar>\$(?!'))
      | (?P<unclosed>['`$])""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_QUOTED_PIECE = re.compile(
    r"""(?P<quote>")
      | \\(?P<escaped>["\\$`\n])
      | (?P<expansion>`(?:[^`\\]|\\.)*+` | \$[\w@*\#?$!-])
      | (?P<nested>\$[({\[])
      | (?P<unclosed>`|\Z)
      | (?P<literal>[^"\\$`]++|.)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
# Past the opening bracket of a substitution whose end can be found without parsing it.
_SIMPLE_NESTING = re.compile(r"""(?<=\()[^()'"`\\#\n<]*+\)|(?<=\{)[^{}()'"`\\]*+\}""")
_MORE_NESTING = re.compile(
    r"""(?<=\()(?:[^()'"`\\#\n<]++|'[^']*+'|"[^"()`\\]*+"|\([^()'"`\\#\n<]*+\))*+\)"""
)
# The kubelet replaces these before bash sees them, whatever the quoting.
_KUBELET_REFERENCE = re.compile(r"\$[($]")
_BRACE_SYNTAX = re.compile(r"[{},]|\.\.")
_LIST = re.compile("([^\0\1\2\3]*+)\0([^\0\2\3]*+)\2([^\0\1\2\3]*+)")
_MARKS = {"{": "\0", ",": "\1", "}": "\2", "..": "\3"}
_UNMARK = str.maketrans({mark: syntax for syntax, mark in _MARKS.items()})
_MAX_LIST_ITEMS = 64
_VARIABLE_OR_QUOTE = re.compile(
    r"""\\. | ['"] | \$(?: (?P<name>[A-Za-z_]\w*+|[1-9])
                        | \{(?P<braced>\w++)(?P<default>:?[-=])?
                        | \((?P<kubelet>[A-Z_][A-Z0-9_]*+)\) )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)


class UnclosedQuoteError(ValueError):
    """A quote runs to the end of the script, which bash refuses."""


class BeyondModelError(ValueError):
    """The script uses syntax that only bash itself can follow."""


class Word(NamedTuple):
    text: str | None  # None if it is only known at run time
    raw: str
    offset: int


def literal(raw: str, offset: int = 0) -> Word:
    """An argument that no shell reads, only the kubelet."""
    return Word(None if _KUBELET_REFERENCE.search(raw) else raw, raw, offset)


def variables_in(raw: str) -> dict[str, bool]:
    """The variables that these words expand, and whether each has a default.

    A `$(NAME)` that the kubelet does not know is a command to bash, and so comes to nothing too.
    """
    found: dict[str, bool] = {}
    quote = ""
    position = 0
    while piece := _VARIABLE_OR_QUOTE.search(raw, position):
        position = piece.end()
        if piece[0] == '"':
            quote = "" if quote else '"'
        elif piece[0] == "'" and not quote:
            position = raw.find("'", position) + 1 or len(raw)
        elif name := piece["name"] or piece["braced"] or piece["kubelet"]:
            found[name] = found.get(name, True) and bool(piece["default"])
    return found


def read_word(script: str, start: int) -> tuple[list[Word], int]:
    """What the word at `start` expands to, and where it ends."""
    pieces: list[str] = []
    dynamic = script.startswith("~", start)
    quoted = False
    end = start
    while piece := (_QUOTED_PIECE if quoted else _PIECE).match(script, end):
        kind, end = piece.lastgroup or "", piece.end()
        if kind == "quote":
            quoted = not quoted
        elif kind == "unclosed":
            raise UnclosedQuoteError
        elif kind == "nested":
            dynamic, end = True, _end_of_nesting(script, end)
        elif kind == "expansion":
            dynamic = True
        elif kind == "bare":
            pieces.append(_BRACE_SYNTAX.sub(lambda syntax: _MARKS[syntax[0]], piece[0]))
        elif piece[0] != "\\\n":
            pieces.append(piece[kind] or (piece[0] if kind == "escaped" else ""))
    raw = script[start:end]
    dynamic = dynamic or _KUBELET_REFERENCE.search(raw) is not None
    texts = [None] if dynamic else _expand_braces("".join(pieces))
    return [Word(text, raw, start) for text in texts], end


def _end_of_nesting(script: str, position: int) -> int:
    closing = _SIMPLE_NESTING.match(script, position) or _MORE_NESTING.match(script, position)
    if closing is None:
        raise BeyondModelError
    return closing.end()


def _expand_braces(marked: str) -> list[str | None]:
    """Expand `a{b,c}`, which is what becomes of unquoted JSON with two keys."""
    if "\0" not in marked or "\2" not in marked or ("\1" not in marked and "\3" not in marked):
        return [marked.translate(_UNMARK)]
    single_list = _LIST.fullmatch(marked)
    if single_list is None or marked.count("\1") > _MAX_LIST_ITEMS:
        return [None]
    before, items, after = single_list.groups()
    return [before + item + after for item in items.split("\1")] if before or after else [None]
