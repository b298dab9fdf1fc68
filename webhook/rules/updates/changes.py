"""Changes that are refused, strand pods, or silently do nothing."""

from collections.abc import Iterator

from webhook.base.objects import dig
from webhook.base.paths import FieldPath
from webhook.base.wording import shown
from webhook.ray.pods.restart import recreates
from webhook.ray.schema.canonical import differs
from webhook.ray.views import Cluster, Group
from webhook.rules.cluster.management import managers
from webhook.rules.rule import ERROR, WARNING, Problem, Problems, Update, update_rule

_BACKEND = ("gcsFaultToleranceOptions", "backend")
_IN_PODS = ("template", "rayStartParams", "resources", "labels")
_IN_ALL_PODS = ("authOptions", "gcsFaultToleranceOptions", "tlsOptions", "enableInTreeAutoscaling")
_IN_SERVICE = ("serviceType", "headService")
_READ_LIVE = ("idleTimeoutSeconds", "upscalingMode")
_AUTOSCALED = "cluster: {enableInTreeAutoscaling: true}"


def _running(update: Update) -> tuple[Cluster, Cluster] | None:
    """The RayCluster before and after, if it has pods that outlive the update."""
    old, new = update.old.cluster, update.new.cluster
    if not (old and new) or new.embedded or old.suspended or new.suspended:
        return None
    return old, new


def _kept_groups(old: Cluster, new: Cluster) -> Iterator[tuple[Group, Group]]:
    yield old.head, new.head
    yield from ((before, each) for each in new.workers if (before := old.worker(each.name)))


@update_rule(
    "immutable-field",
    ERROR,
    reason="The CRD lets neither managedBy nor the GCS backend change once it is set.",
    fix="Restore the value, or delete the object and create it again.",
    failing="old: {spec: {managedBy: kueue.x-k8s.io/multikueue}}\n"
    "spec: {managedBy: ray.io/kuberay-operator}",
    passing="old: {}\nspec: {managedBy: ray.io/kuberay-operator}",
)
def immutable_field(update: Update) -> Problems:
    before, after = (dict(managers(resource)) for resource in update)
    for values, cluster in ((before, update.old.cluster), (after, update.new.cluster)):
        if cluster and (backend := dig(cluster.spec, *_BACKEND)):
            values[(*cluster.path, *_BACKEND)] = backend
    for path, value in after.items():
        if before.get(path, value) != value:
            yield Problem(path, f"cannot change from {shown(before[path])}")


@update_rule(
    "group-removed",
    WARNING,
    reason="KubeRay leaves the pods of a removed or renamed group running, and nothing manages "
    "them any more. Autoscaler v1 stops scaling while they exist.",
    fix="Scale the group to 0 first, or delete its pods afterwards.",
    failing="old: {}\nworker: {groupName: cpu}",
    passing="old: {worker: {replicas: 0, minReplicas: 0}}\nworker: {groupName: cpu}",
)
def group_removed(update: Update) -> Problems:
    if not (running := _running(update)):
        return
    old, new = running
    if recreates(new.spec) or new.settings.reconcile == "standalone":
        return
    for index, group in enumerate(old.workers):
        if group.desired_pods and not new.worker(group.name):
            path: FieldPath = (*new.path, "workerGroupSpecs")
            if index < len(new.workers) and not old.worker(new.workers[index].name):
                path = (*path, index, "groupName")
            yield Problem(path, f"no longer has {shown(group.name)}, whose pods are left running")


