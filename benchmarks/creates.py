"""The median create through a real API server, against two webhooks that do nothing."""

from statistics import median

from benchmarks import empty_webhook, inputs
from benchmarks.measure import AS_SHIPPED, report, timed
from tests.support.gate import running_gate
from webhook.kube.client import Client
from webhook.sandbox import webhooks


def main():
    with running_gate(inputs.GANGED, flags=[AS_SHIPPED]) as gate:
        client = Client.connect(gate.plane.kubeconfig)
        servers = {gate.server: [], empty_webhook.start(gate): []}
        for turn in range(6):
            for server, seconds in servers.items():
                gate.unregister()
                webhooks.register(gate.plane, server)
                times = [timed(client.create, inputs.cluster()) for _ in range(150)]
                seconds += times if turn else []  # The first turn warms everything up.
        ours, baseline = (median(seconds) * 1000 for seconds in servers.values())
        report("Median create through the API server", ours, "ms", baseline)
