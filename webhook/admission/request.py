"""What is being asked."""

from collections.abc import Sequence
from typing import NamedTuple

from webhook.base.objects import Obj
from webhook.policy import Settings
from webhook.ray.schema import Normaliser, SchemaFault, normalise
from webhook.ray.schema.history import without_later_fields
from webhook.ray.schema.installed import UNREAD
from webhook.ray.views import CLUSTER_PATHS, Resource


class Request(NamedTuple):
    """A create or an update. Any field of either object may have any type."""

    obj: Obj
    old: Obj | None
    namespace: str
    settings: Settings
    username: str = ""
    groups: Sequence[str] = ()
    normaliser: Normaliser = normalise

    def view(self, obj: Obj, *, stored: bool) -> tuple[Resource, list[SchemaFault]]:
        return view(obj, self.settings, self.namespace, self.normaliser, stored=stored)


def view(
    obj: Obj,
    settings: Settings,
    namespace: str = "",
    normaliser: Normaliser = normalise,
    *,
    stored: bool,
) -> tuple[Resource, list[SchemaFault]]:
    normal, faults = normaliser(obj)
    if normal.get("kind") not in CLUSTER_PATHS:
        normal = {**normal, "kind": "RayCluster"}
    normal, later = without_later_fields(normal, settings.kuberay.release)
    for each in later:
        faults = [fault for fault in faults if fault.path[: len(each.path)] != each.path]
    unread = [fault.path for fault in faults if fault.kind == UNREAD]
    return Resource(normal, settings, namespace, stored=stored, unread=unread), faults + later
