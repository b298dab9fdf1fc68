"""`scheduler.allowed` and `scheduler.queue`."""

from collections.abc import Iterator, Sequence

from webhook.base.paths import FieldPath
from webhook.base.wording import shown
from webhook.k8s.names import is_label_value
from webhook.k8s.requests import pod_request
from webhook.policy.resolve import matches_any
from webhook.ray.pods.templates import Template, templates_of
from webhook.ray.views import Group, Resource
from webhook.rules.rule import ERROR, Problem, Problems, resource_rule
from webhook.rules.scheduling.choice import SCHEDULER_PATH
from webhook.schedulers import SCHEDULERS, Scheduler, placement_of
from webhook.schedulers.catalogue import DEFAULT, answering_to
from webhook.schedulers.protocol import Placement, entries
from webhook.schedulers.record import VIA_KUBERAY, VIA_POD_GROUP

_ONLY_VOLCANO = "policy: {scheduler: {default: volcano, allowed: [volcano]}}\n"
_RESEARCH = "policy: {scheduler: {default: volcano, queue: {allowed: ['research*']}}}\n"


def allows(setting: str, allowed: Sequence[str]) -> str:
    return f"The policy's {setting} allows {', '.join(allowed) or 'none'}."


def default_too_long(path: FieldPath, setting: str) -> Problem:
    """A default queue is checked with the policy, but `$(namespace)` can still lengthen it."""
    return Problem(
        path,
        f"is missing, and in this namespace the policy's {setting} is too long for a label",
        "Name a queue, or ask the admin for a shorter default.",
    )


def own_submitter(resource: Resource) -> Template | None:
    """The author's template for a job's submitter, if a pod is made from it."""
    return next((each for each in templates_of(resource) if each.is_used and not each.group), None)


def _own_scheduler(template: Template, resource: Resource) -> Scheduler | None:
    """The one that the template names. None for one that raygate does not know."""
    renamed = resource.settings.scheduler.scheduler_names
    return answering_to(template.spec["schedulerName"], renamed)


@resource_rule(
    "scheduler-not-allowed",
    ERROR,
    reason="The policy limits which schedulers this namespace may use, by label or in a template.",
    fix="Use an allowed scheduler.",
    failing=_ONLY_VOLCANO + "workerPod: {schedulerName: yunikorn}",
    passing=_ONLY_VOLCANO,
)
def scheduler_not_allowed(resource: Resource) -> Problems:
    allowed, cluster = resource.settings.scheduler.allowed, resource.cluster
    if allowed is None:
        return
    hint = allows("scheduler.allowed", allowed)
    if cluster and (chosen := placement_of(cluster).record.scheduler) not in allowed:
        yield Problem(
            SCHEDULER_PATH, f"gives the cluster to the scheduler {chosen}", hint, about=chosen
        )
    for template in templates_of(resource):
        if name := template.spec.get("schedulerName"):
            scheduler = _own_scheduler(template, resource)
            if scheduler is None or scheduler.name not in allowed:
                path = (*template.spec_path, "schedulerName")
                yield Problem(path, f"is {shown(name)}, which is not allowed here", hint)
        if template.spec.get("nodeName") and DEFAULT.name not in allowed:
            yield Problem((*template.spec_path, "nodeName"), "bypasses every scheduler", hint)
    # No gang can hold a submitter, so an ordinary one is let through to the default scheduler.
    submitter = own_submitter(resource)
    if submitter and not submitter.spec.get("schedulerName") and DEFAULT.name not in allowed:
        for device in (name for name in pod_request(submitter.spec) if "/" in name):
            message = f"is not set, so the default scheduler would hand out {device}"
            yield Problem((*submitter.spec_path, "schedulerName"), message, hint, about=device)


@resource_rule(
    "queue-not-allowed",
    ERROR,
    reason="The policy limits which queues this namespace may use, by label or in a template.",
    fix="Use an allowed queue.",
    failing=_RESEARCH + "metadata: {labels: {volcano.sh/queue-name: production}}",
    passing=_RESEARCH + "metadata: {labels: {volcano.sh/queue-name: research-gpu}}",
)
def queue_not_allowed(resource: Resource) -> Problems:
    settings = resource.settings.scheduler.queue
    if settings.default and not is_label_value(settings.default) and resource.cluster:
        placement = placement_of(resource.cluster)
        record, scheduler = placement.record, placement.scheduler
        needs_label = record.via == VIA_KUBERAY or not scheduler.queue_annotations
        if record.queue == settings.default and needs_label and resource.cluster.is_created:
            label = ("metadata", "labels", scheduler.queue_label)
            yield default_too_long(label, "scheduler.queue.default")
    if settings.allowed is None:
        return
    hint = allows("scheduler.queue.allowed", settings.allowed)
    for path, queue in dict(_queues(resource)).items():
        if queue is None:
            yield Problem(path, "joins a PodGroup whose queue raygate cannot see", hint)
        elif queue != settings.default and not matches_any(queue, settings.allowed):
            yield Problem(path, f"puts pods in the queue {shown(queue)}", hint, about=queue)


def _queues(resource: Resource) -> Iterator[tuple[FieldPath, str | None]]:
    """Every queue that a pod could end up in, by the field that is, or should be, naming it."""
    chosen, queue = DEFAULT, ""
    if resource.cluster:
        placement = placement_of(resource.cluster)
        chosen, queue = placement.scheduler, placement.record.queue
    if chosen.queue_label:
        yield ("metadata", "labels", chosen.queue_label), queue or chosen.default_queue
    # KubeRay may pass on any scheduler's label, and KAI reads its own from the top owner.
    for scheduler in SCHEDULERS.values():
        if labelled := resource.labels.get(scheduler.queue_label):
            yield ("metadata", "labels", scheduler.queue_label), labelled
    for template in templates_of(resource):
        yield from _template_queues(template, resource, chosen if template.group else DEFAULT)


def _decides_queue(placement: Placement, group: Group) -> bool:
    """Whether raygate gives the group's pods a queue, by a label or through its PodGroup."""
    record = placement.record
    return bool(record.queue) or (record.via == VIA_POD_GROUP and group in placement.members)


def _template_queues(
    template: Template, resource: Resource, chosen: Scheduler
) -> Iterator[tuple[FieldPath, str | None]]:
    group = template.group
    metadata = group.own_metadata if group else template.metadata
    own = _own_scheduler(template, resource) if template.spec.get("schedulerName") else chosen

    def path_of(place: str, key: str) -> FieldPath:
        return (
            group.metadata_path(place, key) if group else (*template.path, "metadata", place, key)
        )

    for scheduler in SCHEDULERS.values():
        # A short key such as `queue` names a queue only to the pod's own scheduler.
        keys = tuple(key for key in scheduler.queue_keys if scheduler is own or "/" in key[1])
        named = [(path_of(*key), queue) for key, queue in entries(metadata, keys)]
        yield from named
        if scheduler is own and own.queue_label and not named:
            derived = own.fallback_queue(resource.labels, metadata.get("labels", {}))
            if own is not chosen:
                yield (*template.spec_path, "schedulerName"), derived or own.default_queue
            elif derived and group and not _decides_queue(placement_of(group.cluster), group):
                yield (*template.path, "metadata", "labels"), derived
    if own and own.queue_is_in_pod_group:
        yield from ((path_of(*key), None) for key, _ in entries(metadata, own.gang_keys))
