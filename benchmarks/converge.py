"""200 clusters of 5 pods under the standalone loop, against a client that only creates.

Both create the clusters too, and both go through the same webhooks.
"""

import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks import inputs
from benchmarks.measure import report, timed
from benchmarks.reviews import SETTINGS, pods_of
from tests.support.eventually import eventually
from tests.support.gate import running_gate
from webhook.admission import stored_cluster
from webhook.k8s.kinds import POD
from webhook.kube.client import Client
from webhook.ray.pods.services import build_services

CLUSTERS, CONNECTIONS = 200, 8


def in_parallel(create):
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        list(pool.map(create, [inputs.cluster(autoscaling=False) for _ in range(CLUSTERS)]))


def by_hand(gate, client):
    def create(written):
        stored = client.create(written)
        for obj in (*build_services(stored_cluster(stored, SETTINGS)), *pods_of(stored)):
            client.create(obj)

    in_parallel(create)


def by_the_loop(gate, client):
    def count():
        page = gate.api.get(POD.path("default"), params={"limit": 1}).json()
        return len(page["items"]) + page["metadata"].get("remainingItemCount", 0)

    in_parallel(client.create)
    while count() < 5 * CLUSTERS:
        time.sleep(0.2)


def main():
    seconds = []
    for mode, work in (("standalone", by_the_loop), ("off", by_hand)):
        with running_gate(inputs.GANGED, mode) as gate:
            client = Client.connect(gate.plane.kubeconfig)
            eventually(lambda m=mode, g=gate: m == "off" or g.metric("raygate_reconcile_leader"))
            seconds.append(timed(work, gate, client))
            assert len(client.list(POD)) == 5 * CLUSTERS
    report("200 clusters of 5 pods converge", seconds[0], "s", seconds[1])
