"""What is being asked."""

from collections.abc import Sequence
from typing import NamedTuple

from webhook.objects import Obj
from webhook.policy import Settings
from webhook.ray.resource import CLUSTER_PATHS, Resource
from webhook.ray.schema import SchemaFault, normalise


class Request(NamedTuple):
    """A create or an update. Any field of either object may have any type."""

    obj: Obj
    old: Obj | None
    namespace: str
    settings: Settings
    username: str = ""
    groups: Sequence[str] = ()


def view(
    obj: Obj, settings: Settings, namespace: str = "", *, stored: bool
) -> tuple[Resource, list[SchemaFault]]:
    normal, faults = normalise(obj)
    if normal.get("kind") not in CLUSTER_PATHS:
        normal = {**normal, "kind": "RayCluster"}
    return Resource(normal, settings, namespace, stored=stored), faults
