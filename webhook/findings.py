"""What raygate has to say about an object."""

from dataclasses import dataclass
from enum import StrEnum

from webhook.paths import FieldPath


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    severity: Severity
    path: FieldPath
    message: str
    hint: str
