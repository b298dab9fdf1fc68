"""The shipped manifests on a real API server, with this module in the part of the kubelet."""

import json
import os
import shlex
import sys
from base64 import b64decode

from tests.support.chart import CHART, addressed_to, helm, kustomized
from tests.support.served import mount
from tests.support.shared import ROOT
from webhook.sandbox.server import RAYGATE, Server
from webhook.sandbox.webhooks import NAMESPACE

ACCOUNT = f"system:serviceaccount:{NAMESPACE}:raygate"
SECRET = f"/api/v1/namespaces/{NAMESPACE}/secrets/raygate-tls"
POLICY = f"/api/v1/namespaces/{NAMESPACE}/configmaps/raygate-policy"
DEPLOYMENT = f"/apis/apps/v1/namespaces/{NAMESPACE}/deployments/raygate"
MUTATING = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/raygate"
VALIDATING = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/raygate"

# The one setting that differs from production: a step of a CA change takes 4.5 s, not 5 minutes.
_FASTER = {"RAYGATE_RELOAD_INTERVAL": "0.015"}
_READDRESS = """
import sys, yaml
from tests.support.chart import addressed_to, documents
yaml.dump_all(addressed_to(sys.argv[1], documents(sys.stdin)), sys.stdout, yaml.CSafeDumper)
"""


def api_server_flags(folder):
    """Record raygate's requests, and check owner references as strictly as OpenShift does."""
    rule = {"level": "Metadata", "users": [ACCOUNT], "omitStages": ["RequestReceived"]}
    policy = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [rule]}
    (folder / "audit.json").write_text(json.dumps(policy))
    return [
        f"--audit-policy-file={folder / 'audit.json'}",
        f"--audit-log-path={folder / 'audit.log'}",
        "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
    ]


class Installation:
    """`folder` is the one given to `api_server_flags`. `proxy` stands for the Service."""

    def __init__(self, plane, proxy, folder):
        self.plane = plane
        self.proxy = proxy
        self.replicas = []
        self._folder = folder

    def apply_kustomization(self):
        objects = addressed_to(self.proxy.url, kustomized("manifests"))
        self.plane.kubectl("apply", "-f", "-", stdin="\n".join(map(json.dumps, objects)))

    def helm_upgrade(self, **values):
        renderer = self._folder / "readdress"
        command = shlex.join([sys.executable, "-c", _READDRESS, self.proxy.url])
        renderer.write_text(f"#!/bin/sh\ncd {shlex.quote(str(ROOT))} && exec {command}\n")
        renderer.chmod(0o755)
        flags = ["--install", "--create-namespace", f"--post-renderer={renderer}"]
        return self.helm("upgrade", "raygate", CHART, *flags, values=values)

    def helm(self, *args, values=None):
        return helm(*args, values=values, env=self.plane.environment())

    def read(self, path):
        return self.plane.request("GET", path)

    def published_bundle(self, configuration=VALIDATING):
        (bundle,) = {
            hook["clientConfig"].get("caBundle", "")
            for hook in self.read(configuration)["webhooks"]
        }
        return b64decode(bundle).decode()

    def sync_policy_volume(self):
        files = {name: text.encode() for name, text in self.read(POLICY)["data"].items()}
        mount(self._folder / "policy", files)

    def start_replicas(self, count):
        """They start together, and get traffic once their readiness probe passes."""
        pod = self.read(DEPLOYMENT)["spec"]["template"]["spec"]
        (container,) = pod["containers"]
        (volume,) = (each for each in pod["volumes"] if "configMap" in each)
        assert POLICY.endswith(f"/{volume['configMap']['name']}")
        (mounted,) = (
            m["mountPath"] for m in container["volumeMounts"] if m["name"] == volume["name"]
        )
        self.sync_policy_volume()
        args = [arg.replace(mounted, str(self._folder / "policy")) for arg in container["args"]]
        kubeconfig = self.plane.kubeconfig_for(NAMESPACE, pod["serviceAccountName"])
        command = [*RAYGATE, *args, f"--kubeconfig={kubeconfig}"]
        started = [
            Server(self.plane.workspace, command, self.published_bundle, env=os.environ | _FASTER)
            for _ in range(count)
        ]
        for replica in started:
            replica.process.wait_until(lambda r=replica: self.published_bundle() and r.is_ready())
            self.proxy.endpoints.append(replica.port)
        self.replicas += started

    def requests(self):
        """(verb, URL, status) of each request that raygate has made."""
        events = map(json.loads, (self._folder / "audit.log").read_text().split("\n")[:-1])
        return {
            (each["verb"], each["requestURI"], each["responseStatus"]["code"]) for each in events
        }
