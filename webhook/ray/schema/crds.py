"""Our own CRDs, for the sandbox and for clusters without KubeRay."""

from copy import deepcopy

from webhook.base.objects import Obj
from webhook.ray.schema.shapes import KINDS, definitions


def _column(name: str, kind: str, json_path: str, *, wide: bool = False) -> Obj:
    column: Obj = {"name": name, "type": kind, "jsonPath": json_path}
    return column | {"priority": 1} if wide else column


_AGE = _column("age", "date", ".metadata.creationTimestamp")
_COLUMNS = {
    "RayCluster": [
        _column("desired workers", "integer", ".status.desiredWorkerReplicas"),
        _column("available workers", "integer", ".status.availableWorkerReplicas"),
        _column("cpus", "string", ".status.desiredCPU"),
        _column("memory", "string", ".status.desiredMemory"),
        _column("gpus", "string", ".status.desiredGPU"),
        _column("tpus", "string", ".status.desiredTPU", wide=True),
        _column("status", "string", ".status.state"),
        _AGE,
        _column("head pod IP", "string", ".status.head.podIP", wide=True),
        _column("head service IP", "string", ".status.head.serviceIP", wide=True),
    ],
    "RayJob": [
        _column("job status", "string", ".status.jobStatus"),
        _column("deployment status", "string", ".status.jobDeploymentStatus"),
        _column("ray cluster name", "string", ".status.rayClusterName"),
        _column("start time", "string", ".status.startTime"),
        _column("end time", "string", ".status.endTime"),
        _AGE,
    ],
    "RayService": [
        _column("service status", "string", ".status.serviceStatus"),
        _column("num serve endpoints", "string", ".status.numServeEndpoints"),
    ],
    "RayCronJob": [
        _column("schedule", "string", ".spec.schedule"),
        _column("timezone", "string", ".spec.timeZone"),
        _column("last schedule", "date", ".status.lastScheduleTime"),
        _AGE,
        _column("suspend", "boolean", ".spec.suspend"),
    ],
}


def build_crds() -> list[Obj]:
    return [_crd(kind) for kind in KINDS]


def _crd(kind: str) -> Obj:
    singular = kind.lower()
    schema = _inlined({"$ref": kind})
    schema["properties"]["metadata"] = {"type": "object"}  # the API server allows no more
    version = {
        "name": "v1",
        "served": True,
        "storage": True,
        "subresources": {"status": {}},
        "additionalPrinterColumns": [dict(column) for column in _COLUMNS[kind]],
        "schema": {"openAPIV3Schema": schema},
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": f"{singular}s.ray.io",
            "labels": {"app.kubernetes.io/managed-by": "raygate"},
        },
        "spec": {
            "group": "ray.io",
            "scope": "Namespaced",
            "names": {
                "kind": kind,
                "listKind": f"{kind}List",
                "singular": singular,
                "plural": f"{singular}s",
                "categories": ["all"],
            },
            "versions": [version],
        },
    }


def _inlined(schema: Obj) -> Obj:
    """A fresh copy without references and our own keyword, which a CRD cannot hold."""
    if "$ref" in schema:
        return _inlined(definitions()[schema["$ref"]])
    return {
        key: _inlined(value) if isinstance(value, dict) else deepcopy(value)
        for key, value in schema.items()
        if key != "x-zero-is-absent"
    }
