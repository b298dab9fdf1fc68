"""`raygate serve` as a child process on loopback."""

import sys
from collections.abc import Callable, Mapping, Sequence
from http.client import HTTPException
from pathlib import Path
from typing import Any

from webhook.sandbox import https
from webhook.sandbox.control_plane import ControlPlane
from webhook.sandbox.workspace import LOOPBACK, Workspace, free_port
from webhook.server.tls.folder import write_development_certificates

# -P, or a folder named `webhook` in the working directory would be run instead.
RAYGATE = (sys.executable, "-P", "-m", "webhook")


class Server:
    """`command` ends in `serve` and its flags. `read_ca` gives the PEM to trust, when asked."""

    def __init__(
        self,
        workspace: Workspace,
        command: Sequence[str | Path],
        read_ca: Callable[[], str],
        *,
        port: int | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.port = port or free_port()
        self.url = f"https://{LOOPBACK}:{self.port}"
        self.read_ca = read_ca
        address = [f"--host={LOOPBACK}", f"--port={self.port}"]
        self.process = workspace.start("raygate", [*command, *address], env)

    def request(self, method: str, path: str, body: Any = None) -> https.Reply:
        return https.call(self.port, self.read_ca(), method, path, body)

    def is_ready(self) -> bool:
        try:
            return self.request("GET", "/readyz").status == 200
        except (OSError, HTTPException):
            return False

    def wait_until_ready(self) -> None:
        self.process.wait_until(self.is_ready)


def start_raygate(plane: ControlPlane, flags: Sequence[str], port: int | None = None) -> Server:
    """Ready on return. The API server calls it after `webhooks.register`."""
    folder = plane.folder / "raygate-certs"
    if not folder.exists():
        write_development_certificates(folder)
    access = [f"--kubeconfig={plane.kubeconfig}", f"--cert-dir={folder}", "--reload-interval=0.2"]
    command = [*RAYGATE, "serve", *access, *flags]
    server = Server(plane.workspace, command, (folder / "ca.crt").read_text, port=port)
    server.wait_until_ready()
    return server
