"""The webhook follows the KubeRay whose CRDs are installed."""

import pytest

from tests.support.builders import manifest
from tests.support.eventually import eventually
from tests.support.gate import running_gate
from tests.support.other_crds import NEWER_SPEC, newer_crds, older_crds
from tests.support.served import log_entries, metric
from tests.support.views import cluster_of
from webhook.k8s.kinds import Kind
from webhook.ray.pods.build import build_pod
from webhook.ray.schema.crds import build_crds
from webhook.sandbox.control_plane import CRDS, RequestError
from webhook.sandbox.podgroups import podgroup_crds
from webhook.sandbox.server import start_raygate

CROSSED = manifest(worker={"minReplicas": 5})
VOLCANO = {"scheduler": {"default": "volcano"}}


@pytest.fixture(scope="module")
def gate():
    with running_gate(
        crds=[*older_crds((1, 3))[:1], *podgroup_crds()], reconcile="companion"
    ) as gate:
        yield gate


def judges_by(server, version, source):
    return metric(server, "raygate_kuberay_info", version=version, source=source) == 1


def upgrade(gate, crd, version):
    path = f"{CRDS}/{crd['metadata']['name']}"
    gate.plane.request("PUT", path, gate.plane.request("GET", path) | {"spec": crd["spec"]})
    eventually(lambda: judges_by(gate.server, version, "crd"))


def test_it_is_ready_only_once_it_knows_the_version_and_follows_an_upgrade(gate):
    assert judges_by(gate.server, "1.3", "crd")
    answer = gate.kubectl("create", "--dry-run=server", "--filename=-", stdin=CROSSED)
    assert "an error from KubeRay 1.6; this is 1.3" in answer.stderr

    upgrade(gate, build_crds()[0], "1.7")
    assert gate.metric("raygate_kuberay_info") == 1
    assert [each["kuberay"] for each in gate.log() if "kuberay" in each][-2:] == ["1.3", "1.7"]
    with pytest.raises(RequestError, match="replica-bounds"):
        gate.create(CROSSED, dry_run=True)

    gate.set_policy({"kuberay": {"version": "1.5"}})
    assert judges_by(gate.server, "1.5", "policy")
    gate.create(CROSSED, dry_run=True)
    gate.set_policy({})


def test_it_asks_which_kubernetes_this_is(gate):
    with pytest.raises(RequestError, match="pod-security-invalid"):
        gate.create(manifest(workerPod={"hostUsers": False, "hostNetwork": True}), dry_run=True)


def test_a_newer_crd_has_the_last_word_and_pods_still_get_their_gang(gate):
    gate.set_policy(VOLCANO | {"limits": {"maxPods": 9}})
    upgrade(gate, newer_crds()[0], ">1.7")
    namespace = gate.plane.create_namespace()
    gate.create(CROSSED, namespace, dry_run=True)
    with pytest.raises(RequestError, match="limit-unverifiable"):
        gate.create(manifest(worker={"numOfHosts": {"x": 8, "y": 8}}), namespace)

    stored = gate.create(manifest(cluster=NEWER_SPEC), namespace)
    assert stored["spec"]["tlsOptions"] == NEWER_SPEC["tlsOptions"]
    assert stored["spec"]["autoscalerOptions"]["upscalingMode"] == "Predictive"
    pod = build_pod(cluster_of(metadata={"namespace": namespace}).workers[0])
    assert gate.create(pod, namespace, dry_run=True)["spec"]["schedulerName"] == "volcano"

    def reserved():
        groups = gate.list(Kind("scheduling.volcano.sh/v1beta1", "PodGroup"), namespace)
        return sum(each["spec"].get("minMember", 0) for each in groups)

    eventually(lambda: reserved() == 2)
    gate.patch(stored, {"spec": {"idleSuspend": True}})
    eventually(lambda: reserved() == 0)


def test_without_the_right_to_read_crds_it_says_so_and_uses_the_default(gate):
    namespace = gate.plane.create_namespace()
    verbs, resources = "--verb=get,list,watch", "--resource=rayclusters.ray.io,namespaces"
    gate.kubectl("create", "clusterrole", "no-crds", verbs, resources)
    account = f"--serviceaccount={namespace}:default"
    gate.kubectl("create", "clusterrolebinding", "no-crds", "--clusterrole=no-crds", account)
    kubeconfig = gate.plane.kubeconfig_for(namespace, "default")
    server = start_raygate(gate.plane, [f"--kubeconfig={kubeconfig}"])
    assert judges_by(server, "1.7", "default")
    assert sum("may not list and watch" in each["message"] for each in log_entries(server)) == 1
