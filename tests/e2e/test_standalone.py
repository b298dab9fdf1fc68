"""The loop in KubeRay's place."""

from datetime import UTC, datetime

import pytest

from tests.support.builders import manifest
from tests.support.eventually import eventually
from tests.support.gate import running_gate
from tests.support.pod_lifecycle import READY, bind, finish_deleting, report
from tests.support.podgroups import best_podgroup_crds
from tests.support.reviews import pod_of
from tests.support.running import Running
from webhook.k8s.kinds import POD, ROLE_BINDING, SECRET, SERVICE
from webhook.ray.schema.crds import build_crds
from webhook.sandbox.control_plane import RequestError

AUTOSCALED = {"enableInTreeAutoscaling": True}


@pytest.fixture(scope="module")
def module_gate():
    with running_gate(reconcile="standalone", crds=[*build_crds(), *best_podgroup_crds()]) as gate:
        yield gate


@pytest.fixture
def run(gate, namespace):
    return lambda **example: Running(gate, manifest(**example), namespace)


def test_a_cluster_gets_its_objects_becomes_ready_and_takes_them_with_it(gate, namespace, run):
    cluster = run(
        cluster={"authOptions": {"mode": "token"}}, worker={"replicas": 2, "numOfHosts": 2}
    )
    cluster.wait_for(workers=4)
    services = [each["metadata"]["name"] for each in gate.list(SERVICE, namespace)]
    assert services == ["demo-head-svc", "demo-headless"]
    assert [list(each["data"]) for each in gate.list(SECRET, namespace)] == [["auth_token"]]
    for pod in cluster.pods():
        report(gate.plane, pod, READY)
    gate.kubectl(
        "wait", "-n", namespace, "raycluster/demo", "--for=condition=RayClusterProvisioned"
    )
    header, row = gate.kubectl("get", "-n", namespace, "rayclusters").stdout.splitlines()
    assert "DESIRED WORKERS" in header
    assert row.split()[:7] == ["demo", "4", "4", "10", "20Gi", "0", "ready"]
    gate.delete(cluster.obj)
    eventually(lambda: not gate.list(POD, namespace) and not gate.list(SERVICE, namespace))


def test_the_autoscaler_may_touch_pods_and_only_its_own_cluster(gate, namespace, run):
    run(cluster=AUTOSCALED).wait_for(workers=1)

    def may(*request):
        account = f"--as=system:serviceaccount:{namespace}:demo"
        return not gate.kubectl(
            "auth", "can-i", *request, "-n", namespace, account, check=False
        ).returncode

    assert all(
        may(*each.split()) for each in ("patch pods", "watch pods", "patch rayclusters/demo")
    )
    assert not any(
        may(*each.split()) for each in ("delete pods", "get rayclusters/other", "get secrets")
    )


def test_no_right_goes_to_an_account_that_we_did_not_make(gate, namespace, run):
    gate.create(
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "demo"}}, namespace
    )
    cluster = run(cluster=AUTOSCALED)
    eventually(lambda: "FailedCreateServiceAccount" in cluster.events())
    assert gate.list(ROLE_BINDING, namespace) == cluster.pods() == []


def test_under_autoscaling_only_its_own_named_workers_go(gate, namespace, run):
    other = run(metadata={"name": "other"})
    cluster = run(cluster=AUTOSCALED, worker={"replicas": 3})
    cluster.wait_for(workers=3)
    other.wait_for(workers=1)
    doomed, *kept = sorted(cluster.names("workers"))
    bystanders = other.names() | cluster.names("headgroup")
    cluster.change_group(
        replicas=1, scaleStrategy={"workersToDelete": [doomed, *bystanders, "gone"]}
    )
    eventually(lambda: cluster.status().get("desiredWorkerReplicas") == 1)
    assert cluster.names() | other.names() == {*kept, *bystanders}


def test_a_multi_host_replica_is_replaced_and_removed_whole(gate, run):
    cluster = run(worker={"replicas": 2, "numOfHosts": 3})
    cluster.wait_for(workers=6)
    before = cluster.names("workers")
    report(gate.plane, cluster.pods("workers")[0], {"phase": "Failed"})
    eventually(
        lambda: (
            len(cluster.names("workers") - before) == len(cluster.names("workers") & before) == 3
        )
    )
    cluster.change_group(replicas=1)
    cluster.wait_for(workers=3)
    labels = [pod["metadata"]["labels"] for pod in cluster.pods("workers")]
    assert len({each["ray.io/worker-group-replica-name"] for each in labels}) == 1
    assert sorted(each["ray.io/replica-host-index"] for each in labels) == ["0", "1", "2"]


