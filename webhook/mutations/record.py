"""The label and the annotation that say how a RayCluster is scheduled."""

from webhook.base.objects import Obj
from webhook.ray.views import Cluster, labels
from webhook.schedulers import SCHEDULERS, Choice, placement_of
from webhook.schedulers.choice import VIA_KUBERAY
from webhook.schedulers.decision import decide, recorded_choice
from webhook.schedulers.starts import starts_again, with_start


def record_choice(metadata: Obj, cluster: Cluster, start: int = 0) -> None:
    """Decide, in place of any record that the author supplied."""
    choice = with_start(decide(cluster), cluster, start)
    for key, value in _labels_for(choice).items():
        metadata["labels"][key] = metadata["labels"].get(key) or value
    metadata["annotations"][labels.SCHEDULING_RECORD] = choice.as_record()


def restore_choice(metadata: Obj, old: Cluster) -> None:
    """Put back what a replace, a GitOps sync or a RayService has left out or overwritten."""
    choice = recorded_choice(old)
    if choice is None:
        metadata["annotations"].pop(labels.SCHEDULING_RECORD, None)
        return
    metadata["annotations"][labels.SCHEDULING_RECORD] = old.annotations[labels.SCHEDULING_RECORD]
    for key, value in _labels_for(choice).items():
        metadata["labels"].setdefault(key, old.labels.get(key, value))


def record_start(metadata: Obj, old: Cluster, new: Cluster) -> None:
    """`new` has the record that is in force."""
    gang = placement_of(new)
    choice, start = gang.choice, gang.choice.start
    if not (gang.is_ours and choice.gang):
        return
    if starts_again(old, new):
        choice = with_start(choice, new, start.number + 1)
    elif start.floors is None and gang.has_roles and gang.floors != placement_of(old).floors:
        choice = with_start(choice, old, start.number)  # The last moment to learn its floors.
    if choice != gang.choice:
        metadata["annotations"][labels.SCHEDULING_RECORD] = choice.as_record()


def _labels_for(choice: Choice) -> dict[str, str]:
    written = {labels.SCHEDULER: choice.scheduler}
    # KubeRay knows nothing of the record, so it gets the policy's queue by label.
    if choice.via == VIA_KUBERAY and choice.queue and choice.scheduler in SCHEDULERS:
        written[SCHEDULERS[choice.scheduler].queue_label] = choice.queue
    return written
