"""Kubernetes' CEL libraries for quantities and versions.

Both are plain numbers here, so the comparison operators work on them too.
"""

from collections.abc import Callable
from typing import Any

from cel_expr_python.cel import FunctionDecl, Overload, Type

from webhook.base.wording import shown
from webhook.k8s.quantity import UNIT, parse_quantity
from webhook.ray.views.version import parse_version

_QUANTITY, _VERSION = Type.DOUBLE, Type.INT
_PLACE = 10**6  # of each number in a version


def _quantity(value: object) -> float:
    if (nanos := parse_quantity(value)) is None:
        raise ValueError(f"{shown(value)} is not a quantity")
    return nanos / UNIT


def _semver(text: str, _normalise: bool = True) -> int:
    if not _is_semver(text) or not (version := parse_version(text)):
        raise ValueError(f"{shown(text)} is not a version")
    return (version[0] * _PLACE + version[1]) * _PLACE + version[2]


def _is_semver(text: str, _normalise: bool = True) -> bool:
    return max(parse_version(text) or [_PLACE]) < _PLACE


def _sign(number: float) -> int:
    return (number > 0) - (number < 0)


def _as_integer(quantity: float) -> int:
    if not quantity.is_integer():
        raise ValueError(f"{quantity} is not a whole number")
    return int(quantity)


def _declare(
    name: str, result: Type, does: Callable[..., Any], *takes: list[Type], member: bool = True
) -> FunctionDecl:
    overloads = (
        Overload(f"{name}_{n}", result, each, member, does) for n, each in enumerate(takes)
    )
    return FunctionDecl(name, list(overloads))


_AMOUNTS = ([Type.STRING], [Type.INT], [Type.DOUBLE])
_TEXTS = ([Type.STRING], [Type.STRING, Type.BOOL])
_PAIRS = ([_QUANTITY, _QUANTITY], [_VERSION, _VERSION])
_TERMS = ([_QUANTITY, _QUANTITY], [_QUANTITY, Type.INT])

FUNCTIONS = [
    _declare("quantity", _QUANTITY, _quantity, *_AMOUNTS, member=False),
    _declare(
        "isQuantity", Type.BOOL, lambda a: parse_quantity(a) is not None, *_AMOUNTS, member=False
    ),
    _declare("semver", _VERSION, _semver, *_TEXTS, member=False),
    _declare("isSemver", Type.BOOL, _is_semver, *_TEXTS, member=False),
    _declare("isGreaterThan", Type.BOOL, lambda a, b: a > b, *_PAIRS),
    _declare("isLessThan", Type.BOOL, lambda a, b: a < b, *_PAIRS),
    _declare("compareTo", Type.INT, lambda a, b: _sign(a - b), *_PAIRS),
    _declare("add", _QUANTITY, lambda a, b: round(a + b, 9), *_TERMS),
    _declare("sub", _QUANTITY, lambda a, b: round(a - b, 9), *_TERMS),
    _declare("sign", Type.INT, _sign, [_QUANTITY]),
    _declare("isInteger", Type.BOOL, float.is_integer, [_QUANTITY]),
    _declare("asInteger", Type.INT, _as_integer, [_QUANTITY]),
    _declare("asApproximateFloat", Type.DOUBLE, float, [_QUANTITY]),
    _declare("major", Type.INT, lambda version: version // _PLACE**2, [_VERSION]),
    _declare("minor", Type.INT, lambda version: version // _PLACE % _PLACE, [_VERSION]),
    _declare("patch", Type.INT, lambda version: version % _PLACE, [_VERSION]),
]
