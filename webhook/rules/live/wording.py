"""Amounts and lists of names, in messages."""

from collections.abc import Iterable

from webhook.base.wording import closest
from webhook.k8s.quantity import UNIT, format_quantity, is_in_bytes

_MEBIBYTE = 2**20 * UNIT
_MOST_NAMED = 5


def amount(nanos: int, resource: str) -> str:
    """A node's memory is an odd number of kibibytes, which is cut down to mebibytes."""
    resource = resource.removeprefix("requests.").removeprefix("limits.")
    exact = format_quantity(nanos, resource)
    if is_in_bytes(resource) and nanos > _MEBIBYTE and len(exact) > len("99999Mi"):
        return format_quantity(nanos - nanos % _MEBIBYTE, resource)
    return exact


def against(needed: int, resource: str, holder: str, available: int) -> str:
    """`8 cpu, but <holder> 6 (2 short)`."""
    available = max(0, available)
    gap = f" ({amount(needed - available, resource)} short)" if available else ""
    has = amount(available, resource) if available else "none"
    return f"{amount(needed, resource)} {resource}, but {holder} {has}{gap}"


def some_of(names: Iterable[str]) -> str:
    listed = sorted(set(names))
    more = f" and {len(listed) - _MOST_NAMED} more" if len(listed) > _MOST_NAMED else ""
    return ", ".join(listed[:_MOST_NAMED]) + more


def instead_of(name: str, existing: Iterable[str]) -> str:
    """A hint for a name that is not among the existing ones, or nothing if there are none."""
    names = list(existing)
    if meant := closest(name, names):
        return f"Did you mean {meant}?"
    return f"Use one that exists: {some_of(names)}." if names else ""
