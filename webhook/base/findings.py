"""What raygate has to say about an object."""

from dataclasses import dataclass
from enum import StrEnum

from webhook.base.paths import FieldPath


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class SetValue:
    path: FieldPath
    value: str | int | bool


@dataclass(frozen=True, slots=True)
class RenameKey:
    path: FieldPath
    name: str


Edits = tuple[SetValue | RenameKey, ...]
"""The one repair that is right, or nothing."""


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    severity: Severity
    path: FieldPath
    message: str
    hint: str
    edits: Edits = ()
    inside: FieldPath = ()
    """Where the path holds YAML as text: the place in that YAML."""
