"""After each fault there is exactly one head and the right number of workers.

The webhook has its loop off, so that pods are admitted while the processes that write are killed.
"""

import time
from contextlib import contextmanager

import pytest
from prometheus_client import CollectorRegistry

from tests.support.builders import manifest
from tests.support.eventually import eventually
from tests.support.gate import running_gate
from tests.support.lagging import LaggingClient
from tests.support.running import Running
from tests.support.served import metric
from webhook.k8s.kinds import POD, RAY_CLUSTER
from webhook.kube.cache import WatchCache
from webhook.policy import Settings
from webhook.reconcile.run.loop import Loop
from webhook.sandbox.server import start_raygate

PASSES = "raygate_reconcile_duration_seconds_count"


@pytest.fixture(scope="module")
def module_gate():
    with running_gate() as gate:
        yield gate


@pytest.fixture
def start_writer(gate):
    writers = []

    def start():
        writers.append(start_raygate(gate.plane, ["--reconcile=standalone"]))
        return writers[-1]

    yield start
    for writer in writers:
        writer.process.popen.terminate()
        writer.process.popen.wait()


def leads(writer):
    return metric(writer, "raygate_reconcile_leader") == 1


def assert_settled(gate, cluster, writer, **counts):
    """It has its pods, and further passes write nothing."""
    cluster.wait_for(**counts)

    def quiet_pass():
        writes, passes = metric(writer, "raygate_reconcile_writes_total"), metric(writer, PASSES)
        gate.patch(cluster.obj, {"metadata": {"annotations": {"poke": str(time.time())}}})
        eventually(lambda: metric(writer, PASSES) > passes)
        return metric(writer, "raygate_reconcile_writes_total") == writes

    eventually(quiet_pass)
    names = cluster.names()
    assert all(quiet_pass() for _ in range(3))
    assert cluster.names() == names


def test_the_leader_is_killed_in_the_middle_of_a_scale_up(gate, namespace, start_writer):
    first = start_writer()
    eventually(lambda: leads(first))
    second = start_writer()
    cluster = Running(gate, manifest(worker={"numOfHosts": 3, "maxReplicas": 60}), namespace)
    cluster.wait_for(workers=3)
    cluster.change_group(replicas=60)
    eventually(lambda: len(cluster.pods()) > 10)
    first.process.kill()
    assert len(cluster.pods()) < 181
    assert metric(second, "raygate_reconcile_writes_total") == 0
    assert_settled(gate, cluster, second, workers=180)
    gate.delete(cluster.obj)
    eventually(lambda: not cluster.pods())


def test_the_api_server_restarts_in_the_middle_of_a_scale_up(gate, namespace, start_writer):
    writer = start_writer()
    cluster = Running(gate, manifest(worker={"replicas": 100, "maxReplicas": 100}), namespace)
    eventually(lambda: len(cluster.pods()) > 5)
    gate.plane.restart_api_server()
    assert_settled(gate, cluster, writer, workers=100)
    cluster.change_group(replicas=2)
    assert_settled(gate, cluster, writer, workers=2)


@contextmanager
def loop_in_this_process(client, registry):
    clusters = WatchCache(client, RAY_CLUSTER)
    loop = Loop(
        client, clusters, lambda _: Settings(reconcile="standalone"), "standalone", registry
    )
    clusters.start()
    loop.start()
    try:
        yield loop
    finally:
        loop.stop()
        clusters.stop()


def test_stale_caches_neither_double_pods_nor_undo_a_change(gate, namespace):
    client, registry = LaggingClient.connect(gate.plane.kubeconfig), CollectorRegistry()

    def more_passes():
        for _ in range(3):
            before = registry.get_sample_value(PASSES, {"result": "ok"})
            loop.resync()
            eventually(lambda n=before: registry.get_sample_value(PASSES, {"result": "ok"}) > n)

    with loop_in_this_process(client, registry) as loop:
        Running(gate, manifest(metadata={"name": "first"}), namespace).wait_for(workers=1)
        with client.holding_back(POD):
            cluster = Running(gate, manifest(worker={"replicas": 3}), namespace)
            cluster.wait_for(workers=3)
            names = cluster.names()
            more_passes()
            assert cluster.names() == names
        with client.holding_back(RAY_CLUSTER):
            cluster.change_group(replicas=1)
            gate.delete(cluster.pods("workers")[0] | {"apiVersion": "v1", "kind": "Pod"})
            more_passes()
            assert cluster.names() < names
        cluster.wait_for(workers=1)
