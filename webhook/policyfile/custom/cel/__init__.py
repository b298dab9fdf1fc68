"""CEL with the functions of a ValidatingAdmissionPolicy, within a budget of time and memory.

The library cel-expr-python parses an expression, checks its types, and runs CEL's own functions of
plain values. The rest is evaluated here, because the library's runtime cannot be limited: it copies
every variable whole, and frees nothing until it ends, so one `split` in a loop can take gigabytes.
"""

from webhook.policyfile.custom.cel.program import CelScope, Program, compile_program
from webhook.policyfile.custom.cel.syntax import ExpressionError
from webhook.policyfile.custom.cel.values import ABSENT, EvaluationError, Lazy, OverBudgetError

__all__ = [
    "ABSENT",
    "CelScope",
    "EvaluationError",
    "ExpressionError",
    "Lazy",
    "OverBudgetError",
    "Program",
    "compile_program",
]
