"""The fields that an update changes, with worker groups matched by name."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from webhook.base.objects import Obj
from webhook.base.paths import FieldPath
from webhook.ray.edits.effects import EditEffect, Effect, FieldChange
from webhook.ray.pods.restart import is_hashed
from webhook.ray.schema.canonical import differs
from webhook.ray.schema.diff import changed_paths
from webhook.ray.schema.shapes import shape_of
from webhook.ray.views import Cluster, Group, Resource

# These stand in for a field's name where a whole group changes.
ADDED, REMOVED, MOVED = "group added", "group removed", "groups moved"

_GROUPS = ("headGroupSpec", "workerGroupSpecs")
_BOOKKEEPING = ("raygate.io/", "kubectl.kubernetes.io/last-applied-configuration")


class Edit(NamedTuple):
    path: FieldPath
    topic: FieldPath
    """The field of Ray's own that the path lies in."""
    field: str
    """The name of that field."""
    before: Group | None = None
    after: Group | None = None
    is_respelling: bool = False
    """The field means what it did, though KubeRay's hash of it may change."""

    def has(self, outcome: EditEffect) -> FieldChange:
        if self.is_respelling and outcome.effect not in (Effect.RESTART, Effect.SECOND_CLUSTER):
            outcome = EditEffect(Effect.NONE, "says the same in other words")
        return FieldChange(self.path, self.topic, outcome)

    def is_hashed_in(self, cluster: Cluster) -> bool:
        if self.is_respelling and cluster.settings.reconcile == "standalone":
            return False  # The loop hashes the canonical form.
        return is_hashed(cluster, self.path[len(cluster.path) :])


def metadata_edits(old: Resource, new: Resource) -> Iterator[Edit]:
    """Their `field` is the key of the label or annotation."""
    for place in ("labels", "annotations"):
        for path in changed_paths(getattr(old, place), getattr(new, place)):
            if not (key := str(path[0])).startswith(_BOOKKEEPING):
                yield Edit(("metadata", place, key), ("metadata", place, key), key)


def spec_edits(old: Resource, new: Resource, *apart: str) -> Iterator[Edit]:
    """The edits to the resource's own spec, except under the fields in `apart`."""
    yield from _edits(old.spec, new.spec, f"{new.kind}Spec", ("spec",), apart)


def cluster_edits(old: Cluster | None, new: Cluster | None) -> Iterator[Edit]:
    if not (old and new) or old.spec == new.spec:
        return
    for edit in _edits(old.spec, new.spec, "RayClusterSpec", new.path, _GROUPS):
        if edit.field == "autoscalerOptions":  # Some reach the running autoscaler, and some do not.
            edit = edit._replace(topic=edit.path[: len(edit.topic) + 1])
        yield edit
    for before, after in kept_groups(old, new):
        type_name = "HeadGroupSpec" if after.is_head else "WorkerGroupSpec"
        for edit in _edits(before.spec, after.spec, type_name, after.path):
            yield edit._replace(before=before, after=after)
    yield from _group_edits(old, new)


def kept_groups(old: Cluster, new: Cluster) -> Iterator[tuple[Group, Group]]:
    yield old.head, new.head
    yield from ((before, each) for each in new.workers if (before := old.worker(each.name)))


def _group_edits(old: Cluster, new: Cluster) -> Iterator[Edit]:
    groups: FieldPath = (*new.path, "workerGroupSpecs")
    for index, before in enumerate(old.workers):
        if not new.worker(before.name):
            is_renamed = index < len(new.workers) and not old.worker(new.workers[index].name)
            path = (*groups, index, "groupName") if is_renamed else groups
            yield Edit(path, path, REMOVED, before)
    for after in new.workers:
        if not old.worker(after.name):
            yield Edit(after.path, after.path, ADDED, after=after)
    for before, after in kept_groups(old, new):
        if before.path != after.path:
            yield Edit(after.path, after.path, MOVED, before, after)
            return


def _edits(
    old: Obj, new: Obj, type_name: str, path: FieldPath, apart: tuple[str, ...] = ()
) -> Iterator[Edit]:
    if apart:
        old, new = (each | dict.fromkeys(apart) for each in (old, new))
    for field, paths in groupby(changed_paths(old, new, shape_of(type_name)), itemgetter(0)):
        is_same = not differs(old, new, type_name, field)
        for inner in paths:
            yield Edit((*path, *inner), (*path, field), field, is_respelling=is_same)
