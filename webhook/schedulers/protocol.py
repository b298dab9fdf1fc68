"""What a scheduler module provides, and the view of a cluster that it works from."""

from collections.abc import Iterator
from typing import NamedTuple

from webhook.base.memo import once
from webhook.base.objects import Obj
from webhook.base.paths import FieldPath
from webhook.policy.model import Settings
from webhook.ray.pods.size import Size, total_size
from webhook.ray.views import Cluster, Group
from webhook.schedulers.choice import VIA_KUBERAY, VIA_POD_GROUP, VIA_PODS, Choice

DEFAULT_SCHEDULER_NAME = "default-scheduler"

Key = tuple[str, str]
"""A place in an object's metadata: `("labels", "queue")`."""


class PodMetadata(NamedTuple):
    labels: dict[str, str]
    annotations: dict[str, str]


def entries(metadata: Obj, keys: tuple[Key, ...]) -> Iterator[tuple[Key, str]]:
    """Those of the keys that have a value, in the order given."""
    for place, key in keys:
        if (values := metadata.get(place)) and values.get(key):
            yield (place, key), values[key]


class Scheduler:
    """The base class is Kubernetes' own scheduler, which has no queues and no gangs."""

    name = "default"
    """The value of the label ray.io/scheduler-name."""
    scheduler_name = DEFAULT_SCHEDULER_NAME
    queue_label = ""
    """The RayCluster's label that names its queue."""
    queue_keys: tuple[Key, ...] = ()
    """Where a pod can name its queue, strongest first."""
    default_queue = ""
    """Where the scheduler puts a pod that names none."""
    queue_is_in_pod_group = False
    """Whether a PodGroup's queue outranks its pods'."""
    gang_keys: tuple[Key, ...] = ()
    """Any one of these shows that a pod is already in a gang."""
    pod_group_version = ""
    """The apiVersion of its PodGroup, if it needs one from us."""

    def complete(self, choice: Choice, settings: Settings) -> Choice:
        """Say how the gang is declared, and add any other setting that it must keep for life."""
        if not choice.gang:
            return choice
        return choice._replace(via=VIA_POD_GROUP if self.pod_group_version else VIA_PODS)

    def outside_reason(self, placement: "Placement", group: Group) -> FieldPath | None:
        """A field of the template that keeps its pods out of the gang, for a reason of our own."""
        return None

    def floor(self, group: Group) -> int:
        """How many of the group's pods the gang waits for."""
        return group.floor

    def queue_metadata(self, queue: str) -> PodMetadata:
        return PodMetadata({self.queue_label: queue}, {})

    def pod_metadata(self, placement: "Placement", group: Group) -> PodMetadata:
        return PodMetadata({}, {})

    def pod_groups(self, gang: "Placement") -> list[Obj]:
        return []


class Placement:
    """A cluster as its scheduler sees it. Sizes hold for the cluster once it is resumed."""

    def __init__(
        self, cluster: Cluster, choice: Choice, scheduler: Scheduler, gang_keys: tuple[Key, ...]
    ) -> None:
        self.cluster = cluster
        self.choice = choice
        self.scheduler = scheduler
        self.gang_keys = gang_keys
        """Those of every scheduler."""
        self.is_ours = choice.via != VIA_KUBERAY and choice.scheduler != Scheduler.name
        """Whether it is raygate that hands the pods to a batch scheduler."""

    def outside_reason(self, group: Group) -> FieldPath | None:
        """The field by which a template opts out. Its pods are then not counted."""
        if group.pod_spec.get("schedulerName") not in (None, "", self.choice.scheduler_name):
            return (*group.pod_spec_path, "schedulerName")
        metadata = group.own_metadata
        for place in ("labels", "annotations"):
            for key, value in metadata.get(place, {}).items():
                if value and (place, key) in self.gang_keys:
                    return group.metadata_path(place, key)
        return self.scheduler.outside_reason(self, group)

    @once
    def members(self) -> list[Group]:
        return [group for group in self.cluster.groups if not self.outside_reason(group)]

    @once
    def floors(self) -> dict[str, int]:
        """The pods that must be placed together, by group. No entry is 0."""
        floors = {group.name: self.scheduler.floor(group) for group in self.members}
        return {name: floor for name, floor in floors.items() if floor > 0 and self.choice.gang}

    @once
    def size(self) -> Size:
        return total_size((group, self.floors.get(group.name, 0)) for group in self.members)

    @property
    def groups_with_surplus(self) -> list[Group]:
        """Those that start above their floor. Later on, a surplus is the autoscaler's doing."""
        if not self.choice.gang or self.cluster.resource.stored:
            return []
        return [group for group in self.members if 0 < group.floor < group.desired_pods]

    def pod_group(self, name: str, spec: Obj, annotations: dict[str, str] | None = None) -> Obj:
        metadata: Obj = {"name": name, "namespace": self.cluster.namespace}
        if annotations:
            metadata["annotations"] = annotations
        version = self.scheduler.pod_group_version
        return {"apiVersion": version, "kind": "PodGroup", "metadata": metadata, "spec": spec}
