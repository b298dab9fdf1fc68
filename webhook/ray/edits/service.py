"""What an edit does to a RayService.

KubeRay compares a hash of `rayClusterConfig` with that of the running cluster. If they differ
only by groups at the end of the list, it copies the whole spec into that cluster. If they differ
otherwise it starts a second cluster, and if they do not differ it does nothing.
"""

from collections.abc import Callable

from webhook.base.objects import dig
from webhook.k8s.status import condition
from webhook.ray.edits.cluster import outcome_of
from webhook.ray.edits.effects import (
    FORCE_UPGRADE,
    ON_RESUME,
    ONLY_METADATA,
    RESUMES,
    Change,
    EditEffect,
    Effect,
    FieldChange,
    Rollout,
)
from webhook.ray.edits.fields import ADDED, Edit, cluster_edits, metadata_edits, spec_edits
from webhook.ray.edits.serve import serve_changes
from webhook.ray.pods.services import INCREMENTAL_UPGRADE
from webhook.ray.views import Cluster, Resource
from webhook.ray.views.feature_gates import feature_gate

_NEW_CLUSTER = "NewCluster"

_UPGRADES = EditEffect(
    Effect.SECOND_CLUSTER, "starts a second cluster, which takes the traffic once it is healthy"
)
_UPGRADES_IN_STEPS = EditEffect(
    Effect.SECOND_CLUSTER, "starts a second cluster, to which the traffic moves in steps"
)
_WITH_UPGRADE = EditEffect(Effect.SECOND_CLUSTER, "reaches the new cluster")
_NOT_COPIED = EditEffect(Effect.IGNORED, "does not reach the running cluster", FORCE_UPGRADE)
_BOUND_NOT_COPIED = _NOT_COPIED._replace(
    advice="Make the same edit to the service's RayCluster, which applies it in place."
)
_NO_UPGRADES = EditEffect(
    Effect.IGNORED,
    "does not reach the running cluster, as upgradeStrategy.type is None",
    f"Use {_NEW_CLUSTER}, or delete the service's RayCluster and accept the downtime.",
)
_SERVICE_STAYS = EditEffect(
    Effect.IGNORED,
    "does not change the existing Service",
    "Delete the Serve Service, and it is made again.",
)
_GIVEN_UP = EditEffect(
    Effect.IGNORED,
    "does not revive a service that has passed its initializing-timeout",
    "Delete the RayService and create it again.",
)
_SUSPENDS = EditEffect(Effect.RESTART, "deletes the cluster and the Services, until it is resumed")
_DEPRECATED = EditEffect(Effect.IGNORED, "is deprecated, and KubeRay does not read it")
_OWN_FIELDS = {
    "serviceUnhealthySecondThreshold": _DEPRECATED,
    "deploymentUnhealthySecondThreshold": _DEPRECATED,
    "excludeHeadPodFromServeSvc": EditEffect(Effect.IN_PLACE, "relabels the head pod"),
    "rayClusterDeletionDelaySeconds": EditEffect(Effect.IN_PLACE, "applies to the next upgrade"),
}
_ALLOWS_UPGRADES = EditEffect(
    Effect.IN_PLACE,
    "applies to later edits, and starts a second cluster now if an earlier edit was ignored",
)


def service_change(old: Resource, new: Resource) -> Change:
    labelled = [each.has(ONLY_METADATA) for each in metadata_edits(old, new)]
    own = list(spec_edits(old, new, "rayClusterConfig"))
    in_cluster = list(cluster_edits(old.cluster, new.cluster))
    if halted := _while_halted(old, new):
        outcome, rollout = halted
        return Change(labelled + [each.has(outcome(each)) for each in own + in_cluster], rollout)
    if not (old.cluster and new.cluster):
        return Change(labelled, Rollout.START if new.cluster else Rollout.KEEP)
    rollout = _rollout(in_cluster, old.cluster, new.cluster)
    upgrades = rollout in (Rollout.SIDE_BY_SIDE, Rollout.INCREMENTAL)
    fields = [change for each in own for change in _own_changes(each, old, new, upgrades)]
    for edit in in_cluster:
        change = edit.has(_in_cluster(edit, old.cluster, new.cluster, rollout))
        if edit.field == "template" and not edit.is_hashed_in(new.cluster):
            # The rest of a template would start an upgrade, so name the field that does not.
            change = change._replace(topic=edit.path[: len(edit.topic) + 2])
        fields.append(change)
    if dig(new.spec, "upgradeStrategy", "type") == "None":
        fields = list(map(_without_upgrades, fields))
    return Change(labelled + fields, rollout)


