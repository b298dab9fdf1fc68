"""Why something is not certain."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Doubt:
    """It is false, so `a and b` carries the first doubt along to the finding."""

    reason: str

    def __bool__(self) -> Literal[False]:
        return False


Certainty = bool | Doubt
