"""The address of a field inside an object."""

import re

FieldPath = tuple[str | int, ...]

_PLAIN_KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")


def render_path(path: FieldPath) -> str:
    """Spell a path as Kubernetes does: `spec.workerGroupSpecs[0].labels[ray.io/zone]`."""
    steps = (
        f".{step}" if isinstance(step, str) and _PLAIN_KEY.fullmatch(step) else f"[{step}]"
        for step in path
    )
    return "".join(steps).removeprefix(".")
