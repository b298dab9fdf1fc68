"""`raygate serve` with no cluster."""

from contextlib import closing

import pytest

from webhook.sandbox.server import RAYGATE, Server
from webhook.sandbox.workspace import Workspace
from webhook.server.tls.folder import write_development_certificates


@pytest.fixture(scope="module")
def workspace():
    with closing(Workspace()) as workspace:
        yield workspace


@pytest.fixture(scope="module")
def start_server(workspace):
    usual_certs = workspace.folder / "certs"
    write_development_certificates(usual_certs)

    def start(*flags, certs=usual_certs):
        command = [*RAYGATE, "serve", f"--cert-dir={certs}", "--reload-interval=0.05", *flags]
        server = Server(workspace, command, (certs / "ca.crt").read_text)
        server.wait_until_ready()
        return server

    return start
