"""Plans a cluster's PodGroups."""

import orjson

from webhook.base.objects import Obj, dig
from webhook.ray.schema.canonical import canonical
from webhook.reconcile.plan.actions import Action, Create, Delete, Patch
from webhook.reconcile.plan.merge_patch import merge_patch
from webhook.reconcile.plan.ownership import annotation, identity, label, with_metadata
from webhook.reconcile.plan.podstate import is_terminating
from webhook.schedulers.koordinator import POD_GROUP, koordinator

APPLIED = "raygate.io/applied"
"""What we last wrote, which tells a field that we no longer want from one that was never ours."""
POD_GROUP_UID = "raygate.io/pod-group-uid"


def plan_gangs(
    wanted: list[Obj], existing: list[Obj], pods: list[Obj], *, stopping: bool
) -> list[Action]:
    """`stopping` says that all of the cluster's pods are to go, for now or for a restart."""
    by_identity = {identity(group): group for group in existing}
    creations: list[Action] = []
    patches: list[Action] = []
    for group in wanted:
        if stopping and _is_koordinators(group):
            continue  # Koordinator gangs a bundle only once, so each start needs a new one.
        current = by_identity.pop(identity(group), None)
        if current is None:
            creations.append(Create(with_metadata(group, "annotations", _record_of(group))))
        elif changes := _changes(current, group):
            patches.append(Patch(current, changes))
    # Koordinator forgets the pods of a deleted PodGroup, so it goes after them.
    unwanted = [] if stopping and pods else by_identity.values()
    # It also blocks a bundle that lists a missing one, so the patches come first.
    deletions = [Delete(group, "it is not needed") for group in unwanted]
    return [*creations, *patches, *deletions, *_reminders(existing, pods)]


def has_bundle(groups: list[Obj]) -> bool:
    return any(map(_is_koordinators, groups))


def retire_bundle(existing: list[Obj]) -> list[Action]:
    return [Delete(group, "the cluster restarts") for group in existing if _is_koordinators(group)]


def _is_koordinators(group: Obj) -> bool:
    return bool(group["apiVersion"] == koordinator.pod_group_version)


def _record_of(group: Obj) -> dict[str, str]:
    keys = {field: sorted(group["metadata"].get(field, ())) for field in ("annotations", "labels")}
    record = {**keys, "spec": sorted(group["spec"]), "queue": group["spec"].get("queue")}
    return {APPLIED: orjson.dumps(record).decode()}


def _last_applied(group: Obj) -> Obj:
    try:
        record = orjson.loads(annotation(group, APPLIED))
    except orjson.JSONDecodeError:
        return {}
    return record if isinstance(record, dict) else {}


def _changes(current: Obj, wanted: Obj) -> Obj:
    """A merge patch of our own fields only: schedulers write to their PodGroups too."""
    applied = _last_applied(current)
    spec = _own_changes(current.get("spec"), wanted["spec"], applied.get("spec"))
    if wanted["spec"].get("queue") == applied.get("queue"):
        spec.pop("queue", None)  # Volcano may have put the namespace's queue in its place.
    wanted = with_metadata(wanted, "annotations", _record_of(wanted))
    metadata = {
        field: _own_changes(
            current["metadata"].get(field), wanted["metadata"].get(field, {}), applied.get(field)
        )
        for field in ("annotations", "labels")
    }
    return _without_empty({"metadata": _without_empty(metadata), "spec": spec})


def _own_changes(current: Obj | None, wanted: Obj, applied_keys: list[str] | None) -> Obj:
    ours = {*wanted, *(applied_keys or ())}
    before = {key: value for key, value in (current or {}).items() if key in ours}
    return {
        key: change
        for key, change in merge_patch(before, wanted).items()
        if _canonical(key, before.get(key)) != _canonical(key, wanted.get(key))
    }


def _canonical(key: str, value: object) -> object:
    """A scheduler that writes the object back drops zeros and respells quantities."""
    if key == "minResources":
        value = canonical(value, "ResourceRequirements", ("requests",))
    return value or None


def _without_empty(fields: Obj) -> Obj:
    return {key: value for key, value in fields.items() if value}


def _reminders(existing: list[Obj], pods: list[Obj]) -> list[Action]:
    """Koordinator counts a pod that is older than its PodGroup only after the pod's next update."""
    groups = {group["metadata"]["name"]: group for group in existing if _is_koordinators(group)}
    patches: list[Action] = []
    for pod in pods:
        group = dig(groups.get(label(pod, POD_GROUP)), "metadata")
        if (
            group
            and pod["metadata"]["creationTimestamp"] < group["creationTimestamp"]
            and annotation(pod, POD_GROUP_UID) != group["uid"]
            and not is_terminating(pod)
        ):
            patches.append(Patch(pod, {"metadata": {"annotations": {POD_GROUP_UID: group["uid"]}}}))
    return patches
