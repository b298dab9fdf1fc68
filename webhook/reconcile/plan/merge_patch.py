"""JSON merge patches (RFC 7386)."""

from webhook.base.objects import Obj


def merge_patch(before: Obj, after: Obj) -> Obj:
    """The patch that turns one into the other; empty if they are equal."""
    patch: Obj = dict.fromkeys(before.keys() - after.keys())
    for key, value in after.items():
        old = before.get(key)
        if value != old:
            both_maps = isinstance(old, dict) and isinstance(value, dict)
            patch[key] = merge_patch(before[key], value) if both_maps else value
    return patch