@update_rule(
    "edit-has-no-effect",
    WARNING,
    reason="KubeRay changes no running pod and no existing Service, and a RayJob never updates the "
    "cluster that it has made.",
    fix="Delete the pods to apply it, or set upgradeStrategy.type: Recreate.",
    failing="old: {}\nworkerContainer: {resources: {limits: {memory: 8Gi}}}",
    passing="old: {cluster: {upgradeStrategy: {type: Recreate}}}\n"
    "cluster: {upgradeStrategy: {type: Recreate}}\n"
    "workerContainer: {resources: {limits: {memory: 8Gi}}}",
)
def edit_has_no_effect(update: Update) -> Problems:
    if update.new.kind == "RayJob":
        yield from _job_edits(update)
    elif running := _running(update):
        old, new = running
        for field in _IN_SERVICE:
            if differs(old.head.spec, new.head.spec, "HeadGroupSpec", field):
                hint = "Delete the head Service, and it is made again."
                yield Problem((*new.head.path, field), "does not change the existing Service", hint)
        for path in () if recreates(new.spec) else _pod_edits(old, new):
            yield Problem(path, "changes only pods that are created from now on")


def _job_edits(update: Update) -> Problems:
    old, new = update.old.spec, update.new.spec
    for field in (
        () if old.get("suspend") or new.get("suspend") else ("rayClusterSpec", "entrypoint")
    ):
        if differs(old, new, "RayJobSpec", field):
            hint = "Delete the RayJob and create it again."
            yield Problem(("spec", field), "does not change a job that has started", hint)


def _pod_edits(old: Cluster, new: Cluster) -> Iterator[FieldPath]:
    for before, after in _kept_groups(old, new):
        for field in _IN_PODS if before.desired_pods and after.desired_pods else ():
            if differs(before.spec, after.spec, "WorkerGroupSpec", field):
                yield (*after.path, field)
    for field in _IN_ALL_PODS:
        if differs(old.spec, new.spec, "RayClusterSpec", field):
            yield (*new.path, field)
    options, earlier = new.autoscaler_options, old.autoscaler_options
    for field in sorted({*options, *earlier}) if old.autoscaling and new.autoscaling else ():
        if field not in _READ_LIVE and differs(earlier, options, "AutoscalerOptions", field):
            yield (*new.path, "autoscalerOptions", field)


@update_rule(
    "scaling-has-no-effect",
    WARNING,
    reason="Under autoscaling no worker is removed unless it is named in workersToDelete. And "
    "KubeRay resumes a cluster only on an explicit `suspend: false`.",
    fix="Lower maxReplicas and let idle workers go, or name them in scaleStrategy.workersToDelete.",
    failing=f"old: {{{_AUTOSCALED}, worker: {{replicas: 3}}}}\n{_AUTOSCALED}\n"
    f"worker: {{replicas: 2}}",
    passing=f"old: {{{_AUTOSCALED}, worker: {{replicas: 2}}}}\n{_AUTOSCALED}\n"
    f"worker: {{replicas: 3}}",
)
def scaling_has_no_effect(update: Update) -> Problems:
    old, new = update.old.cluster, update.new.cluster
    if not (old and new) or new.embedded:
        return
    removed = old.spec.get("suspend") and "suspend" not in new.spec
    if removed and new.settings.reconcile != "standalone":
        message = "is removed, which leaves the cluster suspended"
        yield Problem((*new.path, "suspend"), message, "Set suspend: false.")
    for before, after in _kept_groups(old, new) if new.autoscaling and _running(update) else ():
        named = dig(after.spec, "scaleStrategy", "workersToDelete")
        if (
            after.replicas < before.replicas
            and after.desired_pods < before.desired_pods
            and not named
        ):
            yield Problem(
                (*after.path, "replicas"), "is lowered, which by itself removes no worker"
            )


@update_rule(
    "groups-reordered",
    WARNING,
    reason="The autoscaler patches a group by its position in the list. A patch that is on its way "
    "would land on another group.",
    fix="Add new groups at the end of the list.",
    failing=f"old: {{{_AUTOSCALED}}}\ncluster: {{enableInTreeAutoscaling: true, workerGroupSpecs: ["
    "{groupName: new, template: {}}, {groupName: workers, template: {}}]}",
    passing=f"old: {{{_AUTOSCALED}}}\n{_AUTOSCALED}",
)
def groups_reordered(update: Update) -> Problems:
    if (running := _running(update)) and running[0].autoscaling:
        for before, after in _kept_groups(*running):
            if before.path != after.path:
                yield Problem(after.path, f"moves {shown(after.name)} to another position")
                return
