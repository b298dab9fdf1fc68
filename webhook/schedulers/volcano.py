"""Volcano: one PodGroup for the cluster, with a minimum for each group."""

import re

from webhook.base.objects import Obj
from webhook.k8s.names import generated_name
from webhook.k8s.requests import as_quantities
from webhook.ray.pods.build import real_pod
from webhook.ray.views import Cluster, Group, labels
from webhook.schedulers.protocol import Placement, PodMetadata, Scheduler
from webhook.schedulers.roles import Role

TOPOLOGY_MODE = "volcano.sh/network-topology-mode"
TOPOLOGY_TIER = "volcano.sh/network-topology-highest-tier-allowed"
_TASK_PRIORITY = "volcano.sh/task-priority"
_TASK = "volcano.sh/task-spec"
_QUEUE = "volcano.sh/queue-name"
_POD_QUEUE = "scheduling.volcano.sh/queue-name"
_GROUP_NAME = "scheduling.k8s.io/group-name"
TOPOLOGY_MODES = ("hard", "soft")
TIER_NUMBER = re.compile(r"[0-9]{1,9}")
# These describe the RayCluster itself, and would mislead on another object.
_NOT_INHERITED = ("raygate.io/", "kubectl.kubernetes.io/", "argocd.argoproj.io/", "meta.helm.sh/")


class Volcano(Scheduler):
    name = "volcano"
    scheduler_name = "volcano"
    queue_label = _QUEUE
    queue_keys = (("annotations", _POD_QUEUE), ("labels", _QUEUE))
    default_queue = "default"
    writes_default_queue = True
    queue_is_in_pod_group = True
    gang_keys = (("annotations", _GROUP_NAME), ("annotations", "scheduling.volcano.sh/group-name"))
    task_keys = (("annotations", _TASK),)
    pod_group_version = "scheduling.volcano.sh/v1beta1"

    def queue_metadata(self, queue: str) -> PodMetadata:
        # Without a gang, Volcano makes the PodGroup itself and takes its queue from the annotation.
        return PodMetadata({_QUEUE: queue}, {_POD_QUEUE: queue})

    def pod_metadata(self, gang: Placement, group: Group, role: Role, replica: str) -> PodMetadata:
        if not gang.record.gang:
            return PodMetadata({}, {})
        priority = gang.cluster.labels.get(labels.PRIORITY_CLASS)
        annotations = {
            _GROUP_NAME: _pod_group_name(gang),
            _TASK: group.name,
            # The order within the gang, which would otherwise be by age.
            _TASK_PRIORITY: "3" if group.is_head else "2" if role is Role.FLOOR else "1",
        }
        return PodMetadata({labels.PRIORITY_CLASS: priority} if priority else {}, annotations)

    def priority_class(self, cluster: Cluster) -> str:
        heads = real_pod(cluster.head)["spec"].get("priorityClassName", "")
        return cluster.labels.get(labels.PRIORITY_CLASS) or heads

    def pod_groups(self, gang: Placement) -> list[Obj]:
        cluster, generation = gang.cluster, gang.record.generation
        spec: Obj = {
            "minMember": gang.size.pods,
            "minResources": as_quantities(gang.size.resources),
            # The total alone could be met by surplus workers with no head.
            "minTaskMember": gang.floors,
            "queue": gang.record.queue or self.default_queue,
        }
        if replicas := [_replicas(gang, g) for g in gang.members if gang.has_named_replicas(g)]:
            spec["subGroupPolicy"] = replicas
        is_recorded = generation.floors is not None
        if priority := generation.priority_class if is_recorded else self.priority_class(cluster):
            spec["priorityClassName"] = priority
        if topology := _network_topology(cluster):
            spec["networkTopology"] = topology
        annotations = {
            key: value
            for key, value in cluster.annotations.items()
            if not key.startswith(_NOT_INHERITED)
        }
        return [gang.pod_group(_pod_group_name(gang), spec, annotations)]


def _pod_group_name(gang: Placement) -> str:
    return gang.name("ray", gang.cluster.name, "pg")


def _replicas(gang: Placement, group: Group) -> Obj:
    return {
        "name": generated_name(group.name),
        "subGroupSize": group.num_of_hosts,
        "minSubGroups": gang.floors.get(group.name, 0) // group.num_of_hosts,
        "labelSelector": {"matchLabels": {labels.GROUP: group.name}},
        "matchLabelKeys": [labels.REPLICA_NAME],
    }


def _network_topology(cluster: Cluster) -> Obj | None:
    """A label that is wrong is left out, since pods would wait for a PodGroup that is refused."""
    mode, tier = cluster.labels.get(TOPOLOGY_MODE), cluster.labels.get(TOPOLOGY_TIER, "")
    if mode not in TOPOLOGY_MODES:
        return None
    return {"mode": mode} | (
        {"highestTierAllowed": int(tier)} if TIER_NUMBER.fullmatch(tier) else {}
    )


volcano = Volcano()
