"""An object as the API server would store it, and the reasons why it would not."""

from itertools import count
from typing import Any

from webhook.objects import Obj, dig
from webhook.ray.schema.faults import SchemaFault
from webhook.ray.schema.repair import repair
from webhook.ray.schema.shapes import KINDS, shape_of
from webhook.ray.schema.validators import is_normal

# Importing and compiling a validator costs as much as walking a few hundred objects in Python,
# so a short run of the command line never does it.
_WALKS_BEFORE_COMPILING = 300
_calls = count()


def normalise(obj: Any) -> tuple[Obj, list[SchemaFault]]:
    """The object without nulls, with the CRD's defaults, and with every known field well typed.

    The input is never changed, but the result shares parts with it. A wrong value is replaced by
    what it evidently meant or else removed; repeated entries and bad quantities stay.
    """
    kind = dig(obj, "kind")
    if kind not in KINDS:
        kind = "RayCluster"
    if next(_calls) >= _WALKS_BEFORE_COMPILING and is_normal(obj, kind):
        return obj, []
    found: list[SchemaFault] = []
    normal = repair(obj, shape_of(kind), (), found) or {}
    # The API server ignores the status that comes with a create or an update.
    return normal, [fault for fault in found if fault.path[:1] != ("status",)]
