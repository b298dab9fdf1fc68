"""What an edit does to a RayCluster."""

from webhook.base.objects import dig
from webhook.base.wording import shown
from webhook.ray.edits.effects import (
    FORCE_UPGRADE,
    ON_RESUME,
    ONLY_METADATA,
    RESUMES,
    Change,
    EditEffect,
    Effect,
    Rollout,
)
from webhook.ray.edits.fields import ADDED, MOVED, REMOVED, Edit, cluster_edits, metadata_edits
from webhook.ray.pods.build import real_pod
from webhook.ray.pods.restart import recreates
from webhook.ray.views import Cluster, Group, Resource, labels
from webhook.ray.views.feature_gates import feature_gate

LOWERED = EditEffect(
    Effect.IGNORED,
    "is lowered, which by itself removes no worker",
    "Lower maxReplicas and let idle workers go, or name them in scaleStrategy.workersToDelete.",
)
STAYS_SUSPENDED = EditEffect(
    Effect.IGNORED, "is removed, which leaves the cluster suspended", "Set suspend: false."
)
LEAVES_PODS = "Scale the group to 0 first, or delete its pods afterwards."
_RESTARTS = EditEffect(
    Effect.RESTART,
    "makes every pod start again, the head too, which ends all running work",
    "Apply it when the cluster is idle, or keep the pods with upgradeStrategy.type: None.",
)
_WITH_RESTART = EditEffect(Effect.RESTART, "takes effect with the restart")
_SUSPENDS = EditEffect(Effect.RESTART, "deletes every pod, until the cluster is resumed")
_SERVICE_STAYS = EditEffect(
    Effect.IGNORED,
    "does not change the existing Service",
    "Delete the head Service, and it is made again.",
)
_ADDS_INGRESS = EditEffect(Effect.IN_PLACE, "adds the Ingress")
_INGRESS_STAYS = EditEffect(
    Effect.IGNORED, "does not remove the existing Ingress", "Delete the Ingress yourself."
)
_NEW_PODS = EditEffect(Effect.NEW_PODS_ONLY, "changes only pods that are created from now on")
_NOTHING = EditEffect(Effect.NONE, "changes nothing that runs")
_SCALES = EditEffect(Effect.IN_PLACE, "scales the group")
_READ_LIVE = EditEffect(Effect.IN_PLACE, "is read by the running autoscaler")
_NO_AUTOSCALER = EditEffect(Effect.IGNORED, "has no effect without enableInTreeAutoscaling")
_IN_PLACE = {
    ADDED: EditEffect(Effect.IN_PLACE, "adds a group"),
    "ingressOptions": EditEffect(Effect.IN_PLACE, "updates the Ingress"),
    "networkPolicy": EditEffect(Effect.IN_PLACE, "updates the NetworkPolicies"),
    "scaleStrategy": EditEffect(Effect.IN_PLACE, "deletes the workers that it names"),
    "managedBy": EditEffect(Effect.IN_PLACE, "decides which controller runs it"),
}
_TURNS_RECREATE_ON = EditEffect(
    Effect.IN_PLACE,
    "applies to later edits, and restarts the cluster now if its head predates an earlier edit",
)

_IN_SERVICE = ("serviceType", "headService", "headServiceAnnotations")
_SIZES = ("replicas", "minReplicas", "maxReplicas", "suspend")
_READ_BY_AUTOSCALER = ("idleTimeoutSeconds", "upscalingMode", "priority")
_METADATA_IN_PODS = (labels.FAULT_TOLERANCE, labels.STORAGE_NAMESPACE, labels.OVERWRITE_COMMAND)


def cluster_change(old: Resource, new: Resource) -> Change:
    before, after = old.cluster, new.cluster
    if not (before and after):
        return Change([], Rollout.START if after else Rollout.KEEP)
    edits = [*metadata_edits(old, new), *cluster_edits(before, after)]
    is_running = not (before.suspended or after.suspended)
    if is_running and recreates(after.spec) and any(_restarts(each, after) for each in edits):
        return Change(
            [each.has(_in_restart(each, before, after)) for each in edits], Rollout.REPLACE
        )
    fields = [each.has(outcome_of(each, before, after)) for each in edits]
    if before.suspended:
        stays = after.suspended or _stays_suspended(before, after)
        return Change(fields, Rollout.NO_PODS if stays else Rollout.START)
    return Change(fields, Rollout.SCALE if is_running else Rollout.KEEP)


def _restarts(edit: Edit, cluster: Cluster) -> bool:
    return edit.path[0] == "spec" and edit.is_hashed_in(cluster)


def _in_restart(edit: Edit, old: Cluster, new: Cluster) -> EditEffect:
    if _restarts(edit, new):
        if edit.field in _IN_SERVICE:
            reason = f"{_RESTARTS.reason}, and still {_SERVICE_STAYS.reason}"
            return _RESTARTS._replace(reason=reason)
        return _RESTARTS
    own = outcome_of(edit, old, new)
    return _WITH_RESTART if own is LOWERED or own.effect is Effect.NEW_PODS_ONLY else own


