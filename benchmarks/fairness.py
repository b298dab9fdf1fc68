"""What one namespace's large objects cost the others: memory, and time in line."""

import time
from concurrent.futures import ThreadPoolExecutor

import orjson

from benchmarks import inputs
from benchmarks.large import mutate_pod
from benchmarks.measure import report, timed
from tests.support.gate import running_gate
from tests.support.reviews import pod_of, review
from tests.support.served import connect, memory_mib, post
from webhook.kube.client import Client


def changing_status(gate, client):
    stored = client.create(inputs.cluster(groups=450, variables=18))
    for number in range(20):
        client.patch(stored, {"status": {"observedGeneration": number}}, "status")
        mutate_pod(gate, pod_of(stored, 0))
    report("500 KB cluster, 20 statuses: peak memory", memory_mib(gate.server, "VmHWM"), "MiB")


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
        changing_status(gate, Client.connect(gate.plane.kubeconfig))
        behind_a_flood(gate)
