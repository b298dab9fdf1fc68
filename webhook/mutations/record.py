"""The label and the annotation that say how a RayCluster is scheduled."""

from webhook.base.objects import Obj
from webhook.k8s.names import is_label_value
from webhook.ray.views import Cluster, labels
from webhook.schedulers import SCHEDULERS, SchedulingRecord, placement_of
from webhook.schedulers.decision import decide, stored_record
from webhook.schedulers.generations import is_resized_while_waiting, starts_again, with_generation
from webhook.schedulers.record import VIA_KUBERAY


def write_record(metadata: Obj, cluster: Cluster, generation: int = 0) -> None:
    """Decide, in place of any record that the author supplied."""
    record = with_generation(decide(cluster), cluster, generation)
    for key, value in _labels_for(record).items():
        metadata["labels"][key] = metadata["labels"].get(key) or value
    metadata["annotations"][labels.SCHEDULING_RECORD] = record.as_annotation()


def restore_record(metadata: Obj, old: Cluster) -> None:
    """Put back what a replace, a GitOps sync or a RayService has left out or overwritten."""
    record = stored_record(old)
    if record is None:
        metadata["annotations"].pop(labels.SCHEDULING_RECORD, None)
        return
    metadata["annotations"][labels.SCHEDULING_RECORD] = old.annotations[labels.SCHEDULING_RECORD]
    for key, value in _labels_for(record).items():
        metadata["labels"].setdefault(key, old.labels.get(key, value))


def record_generation(metadata: Obj, old: Cluster, new: Cluster) -> None:
    """`new` has the record that is in force."""
    gang = placement_of(new)
    record, generation = gang.record, gang.record.generation
    if not (gang.is_ours and record.gang):
        return
    if starts_again(old, new):
        record = with_generation(record, new, generation.number + 1)
    elif generation.floors is None:
        if gang.has_roles and gang.floors != placement_of(old).floors:
            # An earlier release recorded no floors, and this is the last moment to learn them.
            record = with_generation(record, old, generation.number)
    elif is_resized_while_waiting(old, new):
        record = with_generation(record, new, generation.number + 1, resized=True)
    if record != gang.record:
        metadata["annotations"][labels.SCHEDULING_RECORD] = record.as_annotation()


def _labels_for(record: SchedulingRecord) -> dict[str, str]:
    written = {labels.SCHEDULER: record.scheduler}
    # KubeRay knows nothing of the record, so it gets the policy's queue by label.
    has_queue = record.via == VIA_KUBERAY and record.queue and is_label_value(record.queue)
    if has_queue and record.scheduler in SCHEDULERS:
        written[SCHEDULERS[record.scheduler].queue_label] = record.queue
    return written
