"""What a scheduler module provides, and the view of a cluster that it works from."""

from collections.abc import Iterator
from typing import NamedTuple

from webhook.base.memo import once
from webhook.base.objects import Obj
from webhook.base.paths import FieldPath
from webhook.k8s.names import generated_name, name_with_digest
from webhook.policy.model import Settings
from webhook.ray.pods.size import Size, total_size
from webhook.ray.views import Cluster, Group
from webhook.ray.views.feature_gates import feature_gate
from webhook.schedulers.record import VIA_KUBERAY, VIA_POD_GROUP, VIA_PODS, SchedulingRecord
from webhook.schedulers.roles import GENERATION, ROLE, Role

DEFAULT_SCHEDULER_NAME = "default-scheduler"
NATIVE_GANG_FIELDS = ("schedulingGroup", "workloadRef")
"""By which a pod joins a gang of Kubernetes' own."""

Key = tuple[str, str]
"""A place in an object's metadata: `("labels", "queue")`."""


class PodMetadata(NamedTuple):
    labels: dict[str, str]
    annotations: dict[str, str]


def entries(metadata: Obj, keys: tuple[Key, ...]) -> Iterator[tuple[Key, str]]:
    """The keys that have a value, with their values, in the order given."""
    for place, key in keys:
        if (values := metadata.get(place)) and values.get(key):
            yield (place, key), values[key]


def native_gang(group: Group) -> FieldPath | None:
    for field in NATIVE_GANG_FIELDS:
        if field in group.pod_spec:
            return (*group.pod_spec_path, field)
    return None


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
    writes_default_queue = False
    """Whether our PodGroup names `default_queue`, so that naming it oneself changes nothing."""
    queue_is_in_pod_group = False
    """Whether a PodGroup's queue outranks its pods'."""
    gang_keys: tuple[Key, ...] = ()
    """Any one of these shows that a pod is already in a gang."""
    gang_size_keys: tuple[Key, ...] = ()
    """Where a pod's own value would outrank ours in deciding what its gang waits for."""
    task_keys: tuple[Key, ...] = ()
    """Where a pod names its entry in our PodGroup. Any other value would keep the gang waiting."""
    pod_group_version = ""
    """The apiVersion of its PodGroup, if it needs one from us."""
    holds_surplus = False
    """Whether pods above the floor must be gated, since it cannot be told to try them last."""
    ignores_gated_pods = False
    """Whether a gated pod may name its gang, so that lifting its gate is enough to let it run."""
    reads_pods_once = False
    """Whether it would lose track of a pod that is moved to another gang after its gate is gone."""
    forgets_waiting_gangs = False
    """Whether it drops a waiting gang whose first pod is deleted, until its other pods change."""
    needs_pod_group_while_bound = False
    """Whether it charges a running pod to a queue through the pod's PodGroup."""

    def complete(self, record: SchedulingRecord, settings: Settings) -> SchedulingRecord:
        """Say how the gang is declared, and add any other setting that it must keep for life."""
        if not record.gang:
            return record
        return record._replace(via=VIA_POD_GROUP if self.pod_group_version else VIA_PODS)

    def outside_reason(self, placement: "Placement", group: Group) -> FieldPath | None:
        """A field of the template that keeps its pods out of the gang, for a reason of our own."""
        return None

    def has_regrouped(self, pod: Obj) -> bool:
        """Whether the scheduler has moved the pod out of our gang, into one that it sizes."""
        return False

    def gang_overrides(self, gang: "Placement") -> Iterator[FieldPath]:
        """The fields by which the author makes the gang wait for less than raygate would."""
        for group in gang.members if gang.is_ours else ():
            for (place, key), value in entries(group.own_metadata, self.gang_size_keys):
                if value != getattr(gang.pod_metadata(group, Role.FLOOR), place).get(key):
                    yield group.metadata_path(place, key)

    def has_roles(self, record: SchedulingRecord, settings: Settings) -> bool:
        """Whether a pod's metadata depends on its role."""
        return True

    def floor(self, record: SchedulingRecord, group: Group) -> int:
        """How many of the group's pods the gang waits for."""
        return group.floor

    @property
    def queue_annotations(self) -> list[str]:
        return [key for place, key in self.queue_keys if place == "annotations"]

    def fallback_queue(self, owner_labels: dict[str, str], pod_labels: dict[str, str]) -> str:
        """The queue that the scheduler derives from other labels, for a pod that names none."""
        return ""

    def queue_metadata(self, queue: str) -> PodMetadata:
        return PodMetadata({self.queue_label: queue}, {})

    def priority_class(self, cluster: Cluster) -> str:
        """The gang's, if the scheduler goes by that and not by its pods'."""
        return ""

    def reads_floors_once(self, record: SchedulingRecord) -> bool:
        """Whether a gang keeps the size that its first pod gave it."""
        return False

    def pod_metadata(
        self, gang: "Placement", group: Group, role: Role, replica: str
    ) -> PodMetadata:
        """`replica` tells the gang of a pod whose role is `REPLICA` from every other."""
        return PodMetadata({}, {})

    def pod_groups(self, gang: "Placement") -> list[Obj]:
        return []

    def idle_pod_groups(self, gang: "Placement") -> list[Obj]:
        """PodGroups that no new pod joins. They are kept where they exist or a pod names them."""
        return []

    def replica_pod_groups(self, gang: "Placement", group: Group, replica: str) -> list[Obj]:
        return []


