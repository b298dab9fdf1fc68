"""`raygate check --live` on 2,000 nodes and 20,000 pods, beside kubectl's dump of the same."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks import inputs
from benchmarks.measure import report, timed
from tests.support.served import keep_alive
from tests.support.world import NO_KUBELETS, node, plain_pod
from webhook.k8s.kinds import Kind
from webhook.ray.schema.crds import build_crds
from webhook.sandbox.control_plane import ControlPlane

PODS_PER_NODE = 10
# A child's `ru_maxrss` starts at its parent's, so it tells its own peak.
CHECK = """
import atexit, sys
from webhook.cli.main import main
atexit.register(lambda: print(open("/proc/self/status").read(), file=sys.stderr))
main()
"""


def fill_node(api, number):
    name = f"node-{number}"
    labels = {f"example.com/label-{n}": f"value-{number % 7}" for n in range(20)}
    api.post("/api/v1/nodes", json=node(name, labels)).raise_for_status()
    for index in range(PODS_PER_NODE):
        requests = {"cpu": f"{1400 + number % 100}m", "memory": "2Gi"}
        pod = plain_pod(f"pod-{number}-{index}", requests, nodeName=name)
        pod["spec"]["containers"][0]["env"] = [{"name": f"V{n}", "value": name} for n in range(10)]
        api.post(Kind.of(pod).path("default"), json=pod).raise_for_status()


def main(nodes=2000):
    with ControlPlane([NO_KUBELETS]) as plane, keep_alive(plane) as api:
        plane.install_crds(build_crds())
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(partial(fill_node, api), range(nodes)))
        # It fits on empty nodes but not now, so that no search ends early.
        cluster = inputs.cluster(autoscaling=False)
        for group in cluster["spec"]["workerGroupSpecs"]:
            group.update(replicas=nodes, maxReplicas=nodes)
            (ray,) = group["template"]["spec"]["containers"]
            ray["resources"] = {"requests": {"cpu": "1", "memory": "4Gi"}}
        run = partial(subprocess.run, env=plane.environment(), text=True, check=True)
        results = []

        def check():
            command = [sys.executable, "-c", CHECK, "check", "--live", "-"]
            results.append(run(command, input=json.dumps(cluster), capture_output=True))

        def dump():
            run("kubectl get pods,nodes -A -o json".split(), stdout=subprocess.DEVNULL)

        report(f"check --live, {nodes * PODS_PER_NODE:,} pods", timed(check), "s", timed(dump))
        assert "gang-must-wait" in results[0].stdout, results[0].stdout
        peak = results[0].stderr.partition("VmHWM:")[2].split()[0]
        report("  its peak memory", int(peak) / 1024, "MiB")
