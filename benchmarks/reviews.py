"""Reviews per CPU second of the server, over TLS, and its memory with 1,000 clusters cached."""

from concurrent.futures import ThreadPoolExecutor
from statistics import median

import orjson

from benchmarks import empty_webhook, inputs
from benchmarks.measure import cpu_seconds, report
from tests.support.builders import admit, settings_of
from tests.support.gate import running_gate
from tests.support.reviews import review
from tests.support.served import connect, memory_mib, post
from webhook.admission import stored_cluster
from webhook.kube.client import Client
from webhook.ray.pods.build import build_pod
from webhook.ray.schema import normalise
from webhook.reconcile.plan.ownership import owned

ROUNDS, PER_ROUND = 10, 500
SETTINGS = settings_of(inputs.GANGED)


def rate(server, route, bodies):
    def send(share):
        with connect(server) as connection:
            for body in share:
                assert post(connection, route, body)[1]["response"]["allowed"]

    before = cpu_seconds(server)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(send, (bodies[start::4] for start in range(4))))
    return len(bodies) / (cpu_seconds(server) - before)


def pods_of(stored):
    """Its five pods, as KubeRay makes them."""
    groups = stored_cluster(stored, SETTINGS).groups
    return [owned(build_pod(each, n), stored) for each in groups for n in range(each.desired_pods)]


def main():
    with running_gate(inputs.GANGED) as gate:
        empty, client = empty_webhook.start(gate), Client.connect(gate.plane.kubeconfig)
        with ThreadPoolExecutor(4) as pool:
            stored = list(pool.map(client.create, (inputs.cluster() for _ in range(1000))))
        new = [normalise(inputs.cluster())[0] for _ in range(2 * ROUNDS * PER_ROUND)]
        objects = {
            "/validate": [admit(each, settings=SETTINGS)[0] for each in new[::2]],
            "/mutate": new[1::2],
            "/mutate-pod": [pod for each in stored for pod in pods_of(each)],
        }
        for route, each in objects.items():
            bodies = [orjson.dumps(review(obj)) for obj in each]
            rounds = [bodies[n * PER_ROUND : (n + 1) * PER_ROUND] for n in range(ROUNDS)]
            rates = [
                [rate(server, route, part) for server in (gate.server, empty)] for part in rounds
            ]
            ours, baseline = map(median, zip(*rates, strict=True))
            report(f"{route}, reviews per CPU second", ours, "/s", baseline)
        report("Server memory, 1,000 clusters cached", memory_mib(gate.server), "MiB")
