"""Finding the entries of a list whose names KubeRay keeps for itself."""

from collections.abc import Container, Iterator

from webhook.base.objects import Obj
from webhook.base.paths import FieldPath
from webhook.rules.rule import Problem, Problems


def entries_named(
    holder: Obj, path: FieldPath, field: str, names: Container[str]
) -> Iterator[tuple[FieldPath, str]]:
    """The path and name of each entry of `holder[field]` that has one of these names."""
    for index, entry in enumerate(holder.get(field, ())):
        if entry.get("name") in names:
            yield (*path, field, index), entry["name"]


def reserved_mounts(container: Obj, path: FieldPath, volume: str, at: str, owner: str) -> Problems:
    for index, mount in enumerate(container.get("volumeMounts", ())):
        for field, reserved in (("name", volume), ("mountPath", at)):
            if mount.get(field) == reserved:
                message = f"is {reserved}, which KubeRay reserves for {owner}"
                yield Problem((*path, "volumeMounts", index, field), message)
