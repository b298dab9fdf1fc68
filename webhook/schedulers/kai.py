"""NVIDIA KAI: one PodGroup for the cluster, with a sub-group for each of its groups.

KAI's pod grouper would size the gang by rules that know neither `suspend` nor autoscaling, and KAI
evicts a gang that falls short of that size. So wherever the loop runs, the PodGroup is ours.
"""

from webhook.base.objects import Obj, dig
from webhook.k8s.duration import parse_duration
from webhook.k8s.names import generated_name, name_with_digest
from webhook.policy.model import Settings
from webhook.ray.pods.build import real_pod
from webhook.ray.views import Cluster, Group, labels
from webhook.schedulers.protocol import Placement, PodMetadata, Scheduler
from webhook.schedulers.record import VIA_POD_GROUP, VIA_PODS, SchedulingRecord
from webhook.schedulers.roles import Role

_PREFIX = "kai.scheduler/"
_QUEUE = f"{_PREFIX}queue"
_NODE_POOL = f"{_PREFIX}node-pool"
_PROJECT = "project"
_SUB_GROUP = f"{_PREFIX}subgroup-name"
_POD_GROUP = "pod-group-name"
_POD_GROUPERS_PREFIX = "pg-"
_PRIORITY_LABEL = "priorityClassName"
_DEFAULT_PRIORITY_CLASS = "train"
_NEVER_EVICT = "-1s"
_TOPOLOGY_FIELDS = {
    "topology": f"{_PREFIX}topology",
    "requiredTopologyLevel": f"{_PREFIX}topology-required-placement",
    "preferredTopologyLevel": f"{_PREFIX}topology-preferred-placement",
}
_DURATION_FIELDS = {
    "preemptionDelay": f"{_PREFIX}preemption-delay",
    "stalenessGracePeriod": f"{_PREFIX}staleness-grace-period",
}


class Kai(Scheduler):
    name = "kai"
    scheduler_name = "kai-scheduler"
    queue_label = _QUEUE
    queue_keys = (("labels", _QUEUE),)
    default_queue = "default-queue"
    writes_default_queue = True
    gang_keys = (("annotations", _POD_GROUP),)
    task_keys = (("labels", _SUB_GROUP),)
    pod_group_version = "scheduling.run.ai/v2alpha2"
    holds_surplus = True
    ignores_gated_pods = True
    needs_pod_group_while_bound = True

    def complete(self, record: SchedulingRecord, settings: Settings) -> SchedulingRecord:
        if settings.reconcile == "off":
            return record._replace(gang=True, via=VIA_PODS)
        return record._replace(via=VIA_POD_GROUP)

    def fallback_queue(self, owner_labels: dict[str, str], pod_labels: dict[str, str]) -> str:
        project = owner_labels.get(_PROJECT) or pod_labels.get(_PROJECT, "")
        pool = pod_labels.get(_NODE_POOL)
        return f"{project}-{pool}" if project and pool else project

    def has_regrouped(self, pod: Obj) -> bool:
        # Before 0.15, the pod grouper cannot be told to skip a pod.
        name = dig(pod, "metadata", "annotations", _POD_GROUP) or ""
        return name.startswith(_POD_GROUPERS_PREFIX)

    def has_roles(self, record: SchedulingRecord, settings: Settings) -> bool:
        return record.via == VIA_POD_GROUP

    def floor(self, record: SchedulingRecord, group: Group) -> int:
        return group.floor if record.via == VIA_POD_GROUP else pod_groupers_floor(group)

    def priority_class(self, cluster: Cluster) -> str:
        return (
            cluster.labels.get(labels.PRIORITY_CLASS)
            or _setting(cluster, "labels", _PRIORITY_LABEL)
            or real_pod(cluster.head)["spec"].get("priorityClassName", _DEFAULT_PRIORITY_CLASS)
        )

    def pod_metadata(self, gang: Placement, group: Group, role: Role, replica: str) -> PodMetadata:
        if gang.record.via != VIA_POD_GROUP:
            return PodMetadata({}, {})
        is_replica = role is Role.REPLICA
        annotations = {
            _POD_GROUP: _name(gang, replica if is_replica else ""),
            f"{_PREFIX}skip-podgrouper": "true",
        }
        sub_group = {_SUB_GROUP: generated_name(group.name)}
        return PodMetadata(sub_group, annotations)

    def pod_groups(self, gang: Placement) -> list[Obj]:
        return [_pod_group(gang, _name(gang), gang.members, gang.floors)]

    def replica_pod_groups(self, gang: Placement, group: Group, replica: str) -> list[Obj]:
        return [_pod_group(gang, _name(gang, replica), [group], {group.name: group.num_of_hosts})]


def pod_groupers_floor(group: Group) -> int:
    """How many of the group's pods KAI waits for if it makes the PodGroup itself."""
    return max(0, group.min_replicas or group.replicas) * max(1, group.num_of_hosts)


def _name(gang: Placement, replica: str = "") -> str:
    name = gang.name("ray", gang.cluster.name, "pg")
    return name_with_digest(name, replica) if replica else name


def _pod_group(gang: Placement, name: str, groups: list[Group], floors: dict[str, int]) -> Obj:
    """A PodGroup with the gang's sizes, and with what KAI's pod grouper would have filled in."""
    cluster = gang.cluster
    spec = {
        "minMember": max(1, sum(floors.values())),
        "subGroups": [_sub_group(group, floors.get(group.name, 0)) for group in groups],
        "queue": gang.record.queue or kai.default_queue,
        "priorityClassName": gang.record.generation.priority_class or kai.priority_class(cluster),
        "stalenessGracePeriod": _NEVER_EVICT,
        **_topology(cluster.annotations),
    }
    # A wrong value is left out, as KAI does: it could not read a PodGroup that had one.
    for field, key in _DURATION_FIELDS.items():
        if (parse_duration(value := _setting(cluster, "annotations", key)) or 0) > 0:
            spec[field] = value
    preemptibility = _setting(cluster, "labels", f"{_PREFIX}preemptibility")
    if preemptibility in ("preemptible", "non-preemptible"):
        spec["preemptibility"] = preemptibility
    pod_group = gang.pod_group(name, spec)
    if node_pool := _setting(cluster, "labels", _NODE_POOL):
        pod_group["metadata"]["labels"] = {_NODE_POOL: node_pool}
    return pod_group


def _sub_group(group: Group, floor: int) -> Obj:
    topology = _topology(group.own_metadata.get("annotations", {}))
    return {"name": generated_name(group.name), "minMember": floor, **topology}


def _topology(annotations: dict[str, str]) -> Obj:
    """A constraint needs the name of a topology, and a level in it."""
    stated = {
        field: annotations[key] for field, key in _TOPOLOGY_FIELDS.items() if annotations.get(key)
    }
    return {"topologyConstraint": stated} if "topology" in stated and len(stated) > 1 else {}


def _setting(cluster: Cluster, place: str, key: str) -> str:
    """A label or an annotation of the cluster, or else of its first pod template that has it."""
    own = cluster.labels if place == "labels" else cluster.annotations
    in_templates = (group.own_metadata.get(place, {}).get(key) for group in cluster.groups)
    return own.get(key) or next(filter(None, in_templates), "")


kai = Kai()
