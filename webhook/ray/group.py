"""A read-only view of the head or of one worker group."""

from typing import TYPE_CHECKING

from webhook.lazy import lazy
from webhook.mutations.pod_defaults import fill_pod_defaults
from webhook.objects import Obj
from webhook.paths import FieldPath
from webhook.ray.pods import build_pod
from webhook.ray.start import start_params

if TYPE_CHECKING:
    from webhook.ray.cluster import Cluster

HEAD_GROUP = "headgroup"
UNBOUNDED = 2**31 - 1  # The CRD's default for maxReplicas.


class Group:
    """Attributes hold what the author wrote; `pod` and `start_params` what comes of it."""

    def __init__(self, cluster: "Cluster", spec: Obj, path: FieldPath, is_head: bool) -> None:
        self.cluster = cluster
        self.spec = spec
        self.path = path
        self.is_head = is_head
        self.name: str = HEAD_GROUP if is_head else spec.get("groupName", "")
        self.params: dict[str, str] = spec.get("rayStartParams") or {}
        template = spec.get("template") or {}
        self.pod_metadata: Obj = template.get("metadata") or {}
        self.pod_spec: Obj = template.get("spec") or {}
        self.containers: list[Obj] = self.pod_spec.get("containers") or []
        # KubeRay takes the first container for Ray's.
        self.container: Obj = self.containers[0] if self.containers else {}
        resources = self.container.get("resources") or {}
        self.limits: Obj = resources.get("limits") or {}
        self.requests: Obj = resources.get("requests") or {}
        self.replicas: int = 1 if is_head else spec.get("replicas", 0)
        self.min_replicas: int = 1 if is_head else spec.get("minReplicas", 0)
        self.max_replicas: int = 1 if is_head else spec.get("maxReplicas", UNBOUNDED)
        self.num_of_hosts: int = 1 if is_head else spec.get("numOfHosts", 1)
        self.suspended: bool = not is_head and spec.get("suspend", False)

    @property
    def node_type(self) -> str:
        return "head" if self.is_head else "worker"

    @property
    def template_path(self) -> FieldPath:
        return (*self.path, "template")

    @property
    def pod_spec_path(self) -> FieldPath:
        return (*self.path, "template", "spec")

    @property
    def container_path(self) -> FieldPath:
        return (*self.path, "template", "spec", "containers", 0)

    @property
    def floor_path(self) -> FieldPath:
        """The field that sets `floor`."""
        if self.is_head:
            return self.path
        count = "minReplicas" if self.cluster.autoscaling else "replicas"
        return (*self.path, "suspend" if self.suspended else count)

    @property
    def own_metadata(self) -> Obj:
        """What the author gives its pods: the template's metadata, and the group's `labels`."""
        if not self.spec.get("labels"):
            return self.pod_metadata
        labels = self.pod_metadata.get("labels", {}) | self.spec["labels"]
        return {**self.pod_metadata, "labels": labels}

    def metadata_path(self, place: str, key: str) -> FieldPath:
        """Where the author wrote an entry of `own_metadata`."""
        if place == "labels" and key in self.spec.get("labels", ()):
            return (*self.path, "labels", key)
        return (*self.path, "template", "metadata", place, key)

    @lazy
    def env(self) -> dict[str, Obj]:
        """The env entries that the author gave the Ray container, by name; the last one wins."""
        return {entry.get("name", ""): entry for entry in self.container.get("env") or ()}

    @property
    def customises_start(self) -> bool:
        """Otherwise all of `ray start`'s arguments are KubeRay's, and valid."""
        return bool(self.params) or "resources" in self.spec or self.has_own_command

    @property
    def has_own_command(self) -> bool:
        return bool(self.container.get("command") or self.container.get("args"))

    @lazy
    def start_params(self) -> dict[str, str]:
        """`rayStartParams` with everything that KubeRay derives or forces."""
        return start_params(self)

    @lazy
    def pod(self) -> Obj:
        """The pod that will really exist, short of its gang metadata. Do not edit it."""
        pod = build_pod(self)
        fill_pod_defaults(pod, self)
        return pod

    @property
    def desired_replicas(self) -> int:
        """`replicas` within its bounds. KubeRay clamps it without writing the result back."""
        if self.suspended:
            return 0
        return max(0, self.min_replicas, min(self.replicas, self.max_replicas))

    @property
    def desired_pods(self) -> int:
        return self._pods(self.desired_replicas)

    @property
    def floor(self) -> int:
        """The fewest pods the group has while the cluster runs: what a gang may wait for."""
        return self._pods(self.min_replicas) if self.cluster.autoscaling else self.desired_pods

    @property
    def ceiling(self) -> int:
        """The most pods the group can reach without another edit by a person."""
        return self._pods(self.max_replicas) if self.cluster.autoscaling else self.desired_pods

    @property
    def gets_pods(self) -> bool:
        """A fault in a group that gets none cannot show until someone scales it."""
        return self.ceiling > 0 and self.cluster.is_created

    @property
    def unbounded(self) -> bool:
        return self.cluster.autoscaling and not self.suspended and self.max_replicas >= UNBOUNDED

    def _pods(self, replicas: int) -> int:
        return 0 if self.suspended else max(0, replicas) * max(0, self.num_of_hosts)
