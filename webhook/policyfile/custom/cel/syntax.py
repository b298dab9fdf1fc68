"""Parsing and type-checking an expression, which the library does, and reading its syntax tree."""

import re
import struct
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from cel_expr_python import cel

from webhook.policyfile.custom.cel.functions import declarations
from webhook.policyfile.custom.cel.functions.overload import with_type_names
from webhook.policyfile.custom.cel.values import Uint

_EXTENSIONS = ("bindings", "lists", "optional", "sets", "strings", "two-var-comprehensions")
_COMPLAINT = re.compile(r"<input>:(\d+):(\d+): (.*?)(?: \(in container ''\))?$", re.MULTILINE)


class ExpressionError(ValueError):
    """Worded to follow the name of the field that holds the expression."""


class Constant(NamedTuple):
    value: Any


class Name(NamedTuple):
    name: str


class Select(NamedTuple):
    operand: "Node"
    field: str
    only_tests: bool
    """It is `has(operand.field)`."""


class CallNode(NamedTuple):
    function: str
    is_method: bool
    arguments: list["Node"]
    """A method's receiver comes first."""
    overloads: list[str]
    """Those that the types of the arguments allow."""


class ListLiteral(NamedTuple):
    items: list[tuple["Node", bool]]
    """True marks an optional one: `[?a]`."""


class MapLiteral(NamedTuple):
    entries: list[tuple["Node", "Node", bool]]


class Comprehension(NamedTuple):
    """What `all`, `map`, `cel.bind` and the other macros become."""

    variables: list[str]
    over: "Node"
    accumulator: str
    start: "Node"
    condition: "Node"
    step: "Node"
    result: "Node"


Node = Constant | Name | Select | CallNode | ListLiteral | MapLiteral | Comprehension


def parse(text: str, variables: frozenset[str]) -> Node:
    """Raises ExpressionError, also where the result cannot be true or false."""
    try:
        checked = _environment(variables).compile(text)
    except RuntimeError as error:
        found = _COMPLAINT.search(str(error))
        cause = f"{found[3]}, at its line {found[1]}, column {found[2]}" if found else str(error)
        raise ExpressionError(f"does not compile: {with_type_names(cause)}") from None
    if checked.return_type() not in (cel.Type.BOOL, cel.Type.DYN):
        raise ExpressionError(f"gives {checked.return_type().name().lower()}, not true or false")
    tree = _Message(checked.serialize()).message(2)
    overloads = {each.number(1): each.message(2).texts(3) for each in tree.messages(2)}
    return _node(tree.message(4), overloads)


def free_names(node: Node) -> set[str]:
    """The names that it uses, apart from those that its own macros give."""
    match node:
        case Name(name):
            return {name}
        case Comprehension(variables, over, accumulator, start, _, step, result):
            inner = (free_names(step) - set(variables) | free_names(result)) - {accumulator}
            return free_names(over) | free_names(start) | inner
        case Select(operand):
            parts = [operand]
        case CallNode(arguments=parts):
            pass
        case ListLiteral(items):
            parts = [item for item, _ in items]
        case MapLiteral(entries):
            parts = [part for key, value, _ in entries for part in (key, value)]
        case _:
            parts = []
    return {name for part in parts for name in free_names(part)}


@lru_cache
def _environment(variables: frozenset[str]) -> cel.Env:
    extensions = ", ".join(f"{{name: {name}}}" for name in _EXTENSIONS)
    return cel.NewEnv(
        config=cel.NewEnvConfigFromYaml(f"extensions: [{extensions}]"),
        variables=dict.fromkeys(variables, cel.Type.DYN),
        extensions=[cel.CelExtension("kubernetes", declarations())],
    )


def _node(expr: "_Message", overloads: dict[int, list[str]]) -> Node:
    """The numbers are those of the fields in CEL's syntax.proto."""

    def child(parent: _Message, field: int) -> Node:
        return _node(parent.message(field), overloads)

    kind = max(expr.fields)
    body = expr.message(kind)
    match kind:
        case 3:
            return Constant(_constant(body))
        case 4:
            return Name(body.text(1))
        case 5:
            return Select(child(body, 1), body.text(2), bool(body.number(3)))
        case 6:
            arguments = [_node(each, overloads) for each in body.messages(1) + body.messages(3)]
            return CallNode(
                body.text(2), 1 in body.fields, arguments, overloads.get(expr.number(2), [])
            )
        case 7:
            optional = list(_varints(b"".join(body.fields.get(2, ()))))
            items = enumerate(body.messages(1))
            return ListLiteral([(_node(each, overloads), n in optional) for n, each in items])
        case 8 if not body.text(1):
            entries = body.messages(2)
            return MapLiteral([(child(e, 3), child(e, 4), bool(e.number(5))) for e in entries])
        case 9:
            over, *parts = (child(body, field) for field in (2, 4, 5, 6, 7))
            return Comprehension(body.texts(1) + body.texts(8), over, body.text(3), *parts)
    raise ExpressionError("builds a protobuf message: use a map, duration() or timestamp()")


def _constant(body: "_Message") -> Any:
    ((kind, (value,)),) = body.fields.items()
    match kind:
        case 2:
            return bool(value)
        case 3:
            return value - 2**64 if value >= 2**63 else value
        case 4:
            return Uint(value)
        case 5:
            return struct.unpack("<d", value)[0]
        case 6:
            return value.decode()
        case 7:
            return value
    return None


class _Message:
    """A protobuf message, by field number. The library ships no Python classes for its own."""

    def __init__(self, data: bytes) -> None:
        self.fields: dict[int, list[Any]] = {}
        rest = iter(data)
        numbers = _varints(rest)
        for tag in numbers:
            field, wire_type = divmod(tag, 8)
            if wire_type == 0:
                value: int | bytes = next(numbers)
            else:
                length = 8 if wire_type == 1 else next(numbers)
                value = bytes(islice(rest, length))
            self.fields.setdefault(field, []).append(value)

    def number(self, field: int) -> int:
        return int(self.fields.get(field, [0])[0])

    def texts(self, field: int) -> list[str]:
        return [each.decode() for each in self.fields.get(field, ())]

    def text(self, field: int) -> str:
        return "".join(self.texts(field))

    def messages(self, field: int) -> list["_Message"]:
        return [_Message(each) for each in self.fields.get(field, ())]

    def message(self, field: int) -> "_Message":
        return self.messages(field)[0]


def _varints(data: bytes | Iterator[int]) -> Iterator[int]:
    number = shift = 0
    for byte in data:
        number |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            yield number
            number = shift = 0
