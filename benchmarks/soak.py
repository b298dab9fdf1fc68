"""Ten minutes of creates, denials, scaling and deletes, with the server's memory each minute."""

import time
from collections import deque

from benchmarks import inputs
from benchmarks.measure import report
from tests.support.gate import running_gate
from tests.support.served import memory_mib
from webhook.k8s.kinds import RAY_CLUSTER
from webhook.kube.client import Client
from webhook.ray.schema.crds import build_crds
from webhook.sandbox.podgroups import podgroup_crds

MINUTES, ALIVE = 10, 30


def main():
    crds = [*build_crds(), *podgroup_crds()]
    with running_gate({"scheduler": {"default": "volcano"}}, "standalone", crds) as gate:
        client, alive = Client.connect(gate.plane.kubeconfig), deque()
        for minute in range(1, MINUTES + 1):
            end = time.monotonic() + 60
            while time.monotonic() < end:
                alive.append(client.create(inputs.cluster()))
                broken = inputs.cluster()
                broken["spec"]["workerGroupSpecs"][0]["numOfHosts"] = 0
                assert gate.api.post(RAY_CLUSTER.path("default"), json=broken).status_code == 422
                scaled = alive[len(alive) // 2]
                groups = [each | {"replicas": 3} for each in scaled["spec"]["workerGroupSpecs"]]
                client.patch(scaled, {"spec": {"workerGroupSpecs": groups}})
                if len(alive) > ALIVE:
                    client.delete(alive.popleft())
                time.sleep(0.3)  # Keeps the loop's queue, and so the number of pods, level.
            report(f"Server memory after {minute} min", memory_mib(gate.server), "MiB")
        report("Reviews", gate.metric("raygate_reviews_total"), "")
        report("Reconcile passes", gate.metric("raygate_reconcile_duration_seconds_count"), "")
