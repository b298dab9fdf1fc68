"""The body of test_loop_real_ray.py, which runs it in namespaces of its own."""

import sys
import time

from tests.support.builders import manifest
from tests.support.gate import running_gate
from tests.support.node.kubelet import Node

WORKERS = 2
# Each task holds its worker's one seat until all have started, so each needs a worker of its own.
# A CPU would not do: Ray lends it out while a task waits in ray.get.
DRIVER = f"""
import asyncio, socket, ray

ray.init()

@ray.remote(num_cpus=0)
class Meeting:
    def __init__(self):
        self.arrived = 0

    async def wait_for_all(self):
        self.arrived += 1
        while self.arrived < {WORKERS}:
            await asyncio.sleep(0.1)

@ray.remote(num_cpus=1, resources={{"seat": 1}})
def square(n, meeting):
    ray.get(meeting.wait_for_all.remote())
    return n * n, socket.gethostname()

meeting = Meeting.options(resources={{"node:__internal_head__": 0.01}}).remote()
for result in ray.get([square.remote(n + 2, meeting) for n in range({WORKERS})]):
    print("result", *result)
"""


def cluster_for(version):
    small = {"object-store-memory": "100000000"}
    quick = [{"name": "AUTOSCALER_UPDATE_INTERVAL_S", "value": "1"}]
    return manifest(
        cluster={
            "rayVersion": "2.61.0",
            "enableInTreeAutoscaling": True,
            "autoscalerOptions": {"version": version, "idleTimeoutSeconds": 12, "env": quick},
            "authOptions": {"mode": "token"},
        },
        head={"rayStartParams": small | {"num-cpus": "0", "include-dashboard": "false"}},
        worker={
            "replicas": 0,
            "minReplicas": 0,
            "maxReplicas": WORKERS,
            "rayStartParams": small | {"num-cpus": "1", "resources": r'"{\"seat\": 1}"'},
        },
        headContainer={"image": "rayproject/ray:2.61.0"},
        workerContainer={"image": "rayproject/ray:2.61.0"},
    )


def wait(node, what, probe):
    started = time.monotonic()
    while not probe():
        if node.failed or time.monotonic() > started + 150:
            for pod in node.pods.values():
                for container, process in pod.processes.items():
                    print(f"--- {pod.name} {container}\n{process.log()[-3000:]}")
            sys.exit(f"gave up waiting until {what}; failed: {[pod.name for pod in node.failed]}")
        time.sleep(0.5)
        node.sync()
    print(f"{what} after {time.monotonic() - started:.0f} s", flush=True)


def main(version):
    with running_gate(reconcile="standalone", api_server_flags=["--bind-address=0.0.0.0"]) as gate:
        node = Node(gate.plane)
        cluster = gate.create(cluster_for(version))

        def status():
            return gate.get(cluster).get("status", {})

        def group():
            return gate.get(cluster)["spec"]["workerGroupSpecs"][0]

        wait(node, "the head is ready", lambda: status().get("state") == "ready")
        [head] = node.pods.values()
        assert status()["head"]["podIP"] == head.address

        driver = head.exec("ray-head", "python", "-c", DRIVER)
        head.processes["driver"] = driver
        wait(node, "the group is scaled up", lambda: group()["replicas"] == WORKERS)
        wait(node, "the workers are ready", lambda: status().get("readyWorkerReplicas") == WORKERS)
        workers = node.pods.keys() - {head.name}
        wait(node, "the tasks have ended", lambda: driver.popen.poll() is not None)
        lines = [line.split() for line in driver.log().splitlines() if line.startswith("result ")]
        assert [square for _, square, _ in lines] == ["4", "9"], driver.log()
        assert {host for _, _, host in lines} == workers, (lines, workers)

        wait(node, "idle workers are gone", lambda: node.pods.keys() == {head.name})
        assert group()["replicas"] == 0
        log = head.processes["autoscaler"].log()
        assert ("InstanceManager" in log or "Update instance" in log) == (version == "v2"), log


if __name__ == "__main__":
    main(sys.argv[1])
