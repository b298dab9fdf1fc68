"""Kubernetes resource quantities, held as whole numbers of nano-units so that sums are exact."""

import decimal
import re
from functools import lru_cache

UNIT = 10**9
MILLI = 10**6
MAX_QUANTITY = (2**63 - 1) * UNIT

_BINARY = {f"{prefix}i": 1024 ** (power + 1) for power, prefix in enumerate("KMGTPE")}
_DECIMAL = {prefix: 1000 ** (power + 1) for power, prefix in enumerate("kMGTPE")}
_NANOS = {"n": 1, "u": 1000, "m": MILLI} | {
    suffix: factor * UNIT for suffix, factor in (_BINARY | _DECIMAL).items()
}
_GRAMMAR = re.compile(
    r"([+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+))(?:([eE][+-]?[0-9]{1,10})|([KMGTPE]i|[numkMGTPE]))?"
)
_LONGEST = 256  # Keeps the cache small whatever is sent to us.
_ARITHMETIC = decimal.Context(prec=2 * _LONGEST, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)


def parse_quantity(value: object) -> int | None:
    """Nano-units, rounded away from zero and capped as Kubernetes does; None if malformed."""
    if isinstance(value, str):
        return _parse(value) if len(value) <= _LONGEST else None
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _parse(str(max(-(2**63), min(value, 2**63))))
    return None


@lru_cache(maxsize=4096)
def _parse(text: str) -> int | None:
    match = _GRAMMAR.fullmatch(text)
    if not match:
        return None
    number, exponent, suffix = match.groups()
    if not exponent and number.isdigit():
        return min(int(number) * _NANOS.get(suffix, UNIT), MAX_QUANTITY)
    nanos = _ARITHMETIC.multiply(
        decimal.Decimal(number + (exponent or "")), _NANOS.get(suffix, UNIT)
    )
    # Capping comes first: int() of 1e999999999 would never finish.
    capped = max(min(nanos, decimal.Decimal(MAX_QUANTITY)), decimal.Decimal(-MAX_QUANTITY))
    return int(capped.to_integral_value(decimal.ROUND_UP, _ARITHMETIC))


def whole_units(nanos: int) -> int:
    """Round up to whole CPUs, bytes or devices."""
    return -(-nanos // UNIT)


def format_quantity(nanos: int, resource: str = "") -> str:
    """The shortest exact spelling: `10300m`, `4`, or, for a resource in bytes, `14720Mi`."""
    if nanos and is_in_bytes(resource):
        for suffix in (*reversed(_BINARY), *reversed(_DECIMAL)):
            if nanos % _NANOS[suffix] == 0:
                return f"{nanos // _NANOS[suffix]}{suffix}"
    for suffix, size in (("", UNIT), ("m", MILLI), ("u", 1000)):
        if nanos % size == 0:
            return f"{nanos // size}{suffix}"
    return f"{nanos}n"


def is_in_bytes(resource: str) -> bool:
    return resource in ("memory", "ephemeral-storage") or resource.startswith("hugepages-")
