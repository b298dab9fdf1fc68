"""Records the pods that a real KubeRay operator makes of manifests.yaml.

    python -m tests.e2e.oracle.golden.record RELEASE OPERATOR CRD_FOLDER

No pod runs, so the operator calls nothing but the API server.
"""

import json
import sys
import time
from collections import Counter
from pathlib import Path

import yaml

from webhook.sandbox.control_plane import ControlPlane

FOLDER = Path(__file__).parent
OPERATOR = yaml.safe_load((FOLDER / "operator.yaml").read_text())
# These would add to each pod what is no part of KubeRay's work.
API_SERVER_FLAGS = ["--disable-admission-plugins=ServiceAccount,Priority,DefaultTolerationSeconds"]
PODS = "/api/v1/namespaces/default/pods"
_QUIET_SECONDS = 8


def manifests_for(release):
    return [
        each
        for each in yaml.safe_load_all((FOLDER / "manifests.yaml").read_text())
        if release in each["metadata"]["annotations"]["recorded-with"].split()
    ]


def group_of(pod):
    labels = pod["metadata"]["labels"]
    return labels["ray.io/cluster"], labels["ray.io/group"]


def essence(pod):
    kept = ("generateName", "labels", "annotations")
    return {"metadata": {key: pod["metadata"].get(key) for key in kept}, "spec": pod["spec"]}


def start_operator(plane, program, crds, **configuration):
    plane.install_crds(
        yaml.load(file.read_bytes(), yaml.CSafeLoader) for file in Path(crds).glob("ray.io_*")
    )
    header = {"apiVersion": "config.ray.io/v1alpha1", "kind": "Configuration"}
    quiet = {"enableLeaderElection": False, "metricsAddr": "0", "probeAddr": "0"}
    file = plane.folder / "operator.json"
    file.write_text(json.dumps(header | quiet | configuration))
    command = [program, f"--kubeconfig={plane.kubeconfig}", f"--config={file}"]
    return plane.workspace.start("kuberay", command)


def settled_pods(plane):
    before, pods = None, []
    while not pods or pods != before:
        time.sleep(_QUIET_SECONDS)
        before, pods = pods, plane.request("GET", PODS)["items"]
    return pods


def record(release, program, crds):
    with ControlPlane(API_SERVER_FLAGS) as plane:
        start_operator(plane, program, crds, **OPERATOR)
        for manifest in manifests_for(release):
            plane.kubectl("create", "--filename=-", stdin=manifest)
        pods = settled_pods(plane)
        services = plane.request("GET", "/api/v1/namespaces/default/services")["items"]
    counts = Counter(map(group_of, pods))
    # The first host of each group's first replica is the one that `render` shows.
    pods.sort(
        key=lambda pod: sorted(v for k, v in pod["metadata"]["labels"].items() if "index" in k)
    )
    first = {group_of(pod): pod for pod in reversed(pods)}
    recorded = {
        "services": sorted({each["metadata"]["name"] for each in services} - {"kubernetes"}),
        "groups": [{"pods": counts[key], **essence(first[key])} for key in sorted(first)],
    }
    text = yaml.safe_dump(recorded, default_flow_style=None, width=100)
    (FOLDER / f"kuberay-{release}.yaml").write_text(f"# Written by record.py.\n{text}")


if __name__ == "__main__":
    record(*sys.argv[1:])
