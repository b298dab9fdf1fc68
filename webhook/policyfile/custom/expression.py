"""Compiling a custom rule's expression, and running it on an object within a budget."""

import re
from functools import lru_cache

from webhook.policyfile.custom.cel import (
    CelScope,
    EvaluationError,
    ExpressionError,
    OverBudgetError,
    Program,
    compile_program,
)

MOST_STEPS = 2_000_000
"""For one rule on one object, with all its groups."""

_LONGEST = 4096
_OF_THE_RESOURCE = frozenset({"object", "cluster", "size", "namespaceObject"})
_UNDECLARED = re.compile(r"undeclared reference to '(\w+)")
_NOT_IN_CI = "a rule cannot see who asks, since CI could not. List them under `exempt`"
# What a ValidatingAdmissionPolicy has and a custom rule lacks, with the way round.
_INSTEAD = {
    "group": "group needs `for: group`",
    "self": "the resource is called object",
    "oldObject": "a rule cannot see the old object. An update may keep a breach that it had",
    "request": f"use object.kind and object.metadata for what is asked; {_NOT_IN_CI}",
    "authorizer": _NOT_IN_CI,
    "params": "write the values in the expression, or read them from namespaceObject's labels",
    "variables": "name a value with cel.bind(name, value, expression)",
}


@lru_cache(maxsize=1024)
def compile_expression(text: str, for_group: bool) -> Program:
    """Raises ExpressionError."""
    if len(text) > _LONGEST:
        raise ExpressionError(f"is longer than {_LONGEST:,} characters")
    try:
        return compile_program(text, _OF_THE_RESOURCE, frozenset({"group"} if for_group else ()))
    except ExpressionError as error:
        if (name := _UNDECLARED.search(str(error))) and name[1] in _INSTEAD:
            raise ExpressionError(f"{error}; {_INSTEAD[name[1]]}") from None
        raise


def answer(program: Program, scope: CelScope) -> bool | str:
    """Whether it holds, or why it has no answer."""
    try:
        return program.holds(scope)
    except EvaluationError as error:
        return str(error)
    except OverBudgetError:
        return f"it needs over {MOST_STEPS:,} steps for an object of this size"
