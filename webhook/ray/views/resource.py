"""A RayCluster, RayJob, RayService or RayCronJob as a tree of views, each knowing its parent."""

from collections.abc import Sequence
from dataclasses import dataclass

from webhook.base.doubt import Certainty, Doubt
from webhook.base.memo import once
from webhook.base.objects import Obj, dig
from webhook.base.paths import FieldPath
from webhook.k8s.names import keep_tail
from webhook.policy import Settings
from webhook.ray.views import labels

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

HEAD_GROUP = "headgroup"
UNBOUNDED = 2**31 - 1  # The CRD's default for maxReplicas.
_SELECTS_ANOTHER = Doubt("the job runs on another cluster")
_NO_PODS = Doubt("the group gets no pods yet")
_LONGEST_BENT_NAME = 50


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
    `unread` are the fields that the cluster's CRD accepts in a shape that ours does not.
    """

    def __init__(
        self,
        obj: Obj,
        settings: Settings,
        namespace: str = "",
        *,
        stored: bool = False,
        unread: Sequence[FieldPath] = (),
    ) -> None:
        self.obj = obj
        self.settings = settings
        self.stored = stored
        self.unread = unread
        self.kuberay = settings.kuberay.release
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

    @property
    def claims_parent(self) -> bool:
        """Whether it looks as if KubeRay made it for another resource. Anyone can make it so."""
        is_owned = str(dig(self.controller, "apiVersion")).startswith(f"{API_GROUP}/")
        return is_owned or labels.ORIGIN_KIND in self.labels

    def service_host(self, service: str) -> str:
        """The full DNS name of a Service in this namespace."""
        return f"{service}.{self.namespace}.svc.{self.settings.kuberay.cluster_domain}"

    def _find_job(self) -> Job | None:
        path = _JOB_PATHS.get(self.kind)
        spec = dig(self.obj, *path) if path else None
        if path is None or spec is None:
            return None
        name = self.name if self.kind == "RayJob" else f"{self.name}-{_CRON_SUFFIX}"
        return Job(self, name, spec, path)

    def _find_cluster(self) -> "Cluster | None":
        path = CLUSTER_PATHS[self.kind]
        spec = dig(self.obj, *path)
        if spec is None:
            return None
        if self.kind == "RayCluster":
            return Cluster(self, self.name, spec, path)
        infix = "-raycluster-" if self.kuberay < (1, 4) else "-"
        return Cluster(self, f"{(self.job or self).name}{infix}{RANDOM_SUFFIX}", spec, path)


class Cluster:
    """Wherever its spec is embedded. Its metadata is what the RayCluster has or will have."""

    def __init__(self, resource: Resource, name: str, spec: Obj, path: FieldPath) -> None:
        self.resource = resource
        self.settings = resource.settings
        self.kuberay = resource.kuberay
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
        # Ray's autoscaler sets the second, for a KubeRay newer than our schema.
        self.suspended: bool = spec.get("suspend", False) or spec.get("idleSuspend") is True
        self.head = Group(self, spec.get("headGroupSpec") or {}, (*path, "headGroupSpec"), True)
        self.workers = [
            Group(self, group, (*path, "workerGroupSpecs", index), False)
            for index, group in enumerate(spec.get("workerGroupSpecs") or ())
        ]
        self.groups = [self.head, *self.workers]

    @property
    def uid(self) -> str:
        """The RayCluster's UID, which is empty until it exists."""
        return "" if self.embedded else self.resource.metadata.get("uid", "")

    @property
    def origin(self) -> str:
        """The kind that makes this RayCluster: `RayJob`, `RayService`, or `RayCluster` itself."""
        if self.embedded:
            return "RayJob" if self.resource.job else self.resource.kind
        return self.labels.get(labels.ORIGIN_KIND, "RayCluster")

    @property
    def is_created(self) -> Certainty:
        """KubeRay validates, but never creates, the cluster of a job that selects another."""
        job = self.resource.job
        return not (job and job.spec.get("clusterSelector")) or _SELECTS_ANOTHER

    @property
    def managed_by_kueue(self) -> bool:
        return labels.KUEUE_QUEUE in self.labels

    @once
    def autoscaler_options(self) -> Obj:
        """The autoscaler's options. An embedded cluster's include the defaults that it will get."""
        own: Obj = self.spec.get("autoscalerOptions") or {}
        return self.policy_autoscaler_options | own if self.embedded else own

    @property
    def policy_autoscaler_options(self) -> Obj:
        options = self.settings.defaults.autoscaler.as_options()
        # Kueue may already have charged for the old size, or the author has sized the whole pod.
        if self.managed_by_kueue or self.head.pod_spec.get("resources"):
            options.pop("resources", None)
        context = options.get("securityContext", {})
        user = context.get("runAsUser", dig(self.head.pod_spec, "securityContext", "runAsUser"))
        if user == 0 and context.get("runAsNonRoot"):  # No kubelet would start it.
            options["securityContext"] = context | {"runAsNonRoot": False}
        return options

    @property
    def gcs_port(self) -> str:
        return self.head.params.get("port", "6379")

    @once
    def head_service_name(self) -> str:
        own: str = dig(self.head.spec, "headService", "metadata", "name")
        return own or self.service_name(f"{self.name}-head-svc")

    def service_name(self, wanted: str) -> str:
        """KubeRay once bent a Service's name into shape, where it now refuses the resource."""
        return keep_tail(wanted, _LONGEST_BENT_NAME) if self.kuberay < (1, 4) else wanted

    @property
    def head_host(self) -> str:
        return self.resource.service_host(self.head_service_name)

    @property
    def rbac_name(self) -> str:
        """The name of the ServiceAccount, Role, RoleBinding and token Secret made for it."""
        return keep_tail(self.name, _LONGEST_BENT_NAME)

    @property
    def autoscaler_service_account(self) -> str:
        """The one that the head runs as. KubeRay bends even a name that the author gave."""
        own = self.head.pod_spec.get("serviceAccountName")
        if own and self.settings.reconcile == "standalone":
            return str(own)
        return keep_tail(own or self.name, _LONGEST_BENT_NAME)

    @property
    def operator_env_is_known(self) -> bool:
        """If not, the operator may give each Ray container a variable that seems to be missing."""
        stated = self.settings.kuberay.default_container_envs is not None
        return stated or self.settings.reconcile == "standalone"

    @property
    def token_auth(self) -> bool:
        return bool(dig(self.spec, "authOptions", "mode") == "token")

    @property
    def fault_tolerant(self) -> bool:
        return (
            "gcsFaultToleranceOptions" in self.spec
            or self.annotations.get(labels.FAULT_TOLERANCE, "").lower() == "true"
        )

    def worker(self, name: str) -> "Group | None":
        return self._workers_by_name.get(name)

    @once
    def _workers_by_name(self) -> dict[str, "Group"]:
        return {group.name: group for group in self.workers}


