"""The chart's webhook configurations, addressed by URL. A test holds the two equal."""

import secrets
from base64 import b64encode
from functools import partial

from webhook.base.objects import Obj
from webhook.sandbox.control_plane import ControlPlane, RequestError
from webhook.sandbox.server import Server
from webhook.server import NAME

NAMESPACE = "raygate-system"

_RAY_RESOURCES = {
    "rules": [
        {
            "apiGroups": ["ray.io"],
            "apiVersions": ["v1"],
            "operations": ["CREATE", "UPDATE"],
            "resources": ["rayclusters", "rayjobs", "rayservices", "raycronjobs"],
        }
    ],
    "matchConditions": [
        {
            "name": "not-being-deleted",
            "expression": "oldObject == null || !has(oldObject.metadata.deletionTimestamp)",
        }
    ],
}
_RAY_PODS = {
    "rules": [
        {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
    ],
    "objectSelector": {
        "matchExpressions": [
            {"key": "ray.io/cluster", "operator": "Exists"},
            {"key": "ray.io/node-type", "operator": "In", "values": ["head", "worker"]},
        ]
    },
}
_OTHER_NAMESPACES = {
    "key": "kubernetes.io/metadata.name",
    "operator": "NotIn",
    "values": ["kube-system", NAMESPACE],
}


def configurations(url: str, ca_bundle: bytes) -> list[Obj]:
    def webhook(route: str, scope: Obj) -> Obj:
        return {
            "name": f"{route}.raygate.io",
            "clientConfig": {"url": f"{url}/{route}", "caBundle": b64encode(ca_bundle).decode()},
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "failurePolicy": "Fail",
            "timeoutSeconds": 10,
            "namespaceSelector": {"matchExpressions": [_OTHER_NAMESPACES]},
            **scope,
        }

    again = {"reinvocationPolicy": "IfNeeded"}
    mutators = [webhook("mutate", _RAY_RESOURCES | again), webhook("mutate-pod", _RAY_PODS | again)]
    return [
        _configuration("Mutating", mutators),
        _configuration("Validating", [webhook("validate", _RAY_RESOURCES)]),
    ]


def register(plane: ControlPlane, server: Server) -> None:
    for configuration in configurations(server.url, server.read_ca().encode()):
        plane.request("POST", _path(configuration), configuration)
    wait_until_in_force(plane)


def wait_until_in_force(plane: ControlPlane) -> None:
    """Return once the API server acts on every configuration written so far.

    It learns of them a moment late, and in order. So write one more, whose calls can only fail,
    and wait for the failure.
    """
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"]}
    for phase in ("Mutating", "Validating"):
        name = f"{secrets.token_hex(4)}.marker.raygate.io"
        webhook = {
            "name": name,
            "clientConfig": {"url": plane.url},  # with no caBundle, not trusted
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "objectSelector": {"matchLabels": {name: ""}},
            "rules": [rule | {"operations": ["CREATE"]}],
        }
        marker = _configuration(phase, [webhook], name)
        plane.request("POST", _path(marker), marker)
        plane.wait_until(partial(_refuses_label, plane, name))
        plane.request("DELETE", f"{_path(marker)}/{name}")


def _refuses_label(plane: ControlPlane, label: str) -> bool:
    config_map = {"metadata": {"name": "marker", "labels": {label: ""}}}
    try:
        plane.request("POST", "/api/v1/namespaces/default/configmaps?dryRun=All", config_map)
    except RequestError as error:
        return label in str(error)
    return False


def _path(configuration: Obj) -> str:
    return f"/apis/{configuration['apiVersion']}/{configuration['kind'].lower()}s"


def _configuration(phase: str, webhooks: list[Obj], name: str = NAME) -> Obj:
    return {
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": f"{phase}WebhookConfiguration",
        "metadata": {"name": name},
        "webhooks": webhooks,
    }
