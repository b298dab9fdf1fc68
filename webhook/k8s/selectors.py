"""Label selectors and node selector terms."""

import re
from collections.abc import Mapping

from webhook.base.objects import Obj

_INTEGER = re.compile(r"[+-]?[0-9]{1,19}")


def selects(selector: Obj, labels: Mapping[str, str]) -> bool:
    """An empty selector selects everything."""
    if not selector.get("matchLabels", {}).items() <= labels.items():
        return False
    return all(holds(each, labels) for each in selector.get("matchExpressions", ()))


def holds(requirement: Obj, labels: Mapping[str, str]) -> bool:
    value, values = labels.get(requirement.get("key", "")), requirement.get("values", ())
    match requirement.get("operator"):
        case "In":
            return value in values
        case "NotIn":
            return value not in values
        case "Exists":
            return value is not None
        case "DoesNotExist":
            return value is None
        case "Gt" | "Lt" as operator if value and len(values) == 1:
            if _INTEGER.fullmatch(value) and _INTEGER.fullmatch(values[0]):
                excess = int(value) - int(values[0])
                return excess > 0 if operator == "Gt" else excess < 0
    return False
