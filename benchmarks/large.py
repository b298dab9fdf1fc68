"""The peak memory of a replica that starts in front of 500 clusters of 1 MB, and gangs pods."""

from concurrent.futures import ThreadPoolExecutor

from benchmarks import inputs
from benchmarks.measure import report
from tests.support.eventually import eventually
from tests.support.gate import running_gate
from tests.support.reviews import pod_of, review
from tests.support.served import connect, memory_mib, post
from webhook.kube.client import Client

CLUSTERS = 500
PASSES = "raygate_reconcile_duration_seconds_count"


def many_large_clusters(gate, client):
    """One in 100 is all structure, which is slow to store; the rest are mostly random text."""

    def create(number):
        dense = number % 100 == 0
        written = inputs.cluster(groups=900, variables=18) if dense else inputs.bulky(1_000_000)
        return pod_of(client.create(written), 0)

    with gate.stopped(), ThreadPoolExecutor(2) as pool:
        pods = list(pool.map(create, range(CLUSTERS)))
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda pod: mutate_pod(gate, pod), pods[::2]))
    eventually(lambda: gate.metric(PASSES) >= CLUSTERS, timeout=600)
    report("500 clusters of 1 MB: peak memory", memory_mib(gate.server, "VmHWM"), "MiB")


def mutate_pod(gate, pod):
    with connect(gate.server) as connection:
        response = post(connection, "/mutate-pod", review(pod))[1]["response"]
    assert "warnings" not in response


def main():
    with running_gate(inputs.GANGED, "companion") as gate:
        client = Client.connect(gate.plane.kubeconfig)
        many_large_clusters(gate, client)