def test_a_failed_head_is_replaced_and_a_removed_group_s_pods_go(gate, run):
    cluster = run()
    cluster.wait_for(workers=1)
    (head,) = cluster.pods("headgroup")
    report(gate.plane, head, {"phase": "Failed"})
    cluster.change_group(groupName="renamed")
    cluster.wait_for(renamed=1)
    eventually(lambda: cluster.names("headgroup") - {head["metadata"]["name"]})


def test_suspending_waits_for_the_last_pod_and_resuming_starts_again(gate, run):
    cluster = run()
    cluster.wait_for(workers=1)
    (head,) = cluster.pods("headgroup")
    bind(gate.plane, head)
    cluster.change(suspend=True)
    eventually(lambda: cluster.conditions()["RayClusterSuspending"]["status"] == "True")
    assert cluster.status().get("state") != "suspended"
    finish_deleting(gate.plane, head)
    eventually(lambda: cluster.status().get("state") == "suspended")
    assert cluster.pods() == []
    cluster.change(suspend=False)
    cluster.wait_for(workers=1)


def test_recreate_restarts_on_an_edit_but_not_on_scaling(run):
    cluster = run(cluster={"upgradeStrategy": {"type": "Recreate"}})
    cluster.wait_for(workers=1)
    first = cluster.names()
    cluster.change_group(replicas=2)
    cluster.wait_for(workers=2)
    assert first < cluster.names()
    cluster.change_group(rayStartParams={"num-cpus": "1"})
    eventually(lambda: len(cluster.names() - first) == 3)


def test_a_refusal_shows_in_the_status_and_holds_up_no_other_cluster(gate, namespace, run):
    label = {"pod-security.kubernetes.io/enforce": "restricted"}
    strict = gate.plane.create_namespace(labels=label)
    refused = Running(gate, manifest(), strict)
    failure = eventually(lambda: refused.conditions().get("ReplicaFailure"))
    assert failure["reason"] == "FailedCreateHeadPod"
    assert "PodSecurity" in failure["message"]
    assert "PodSecurity" in eventually(lambda: refused.events().get("FailedCreateHeadPod"))
    run().wait_for(workers=1)
    gate.kubectl("label", "namespace", strict, "pod-security.kubernetes.io/enforce-")
    refused.wait_for(workers=1)
    eventually(lambda: "ReplicaFailure" not in refused.conditions())


def test_a_feature_that_the_loop_lacks_is_refused_by_name(run):
    with pytest.raises(
        RequestError, match="networkPolicy, which standalone mode does not implement"
    ):
        run(cluster={"networkPolicy": {}})


@pytest.mark.parametrize("manager", ["ray.io/kuberay-operator", "kueue.x-k8s.io/multikueue"])
def test_a_cluster_with_another_manager_is_left_alone(run, manager):
    cluster = run(cluster={"managedBy": manager})
    eventually(lambda: "ManagedElsewhere" in cluster.events())
    assert (cluster.pods(), cluster.status()) == ([], {})


def test_a_cluster_that_has_kuberay_s_pods_is_left_alone(gate, namespace, run):
    cluster = run(cluster={"suspend": True})
    gate.create(pod_of(cluster.obj), namespace)
    eventually(lambda: "ManagedElsewhere" in cluster.events())
    assert len(cluster.pods()) == 1


def test_nothing_is_made_while_kuberay_holds_its_lease(gate, namespace, run):
    probe = run(metadata={"name": "probe"})
    spec = {"renewTime": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")}
    lease = {"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "spec": spec}
    lease = gate.create(lease | {"metadata": {"name": "ray-operator-leader"}}, namespace)
    eventually(lambda: "ManagedElsewhere" in probe.events())
    cluster = Running(gate, manifest(), gate.plane.create_namespace())
    eventually(lambda: "ManagedElsewhere" in cluster.events())
    assert cluster.pods() == []
    gate.delete(lease)
    cluster.wait_for(workers=1)
