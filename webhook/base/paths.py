"""The address of a field inside an object."""

import re

FieldPath = tuple[str | int, ...]

_PLAIN_KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
_STEP = re.compile(rf"\.({_PLAIN_KEY.pattern})|\[([^]]+)]")
_INDEX = re.compile(r"[0-9]{1,9}")


def render_path(path: FieldPath) -> str:
    """Spell a path as Kubernetes does: `spec.workerGroupSpecs[0].labels[ray.io/zone]`."""
    steps = (
        f".{step}" if isinstance(step, str) and _PLAIN_KEY.fullmatch(step) else f"[{step}]"
        for step in path
    )
    return "".join(steps).removeprefix(".")


def parse_path(text: str) -> FieldPath | None:
    """The inverse of `render_path`. None if the text is not a path."""
    steps = _STEP.findall(f".{text}" if text else "")
    path = tuple(key or (int(other) if _INDEX.fullmatch(other) else other) for key, other in steps)
    return path if render_path(path) == text else None
