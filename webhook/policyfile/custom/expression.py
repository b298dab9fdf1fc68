"""Compiling and running one CEL expression, within limits."""

import re
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import orjson
from cel_expr_python import cel
from cel_expr_python.ext import ext_lists, ext_optional, ext_strings

from webhook.base.memo import once
from webhook.base.objects import Obj
from webhook.policyfile.custom.functions import FUNCTIONS
from webhook.policyfile.custom.reads import Chain, chains_in

VARIABLES = frozenset({"object", "cluster", "size", "namespaceObject", "group"})

_LONGEST = 4096
_MOST_STEPS = 10_000  # The runtime's own budget, for all loops of one evaluation together.
# Each of these can multiply the size of a value, which that budget does not see.
_GROWS = re.compile(r"\.\s*(?:map|optMap|optFlatMap|replace|join|format)\s*\(")
_MOST_GROWTH = 8
# A step may search a list, so the budget bounds the work only together with this.
_MOST_ENTRIES = 1000
_LOOP = re.compile(r"\.\s*(?:all|exists|exists_one|filter|map|sortBy)\s*\(")
_RANGE = re.compile(r"\blists\s*\.\s*range\b")
_OPTIONAL_POD = re.compile(r"\?\s*pod\b")
_COMPLAINT = re.compile(r"<input>:(\d+):(\d+): (.*?)(?: \(in container ''\))?$", re.MULTILINE)
_STATUS_CODE = re.compile(r"^[A-Z_]+: | \[[A-Z_]+]$")


class ExpressionError(ValueError):
    """Worded to follow the name of the field that holds the expression."""


class Values:
    """The variables of one resource or group, for all the expressions that are run on it."""

    def __init__(self, variables: Obj) -> None:
        self._variables = variables
        self.answers = _answers_for(blake2b(repr(variables).encode(), digest_size=16).digest())

    @once
    def activation(self) -> cel.Activation:
        return _environment(VARIABLES).Activation(self._variables)


@lru_cache(maxsize=512)
def _answers_for(_digest: bytes) -> dict[str, bool | str]:
    """By expression. Most read only a few fields, in which few clusters differ."""
    return {}


class Expression(NamedTuple):
    text: str
    program: cel.Expression
    reads: frozenset[Chain]
    loops: bool
    can_wait_for_pod: bool
    """Without `group.pod` it gives the same answer or fails: it never asks if that is there."""

    def answer(self, values: Values) -> bool | str:
        """Whether it holds, or why it has no answer for these values."""
        if self.text not in values.answers:
            values.answers[self.text] = self._evaluate(values.activation)
        return values.answers[self.text]

    def _evaluate(self, variables: cel.Activation) -> bool | str:
        try:
            result = self.program.eval(variables)
        except RuntimeError as error:
            spent = "budget" in str(error)
            return f"it needs over {_MOST_STEPS:,} loop steps" if spent else _cause(str(error))
        value = result.value()
        if isinstance(value, bool):
            return value
        if result.type() == cel.Type.ERROR:
            return _cause(value)
        return f"it gives {result.type().name().lower()}, not true or false"


def _cause(status: str) -> str:
    return _STATUS_CODE.sub("", status)[:200]


@lru_cache(maxsize=1024)
def compile_expression(text: str, for_group: bool) -> Expression:
    """Raises ExpressionError."""
    if len(text) > _LONGEST:
        raise ExpressionError(f"is longer than {_LONGEST:,} characters")
    if _RANGE.search(text) or len(_GROWS.findall(text)) > _MOST_GROWTH:
        raise ExpressionError(
            f"could stall the server: use no lists.range, and at most {_MOST_GROWTH} of map,"
            " optMap, optFlatMap, replace, join and format"
        )
    known = VARIABLES if for_group else VARIABLES - {"group"}
    program = _compile(text, known)
    if program.return_type() not in (cel.Type.BOOL, cel.Type.DYN):
        raise ExpressionError(f"gives {program.return_type().name().lower()}, not true or false")
    reads = frozenset(chains_in(text, (name for name in known if _needs(text, known, name))))
    asks = _OPTIONAL_POD.search(text) or reads & {("group",), ("group", "pod")}
    return Expression(text, program, reads, bool(_LOOP.search(text)), can_wait_for_pod=not asks)


def size_fault(spec: Obj) -> str:
    """Why no expression that loops may be run on this."""
    is_small = orjson.dumps(spec).count(b",") < _MOST_ENTRIES
    if is_small or _longest_list(spec) <= _MOST_ENTRIES:
        return ""
    return f"it loops, and the spec has a list of over {_MOST_ENTRIES:,} entries"


def _longest_list(value: object) -> int:
    if isinstance(value, dict):
        return max(map(_longest_list, value.values()), default=0)
    return max([len(value), *map(_longest_list, value)]) if isinstance(value, list) else 0


def _needs(text: str, known: frozenset[str], name: str) -> bool:
    """The word alone may be a field, a string, or the function `size()`."""
    try:
        _compile(text, known - {name} if name in text else known)
    except ExpressionError:
        return True
    return False


def _compile(text: str, variables: frozenset[str]) -> cel.Expression:
    try:
        return _environment(variables).compile(text)
    except RuntimeError as error:
        found = _COMPLAINT.search(str(error))
        cause = f"{found[3]}, at its line {found[1]}, column {found[2]}" if found else str(error)
        advice = "; group needs `for: group`" * ("reference to 'group" in cause)
        raise ExpressionError(f"does not compile: {cause}{advice}") from None


@lru_cache
def _environment(variables: frozenset[str]) -> cel.Env:
    return cel.NewEnv(
        variables=dict.fromkeys(variables, cel.Type.DYN),
        extensions=[ext_lists.ExtLists(), ext_optional.ExtOptional(), ext_strings.ExtStrings()],
        functions=FUNCTIONS,
    )
