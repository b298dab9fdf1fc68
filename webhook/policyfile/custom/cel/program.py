"""Turns a syntax tree into nested Python functions, which read the object in place."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from webhook.policyfile.custom.cel.functions import function_for
from webhook.policyfile.custom.cel.operators import OPERATORS, map_key
from webhook.policyfile.custom.cel.syntax import (
    CallNode,
    Comprehension,
    Constant,
    ListLiteral,
    MapLiteral,
    Name,
    Node,
    Select,
    free_names,
    parse,
)
from webhook.policyfile.custom.cel.values import (
    ABSENT,
    Budget,
    EvaluationError,
    Lazy,
    OverBudgetError,
    TypeName,
    type_name,
    wrong_types,
)

Slot = str | object
"""Where a value is kept: a variable's name, or a token for what a macro or a memo holds."""
Slots = dict[str, Slot]
"""By name. `.object` is the variable even where a macro has one of its own called `object`."""
_Field = tuple[str, bool]

_STEPS_WHEN_COMPILING = 1000
_STEPS_PER_FUNCTION = 4
_STEPS_PER_LIST, _STEPS_PER_MAP = 3, 8  # For the memory that an empty one takes.


class CelScope(Budget):
    """The variables and the budget of one rule on one object."""

    __slots__ = ("values",)

    def __init__(self, variables: dict[Any, Any], steps: int) -> None:
        self.left = steps
        self.values = dict(variables)


Run = Callable[[CelScope], Any]


class Program(NamedTuple):
    run: Run
    reads: frozenset[str]
    """The variables that it uses."""

    def holds(self, scope: CelScope) -> bool:
        """Raises EvaluationError or OverBudgetError."""
        try:
            answer = self.run(scope)
        except RecursionError:
            raise EvaluationError("a value is nested too deeply") from None
        if type(answer) is not bool:
            raise EvaluationError(f"it gives {type_name(answer)}, not true or false")
        return answer


def compile_program(text: str, fixed: frozenset[str], changing: frozenset[str]) -> Program:
    """Raises ExpressionError. Between runs on one scope, only the `changing` variables change."""
    tree = parse(text, fixed | changing)
    slots: Slots = {f"{dot}{name}": name for name in fixed | changing for dot in ("", ".")}
    code = _Compiler(fixed).compile(tree, slots, repeats=bool(changing))
    return Program(code.run, frozenset(map(str, _slots_in(tree, slots))))


class _Code(NamedTuple):
    run: Run
    steps: int
    """What one run costs, apart from its loops and the size of its values."""


