"""The pod's volumes."""

from collections.abc import Iterator

from webhook.base.objects import Obj
from webhook.base.paths import FieldPath
from webhook.k8s.names import MAX_LABEL, is_dns_subdomain
from webhook.k8s.quantity import parse_quantity
from webhook.ray.pods.templates import Template
from webhook.ray.schema.shapes import shape_of
from webhook.rules.pod.checks import (
    Check,
    all_of,
    between,
    each,
    exactly_one,
    holds,
    one_of,
    refused,
    repeats,
    struct,
)
from webhook.rules.pod.env import field_selector, resource_selector
from webhook.rules.pod.grammars import (
    DNS_LABEL,
    DNS_NAME,
    LABEL_SELECTOR,
    amount,
    label_map,
    stays_inside,
    steps_back,
)
from webhook.rules.pod.in_tree_volumes import IN_TREE
from webhook.rules.pod.metadata import annotation_map
from webhook.rules.rule import ERROR, Problem, Problems, pod_rule

_ONCE_POD = "ReadWriteOncePod"
_MODE = holds(
    lambda mode: 0 <= mode <= 0o777, "is not a file mode", "Write it in octal with a 0, as in 0755."
)
_FILE_PATH = holds(
    lambda path: stays_inside(path) and not path.startswith(".."),
    "is absolute, or starts with or contains `..`",
    "Write a path relative to the volume.",
)
_KEY_ITEMS = each(struct(required=("key", "path"), path=_FILE_PATH, mode=_MODE))
_DOWNWARD_ITEMS = each(
    struct(
        exactly_one("fieldRef", "resourceFieldRef"),
        required=("path",),
        path=_FILE_PATH,
        mode=_MODE,
        fieldRef=field_selector("metadata.labels", "metadata.annotations"),
        resourceFieldRef=struct(resource_selector, required=("containerName",)),
    )
)


def _projected_paths(projected: Obj, path: FieldPath) -> Problems:
    def files() -> Iterator[tuple[str | None, FieldPath]]:
        for number, source in enumerate(projected.get("sources", ())):
            for kind in ("secret", "configMap", "downwardAPI"):
                for index, item in enumerate(source.get(kind, {}).get("items", ())):
                    yield item.get("path"), (*path, "sources", number, kind, "items", index, "path")

    found = list(files())
    for index in repeats(name for name, _ in found):
        yield Problem(found[index][1], "is also the path of another file", "Rename one.")


def _quantities(amounts: Obj, path: FieldPath) -> Problems:
    for name, value in amounts.items():
        if parse_quantity(value) is None:
            yield from amount(value, (*path, name))


def claim_size(size: object, path: FieldPath) -> Problems:
    if (parse_quantity(size) or 0) <= 0:
        yield Problem(path, "must be a quantity above 0", "Give the volume a size, such as 10Gi.")


def _claim(spec: Obj, path: FieldPath) -> Problems:
    storage = spec.get("resources", {}).get("requests", {}).get("storage")
    return claim_size(storage, (*path, "resources", "requests", "storage"))


def _alone(modes: list[str], path: FieldPath) -> Problems:
    if _ONCE_POD in modes and set(modes) != {_ONCE_POD}:
        yield Problem(path, f"cannot have {_ONCE_POD} beside another mode")


ACCESS_MODES = all_of(
    _alone, each(one_of("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", _ONCE_POD))
)
_NOT_ON_CLAIMS = refused("cannot be set on a claim's template")
_DATA_SOURCE = struct(required=("name", "kind"))
_CLAIM_TEMPLATE = struct(
    metadata=struct(
        labels=label_map,
        annotations=annotation_map,
        name=_NOT_ON_CLAIMS,
        namespace=_NOT_ON_CLAIMS,
        finalizers=each(_NOT_ON_CLAIMS),
    ),
    spec=struct(
        _claim,
        required=("accessModes",),
        pointers=("volumeMode",),
        accessModes=ACCESS_MODES,
        selector=LABEL_SELECTOR,
        resources=struct(limits=_quantities, requests=_quantities),
        storageClassName=DNS_NAME,
        volumeAttributesClassName=DNS_NAME,
        volumeMode=one_of("Filesystem", "Block"),
        dataSource=_DATA_SOURCE,
        dataSourceRef=_DATA_SOURCE,
    ),
)
_PROJECTION = struct(
    exactly_one(*shape_of("VolumeProjection").fields, or_none=True),
    secret=struct(required=("name",), items=_KEY_ITEMS),
    configMap=struct(required=("name",), items=_KEY_ITEMS),
    downwardAPI=struct(items=_DOWNWARD_ITEMS),
    serviceAccountToken=struct(
        required=("path",), path=_FILE_PATH, expirationSeconds=between(600, 2**32)
    ),
)
_HOST_PATH_TYPES = "DirectoryOrCreate Directory FileOrCreate File Socket CharDevice BlockDevice"
_SOURCES: dict[str, Check] = {
    "emptyDir": struct(sizeLimit=amount),
    "hostPath": struct(
        required=("path",),
        path=holds(
            lambda path: not steps_back(path), "contains `..`", "Write the path without it."
        ),
        type=one_of(*_HOST_PATH_TYPES.split()),
    ),
    "secret": struct(required=("secretName",), defaultMode=_MODE, items=_KEY_ITEMS),
    "configMap": struct(required=("name",), defaultMode=_MODE, items=_KEY_ITEMS),
    "downwardAPI": struct(defaultMode=_MODE, items=_DOWNWARD_ITEMS),
    "projected": struct(_projected_paths, defaultMode=_MODE, sources=each(_PROJECTION)),
    "persistentVolumeClaim": struct(required=("claimName",)),
    "ephemeral": struct(required=("volumeClaimTemplate",), volumeClaimTemplate=_CLAIM_TEMPLATE),
    "nfs": struct(
        required=("server", "path"),
        path=holds(lambda path: path.startswith("/"), "is not absolute", "Start it with `/`."),
    ),
    "csi": struct(
        required=("driver",),
        driver=holds(
            lambda name: len(name) <= MAX_LABEL and is_dns_subdomain(name.lower()),
            "is not a driver's name",
        ),
        nodePublishSecretRef=struct(required=("name",), name=DNS_NAME),
    ),
    **IN_TREE,
}
_VOLUMES = each(
    struct(
        exactly_one(*_SOURCES, "image", or_none=True), _SOURCES, required=("name",), name=DNS_LABEL
    )
)


@pod_rule(
    "volume-invalid",
    ERROR,
    reason="A volume has a DNS label for a name and one well-formed source. The API server refuses "
    "each pod otherwise.",
    fix="Correct the volume.",
    failing="workerPod: {volumes: [{name: code, configMap: {name: code, defaultMode: 755}}]}",
    passing="workerPod: {volumes: [{name: code, configMap: {name: code, defaultMode: 0755}}]}",
    when=["volumes"],
)
def volume_invalid(template: Template) -> Problems:
    yield from _VOLUMES(template.spec["volumes"], (*template.spec_path, "volumes"))
