"""A read-only view of a RayCluster, RayJob, RayService or RayCronJob."""

from dataclasses import dataclass

from webhook.objects import Obj, dig
from webhook.paths import FieldPath
from webhook.policy import Settings
from webhook.ray.cluster import Cluster

API_GROUP = "ray.io"
CLUSTER_PATHS: dict[str, tuple[str, ...]] = {
    "RayCluster": ("spec",),
    "RayJob": ("spec", "rayClusterSpec"),
    "RayService": ("spec", "rayClusterConfig"),
    "RayCronJob": ("spec", "jobTemplate", "rayClusterSpec"),
}
_JOB_PATHS = {"RayJob": ("spec",), "RayCronJob": ("spec", "jobTemplate")}

# Stand-ins of the right length for suffixes that are chosen later.
RANDOM_SUFFIX = "xxxxx"
_CRON_SUFFIX = "00000000"


@dataclass(slots=True)
class Job:
    """A RayJob's spec, or a RayCronJob's template for one."""

    resource: "Resource"
    name: str
    spec: Obj
    path: FieldPath

    @property
    def submission_mode(self) -> str:
        return self.spec.get("submissionMode") or "K8sJobMode"


class Resource:
    """An object that has been through `schema.normalise`, under its namespace's settings.

    `stored` marks one that already exists, whose scheduling was decided when it was created.
    """

    def __init__(
        self, obj: Obj, settings: Settings, namespace: str = "", *, stored: bool = False
    ) -> None:
        self.obj = obj
        self.settings = settings
        self.stored = stored
        self.kind: str = obj["kind"]
        self.metadata: Obj = obj.get("metadata") or {}
        self.namespace: str = namespace or self.metadata.get("namespace") or "default"
        self.name: str = self.metadata.get("name") or (
            self.metadata.get("generateName", "")[:58] + RANDOM_SUFFIX
        )
        self.labels: dict[str, str] = self.metadata.get("labels") or {}
        self.annotations: dict[str, str] = self.metadata.get("annotations") or {}
        self.spec: Obj = obj.get("spec") or {}
        self.job = self._find_job()
        self.cluster = self._find_cluster()

    @property
    def name_path(self) -> FieldPath:
        generated = not self.metadata.get("name") and "generateName" in self.metadata
        return ("metadata", "generateName" if generated else "name")

    @property
    def controller(self) -> Obj | None:
        owners = self.metadata.get("ownerReferences") or ()
        return next((owner for owner in owners if dig(owner, "controller") is True), None)

    def _find_job(self) -> Job | None:
        path = _JOB_PATHS.get(self.kind)
        spec = dig(self.obj, *path) if path else None
        if path is None or spec is None:
            return None
        name = self.name if self.kind == "RayJob" else f"{self.name}-{_CRON_SUFFIX}"
        return Job(self, name, spec, path)

    def _find_cluster(self) -> Cluster | None:
        path = CLUSTER_PATHS[self.kind]
        spec = dig(self.obj, *path)
        if spec is None:
            return None
        if self.kind == "RayCluster":
            return Cluster(self, self.name, spec, path)
        return Cluster(self, f"{(self.job or self).name}-{RANDOM_SUFFIX}", spec, path)