def outcome_of(edit: Edit, old: Cluster, new: Cluster) -> EditEffect:
    """What an edit does if it reaches a RayCluster and does not restart it."""
    field = edit.field
    if edit.path[0] == "metadata":
        return _metadata(field, new)
    if field in ("suspend", "idleSuspend") and not edit.after:
        return _suspension(old, new)
    if field in _IN_SERVICE:
        return _SERVICE_STAYS
    if field == "enableIngress":
        return _ADDS_INGRESS if new.head.spec.get(field) else _INGRESS_STAYS
    if old.suspended or new.suspended:
        return ON_RESUME
    if field in _IN_PLACE:
        return _IN_PLACE[field]
    if field == "upgradeStrategy":
        return _TURNS_RECREATE_ON if recreates(new.spec) else _NOTHING
    if field == MOVED:
        return _NOTHING
    if field == REMOVED and edit.before:
        return _removal(edit.before)
    if field == "rayVersion":
        return _NOTHING if _same_probes(old.head, new.head) else _NEW_PODS
    if field == "autoscalerOptions" or field in _READ_BY_AUTOSCALER:
        if not new.autoscaling:
            return _NO_AUTOSCALER
        if edit.topic[-1] in _READ_BY_AUTOSCALER:
            return _READ_LIVE
        # If autoscaling is only now turned on, that field gets the warning.
        return _new_pods(new) if old.autoscaling else _NEW_PODS
    if edit.before and edit.after:
        return _in_group(field, edit.before, edit.after)
    return _new_pods(new)


def _metadata(key: str, cluster: Cluster) -> EditEffect:
    if key == labels.SERVE_SERVICE and cluster.annotations.get(key) == "true":
        return EditEffect(Effect.IN_PLACE, "adds the Serve Service")
    if key not in _METADATA_IN_PODS:
        return ONLY_METADATA
    advice = "Delete the pods to apply it. Recreate does not notice a change to metadata."
    return ON_RESUME if cluster.suspended else _NEW_PODS._replace(advice=advice)


def _suspension(old: Cluster, new: Cluster) -> EditEffect:
    if old.suspended == new.suspended:
        return _NOTHING
    if new.suspended:
        return _SUSPENDS
    return STAYS_SUSPENDED if _stays_suspended(old, new) else RESUMES


def _stays_suspended(old: Cluster, new: Cluster) -> bool:
    """KubeRay clears its Suspended condition only on an explicit `suspend: false`."""
    is_removed = bool(old.spec.get("suspend")) and "suspend" not in new.spec
    has_conditions = feature_gate(new.resource, "RayClusterStatusConditions").enabled
    return is_removed and has_conditions and new.settings.reconcile != "standalone"


def _removal(group: Group) -> EditEffect:
    gone = f"no longer has {shown(group.name)}"
    if group.cluster.settings.reconcile == "standalone" or not group.desired_pods:
        return EditEffect(Effect.IN_PLACE, gone)
    return EditEffect(Effect.IGNORED, f"{gone}, whose pods are left running", LEAVES_PODS)


def _same_probes(before: Group, after: Group) -> bool:
    """KubeRay reads `rayVersion` only to choose the probes."""
    if not (before.containers and after.containers):
        return True
    old, new = (real_pod(each)["spec"]["containers"][0] for each in (before, after))
    return bool(old.get("readinessProbe") == new.get("readinessProbe"))


def _new_pods(cluster: Cluster) -> EditEffect:
    if cluster.embedded:
        return _NEW_PODS._replace(advice=FORCE_UPGRADE)
    has_recreate = cluster.kuberay >= (1, 6) and not recreates(cluster.spec)
    advice = (
        "Delete the pods to apply it" + ", or set upgradeStrategy.type: Recreate" * has_recreate
    )
    return _NEW_PODS._replace(advice=f"{advice}.")


def _in_group(field: str, before: Group, after: Group) -> EditEffect:
    if field in _SIZES:
        return _resize(field, before, after)
    if not (before.desired_pods and after.desired_pods):
        return _NEW_PODS
    if field == "numOfHosts":
        return _rehost(before, after)
    return _new_pods(after.cluster)


def _resize(field: str, before: Group, after: Group) -> EditEffect:
    autoscales = after.cluster.autoscaling
    if field == "suspend":
        return _SCALES
    if field != "replicas" and autoscales:
        return _READ_LIVE
    if after.desired_replicas == before.desired_replicas:
        if field == "replicas" and after.replicas != after.desired_replicas:
            return EditEffect(Effect.IGNORED, "lies outside minReplicas and maxReplicas")
        return _NOTHING
    if autoscales and after.desired_replicas < before.desired_replicas and not after.suspended:
        # The autoscaler removes the workers that are named, and those above maxReplicas.
        is_named = dig(after.spec, "scaleStrategy", "workersToDelete")
        if not is_named and after.max_replicas >= before.desired_replicas:
            return LOWERED
    return _SCALES


def _rehost(before: Group, after: Group) -> EditEffect:
    if after.num_of_hosts < before.num_of_hosts:
        keeps = after.cluster.autoscaling or keeps_replicas_whole(after)
        return _new_pods(after.cluster) if keeps else _SCALES
    if keeps_replicas_whole(after) and before.num_of_hosts > 1:
        return EditEffect(Effect.IN_PLACE, "replaces every pod of the group")
    if keeps_replicas_whole(after):
        reason = "adds replicas of the new size, and leaves the group's present pods running"
        return EditEffect(Effect.NEW_PODS_ONLY, reason, "Delete the present pods afterwards.")
    return _SCALES


def keeps_replicas_whole(group: Group) -> bool:
    """Whether the operator counts the group's replicas by their labels, and not its pods."""
    is_indexed = feature_gate(group.cluster.resource, "RayMultiHostIndexing").enabled
    return is_indexed and group.num_of_hosts > 1
