"""How the CRDs of earlier KubeRay releases, and `v1alpha1`, differ from our schema.

Fields are listed by the name of their type in ray.json or core.json.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from webhook.base.objects import Obj
from webhook.base.paths import FieldPath
from webhook.k8s.release import Release
from webhook.ray.schema.faults import SchemaFault
from webhook.ray.schema.shapes import KINDS, Shape, shape_of

Field = tuple[str, str]

LATER = "later"
"""The kind of a fault that is a field of a later release."""

_GROUPS = ("HeadGroupSpec", "WorkerGroupSpec")


def _fields(**by_type: str) -> frozenset[Field]:
    return frozenset((name, key) for name, keys in by_type.items() for key in keys.split())


ADDED = {
    Release(1, 2): _fields(
        RayJobSpec="backoffLimit submitterConfig",
        LifecycleHandler="sleep",
        PersistentVolumeClaimSpec="volumeAttributesClassName",
        PodAffinityTerm="matchLabelKeys mismatchLabelKeys",
        PodSecurityContext="appArmorProfile",
        SecurityContext="appArmorProfile",
        ServiceSpec="trafficDistribution",
        VolumeMount="recursiveReadOnly",
        VolumeProjection="clusterTrustBundle",
    ),
    Release(1, 3): _fields(
        RayClusterSpec="gcsFaultToleranceOptions managedBy",
        WorkerGroupSpec="idleTimeoutSeconds suspend",
        RayJobSpec="managedBy",
        RayServiceSpec="excludeHeadPodFromServeSvc upgradeStrategy",
        PodResourceClaim="resourceClaimName resourceClaimTemplateName",
        PodSecurityContext="seLinuxChangePolicy supplementalGroupsPolicy",
        PodSpec="resources",
        ResourceClaim="request",
        Volume="image",
    ),
    Release(1, 4): _fields(AutoscalerOptions="version", Lifecycle="stopSignal"),
    Release(1, 5): _fields(
        RayClusterSpec="authOptions",  # From 1.5.1.
        HeadGroupSpec="labels resources",
        WorkerGroupSpec="labels resources",
        RayJobSpec="deletionStrategy",
        RayServiceSpec="rayClusterDeletionDelaySeconds",
        ServiceUpgradeStrategy="clusterUpgradeOptions",
        Container="restartPolicyRules",
        EnvVarSource="fileKeyRef",
        PodSpec="hostnameOverride",
        VolumeProjection="podCertificate",
    ),
    Release(1, 6): _fields(
        RayClusterSpec="upgradeStrategy",
        AuthOptions="enableK8sTokenAuth secretName",
        RayJobSpec="preRunningDeadlineSeconds",
        DeletionCondition="jobDeploymentStatus",
        RayServiceSpec="managedBy",
        PodCertificateProjection="userAnnotations",
    ),
    Release(1, 7): _fields(
        RayClusterSpec="historyServerOptions networkPolicy tlsOptions",
        HeadGroupSpec="ingressOptions",
        WorkerGroupSpec="priority",
        AutoscalerOptions="args command",
        GcsFaultToleranceOptions="backend storage",
        RayServiceSpec="suspend",
        RayCronJobSpec="timeZone",
        PodSpec="schedulingGroup",
    ),
}
# The first release that had the field, and the first that no longer did.
REMOVED = {
    ("PodResourceClaim", "source"): (Release(1, 1), Release(1, 3)),
    ("RayJobSpec", "deletionPolicy"): (Release(1, 3), Release(1, 5)),
    ("PodSpec", "workloadRef"): (Release(1, 6), Release(1, 7)),
}
# The first release in which the field may be left out.
MADE_OPTIONAL = {
    ("RayJobSpec", "entrypoint"): Release(1, 2),
    **{(group, "rayStartParams"): Release(1, 4) for group in _GROUPS},
    ("DeletionCondition", "jobStatus"): Release(1, 6),
    ("GcsFaultToleranceOptions", "redisAddress"): Release(1, 7),
}
UNIQUE_ENV_SINCE = Release(1, 2)

# `v1alpha1` has followed Kubernetes' types, but has gained no field of Ray's since before 1.1.
NOT_IN_V1ALPHA1 = _fields(
    WorkerGroupSpec="numOfHosts", RayJobSpec="activeDeadlineSeconds submissionMode"
) | {
    (name, key)
    for fields in ADDED.values()
    for name, key in fields
    if name.startswith("Ray") or name in (*_GROUPS, "AutoscalerOptions")
}
REQUIRED_IN_V1ALPHA1 = frozenset(
    field for field, release in MADE_OPTIONAL.items() if release <= (1, 4)
)

_SINCE = {field: release for release, fields in ADDED.items() for field in fields}
ALL_ADDED = frozenset(_SINCE)


def without_later_fields(obj: Obj, release: Release) -> tuple[Obj, list[SchemaFault]]:
    """The object as this release sees it, and a fault for each field that the author loses."""
    faults = []
    for field, path in list(written(obj, _later_than(release))):
        obj, value = without(obj, path)
        # Our own schema has filled in its defaults.
        if value != shape_of(field[0]).fields[field[1]].default:
            message = f"came in KubeRay {_SINCE[field]}, so {release} drops or refuses it"
            faults.append(SchemaFault(LATER, path, message, ""))
    return obj, faults


def former_fields(obj: Obj, release: Release) -> list[FieldPath]:
    """Where the object has a field that this release has, and our schema no longer does."""
    had = frozenset(field for field, (first, end) in REMOVED.items() if first <= release < end)
    return [path for _, path in written(obj, had)]


def written(obj: Obj, fields: frozenset[Field]) -> Iterator[tuple[Field, FieldPath]]:
    """Where the object has one of these fields. What lies inside those is not searched."""
    return ((field, path) for field, path, is_set in _places(obj, fields) if is_set)


def left_out(obj: Obj, fields: frozenset[Field]) -> Iterator[tuple[Field, FieldPath]]:
    return ((field, path) for field, path, is_set in _places(obj, fields) if not is_set)


def _places(obj: Obj, fields: frozenset[Field]) -> Iterator[tuple[Field, FieldPath, bool]]:
    if fields and obj.get("kind") in KINDS:
        yield from _visit(obj.get("spec"), shape_of(obj["kind"]).fields["spec"], ("spec",), fields)


def _visit(
    value: Any, shape: Shape, path: FieldPath, fields: frozenset[Field]
) -> Iterator[tuple[Field, FieldPath, bool]]:
    if isinstance(value, list) and shape.type == "array":
        for index, item in enumerate(value):
            yield from _visit(item, shape.items, (*path, index), fields)
    elif isinstance(value, dict):
        here, below = _leads(shape, fields)
        for key in here:
            yield (shape.name, key), (*path, key), value.get(key) is not None
        for key, child in value.items():
            if key in below:
                yield from _visit(child, below[key], (*path, key), fields)


@lru_cache(maxsize=4096)
def _leads(shape: Shape, fields: frozenset[Field]) -> tuple[list[str], dict[str, Shape]]:
    """Which of the fields this type has, and under which of its others there are more."""
    here = sorted(key for name, key in fields if name == shape.name)
    below = {
        key: field
        for key, field in shape.fields.items()
        if key not in here and any(_leads(field.items if field.type == "array" else field, fields))
    }
    return here, below


@lru_cache(maxsize=16)
def _later_than(release: Release) -> frozenset[Field]:
    return frozenset(field for field, since in _SINCE.items() if since > release)


def without(holder: Any, path: FieldPath) -> tuple[Any, Any]:
    """A copy that lacks the value at the path, and that value."""
    copy = holder.copy()
    if len(path) == 1:
        return copy, copy.pop(path[0])
    copy[path[0]], value = without(holder[path[0]], path[1:])
    return copy, value
