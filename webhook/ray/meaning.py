"""Comparing two spellings of an object.

A client written in Go, such as KubeRay or Kueue, rewrites what it did not mean to change: it adds
and drops empty fields, and turns `0.5` CPUs into `500m`.
"""

from typing import Any

from webhook.ray.quantity import parse_quantity

_AMOUNTS = ("limits", "requests", "overhead")
_QUANTITIES = ("sizeLimit", "divisor", "size")


def meaning(value: Any, field: str = "") -> Any:
    """Equal for values that say the same; None for one that says nothing."""
    if isinstance(value, list):
        return [meaning(each) for each in value] or None
    if isinstance(value, dict):
        inside = "size" if field in _AMOUNTS else None
        fields = ((key, meaning(each, inside or key)) for key, each in value.items())
        return {key: each for key, each in fields if each is not None} or None
    if field in _QUANTITIES and (amount := parse_quantity(value)) is not None:
        return None if field == "divisor" and not amount else amount
    return None if value is False or value == "" else value
