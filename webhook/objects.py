"""Kubernetes objects as plain dicts, so that fields we do not know survive every edit."""

from typing import Any

Obj = dict[str, Any]


def dig(value: Any, *keys: str) -> Any:
    """The value under nested keys, or None if any step is missing or is not a mapping."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def named(items: list[Obj] | None, name: str) -> Obj | None:
    """The first entry with this `name` in a list of containers, volumes, env or ports."""
    for item in items or ():
        if item.get("name") == name:
            return item
    return None
