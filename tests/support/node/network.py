"""The pod network: a bridge with no way out, and a hosts file in place of the cluster's DNS."""

import subprocess
from itertools import count

from webhook.k8s.kinds import SERVICE

API_HOST = "kubernetes.default.svc"
_SUBNET = "10.244.0"
_BRIDGE = "pods"


def _ip(*commands, inside=()):
    subprocess.run([*inside, "ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


class Network:
    def __init__(self, client, folder):
        self.hosts_file = folder / "hosts"
        self.hosts_file.touch()
        self._client = client
        self._numbers = count(2)
        _ip(
            f"link add name {_BRIDGE} type bridge",
            f"address add {_SUBNET}.1/24 dev {_BRIDGE}",
            f"link set {_BRIDGE} up",
        )

    def attach(self, pid):
        """Gives the network namespace of this process an address, and returns it."""
        number = next(self._numbers)
        _ip(
            f"link add name pod{number} type veth peer name eth0 netns {pid}",
            f"link set pod{number} master {_BRIDGE} up",
        )
        _ip(
            f"address add {_SUBNET}.{number}/24 dev eth0",
            "link set eth0 up",
            "link set lo up",
            inside=["nsenter", f"--net=/proc/{pid}/ns/net"],
        )
        return f"{_SUBNET}.{number}"

    def publish(self, pods):
        """Names each pod, and the pods that each headless Service selects."""
        lines = ["127.0.0.1 localhost", f"{_SUBNET}.1 {API_HOST}"]
        lines += [f"{pod.address} {pod.name}" for pod in pods]
        for service in self._client.list(SERVICE):
            metadata, spec = service["metadata"], service["spec"]
            lines += [
                f"{pod.address} {metadata['name']}.{pod.namespace}.svc.cluster.local"
                for pod in pods
                if spec["clusterIP"] == "None"
                and pod.namespace == metadata["namespace"]
                and spec["selector"].items() <= pod.obj["metadata"]["labels"].items()
                and (pod.ready or spec.get("publishNotReadyAddresses"))
            ]
        # In place, since containers have this very file mounted, and never empty meanwhile.
        with self.hosts_file.open("r+") as file:
            file.write("\n".join(lines).ljust(4096) + "\n")
