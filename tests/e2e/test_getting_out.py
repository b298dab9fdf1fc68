"""What works with raygate down or removed, and the commands that docs/install.md gives for it."""

import re
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.builders import manifest
from tests.support.chart import CHART
from tests.support.eventually import eventually
from tests.support.gate import running_gate
from tests.support.shared import ROOT
from webhook.k8s.kinds import CONFIG_MAP, POD, RAY_CLUSTER, RAY_JOB
from webhook.sandbox import webhooks
from webhook.sandbox.control_plane import RequestError

OURS, KUEUE = "raygate.io/gang", "kueue.x-k8s.io/elastic-job"
SUSPEND = {"spec": {"suspend": True}}
HELD = {"finalizers": ["example.com/first", "example.com/second"]}
RESTARTING = {"enableInTreeAutoscaling": True, "upgradeStrategy": {"type": "Recreate"}}


@pytest.fixture(scope="module")
def module_gate():
    with running_gate() as gate:
        yield gate


def run_documented(gate, heading):
    """The first command under this heading. Returns it, and what it printed."""
    page = (ROOT / "docs/install.md").read_text()
    command = re.search(rf"# {heading}\n.*?```sh\n(.*?)```", page, re.DOTALL)[1]
    options = {"shell": True, "check": True, "capture_output": True, "text": True}
    return command, subprocess.run(command, env=gate.plane.environment(), **options).stdout


@contextmanager
def outage(gate):
    """The shipped webhooks, addressed to a server that they do not trust."""
    with gate.bypassed():
        webhooks.create(gate.plane, gate.plane.url, gate.server.read_ca())
        yield
        gate.unregister()


def refused(gate, obj, changes):
    try:
        gate.patch(obj, changes)
    except RequestError as error:
        return "failed calling webhook" in str(error)
    return False


def test_with_raygate_down_things_can_be_suspended_but_not_otherwise_changed(gate, namespace):
    written = manifest(metadata={"namespace": namespace}, worker={"scaleStrategy": {}})
    gate.kubectl("apply", "-f", "-", stdin=written)
    cluster = gate.get(written)
    examples = [
        {"kind": "RayJob", "job": {"shutdownAfterJobFinishes": True}},
        {"kind": "RayService"},
        {"kind": "RayCronJob"},
    ]
    parents = [gate.create(manifest(**example), namespace) for example in examples]
    lasting = gate.create(manifest(kind="RayJob", metadata={"name": "lasting"}), namespace)
    with outage(gate):
        for more in (
            {"spec": {"suspend": True, "rayVersion": "2.53.0"}},
            {"spec": {"suspend": True, "rayVersion": None}},
            {"spec": {"suspend": True, "enableInTreeAutoscaling": True}},
            {"metadata": {"labels": {"ray.io/scheduler-name": "volcano"}}},
            {"metadata": {"labels": None}},
            {"metadata": {"annotations": {"raygate.io/scheduling": "{}"}}},
            {"metadata": {"annotations": {"raygate.io/scheduling": None}}},
            {"metadata": {"annotations": {"new": ""}}},
        ):
            assert refused(gate, cluster, SUSPEND | more), more
        # KubeRay resumes on an explicit `false`, even where `suspend` was absent.
        assert refused(gate, cluster, {"spec": {"suspend": False}})
        assert refused(gate, lasting, SUSPEND)
        written["spec"]["suspend"] = True
        gate.kubectl("apply", "-f", "-", stdin=written)
        for obj in (cluster, *parents):
            assert gate.patch(obj, SUSPEND)["spec"]["suspend"]
        assert refused(gate, cluster, {"spec": {"suspend": False}})
        assert refused(gate, cluster, {"spec": {"suspend": None}})


def test_with_raygate_down_finalizers_and_owners_can_be_removed(gate, namespace):
    job = gate.create(manifest(kind="RayJob"), namespace)
    owner = {"apiVersion": "ray.io/v1", "kind": "RayJob", "name": "demo"}
    owned = HELD | {"ownerReferences": [owner | {"uid": job["metadata"]["uid"]}]}
    cluster = gate.create(manifest(metadata=owned), namespace)
    collector = gate.plane.start_component(
        "kube-controller-manager", "--controllers=garbagecollector"
    )
    collector.wait_until(lambda: "Proceeding to collect garbage" in collector.log())
    with outage(gate):
        gate.kubectl("delete", "rayjob/demo", "--cascade=orphan", "--wait=false", "-n", namespace)
        eventually(lambda: not gate.list(RAY_JOB, namespace))
        collector.kill()
        assert "ownerReferences" not in gate.get(cluster)["metadata"]
        gate.patch(cluster, {"metadata": {"finalizers": HELD["finalizers"][1:]}})
        gate.delete(cluster)
        assert refused(gate, cluster, {"spec": {"rayVersion": "2.53.0"}})
        # A client written in Go adds empty fields as it removes its finalizer.
        typed = {"spec": {"headServiceAnnotations": {}}, "metadata": {"finalizers": []}}
        gate.patch(cluster, typed)
        assert gate.list(RAY_CLUSTER, namespace) == []


