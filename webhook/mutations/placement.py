"""Hands a pod to its cluster's scheduler, queue and gang."""

from webhook.base.objects import Obj
from webhook.ray.views import Group
from webhook.schedulers import placement_of
from webhook.schedulers.protocol import DEFAULT_SCHEDULER_NAME, PodMetadata, entries


def place_pod(pod: Obj, group: Group) -> None:
    """Edit a pod from `editable_pod` in place."""
    placement = placement_of(group.cluster)
    choice, scheduler, metadata = placement.choice, placement.scheduler, pod["metadata"]
    if not placement.is_ours or _is_anothers(pod["spec"], group, choice.scheduler_name):
        return
    pod["spec"]["schedulerName"] = choice.scheduler_name
    if choice.queue and not any(entries(metadata, scheduler.queue_keys)):
        _fill(metadata, scheduler.queue_metadata(choice.queue))
    if not placement.outside_reason(group) and not any(entries(metadata, placement.gang_keys)):
        _fill(metadata, scheduler.pod_metadata(placement, group))


def _is_anothers(spec: Obj, group: Group, ours: str) -> bool:
    """Whether the author, KubeRay or another webhook has given the pod to another scheduler."""
    # The API server fills in the default name, so only the template shows that it was chosen.
    return (
        group.pod_spec.get("schedulerName") not in (None, "", ours)
        or spec.get("schedulerName") not in (None, "", ours, DEFAULT_SCHEDULER_NAME)
        or "schedulingGroup" in spec
    )


def _fill(metadata: Obj, added: PodMetadata) -> None:
    for place, values in zip(("labels", "annotations"), added, strict=True):
        for key, value in values.items():
            metadata[place][key] = metadata[place].get(key) or value
