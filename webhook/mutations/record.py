"""The label and the annotation that say how a RayCluster is scheduled."""

from webhook.base.objects import Obj
from webhook.ray.views import Cluster, labels
from webhook.schedulers import SCHEDULERS, Choice
from webhook.schedulers.choice import VIA_KUBERAY
from webhook.schedulers.decision import decide, recorded_choice


def record_choice(metadata: Obj, cluster: Cluster) -> None:
    """Decide, in place of any record that the author supplied."""
    choice = decide(cluster)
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


def _labels_for(choice: Choice) -> dict[str, str]:
    written = {labels.SCHEDULER: choice.scheduler}
    # KubeRay knows nothing of the record, so it gets the policy's queue by label.
    if choice.via == VIA_KUBERAY and choice.queue and choice.scheduler in SCHEDULERS:
        written[SCHEDULERS[choice.scheduler].queue_label] = choice.queue
    return written
