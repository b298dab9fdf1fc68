"""The commands that docs/install.md gives for an emergency, as they are written there."""

import re
import subprocess

from tests.support.chart import CHART
from tests.support.shared import ROOT
from webhook.k8s.kinds import POD

OURS, KUEUE = "raygate.io/gang", "kueue.x-k8s.io/elastic-job"


def documented(heading):
    page = (ROOT / "docs/install.md").read_text()
    return re.search(rf"## {heading}\n.*?```sh\n(.*?)```", page, re.DOTALL)[1]


def test_lifting_our_scheduling_gate_leaves_the_others(control_plane):
    for gates in ([OURS], [KUEUE, OURS], [KUEUE], []):
        spec = {
            "containers": [{"name": "ray", "image": "ray"}],
            "schedulingGates": [{"name": gate} for gate in gates],
        }
        pod = {"metadata": {"name": "a", "labels": {"ray.io/cluster": "demo"}}, "spec": spec}
        control_plane.request("POST", POD.path(control_plane.create_namespace()), pod)
    command = documented("Lift the scheduling gates")
    subprocess.run(command, shell=True, env=control_plane.environment(), check=True)
    left = [
        [gate["name"] for gate in pod["spec"].get("schedulingGates", ())]
        for pod in control_plane.request("GET", "/api/v1/pods")["items"]
    ]
    assert sorted(left) == [[], [], [KUEUE], [KUEUE]]
    notes = (CHART / "templates/NOTES.txt").read_text()
    assert " ".join(command.split()) in " ".join(notes.split())