def test_with_raygate_down_a_policy_can_be_mended(gate):
    path = CONFIG_MAP.path(gate.plane.create_namespace(webhooks.NAMESPACE))
    broken = {"metadata": {"name": "raygate-policy"}, "data": {"policy.yaml": "{"}}
    with outage(gate):
        gate.plane.request("POST", path, broken)
    # Nor does a bad policy, once stored, stand in the way of anything else.
    labelled = broken | {"metadata": broken["metadata"] | {"labels": {"a": "b"}}}
    assert gate.plane.request("PUT", f"{path}/raygate-policy", labelled)["data"] == broken["data"]
    assert gate.plane.request("POST", path, broken | {"metadata": {"name": "other"}})


@pytest.mark.parametrize("how", [[], ["--server-side"]], ids=["client-side", "server-side"])
def test_installing_raygate_shows_no_drift(gate, namespace, how):
    def differences(written):
        result = gate.kubectl("diff", *how, "-n", namespace, "-f", "-", stdin=written, check=False)
        assert result.returncode < 2, result.stderr
        return re.findall(r"^[-+] +(.*)", result.stdout, re.MULTILINE)

    bare = {"rayStartParams": None}
    earlier = manifest(head=bare, worker=bare)
    with gate.bypassed():
        gate.kubectl("apply", *how, "-n", namespace, "-f", "-", stdin=earlier)
    later = manifest(metadata={"name": "later"}, head=bare, worker=bare, cluster=RESTARTING)
    gate.kubectl("apply", *how, "-n", namespace, "-f", "-", stdin=later)
    assert differences(earlier) == differences(later) == []
    earlier["metadata"]["labels"] = {"team": "a"}
    assert differences(earlier) == ["labels:", "team: a"]


def test_after_the_emergency_step_apply_keeps_the_defaults_that_replace_loses(gate, namespace):
    written = manifest(metadata={"namespace": namespace}, cluster=RESTARTING)
    gate.kubectl("apply", "-f", "-", stdin=written)
    gate.create(
        manifest(metadata={"name": "safe"}, cluster=RESTARTING | {"upgradeStrategy": None}),
        namespace,
    )
    options = gate.get(written)["spec"]["autoscalerOptions"]
    gate.kubectl("replace", "-f", "-", stdin=written)
    assert gate.get(written)["spec"]["autoscalerOptions"] == options
    run_documented(gate, "In an emergency")
    try:
        webhooks.wait_until_in_force(gate.plane)
        _, listed = run_documented(gate, "Keep the defaults")
        assert [line for line in listed.split() if namespace in line] == [f"{namespace}/demo"]
        for how in ([], ["--server-side", "--force-conflicts"]):
            gate.kubectl("apply", *how, "-f", "-", stdin=written)
            assert gate.get(written)["spec"]["autoscalerOptions"] == options
        gate.kubectl("replace", "-f", "-", stdin=written)
        assert "autoscalerOptions" not in gate.get(written)["spec"]
    finally:
        webhooks.register(gate.plane, gate.server)


def test_lifting_our_scheduling_gate_leaves_the_others(gate):
    for gates in ([OURS], [KUEUE, OURS], [KUEUE], []):
        spec = {
            "containers": [{"name": "ray", "image": "ray"}],
            "schedulingGates": [{"name": name} for name in gates],
        }
        pod = {"metadata": {"name": "a", "labels": {"ray.io/cluster": "demo"}}, "spec": spec}
        gate.plane.request("POST", POD.path(gate.plane.create_namespace()), pod)
    command, _ = run_documented(gate, "Lift the scheduling gates")
    left = [
        [each["name"] for each in pod["spec"].get("schedulingGates", ())]
        for pod in gate.list(POD, "")
    ]
    assert sorted(left) == [[], [], [KUEUE], [KUEUE]]
    notes = (CHART / "templates/NOTES.txt").read_text()
    assert " ".join(command.split()) in " ".join(notes.split())
