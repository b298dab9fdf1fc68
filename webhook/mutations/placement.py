"""Hands a pod to its cluster's scheduler, queue and gang."""

from webhook.base.objects import Obj, named
from webhook.k8s.names import is_label_value
from webhook.k8s.status import has_condition
from webhook.ray.pods.containers import extend_if_absent
from webhook.ray.pods.restart import recreates
from webhook.ray.views import Group, labels
from webhook.ray.views.conditions import HEAD_READY, PROVISIONED
from webhook.schedulers import placement_of
from webhook.schedulers.protocol import (
    DEFAULT_SCHEDULER_NAME,
    NATIVE_GANG_FIELDS,
    Placement,
    PodMetadata,
    Scheduler,
    entries,
)
from webhook.schedulers.roles import GATE, GENERATION, ROLE, Role


def place_pod(pod: Obj, group: Group) -> None:
    """Edit a pod from `editable_pod` in place."""
    placement = placement_of(group.cluster)
    record, scheduler, metadata = placement.record, placement.scheduler, pod["metadata"]
    if not placement.is_ours or _is_anothers(pod["spec"], group, record.scheduler_name):
        return
    pod["spec"]["schedulerName"] = record.scheduler_name
    if record.queue and not any(entries(metadata, scheduler.queue_keys)):
        _fill(metadata, _queue_metadata(scheduler, record.queue))
    if placement.outside_reason(group) or any(entries(metadata, placement.gang_keys)):
        return
    gang = placement.as_first_sized
    role = _first_role(gang, group, pod)
    if role is Role.HELD:
        extend_if_absent(pod["spec"], "schedulingGates", {"name": GATE})
    for key in (ROLE, GENERATION):
        metadata["annotations"].pop(key, None)
    replica = metadata["labels"].get(labels.REPLICA_NAME, "")
    added = gang.pod_metadata(group, role, replica)
    for place, key in scheduler.task_keys:
        if key in getattr(added, place):
            metadata[place].pop(key, None)
    _fill(metadata, added)


def _queue_metadata(scheduler: Scheduler, queue: str) -> PodMetadata:
    """The API server would refuse a pod whose label held a queue's name of over 63 characters."""
    if is_label_value(queue):
        return scheduler.queue_metadata(queue)
    return PodMetadata({}, dict.fromkeys(scheduler.queue_annotations, queue))


def _first_role(gang: Placement, group: Group, pod: Obj) -> Role:
    """The role that the pod and its cluster suggest. The loop sees all pods, and corrects it."""
    pod_labels, floor = pod["metadata"]["labels"], gang.floors.get(group.name, 0)
    index = pod_labels.get(labels.REPLICA_INDEX, "")
    if index.isdecimal() and not group.is_head:
        in_floor = int(index[:10]) * group.num_of_hosts < floor
    else:
        in_floor = floor > 0 and group.desired_pods <= floor
    is_replica = group.num_of_hosts > 1 and labels.REPLICA_NAME in pod_labels
    # The API server refuses a gate on a pod that names its node.
    if gang.holds_surplus and gang.floors and not pod["spec"].get("nodeName"):
        is_held = named(pod["spec"].get("schedulingGates"), GATE)
        is_sure = in_floor and not _is_for_the_loop(gang, group, is_replica)
        return Role.FLOOR if is_sure and not is_held else Role.HELD
    if in_floor:
        return Role.FLOOR
    # With no loop to move it later, a group that has a floor needs all its pods in one gang.
    alone = is_replica and not floor and gang.scheduler.reads_floors_once(gang.record)
    return Role.REPLICA if alone else Role.SURPLUS


def _is_for_the_loop(gang: Placement, group: Group, is_replica: bool) -> bool:
    """Whether a pod whose index is within the floor may still need another role or gang."""
    obj, generation = gang.cluster.resource.obj, gang.record.generation
    # Only the loop sees whether the pods of the last start have really gone.
    if generation.resized or (generation.number and recreates(gang.cluster.spec)):
        return True
    # In a gang that has started, a replacement's hosts would bind one by one.
    if is_replica and has_condition(obj, HEAD_READY):
        return True
    # A scale-down frees any index, so pods with higher ones may be the floor by now.
    has_run = has_condition(obj, HEAD_READY) or has_condition(obj, PROVISIONED)
    return has_run and group.desired_pods > gang.floors[group.name]


def _is_anothers(spec: Obj, group: Group, ours: str) -> bool:
    """Whether the author, KubeRay or another webhook has given the pod to another scheduler."""
    # The API server fills in the default name, so only the template shows that it was chosen.
    return (
        group.pod_spec.get("schedulerName") not in (None, "", ours)
        or spec.get("schedulerName") not in (None, "", ours, DEFAULT_SCHEDULER_NAME)
        or any(field in spec for field in NATIVE_GANG_FIELDS)
    )


def _fill(metadata: Obj, added: PodMetadata) -> None:
    for place, values in zip(("labels", "annotations"), added, strict=True):
        for key, value in values.items():
            metadata[place][key] = metadata[place].get(key) or value
