"""Reviews per CPU second of the server, over TLS, and its memory with 1,000 clusters cached."""

from concurrent.futures import ThreadPoolExecutor

import orjson

from benchmarks import empty_webhook, inputs
from benchmarks.measure import AS_SHIPPED, report
from benchmarks.turns import seconds_per_review
from tests.support.builders import admit, settings_of
from tests.support.gate import running_gate
from tests.support.reviews import review
from tests.support.served import memory_mib
from webhook.admission import stored_cluster
from webhook.kube.client import Client
from webhook.ray.pods.build import build_pod
from webhook.ray.schema import normalise
from webhook.reconcile.plan.ownership import owned

REVIEWS = 5000
SETTINGS = settings_of(inputs.GANGED)


def pods_of(stored):
    """Its five pods, as KubeRay makes them."""
    groups = stored_cluster(stored, SETTINGS).groups
    return [owned(build_pod(each, n), stored) for each in groups for n in range(each.desired_pods)]


def main():
    with running_gate(inputs.GANGED, flags=[AS_SHIPPED]) as gate:
        empty, client = empty_webhook.start(gate), Client.connect(gate.plane.kubeconfig)
        with ThreadPoolExecutor(4) as pool:
            stored = list(pool.map(client.create, (inputs.cluster() for _ in range(1000))))
        new = [normalise(inputs.cluster())[0] for _ in range(2 * REVIEWS)]
        objects = {
            "/validate": [admit(each, settings=SETTINGS)[0] for each in new[::2]],
            "/mutate": new[1::2],
            "/mutate-pod": [pod for each in stored for pod in pods_of(each)],
        }
        for route, each in objects.items():
            bodies = [orjson.dumps(review(obj)) for obj in each]
            ours, baseline = seconds_per_review([gate.server, empty], route, bodies)
            report(f"{route}, reviews per CPU second", 1 / ours, "/s", 1 / baseline)
        report("Server memory, 1,000 clusters cached", memory_mib(gate.server), "MiB")
