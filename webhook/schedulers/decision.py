"""Scheduling is decided once, from a new cluster's labels and the policy of that moment."""

from webhook.base.memo import once
from webhook.base.objects import Obj
from webhook.ray.views import Cluster, labels
from webhook.ray.views.feature_gates import feature_gate
from webhook.schedulers.catalogue import DEFAULT, GANG_KEYS, SCHEDULERS, scheduler_named
from webhook.schedulers.protocol import Placement, Scheduler, entries
from webhook.schedulers.record import VIA_KUBERAY, VIA_POD_GROUP, SchedulingRecord, read_record

# KubeRay's integrations with these read the gang label's presence; the others gang everything.
KUBERAY_OPT_IN = ("yunikorn", "scheduler-plugins")


def requested_record(cluster: Cluster) -> SchedulingRecord:
    """What the labels and the policy ask for."""
    settings = cluster.settings
    if operators := settings.kuberay.batch_scheduler:
        scheduler = scheduler_named(operators) or DEFAULT
        gang = scheduler.name not in KUBERAY_OPT_IN or labels.GANG in cluster.labels
        return SchedulingRecord(scheduler.name, gang, _queue(cluster, scheduler), VIA_KUBERAY)
    if asks_for_native_gang(cluster) and not cluster.autoscaling:
        return SchedulingRecord(gang=True, via=VIA_KUBERAY)
    chosen = cluster.labels.get(labels.SCHEDULER) or settings.scheduler.default
    scheduler = scheduler_named(chosen) or DEFAULT
    name = scheduler.name
    if scheduler is DEFAULT:
        return SchedulingRecord()
    record = SchedulingRecord(
        name,
        _wants_gang(cluster),
        _queue(cluster, scheduler),
        scheduler_name=settings.scheduler.scheduler_names.get(name, scheduler.scheduler_name),
    )
    return scheduler.complete(record, settings)


def asks_for_native_gang(cluster: Cluster) -> bool:
    """Whether it asks KubeRay for a gang of Kubernetes' own. It gets none if it autoscales."""
    return (
        cluster.labels.get(labels.GANG, "").lower() == "true"
        and cluster.settings.reconcile != "standalone"
        and feature_gate(cluster.resource, "KubernetesWAS").enabled
    )


def lacks_loop(record: SchedulingRecord, cluster: Cluster) -> bool:
    return record.via == VIA_POD_GROUP and cluster.settings.reconcile == "off"


def decide(cluster: Cluster) -> SchedulingRecord:
    record = requested_record(cluster)
    if lacks_loop(record, cluster):
        # A rule denies this. Where it only warns, pods must not wait for a PodGroup for ever.
        return record._replace(gang=False, via="", mode="", waiting_time="")
    return record


def stored_record(cluster: Cluster) -> SchedulingRecord | None:
    """A parent's annotation does not count: each RayCluster gets its own when it is created."""
    if cluster.embedded:
        return None
    return read_record(cluster.annotations.get(labels.SCHEDULING_RECORD))


@once
def placement_of(cluster: Cluster) -> Placement:
    record = stored_record(cluster)
    if record is None:
        predates_us = cluster.resource.stored and not cluster.embedded
        record = SchedulingRecord() if predates_us else decide(cluster)
    if record.scheduler not in SCHEDULERS:
        record = SchedulingRecord()
    return Placement(cluster, record, SCHEDULERS[record.scheduler], GANG_KEYS)


def record_of(cluster: Cluster) -> SchedulingRecord:
    return placement_of(cluster).record


def gang_of(cluster: Cluster) -> Placement | None:
    """The cluster's gang, or None unless raygate puts some of its pods in one."""
    placement = placement_of(cluster)
    return placement if placement.is_ours and placement.floors else None


def companion_objects(cluster: Cluster) -> list[Obj]:
    """The PodGroups that must exist for the cluster's pods to be scheduled."""
    placement = placement_of(cluster)
    if placement.record.via != VIA_POD_GROUP or cluster.suspended or not placement.members:
        return []
    return placement.scheduler.pod_groups(placement)


def changed_labels(old: Cluster, new: Cluster) -> list[str]:
    """The labels by which an update asks for another choice than the one in force."""
    before = record_of(old)
    keys = [labels.SCHEDULER]
    if stored_record(old):
        keys += [labels.GANG, SCHEDULERS[before.scheduler].queue_label]
    edited = [key for key in keys if old.labels.get(key) != new.labels.get(key)]
    if not edited:
        return []
    after = requested_record(new)
    differs = (after.scheduler != before.scheduler, after.gang != before.gang)
    differing = dict(zip(keys, (*differs, _queue_used(after) != _queue_used(before)), strict=False))
    return [key for key in edited if differing[key]]


def _queue_used(record: SchedulingRecord) -> str:
    scheduler = SCHEDULERS[record.scheduler]
    is_written = record.via == VIA_POD_GROUP and scheduler.writes_default_queue
    return record.queue or (scheduler.default_queue if is_written else "")


def _wants_gang(cluster: Cluster) -> bool:
    setting = cluster.settings.scheduler.gang
    label = cluster.labels.get(labels.GANG, "").lower()
    return setting == "required" or (label == "true" if setting == "optIn" else label != "false")


def _queue(cluster: Cluster, scheduler: Scheduler) -> str:
    if not scheduler.queue_label:
        return ""
    head = cluster.head.own_metadata
    in_template = (queue for _, queue in entries(head, scheduler.queue_keys))
    return (
        cluster.labels.get(scheduler.queue_label)
        or next(in_template, cluster.settings.scheduler.queue.default)
        or scheduler.fallback_queue(cluster.labels, head.get("labels", {}))
    )