def _without_upgrades(change: FieldChange) -> FieldChange:
    if change.outcome.advice != FORCE_UPGRADE:
        return change
    advice = "Delete the service's RayCluster, and accept the downtime."
    return change._replace(outcome=change.outcome._replace(advice=advice))


def _while_halted(
    old: Resource, new: Resource
) -> tuple[Callable[[Edit], EditEffect], Rollout] | None:
    """What edits do to a service that is suspended, before or after, or that KubeRay has given
    up."""
    if old.spec.get("suspend") or new.spec.get("suspend"):
        if not new.spec.get("suspend"):
            switch, rollout = RESUMES, Rollout.START
        else:
            switch, rollout = (
                _SUSPENDS,
                Rollout.NO_PODS if old.spec.get("suspend") else Rollout.KEEP,
            )
        return lambda edit: switch if edit.path == ("spec", "suspend") else ON_RESUME, rollout
    if condition(old.obj, "Ready").get("reason") == "InitializingTimeout":
        return lambda _: _GIVEN_UP, Rollout.NO_PODS
    return None


def _suspends_in_place(old: Cluster, new: Cluster) -> bool:
    """Some patch releases copy the whole spec into the running cluster when `suspend` flips."""
    kuberay = new.settings.kuberay
    has_copy = (1, 5, 2) <= kuberay.patch_release < (1, 7) and kuberay.patch_release != (1, 6, 0)
    return has_copy and old.suspended != new.suspended


def _rollout(edits: list[Edit], old: Cluster, new: Cluster) -> Rollout:
    if _suspends_in_place(old, new):
        return Rollout.KEEP if new.suspended else Rollout.START
    hashed = [each for each in edits if each.is_hashed_in(new)]
    if not hashed:
        return Rollout.KEEP
    if all(each.field == ADDED for each in hashed):  # Anywhere but at the end, it moves another.
        return Rollout.SCALE
    strategy = dig(new.resource.spec, "upgradeStrategy", "type") or _NEW_CLUSTER
    if strategy == _NEW_CLUSTER:
        return Rollout.SIDE_BY_SIDE
    has_gate = feature_gate(new.resource, "RayServiceIncrementalUpgrade").enabled
    return Rollout.INCREMENTAL if strategy == INCREMENTAL_UPGRADE and has_gate else Rollout.KEEP


def _in_cluster(edit: Edit, old: Cluster, new: Cluster, rollout: Rollout) -> EditEffect:
    if _suspends_in_place(old, new):
        return outcome_of(edit, old, new)
    is_hashed = edit.is_hashed_in(new)
    if rollout is Rollout.SIDE_BY_SIDE:
        return _UPGRADES if is_hashed else _WITH_UPGRADE
    if rollout is Rollout.INCREMENTAL:
        return _UPGRADES_IN_STEPS if is_hashed else _WITH_UPGRADE
    if is_hashed and rollout is Rollout.KEEP:
        return _NO_UPGRADES
    if edit.field == "suspend" and not edit.after:
        # Kueue sets this field for its own use, and suspends the RayCluster itself.
        advice = "" if new.managed_by_kueue else "Set the RayService's own suspend."
        return _NOT_COPIED._replace(advice=advice)
    if rollout is Rollout.SCALE:
        return outcome_of(edit, old, new)
    return _NOT_COPIED if edit.field == "template" else _BOUND_NOT_COPIED


def _own_changes(edit: Edit, old: Resource, new: Resource, upgrades: bool) -> list[FieldChange]:
    if edit.field == "serveConfigV2":
        changes = serve_changes(old, new)
        return [each._replace(outcome=_WITH_UPGRADE) for each in changes] if upgrades else changes
    if edit.field == "serveService":
        # KubeRay rewrites the Service's spec, and only that, when it points it at a new cluster.
        is_rewritten = upgrades and edit.path[2:3] == ("spec",)
        return [edit.has(_WITH_UPGRADE if is_rewritten else _SERVICE_STAYS)]
    if edit.field == "upgradeStrategy" and not upgrades:
        before, after = (dig(each.spec, "upgradeStrategy", "type") for each in (old, new))
        if before == "None" != after:
            return [edit.has(_ALLOWS_UPGRADES)]
    return [edit.has(_OWN_FIELDS.get(edit.field, EditEffect(Effect.IN_PLACE, "applies at once")))]