class Progress(NamedTuple):
    """What is known of a gang beyond its cluster's spec."""

    generation: int
    max_floors: dict[str, int] | None = None
    """No floor rises above these, and a group that is not among them has none."""
    started: bool = False
    unnamed: frozenset[str] = frozenset()
    """Groups whose pods KubeRay has given no replica name."""


class Placement:
    """A cluster as its scheduler sees it. Sizes hold for the cluster once it is resumed."""

    def __init__(
        self,
        cluster: Cluster,
        record: SchedulingRecord,
        scheduler: Scheduler,
        gang_keys: tuple[Key, ...],
        progress: Progress | None = None,
    ) -> None:
        self.cluster = cluster
        self.record = record
        self.scheduler = scheduler
        self.gang_keys = gang_keys
        """Those of every scheduler."""
        self.is_ours = record.via != VIA_KUBERAY and record.scheduler != Scheduler.name
        """Whether it is raygate that hands the pods to a batch scheduler."""
        fixed = record.generation.floors if scheduler.reads_floors_once(record) else None
        self.progress = progress or Progress(record.generation.number, fixed)

    def at(self, progress: Progress) -> "Placement":
        return Placement(self.cluster, self.record, self.scheduler, self.gang_keys, progress)

    @once
    def as_first_sized(self) -> "Placement":
        """The gang at its first size. Only the loop can tell whether later pods may still join."""
        return self.at(self.progress._replace(max_floors=self.record.generation.floors))

    @once
    def has_roles(self) -> bool:
        is_gang = self.is_ours and self.record.gang
        return is_gang and self.scheduler.has_roles(self.record, self.cluster.settings)

    @property
    def holds_surplus(self) -> bool:
        """Whether pods above the floor are gated. That needs the loop, which alone lifts a gate."""
        loop_runs = self.cluster.settings.reconcile != "off"
        return loop_runs and self.has_roles and self.scheduler.holds_surplus

    @property
    def is_remade_when_resized(self) -> bool:
        """Whether the loop replaces the pods of a waiting gang, as the only way to resize it."""
        return self.holds_surplus and self.scheduler.reads_floors_once(self.record)

    def has_named_replicas(self, group: Group) -> bool:
        """Whether it has multi-host replicas whose pods say which one they belong to."""
        if group.num_of_hosts <= 1 or group.name in self.progress.unnamed:
            return False
        standalone = self.cluster.settings.reconcile == "standalone"
        return standalone or feature_gate(self.cluster.resource, "RayMultiHostIndexing").enabled

    def name(self, *parts: str) -> str:
        """A scheduler remembers that a gang has started, so each start has names of its own."""
        if not (number := self.progress.generation):
            return generated_name(*parts)
        return name_with_digest(f"{'-'.join(parts)}-{number}", f"{'/'.join(parts)}#{number}")

    def pod_metadata(self, group: Group, role: Role, replica: str = "") -> PodMetadata:
        if not self.has_roles:
            return self.scheduler.pod_metadata(self, group, role, replica)
        marks = {ROLE: role.value} | (
            {GENERATION: str(n)} if (n := self.progress.generation) else {}
        )
        if role is Role.HELD and not self.scheduler.ignores_gated_pods:
            return PodMetadata({}, marks)
        own = self.scheduler.pod_metadata(self, group, role, replica)
        return own._replace(annotations=own.annotations | marks)

    def outside_reason(self, group: Group) -> FieldPath | None:
        """The field by which a template opts out. Its pods are then not counted."""
        if group.pod_spec.get("schedulerName") not in (None, "", self.record.scheduler_name):
            return (*group.pod_spec_path, "schedulerName")
        if path := native_gang(group):
            return path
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
        floors = {group.name: self.scheduler.floor(self.record, group) for group in self.members}
        if (max_floors := self.progress.max_floors) is not None:
            floors = {name: min(floor, max_floors.get(name, 0)) for name, floor in floors.items()}
        return {name: floor for name, floor in floors.items() if floor > 0 and self.record.gang}

    @once
    def size(self) -> Size:
        return total_size((group, self.floors.get(group.name, 0)) for group in self.members)

    def pod_group(self, name: str, spec: Obj, annotations: dict[str, str] | None = None) -> Obj:
        metadata: Obj = {"name": name, "namespace": self.cluster.namespace}
        if annotations:
            metadata["annotations"] = annotations
        version = self.scheduler.pod_group_version
        return {"apiVersion": version, "kind": "PodGroup", "metadata": metadata, "spec": spec}
