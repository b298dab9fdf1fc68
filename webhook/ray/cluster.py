"""A read-only view of the cluster that a resource describes, wherever its spec is embedded."""

from typing import TYPE_CHECKING

from webhook.lazy import lazy
from webhook.objects import Obj, dig
from webhook.paths import FieldPath
from webhook.ray import labels
from webhook.ray.group import Group
from webhook.ray.names import keep_tail

if TYPE_CHECKING:
    from webhook.ray.resource import Resource

_MAX_RBAC_NAME = 50


class Cluster:
    """Name, labels and annotations are those that the RayCluster has or will have."""

    def __init__(self, resource: "Resource", name: str, spec: Obj, path: FieldPath) -> None:
        self.resource = resource
        self.settings = resource.settings
        self.name = name
        self.namespace = resource.namespace
        self.spec = spec
        self.path = path
        self.embedded = resource.kind != "RayCluster"
        # A RayCronJob passes no metadata on to its jobs.
        inherits = resource.kind != "RayCronJob"
        self.labels = resource.labels if inherits else {}
        self.annotations = resource.annotations if inherits else {}
        self.autoscaling: bool = spec.get("enableInTreeAutoscaling", False)
        self.suspended: bool = spec.get("suspend", False)
        self.head = Group(self, spec.get("headGroupSpec") or {}, (*path, "headGroupSpec"), True)
        self.workers = [
            Group(self, group, (*path, "workerGroupSpecs", index), False)
            for index, group in enumerate(spec.get("workerGroupSpecs") or ())
        ]
        self.groups = [self.head, *self.workers]

    @property
    def uid(self) -> str:
        """Empty until the RayCluster exists."""
        return "" if self.embedded else self.resource.metadata.get("uid", "")

    @property
    def origin(self) -> str:
        """The kind that makes this RayCluster: `RayJob`, `RayService`, or `RayCluster` itself."""
        if self.embedded:
            return "RayJob" if self.resource.job else self.resource.kind
        return self.labels.get(labels.ORIGIN_KIND, "RayCluster")

    @property
    def is_created(self) -> bool:
        """KubeRay validates, but never creates, the cluster of a job that selects another."""
        job = self.resource.job
        return not (job and job.spec.get("clusterSelector"))

    @property
    def managed_by_kueue(self) -> bool:
        return labels.KUEUE_QUEUE in self.labels

    @lazy
    def autoscaler_options(self) -> Obj:
        """With the policy's defaults that an embedded cluster will get when it is created."""
        own: Obj = self.spec.get("autoscalerOptions") or {}
        return self.policy_autoscaler_options | own if self.embedded else own

    @property
    def policy_autoscaler_options(self) -> Obj:
        options = self.settings.defaults.autoscaler.as_options()
        if self.managed_by_kueue:
            options.pop("resources", None)  # Kueue may already have charged for the old size.
        return options

    @property
    def gcs_port(self) -> str:
        return self.head.params.get("port", "6379")

    @lazy
    def head_service_name(self) -> str:
        return dig(self.head.spec, "headService", "metadata", "name") or f"{self.name}-head-svc"

    @property
    def head_host(self) -> str:
        return f"{self.head_service_name}.{self.namespace}.svc.cluster.local"

    @property
    def rbac_name(self) -> str:
        """The name of the ServiceAccount, Role, RoleBinding and token Secret made for it."""
        return keep_tail(self.name, _MAX_RBAC_NAME)

    @property
    def autoscaler_service_account(self) -> str:
        return self.head.pod_spec.get("serviceAccountName") or self.rbac_name

    @property
    def token_auth(self) -> bool:
        return bool(dig(self.spec, "authOptions", "mode") == "token")

    @property
    def fault_tolerant(self) -> bool:
        return (
            "gcsFaultToleranceOptions" in self.spec
            or self.annotations.get(labels.FAULT_TOLERANCE, "").lower() == "true"
        )

    def worker(self, name: str) -> Group | None:
        return self._workers_by_name.get(name)

    @lazy
    def _workers_by_name(self) -> dict[str, Group]:
        return {group.name: group for group in self.workers}
