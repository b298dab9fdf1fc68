"""Large objects: a replica's peak memory, and how long another namespace waits behind them."""

import time
from concurrent.futures import ThreadPoolExecutor

import orjson

from benchmarks import inputs
from benchmarks.measure import report, timed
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


def changing_status(gate, client):
    stored = client.create(inputs.cluster(groups=450, variables=18))
    for number in range(20):
        client.patch(stored, {"status": {"observedGeneration": number}}, "status")
        mutate_pod(gate, pod_of(stored, 0))
    report("500 KB cluster, 20 statuses: peak memory", memory_mib(gate.server, "VmHWM"), "MiB")


def mutate_pod(gate, pod):
    with connect(gate.server) as connection:
        response = post(connection, "/mutate-pod", review(pod))[1]["response"]
    assert "warnings" not in response


def behind_a_flood(gate):
    """Straight to the server, so that the API server's own work is not in the figure."""

    def body(groups, namespace):
        return orjson.dumps(review(inputs.cluster(groups, variables=28), namespace=namespace))

    def send(body):
        with connect(gate.server) as connection:
            while (status := post(connection, "/validate", body)[0]) == 429:
                time.sleep(1)
        assert status == 200

    flood, other = [body(900, "noisy") for _ in range(20)], body(205, "quiet")
    alone = timed(send, other)
    with ThreadPoolExecutor(len(flood)) as pool:
        sent = pool.map(send, flood)
        time.sleep(0.5)
        report("A 300 KB review behind twenty of 1.3 MB", timed(send, other), "s", alone)
        list(sent)


def main():
    with running_gate(inputs.GANGED, "companion") as gate:
        client = Client.connect(gate.plane.kubeconfig)
        changing_status(gate, client)
        behind_a_flood(gate)
        many_large_clusters(gate, client)
