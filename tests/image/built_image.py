"""The real image, built and run with no Docker engine and no registry: `make test-image`.

It needs root, buildah and debootstrap, so it is named for `make test` not to collect it.
"""

import ast
import json
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.builders import manifest
from tests.support.reviews import review
from tests.support.shared import ROOT
from webhook.sandbox.server import Server
from webhook.sandbox.workspace import Workspace
from webhook.server.tls.folder import write_development_certificates

PYTHON = "--include=ca-certificates,python3,python3-pip,python3-venv"


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def pip_mounts(folder):
    """This machine's package index and its CA, for the build's pip. Neither enters a layer."""
    lines = run(sys.executable, "-m", "pip", "config", "list").splitlines()
    pairs = (line.split("=", 1) for line in reversed(lines))  # The environment's come first.
    found = {key.rpartition(".")[2]: ast.literal_eval(value) for key, value in pairs}
    kept = [f"{key} = {found[key]}" for key in ("index-url", "cert") if key in found]
    (folder / "pip.conf").write_text("\n".join(["[global]", *kept]))
    mounts = [f"--volume={folder / 'pip.conf'}:/etc/pip.conf:ro"]
    return mounts + [f"--volume={found[key]}:{found[key]}:ro" for key in found.keys() & {"cert"}]


class Image:
    def __init__(self, folder):
        store = [f"--root={folder / 'store'}", f"--runroot={folder / 'run'}"]
        self._buildah = ["buildah", "--storage-driver=vfs", *store]
        run("debootstrap", "--variant=minbase", PYTHON, "bookworm", folder / "debian")
        empty = self.buildah("from", "scratch")
        self.buildah("add", empty, folder / "debian", "/")
        self.buildah("commit", "--rm", empty, "localhost/base")
        flags = ["--isolation=chroot", "--pull-never", "--build-arg=BASE=localhost/base"]
        self.buildah("build", *flags, *pip_mounts(folder), "--tag=localhost/raygate", ROOT)
        self._container = self.buildah("from", "--pull-never", "localhost/raygate")
        self.config = json.loads(self.buildah("inspect", self._container))["OCIv1"]["config"]

    def buildah(self, *args):
        return run(*self._buildah, *args)

    def command(self, *args, flags=()):
        """It runs as the image's user."""
        return [*self._buildah, "run", "--isolation=chroot", *flags, self._container, "--", *args]


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    folder = tmp_path_factory.mktemp("image")
    yield Image(folder)
    shutil.rmtree(folder)


def test_it_gives_a_verdict_as_the_non_root_user(image):
    assert run(*image.command("id", "-u")) == "65532"
    with closing(Workspace()) as workspace:
        mounted = workspace.folder / "mounted"
        write_development_certificates(mounted)
        shutil.copy(ROOT / "examples/policies/demo.yaml", mounted / "policy.yaml")
        run("chmod", "-R", "a+rX", mounted)
        command = image.command(
            *image.config["Entrypoint"],
            *image.config["Cmd"],
            "--cert-dir=/mnt",
            "--policy=/mnt/policy.yaml",
            flags=[f"--volume={mounted}:/mnt:ro"],
        )
        server = Server(workspace, command, (mounted / "ca.crt").read_text)
        server.wait_until_ready()
        good, bad = (
            server.request("POST", "/validate", review(each)).body["response"]
            for each in (manifest(), manifest(worker={"numOfHosts": -1}))
        )
        server.process.popen.terminate()
        server.process.popen.wait(30)
    assert (good["allowed"], bad["status"]["code"]) == (True, 422)


def test_it_leaves_the_sandbox_s_dependencies_out(image):
    python = Path(image.config["Entrypoint"][0]).with_name("python")
    listing = "import importlib.metadata as m; print(*(d.name for d in m.distributions()))"
    installed = run(*image.command(python, "-c", listing)).replace("_", "-").split()
    assert "raygate" in installed
    assert "py-rattler" not in installed
