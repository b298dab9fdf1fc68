"""`kueue.queue`."""

from collections.abc import Iterator

from webhook.base.paths import FieldPath
from webhook.base.wording import shown
from webhook.k8s.names import is_label_value
from webhook.policy.resolve import matches_any
from webhook.ray.pods.templates import templates_of
from webhook.ray.views import Resource
from webhook.ray.views.labels import KUEUE_QUEUE
from webhook.rules.policy.scheduling import allows, default_too_long
from webhook.rules.rule import ERROR, Problem, Problems, resource_rule

_PATH = ("metadata", "labels", KUEUE_QUEUE)
_TEAMS = "policy: {kueue: {queue: {allowed: ['team-*'], required: true}}}\n"


@resource_rule(
    "kueue-queue-not-allowed",
    ERROR,
    reason="The policy limits which of Kueue's queues this namespace may use, or demands one.",
    fix=f"Name an allowed queue in the label {KUEUE_QUEUE}.",
    failing=_TEAMS + f"metadata: {{labels: {{{KUEUE_QUEUE}: production}}}}",
    passing=_TEAMS + f"metadata: {{labels: {{{KUEUE_QUEUE}: team-a}}}}",
)
def kueue_queue_not_allowed(resource: Resource) -> Problems:
    settings, cluster = resource.settings.kueue.queue, resource.cluster
    is_missing = cluster and cluster.is_created and not cluster.labels.get(KUEUE_QUEUE)
    if is_missing and settings.default and _gets_default(resource):
        if not is_label_value(settings.default):
            yield default_too_long(_PATH, "kueue.queue.default")
    elif is_missing and settings.required:
        if resource.kind == "RayCronJob":
            message = "is RayCronJob, whose jobs cannot name a queue, and the policy requires one"
            yield Problem(("kind",), message, "Create RayJobs, or ask the admin for an exception.")
        else:
            yield Problem(_PATH, "is missing, and the policy's kueue.queue.required is true")
    for path, queue in _queues(resource) if settings.allowed is not None else ():
        if queue != settings.default and not matches_any(queue, settings.allowed or ()):
            hint = allows("kueue.queue.allowed", settings.allowed or ())
            yield Problem(path, f"is {shown(queue)}, which is not allowed here", hint)


def _gets_default(resource: Resource) -> bool:
    """The default is given at creation, to a RayCronJob's jobs too, but not to a child cluster."""
    if resource.kind == "RayCronJob":
        return True
    return not (resource.stored or (resource.kind == "RayCluster" and resource.claims_parent))


def _queues(resource: Resource) -> Iterator[tuple[FieldPath, str]]:
    """Kueue can also admit single pods, by their own label."""
    if queue := resource.labels.get(KUEUE_QUEUE):
        yield _PATH, queue
    for template in templates_of(resource):
        group = template.group
        metadata = group.own_metadata if group else template.metadata
        if queue := metadata.get("labels", {}).get(KUEUE_QUEUE):
            yield group.metadata_path(*_PATH[1:]) if group else (*template.path, *_PATH), queue
