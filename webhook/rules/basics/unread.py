"""Fields that a newer KubeRay's CRD accepts in a shape that raygate cannot read."""

from collections.abc import Iterator

from webhook.base.paths import FieldPath, render_path
from webhook.policy.kuberay import NEWEST
from webhook.policy.model import Images, Limits
from webhook.ray.schema import SchemaFault
from webhook.ray.schema.installed import NEWER, UNREAD
from webhook.ray.views import CLUSTER_PATHS, Group, Resource
from webhook.rules.rule import ERROR, WARNING, Problem, Problems, resource_rule, schema_rule

_NEWER = f"policy: {{kuberay: {{version: '{NEWER}'}}"
# In a group. None stands for any key or index, and a path covers all that lies under it.
_COUNTS = (("replicas",), ("minReplicas",), ("maxReplicas",), ("numOfHosts",), ("suspend",))
_CONTENTS = (
    ("template", "spec", "resources"),
    *(
        ("template", "spec", role, None, field)
        for role in ("containers", "initContainers")
        for field in ("image", "resources")
    ),
)


@schema_rule(
    "field-not-checked",
    WARNING,
    reason="The cluster's CRD has the last word on a field's shape. Where it accepts what raygate "
    "cannot read, raygate leaves that field unchecked.",
    fix="Upgrade raygate.",
    failing=_NEWER + "}\ncluster: {autoscalerOptions: {version: v3}}",
    passing=_NEWER + "}\ncluster: {autoscalerOptions: {version: v2}}",
)
def field_not_checked(faults: list[SchemaFault]) -> Problems:
    for each in faults:
        if each.kind == UNREAD:
            yield Problem(each.path, f"is left unchecked; for KubeRay {NEWEST}: {each.message}")


@resource_rule(
    "limit-unverifiable",
    ERROR,
    reason="A newer KubeRay may describe a cluster in a way that raygate cannot read. The policy's "
    "limits and allowed images must not then pass unseen.",
    fix="Write the field as older releases of KubeRay take it, or have the admin upgrade raygate.",
    failing=_NEWER + ", limits: {maxPods: 10}}\nworker: {replicas: {perZone: 8}}",
    passing=_NEWER + ", limits: {maxPods: 10}}\nworker: {replicas: 2}",
)
def limit_unverifiable(resource: Resource) -> Problems:
    settings = resource.settings
    if not resource.unread and resource.kuberay <= NEWEST:
        return
    if settings.limits == Limits() and settings.images == Images():
        return
    for path in _unknowns(resource):
        # At the field itself, it would be taken for an echo of the field's own fault.
        message = f"cannot be held to the policy, as raygate cannot read {render_path(path)}"
        yield Problem(("spec",), message, breach=(f"unread {render_path(path)}", 0))


def _unknowns(resource: Resource) -> Iterator[FieldPath]:
    """What keeps us from knowing the pods that the resource makes."""
    cluster, job = resource.cluster, resource.job
    if job and job.spec.get("clusterSelector"):
        return
    if cluster is None:
        yield CLUSTER_PATHS[resource.kind]
        return
    needed: list[tuple[str | int | None, ...]] = [(*cluster.path, "enableInTreeAutoscaling")]
    if cluster.autoscaling:
        needed += [(*cluster.path, "autoscalerOptions", key) for key in ("image", "resources")]
    needed += [(*cluster.path, "workerGroupSpecs", None, *each) for each in _COUNTS]
    needed += [(*group.path, *each) for group in cluster.groups for each in _CONTENTS]
    unread = [path for path in resource.unread if any(_overlap(path, each) for each in needed)]
    yield from unread or (group.pod_spec_path for group in cluster.groups if _is_blank(group))


def _overlap(path: FieldPath, pattern: tuple[str | int | None, ...]) -> bool:
    return all(wanted in (None, step) for step, wanted in zip(path, pattern, strict=False))


def _is_blank(group: Group) -> bool:
    return bool(not group.containers and group.gets_pods)