class Group:
    """The head or one worker group."""

    def __init__(self, cluster: Cluster, spec: Obj, path: FieldPath, is_head: bool) -> None:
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
        self.has_own_command = bool(self.container.get("command") or self.container.get("args"))
        resources = self.container.get("resources") or {}
        self.limits: Obj = resources.get("limits") or {}
        self.requests: Obj = resources.get("requests") or {}
        self.replicas: int = 1 if is_head else spec.get("replicas", 0)
        self.min_replicas: int = 1 if is_head else spec.get("minReplicas", 0)
        self.max_replicas: int = 1 if is_head else spec.get("maxReplicas", UNBOUNDED)
        self.num_of_hosts: int = 1 if is_head else spec.get("numOfHosts", 1)
        # Go drops a 0 when it copies a parent's spec, and the CRD's default then fills it in.
        if cluster.kuberay < (1, 4) or (not self.num_of_hosts and cluster.origin != "RayCluster"):
            self.num_of_hosts = max(1, self.num_of_hosts)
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

    @once
    def env(self) -> dict[str, Obj]:
        """The env entries that the author gave the Ray container, by name; the last one wins."""
        return {entry.get("name", ""): entry for entry in self.container.get("env") or ()}

    @property
    def customises_start(self) -> bool:
        """Whether the author has a say in `ray start`'s arguments.

        KubeRay's own are always valid.
        """
        return bool(self.params) or "resources" in self.spec or self.has_own_command

    @property
    def desired_replicas(self) -> int:
        """`replicas` within its bounds. KubeRay clamps it without writing the result back."""
        if self.suspended:
            return 0
        return max(0, self._least_replicas, min(self.replicas, self.max_replicas))

    @property
    def desired_pods(self) -> int:
        return self._pods(self.desired_replicas)

    @property
    def floor(self) -> int:
        """The fewest pods the group has while the cluster runs: what a gang may wait for."""
        return self._pods(self._least_replicas) if self.cluster.autoscaling else self.desired_pods

    @property
    def ceiling(self) -> int:
        """The most pods the group can reach without another edit by a person."""
        return self._pods(self.max_replicas) if self.cluster.autoscaling else self.desired_pods

    @property
    def gets_pods(self) -> Certainty:
        """A fault in a group that gets none cannot show until someone scales it."""
        return (self.ceiling > 0 or _NO_PODS) and self.cluster.is_created

    @property
    def unbounded(self) -> bool:
        return self.cluster.autoscaling and not self.suspended and self.max_replicas >= UNBOUNDED

    @property
    def _least_replicas(self) -> int:
        """Where KubeRay runs a group whose bounds cross, the upper one wins."""
        crossed = self.min_replicas > self.max_replicas and self.cluster.kuberay < (1, 6)
        return self.max_replicas if crossed else self.min_replicas

    def _pods(self, replicas: int) -> int:
        return 0 if self.suspended else max(0, replicas) * max(0, self.num_of_hosts)
