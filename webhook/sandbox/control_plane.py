"""Real etcd and kube-apiserver on loopback."""

import json
import os
import secrets
import subprocess
import time
from collections.abc import Callable, Iterable
from http.client import HTTPException
from pathlib import Path
from typing import Any, Self

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from webhook.base.objects import Obj, dig
from webhook.sandbox import SandboxError, binaries, https
from webhook.sandbox.workspace import LOOPBACK, Process, Workspace, free_port

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"


class RequestError(SandboxError):
    """The API server refused a request. `status` is its Status object."""

    def __init__(self, code: int, status: Any) -> None:
        super().__init__(f"{code}: {dig(status, 'message') or status}")
        self.code = code
        self.status = status


class ControlPlane:
    """A context manager. No controllers run: nothing is scheduled or garbage-collected."""

    def __init__(self, api_server_flags: Iterable[str] = ()) -> None:
        self.programs = binaries.ensure("etcd", "kube-apiserver", "kubectl")
        self._extra_flags = list(api_server_flags)
        self._token = secrets.token_hex()
        self._etcd_url = f"http://{LOOPBACK}:{free_port()}"
        self.port = free_port()
        self.url = f"https://{LOOPBACK}:{self.port}"

    def __enter__(self) -> Self:
        self.workspace = Workspace()
        self.folder = self.workspace.folder
        self.ca_file = self.folder / "apiserver.crt"
        try:
            self._write_credentials()
            self._start_etcd()
            self.start_api_server()
            self.wait_until(lambda: self._answers("/api/v1/namespaces/default"))
            self._create_default_account("default")
        except BaseException:
            self.workspace.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.workspace.close()

    def request(
        self, method: str, path: str, body: Any = None, content_type: str = "application/json"
    ) -> Any:
        """One call as the administrator, far quicker than kubectl. Raises `RequestError`."""
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": content_type}
        reply = https.call(self.port, self.ca_file.read_text(), method, path, body, headers)
        if reply.status >= 400:
            raise RequestError(*reply)
        return reply.body

    def kubectl(
        self, *args: str | Path, stdin: str | Obj | None = None, check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        """Run kubectl as the administrator. `stdin` is text or an object, for `-f -`."""
        result = subprocess.run(
            [self.programs["kubectl"], *args],
            input=json.dumps(stdin) if isinstance(stdin, dict) else stdin or "",
            env=self.environment(),
            capture_output=True,
            text=True,
        )
        if check and result.returncode:
            raise SandboxError(f"kubectl {' '.join(map(str, args))}: {result.stderr.strip()}")
        return result

    def environment(self) -> dict[str, str]:
        """This process's environment, with `kubectl` on the path and pointing here."""
        return os.environ | {
            "KUBECONFIG": str(self.kubeconfig),
            "KUBECACHEDIR": str(self.folder / "kubectl-cache"),
            "PATH": os.pathsep.join([str(self.programs["kubectl"].parent), *os.get_exec_path()]),
        }

    def create_namespace(self, name: str | None = None, labels: Obj | None = None) -> str:
        """A namespace that pods can be created in. Returns its name, made up if not given."""
        name = name or f"test-{secrets.token_hex(4)}"
        self.request("POST", "/api/v1/namespaces", {"metadata": {"name": name, "labels": labels}})
        self._create_default_account(name)
        return name

    def install_crds(self, crds: Iterable[Obj]) -> None:
        """Create CRDs, and wait until they are served and kubectl can discover them."""
        created = [self.request("POST", CRDS, crd) for crd in crds]
        self.wait_until(lambda: all(map(self._discovers, created)))

    def kubeconfig_for(self, namespace: str, service_account: str) -> Path:
        """A kubeconfig with the token and the namespace of an existing ServiceAccount."""
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{service_account}/token"
        token = self.request("POST", path, {"spec": {}})["status"]["token"]
        return self._write_kubeconfig(f"{namespace}.{service_account}", token, namespace)

    def wait_until(self, ready: Callable[[], object]) -> None:
        self._api_server.wait_until(ready)

    def start_api_server(self) -> None:
        key = self.folder / "service-account.key"
        command: list[str | Path] = [
            self.programs["kube-apiserver"],
            f"--etcd-servers={self._etcd_url}",
            f"--bind-address={LOOPBACK}",
            f"--advertise-address={LOOPBACK}",
            f"--secure-port={self.port}",
            f"--cert-dir={self.folder}",
            f"--token-auth-file={self.folder / 'tokens.csv'}",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            f"--service-account-issuer={self.url}",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--endpoint-reconciler-type=none",
            "--authorization-mode=RBAC",
            "--allow-privileged",
            *self._extra_flags,
        ]
        self._api_server = self.workspace.start("kube-apiserver", command)
        self.wait_until(lambda: self._answers("/readyz"))

    def stop_api_server(self) -> None:
        self._api_server.kill()

    def restart_api_server(self, downtime: float = 0) -> None:
        """Break every connection and watch. The address and the stored objects stay."""
        self.stop_api_server()
        time.sleep(downtime)
        self.start_api_server()

    def start_component(self, name: str, *flags: str) -> Process:
        """Start `kube-controller-manager` or `kube-scheduler`, which then serves no port."""
        common = [f"--kubeconfig={self.kubeconfig}", "--leader-elect=false", "--secure-port=0"]
        return self.workspace.start(name, [binaries.ensure(name)[name], *common, *flags])

    def _start_etcd(self) -> None:
        peer_url = f"http://{LOOPBACK}:{free_port()}"
        command: list[str | Path] = [
            self.programs["etcd"],
            f"--data-dir={self.folder / 'etcd'}",
            f"--listen-client-urls={self._etcd_url}",
            f"--advertise-client-urls={self._etcd_url}",
            f"--listen-peer-urls={peer_url}",
            f"--initial-advertise-peer-urls={peer_url}",
            f"--initial-cluster=default={peer_url}",
            "--unsafe-no-fsync",
        ]
        etcd = self.workspace.start("etcd", command)
        etcd.wait_until(lambda: "ready to serve client requests" in etcd.log())

    def _write_credentials(self) -> None:
        key = ec.generate_private_key(ec.SECP256R1()).private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        )
        (self.folder / "service-account.key").write_bytes(key)
        (self.folder / "tokens.csv").write_text(f"{self._token},admin,admin,system:masters\n")
        self.kubeconfig = self._write_kubeconfig("admin", self._token, "default")

    def _write_kubeconfig(self, user: str, token: str, namespace: str) -> Path:
        cluster = {"server": self.url, "certificate-authority": str(self.ca_file)}
        context = {"cluster": "sandbox", "user": user, "namespace": namespace}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "sandbox", "cluster": cluster}],
            "users": [{"name": user, "user": {"token": token}}],
            "contexts": [{"name": "sandbox", "context": context}],
            "current-context": "sandbox",
        }
        path = self.folder / f"{user}.kubeconfig"
        path.write_text(json.dumps(config))
        return path

    def _create_default_account(self, namespace: str) -> None:
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts"
        try:
            self.request("POST", path, {"metadata": {"name": "default"}})
        except RequestError as error:
            if error.code != 409:  # a controller manager was quicker
                raise

    def _answers(self, path: str) -> Any:
        try:
            return self.request("GET", path)
        except (OSError, ValueError, HTTPException, RequestError):  # ca_file may be half written
            return None

    def _discovers(self, crd: Obj) -> bool:
        spec = crd["spec"]
        version = next(each["name"] for each in spec["versions"] if each["storage"])
        resources = dig(self._answers(f"/apis/{spec['group']}/{version}"), "resources") or ()
        return any(resource["name"] == spec["names"]["plural"] for resource in resources)
