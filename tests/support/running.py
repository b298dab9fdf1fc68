"""A RayCluster under the standalone loop, as a test sees it."""

from collections import Counter

from tests.support.eventually import eventually
from webhook.k8s.kinds import EVENT, POD


class Running:
    def __init__(self, gate, written, namespace):
        self.gate, self.namespace = gate, namespace
        self.obj = gate.create(written, namespace)

    def pods(self, group=None):
        wanted = {"ray.io/cluster": self.obj["metadata"]["name"]} | (
            {"ray.io/group": group} if group else {}
        )
        pods = self.gate.list(POD, self.namespace)
        return [pod for pod in pods if wanted.items() <= pod["metadata"].get("labels", {}).items()]

    def names(self, group=None):
        return {pod["metadata"]["name"] for pod in self.pods(group)}

    def wait_for(self, **counts):
        """Until it has one head and exactly these workers."""

        def check():
            groups = Counter(pod["metadata"]["labels"]["ray.io/group"] for pod in self.pods())
            assert groups == Counter(headgroup=1, **counts)
            return True

        eventually(check)

    def status(self):
        return self.gate.get(self.obj).get("status", {})

    def conditions(self):
        return {each["type"]: each for each in self.status().get("conditions", ())}

    def events(self):
        return {each["reason"]: each["message"] for each in self.gate.list(EVENT, self.namespace)}

    def change(self, **spec):
        self.gate.patch(self.obj, {"spec": spec})

    def change_group(self, **fields):
        (group,) = self.gate.get(self.obj)["spec"]["workerGroupSpecs"]
        self.change(workerGroupSpecs=[group | fields])
