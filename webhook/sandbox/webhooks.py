"""The chart's webhook configurations, addressed by URL."""

import json
import secrets
from base64 import b64encode
from functools import partial
from pathlib import Path

from webhook.base.objects import Obj
from webhook.sandbox.control_plane import ControlPlane, RequestError
from webhook.sandbox.server import Server

NAMESPACE = "raygate-system"

# Generated from the chart by scripts/generate_install.py.
_SHIPPED = Path(__file__).with_name("webhooks.json")


def configurations(url: str, ca_bundle: bytes) -> list[Obj]:
    shipped: list[Obj] = json.loads(_SHIPPED.read_bytes())
    for webhook in (webhook for each in shipped for webhook in each["webhooks"]):
        route = webhook["clientConfig"]["service"]["path"]
        webhook["clientConfig"] = {"url": url + route, "caBundle": b64encode(ca_bundle).decode()}
    return shipped


def register(plane: ControlPlane, server: Server) -> None:
    create(plane, server.url, server.read_ca())


def create(plane: ControlPlane, url: str, ca_pem: str) -> None:
    for configuration in configurations(url, ca_pem.encode()):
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
        marker = {
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": f"{phase}WebhookConfiguration",
            "metadata": {"name": name},
            "webhooks": [webhook],
        }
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
