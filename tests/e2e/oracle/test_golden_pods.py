"""`render` against the pods that real KubeRay operators made. golden/record.py recorded them.

The rendered pods go through an API server as well, so that both sides have its defaults.
"""

import json
import re
from operator import itemgetter

import pytest
import yaml

from tests.e2e.oracle.golden import record
from tests.support.command_line import raygate, rendered, stream
from tests.support.programs import require_control_plane
from webhook.sandbox.control_plane import ControlPlane

CHILD = re.compile(r"\b(train|chat)(-raycluster)?-(?!raycl)[a-z0-9]{5}\b")


@pytest.fixture(scope="module")
def plane():
    require_control_plane()
    with ControlPlane(record.API_SERVER_FLAGS) as plane:
        yield plane


def comparable(pod, release):
    """Without what is random or in no fixed order, and what raygate words in its own way."""
    text = CHILD.sub(r"\1\2-xxxxx", json.dumps(record.essence(pod)))
    pod = json.loads(text.replace("wget --tries 1", "wget"))
    for key in ("ray.io/kuberay-version", "ray.io/upgrade-strategy-recreate-hash"):
        (pod["metadata"]["annotations"] or {}).pop(key, None)
    pod["spec"].get("volumes", []).sort(key=itemgetter("name"))
    labels = pod["metadata"]["labels"]
    if name := labels.get("ray.io/worker-group-replica-name"):
        labels["ray.io/worker-group-replica-name"] = name[:-5]
    for container in (*pod["spec"]["containers"], *pod["spec"].get("initContainers", ())):
        env = {each.pop("name"): each for each in container.get("env", ())}
        container.get("volumeMounts", []).sort(key=itemgetter("name"))
        if release == "1.3":  # `render` follows a release only as far as docs/kuberay.md says.
            env.pop("RAY_CLUSTER_NAMESPACE", None)
        env.pop("RAY_USAGE_STATS_EXTRA_TAGS", None)
        if command := env.get("KUBERAY_GEN_RAY_START_CMD"):
            command["value"] = command["value"].split()
        container["env"] = env
        container["args"] = [each.split() for each in container.get("args", ())]
        if container["name"] == "wait-gcs-ready":
            container["args"] = {word for word in container["args"][0] if ".svc." in word}
            container["args"] = {word.rstrip(";") for word in container["args"]}
    return pod


@pytest.mark.parametrize("release", ["1.3", "1.7"])
def test_render_and_plan_show_what_the_operator_made(plane, release, tmp_path):
    golden = yaml.safe_load((record.FOLDER / f"kuberay-{release}.yaml").read_text())
    kuberay = {"version": release, **record.OPERATOR}
    policy = {"apiVersion": "raygate.io/v1alpha1", "kind": "Policy", "spec": {"kuberay": kuberay}}
    (tmp_path / "policy.json").write_text(json.dumps(policy))
    arguments = (f"--policy={tmp_path / 'policy.json'}", "-")
    manifests = stream(*record.manifests_for(release))

    objects = rendered(*arguments, stdin=manifests)
    pods = [
        plane.request("POST", f"{record.PODS}?dryRun=All", each)
        for each in objects
        if each["kind"] == "Pod"
    ]
    ours, theirs = (
        {record.group_of(pod): pod for pod in (comparable(pod, release) for pod in each)}
        for each in (pods, golden["groups"])
    )
    assert ours.keys() == theirs.keys()
    for group, pod in theirs.items():
        assert ours[group] == pod, group

    services = {each["metadata"]["name"] for each in objects if each["kind"] == "Service"}
    made = {CHILD.sub(r"\1\2-xxxxx", name) for name in golden["services"]}
    # The first comes once Serve is up. `render` shows no head Service of a job's own.
    assert services - {"chat-serve-svc"} == made - {"train-head-svc"}

    plans = json.loads(raygate("plan", "--format=json", *arguments, stdin=manifests).stdout)
    planned = [group["pods"]["now"] for each in plans["clusters"] for group in each["groups"]]
    made = {record.group_of(comparable(each, release)): each["pods"] for each in golden["groups"]}
    assert planned == [made[group] for group in ours]