class _Compiler:
    def __init__(self, fixed: frozenset[str]) -> None:
        self._fixed = fixed

    def compile(self, node: Node, slots: Slots, repeats: bool) -> _Code:
        """`repeats` is whether it may run again on the same scope: in a loop, or for each group."""
        reads = _slots_in(node, slots)
        is_costly = isinstance(node, CallNode | Comprehension) and not _selection(node)
        remembers = repeats and is_costly and reads <= self._fixed
        code = self._plain(node, slots, repeats and not remembers)
        if not reads:
            with suppress(EvaluationError, OverBudgetError):
                return _constant(code.run(CelScope({}, _STEPS_WHEN_COMPILING)))
        return _remembered(code.run) if remembers else code

    def _plain(self, node: Node, slots: Slots, repeats: bool) -> _Code:
        part = partial(self.compile, slots=slots, repeats=repeats)
        match node:
            case Constant(value):
                return _constant(value)
            case Name(name) if name not in slots:
                return _constant(TypeName(name))
            case Select(operand, field, True):
                run, steps = self._path(operand, [(field, True)], slots, repeats)
                return _Code(lambda scope: bool(run(scope)), steps)
            case ListLiteral(items):
                return _list([(part(item), asks) for item, asks in items])
            case MapLiteral(entries):
                return _map([(part(key), part(value), asks) for key, value, asks in entries])
            case Comprehension():
                return self._comprehension(node, slots, repeats)
            case CallNode() if not _selection(node):
                return _call(node, [part(each) for each in node.arguments])
        return self._path(node, [], slots, repeats)

    def _path(self, node: Node, fields: list[_Field], slots: Slots, repeats: bool) -> _Code:
        """A whole chain such as `a.b.?c['d']` is one function, which makes only what it selects."""
        while selection := _selection(node):
            node, fields = selection[0], [selection[1], *fields]
        if isinstance(node, Name) and node.name in slots:
            return _made_of(_select(None, slots[node.name], fields), extra=len(fields) // 2)
        start = self.compile(node, slots, repeats)
        return _made_of(_select(start.run, None, fields), start, extra=len(fields) // 2)

    def _comprehension(self, node: Comprehension, slots: Slots, repeats: bool) -> _Code:
        accumulator: Slots = {node.accumulator: object()}
        variables: Slots = {name: object() for name in node.variables}
        over = self.compile(node.over, slots, repeats)
        # `map` and its like add to their result in place, so it must not become a shared constant.
        compile_start = self._plain if node.accumulator == "@result" else self.compile
        start = compile_start(node.start, slots, repeats)
        step = self.compile(node.step, slots | accumulator | variables, repeats=True)
        result = self.compile(node.result, slots | accumulator, repeats)
        own = [*variables.values(), *accumulator.values()]
        return _made_of(
            _loop(node, own, over.run, start.run, step, result.run), over, start, result
        )


def _slots_in(node: Node, slots: Slots) -> set[Slot]:
    return {slots[name] for name in free_names(node) if name in slots}


def _constant(value: Any) -> _Code:
    return _Code(lambda _: value, 0)


def _made_of(run: Run, *parts: _Code, extra: int = 0) -> _Code:
    return _Code(run, 1 + extra + sum(part.steps for part in parts))


def _remembered(compute: Run) -> _Code:
    """What is the same each time, such as a sum over all groups, is worked out once."""
    slot = object()

    def run(scope: CelScope) -> Any:
        if slot not in scope.values:
            scope.values[slot] = _attempt(compute, scope)
        return _unless_failed(scope.values[slot])

    return _made_of(run)


def _attempt(run: Run, scope: CelScope) -> Any:
    """Gives an error as a value, for the places where CEL may yet ignore it."""
    try:
        return run(scope)
    except EvaluationError as error:
        return EvaluationError(*error.args)


def _unless_failed(value: Any) -> Any:
    if type(value) is EvaluationError:
        raise EvaluationError(*value.args)
    return value


def _selection(node: Node) -> tuple[Node, _Field] | None:
    """The operand, the field that the expression names, and whether it may be absent."""
    match node:
        case Select(operand, field, False):
            return operand, (field, False)
        case CallNode(
            "_?._" | "_[?_]" | "_[_]" as function, _, [operand, Constant(str() as field)]
        ):
            return operand, (field, "?" in function)
    return None


def _select(start: Run | None, slot: Slot, fields: list[_Field]) -> Run:
    def run(scope: CelScope) -> Any:
        value = start(scope) if start else scope.values[slot]
        is_optional = False
        for field, may_be_absent in fields:
            if may_be_absent:
                is_optional = True
            if type(value) is not dict and type(value) is not Lazy:
                if type(_unless_failed(value)) is tuple:
                    value, is_optional = value[0] if value else {}, True
                if type(value) is not dict:
                    if is_optional and type(value) is not list:
                        return ()
                    raise EvaluationError(f'a {type_name(value)} has no key "{field}"')
            value = value.get(field, ABSENT)
            if value is ABSENT:
                if is_optional:
                    return ()
                raise EvaluationError(f'no such key: "{field}"')
        if type(value) is Lazy:
            value = value.whole()
        elif type(value) is EvaluationError:
            _unless_failed(value)
        return (value,) if is_optional else value

    return run


def _present(value: Any, is_optional: bool) -> tuple[Any, ...]:
    if is_optional and type(value) is not tuple:
        raise wrong_types("?", value)
    return value if is_optional else (value,)


def _list(items: list[tuple[_Code, bool]]) -> _Code:
    def run(scope: CelScope) -> list[Any]:
        return [value for item, asks in items for value in _present(item.run(scope), asks)]

    return _made_of(run, *(item for item, _ in items), extra=_STEPS_PER_LIST + len(items))


def _map(entries: list[tuple[_Code, _Code, bool]]) -> _Code:
    def run(scope: CelScope) -> dict[Any, Any]:
        pairs = ((key.run(scope), _present(v.run(scope), asks)) for key, v, asks in entries)
        return _insert({}, ((key, value[0]) for key, value in pairs if value))

    parts = (part for key, value, _ in entries for part in (key, value))
    return _made_of(run, *parts, extra=_STEPS_PER_MAP + 2 * len(entries))


def _insert(target: dict[Any, Any], pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    for key, value in pairs:
        if map_key(key) in target:
            raise EvaluationError("a map is given the same key twice")
        target[key] = value
    return target


def _call(node: CallNode, arguments: list[_Code]) -> _Code:
    runs = [each.run for each in arguments]
    match node:
        case CallNode("_&&_" | "_||_"):
            run = _logical(node.function, *runs)
        case CallNode("_?_:_"):
            run = _conditional(*runs)
        case CallNode("or" | "orValue"):
            run = _fallback(node.function, *runs)
        case CallNode("_+_", _, [Name("@result"), ListLiteral()]):
            run = _applied(_extend, runs)
        case CallNode("cel.@mapInsert"):
            run = _applied(_map_insert, runs)
        case _:
            function = OPERATORS.get(node.function)
            run = _applied(
                function or function_for(node.function, node.is_method, node.overloads), runs
            )
    is_operator = node.function in OPERATORS or not node.function[0].isalpha()
    return _made_of(run, *arguments, extra=0 if is_operator else _STEPS_PER_FUNCTION)


def _applied(function: Callable[..., Any], arguments: list[Run]) -> Run:
    match arguments:
        case [only]:
            return lambda scope: function(scope, only(scope))
        case [first, second]:
            return lambda scope: function(scope, first(scope), second(scope))
    return lambda scope: function(scope, *[each(scope) for each in arguments])


def _extend(_: Budget, accumulated: list[Any], items: list[Any]) -> list[Any]:
    accumulated += items
    return accumulated


def _map_insert(budget: Budget, accumulated: dict[Any, Any], *entry: Any) -> dict[Any, Any]:
    """`entry` is a key and a value or, from `transformMapEntry`, a map."""
    if len(entry) == 1 and type(entry[0]) is not dict:
        raise wrong_types("transformMapEntry", entry[0])
    pairs = entry[0].items() if len(entry) == 1 else [entry]
    budget.spend(2 * len(pairs))
    return _insert(accumulated, pairs)


def _logical(function: str, left: Run, right: Run) -> Run:
    """Either side can decide, even if the other fails."""
    decisive = function == "_||_"

    def run(scope: CelScope) -> Any:
        try:
            first = left(scope)
        except EvaluationError as error:
            first = EvaluationError(*error.args)
        if first is decisive:
            return decisive
        second = right(scope)
        if second is decisive or (type(first) is bool and type(second) is bool):
            return second
        raise wrong_types(function, _unless_failed(first), second)

    return run


def _conditional(condition: Run, then: Run, otherwise: Run) -> Run:
    def run(scope: CelScope) -> Any:
        if type(holds := condition(scope)) is not bool:
            raise wrong_types("? :", holds)
        return then(scope) if holds else otherwise(scope)

    return run


def _fallback(function: str, preferred: Run, otherwise: Run) -> Run:
    unwraps = function == "orValue"

    def run(scope: CelScope) -> Any:
        if type(optional := preferred(scope)) is not tuple:
            return optional  # As in Kubernetes, a plain value counts as present.
        if not optional:
            return otherwise(scope)
        return optional[0] if unwraps else optional

    return run


def _loop(
    node: Comprehension, own: list[Slot], over: Run, start: Run, step: _Code, result: Run
) -> Run:
    """`own` are the slots of its one or two variables, and then of its accumulator."""
    # Of the macros, only `all` and `exists` end early: when they hold the opposite of their start.
    ends_early = isinstance(node.condition, CallNode) and isinstance(node.start, Constant)
    final = not node.start[0] if ends_early else ABSENT
    advance, steps = step.run, 1 + step.steps
    first, last, accumulator = own[0], own[-2], own[-1]

    def run(scope: CelScope) -> Any:
        items, values = over(scope), scope.values
        if type(items) is list:
            pairs: Iterable[tuple[Any, Any]] = enumerate(items)
        elif type(items) is dict:
            pairs = enumerate(items) if first is last else items.items()
        else:
            raise EvaluationError(f"a {type_name(items)} cannot be looped over")
        values[accumulator] = _attempt(start, scope)
        for values[first], values[last] in pairs:
            scope.spend(steps)
            values[accumulator] = so_far = _attempt(advance, scope)
            if so_far is final:
                break
        return result(scope)

    return run
