"""What is being asked."""

from collections.abc import Sequence
from typing import NamedTuple

from webhook.base.objects import Obj
from webhook.policy import Settings
from webhook.ray.pods.left_running import RunningPod
from webhook.ray.schema import SchemaFault
from webhook.ray.schema.history import without_later_fields
from webhook.ray.schema.installed import UNREAD, normalise_as_installed
from webhook.ray.views import CLUSTER_PATHS, Resource


class Request(NamedTuple):
    """A create or an update. Any field of either object may have any type."""

    obj: Obj
    old: Obj | None
    namespace: str
    settings: Settings
    username: str = ""
    groups: Sequence[str] = ()
    accepted: bool = False
    """Whether the objects come from an API server, whose CRD has the last word on their shape."""
    crd: Obj | None = None
    """Otherwise, that CRD if it is known."""
    stored: bool = False
    """With no `old`: the object exists already, and is judged as it runs and not as a new one."""
    pods: Sequence[RunningPod] | None = None
    """A RayCluster's own, if they were listed. `mutate` notes those that are left running."""
    normal: Obj | None = None
    """`obj` in normal form, if it has no faults. Reading it only once saves `check` a tenth."""

    def normalise(self, obj: Obj) -> tuple[Obj, list[SchemaFault]]:
        release = self.settings.kuberay.release
        known = self.normal if obj is self.obj else None
        return normalise_as_installed(obj, release, self.crd, accepted=self.accepted, known=known)

    def view(self, obj: Obj) -> tuple[Resource, list[SchemaFault]]:
        """One of the request's objects as rules read it, and how it departs from the schema."""
        normal, faults = self.normalise(obj)
        if normal.get("kind") not in CLUSTER_PATHS:
            normal = {**normal, "kind": "RayCluster"}
        normal, later = without_later_fields(normal, self.settings.kuberay.release)
        for each in later:
            faults = [fault for fault in faults if fault.path[: len(each.path)] != each.path]
        unread = [fault.path for fault in faults if fault.kind == UNREAD]
        stored = self.stored or self.old is not None
        resource = Resource(normal, self.settings, self.namespace, stored=stored, unread=unread)
        return resource, faults + later


def stored_request(obj: Obj, settings: Settings) -> Request:
    """A request for an object that was read from a cluster."""
    return Request(obj, None, "", settings, accepted=True, stored=True)


def stored_resource(obj: Obj, settings: Settings) -> Resource:
    return stored_request(obj, settings).view(obj)[0]
