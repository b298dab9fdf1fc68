"""Manifests on which the autoscaler runs, but not as their author expects."""

from webhook.ray.autoscaler.config import (
    GROUP_IDLE_TIMEOUT_SINCE,
    V2_SINCE,
    autoscaler_version,
    requested_version,
)
from webhook.ray.autoscaler.node_resources import READS_GROUP_RESOURCES_SINCE
from webhook.ray.pods.containers import LOG_PATH, LOG_VOLUME
from webhook.ray.start.command import is_gpu_key
from webhook.ray.start.images import format_version
from webhook.ray.start.runtime import autoscaler_runtime
from webhook.ray.views import Cluster
from webhook.ray.views.version import Version
from webhook.rules.rule import WARNING, Problem, Problems, autoscaler_rule, cluster_rule

_AUTOSCALED = "cluster: {enableInTreeAutoscaling: true}\n"
_GITOPS = {
    "argocd.argoproj.io/tracking-id": "Argo CD",
    "argocd.argoproj.io/instance": "Argo CD",
    "kustomize.toolkit.fluxcd.io/name": "Flux",
    "helm.toolkit.fluxcd.io/name": "Flux",
}


@autoscaler_rule(
    "autoscaler-unbounded",
    WARNING,
    reason="maxReplicas defaults to 2147483647, so one large job can fill the Kubernetes cluster.",
    fix="Set maxReplicas.",
    failing=_AUTOSCALED + "worker: {maxReplicas: null}",
    passing=_AUTOSCALED + "worker: {maxReplicas: 10}",
)
def autoscaler_unbounded(cluster: Cluster) -> Problems:
    for group in cluster.workers:
        if group.unbounded:
            yield Problem((*group.path, "maxReplicas"), "is not set, so the group has no ceiling")


@autoscaler_rule(
    "autoscaler-resource-name",
    WARNING,
    reason="In a group's `resources` the autoscaler knows only CPU, GPU, TPU and memory, in that "
    "case. KubeRay also takes other spellings, so the two disagree on what a worker offers.",
    fix="Spell it CPU, GPU or memory.",
    failing=_AUTOSCALED + 'worker: {resources: {cpu: "1"}}',
    passing=_AUTOSCALED + 'worker: {resources: {CPU: "1"}}',
)
def autoscaler_resource_name(cluster: Cluster) -> Problems:
    for group in cluster.groups:
        for name in group.spec.get("resources", ()):
            lowered = name.lower()
            exact = (
                "GPU" if is_gpu_key(lowered) else {"cpu": "CPU", "memory": "memory"}.get(lowered)
            )
            if exact not in (None, name):
                message = f"is {exact} to KubeRay, but a custom resource to the autoscaler"
                yield Problem((*group.path, "resources", name), message, f"Spell it {exact}.")


@autoscaler_rule(
    "autoscaler-too-old",
    WARNING,
    reason="An older autoscaler ignores newer fields without a word, and v1 counts a multi-host "
    "replica as one pod when it scales.",
    fix="Use a newer Ray with autoscalerOptions.version: v2.",
    failing="cluster: {enableInTreeAutoscaling: true, autoscalerOptions: {version: v1}}\n"
    "worker: {numOfHosts: 4}",
    passing="cluster: {enableInTreeAutoscaling: true, autoscalerOptions: {version: v2}}\n"
    "worker: {numOfHosts: 4}",
)
def autoscaler_too_old(cluster: Cluster) -> Problems:
    version = autoscaler_runtime(cluster).version
    if version < READS_GROUP_RESOURCES_SINCE:
        yield from _ignored_fields(cluster, version)
    for group in cluster.workers:
        scales_slices = group.num_of_hosts > 1 and group.floor < group.ceiling
        if scales_slices and autoscaler_version(cluster) == "v1":
            message = "is ignored by autoscaler v1, which adds a replica for each pod that it wants"
            yield Problem((*group.path, "numOfHosts"), message)


def _ignored_fields(cluster: Cluster, version: Version) -> Problems:
    ignored = f"is ignored by the autoscaler of Ray {format_version(version)}"
    if version < V2_SINCE and requested_version(cluster) == "v2":
        yield Problem((*cluster.path, "autoscalerOptions", "version"), ignored)
    for group in cluster.workers:
        if group.spec.get("resources"):
            yield Problem((*group.path, "resources"), ignored)
        if version < GROUP_IDLE_TIMEOUT_SINCE and "idleTimeoutSeconds" in group.spec:
            yield Problem((*group.path, "idleTimeoutSeconds"), ignored)


@autoscaler_rule(
    "autoscaler-logs-unshared",
    WARNING,
    reason=f"The autoscaler writes its log and events under {LOG_PATH}. If the head mounts a "
    "volume of its own there, neither the dashboard nor a log collector sees them.",
    fix=f"Name the volume {LOG_VOLUME}, or mount it in autoscalerOptions.volumeMounts too.",
    failing=_AUTOSCALED + "headPod: {volumes: [{name: logs, emptyDir: {}}]}\n"
    f"headContainer: {{volumeMounts: [{{name: logs, mountPath: {LOG_PATH}}}]}}",
    passing=_AUTOSCALED + f"headPod: {{volumes: [{{name: {LOG_VOLUME}, emptyDir: {{}}}}]}}\n"
    f"headContainer: {{volumeMounts: [{{name: {LOG_VOLUME}, mountPath: {LOG_PATH}}}]}}",
)
def autoscaler_logs_unshared(cluster: Cluster) -> Problems:
    head = cluster.head
    for index, mount in enumerate(head.container.get("volumeMounts", ())):
        if mount.get("mountPath") == LOG_PATH and mount.get("name") != LOG_VOLUME:
            sidecars = cluster.autoscaler_options.get("volumeMounts", ())
            if all(each.get("mountPath") != LOG_PATH for each in sidecars):
                path = (*head.container_path, "volumeMounts", index)
                yield Problem(path, "is not shared with the autoscaler")


@autoscaler_rule(
    "gitops-pins-replicas",
    WARNING,
    reason="The autoscaler scales by editing `replicas`. A GitOps tool that also sets the field "
    "puts it back at each sync.",
    fix="Leave replicas out of the manifest; minReplicas sets the starting size.",
    failing=_AUTOSCALED + "metadata: {labels: {kustomize.toolkit.fluxcd.io/name: apps}}",
    passing=_AUTOSCALED + "metadata: {labels: {kustomize.toolkit.fluxcd.io/name: apps}}\n"
    "worker: {replicas: null}",
)
def gitops_pins_replicas(cluster: Cluster) -> Problems:
    # Later on, the number is the autoscaler's own. A parent never copies it back.
    if cluster.resource.stored or cluster.origin != "RayCluster":
        return
    if marker := _GITOPS.keys() & (cluster.labels | cluster.annotations).keys():
        for group in cluster.workers:
            if group.replicas and group.floor < group.ceiling:
                message = f"is set by both {_GITOPS[min(marker)]} and the autoscaler"
                yield Problem((*group.path, "replicas"), message)


@cluster_rule(
    "autoscaler-off",
    WARNING,
    reason="autoscalerOptions does not turn the autoscaler on.",
    fix="Set enableInTreeAutoscaling: true, or false if that is what you mean.",
    failing="cluster: {autoscalerOptions: {idleTimeoutSeconds: 120}}",
    passing="cluster: {enableInTreeAutoscaling: true, autoscalerOptions: {idleTimeoutSeconds: "
    "120}}",
    when=["autoscalerOptions"],
)
def autoscaler_off(cluster: Cluster) -> Problems:
    if cluster.spec["autoscalerOptions"] and "enableInTreeAutoscaling" not in cluster.spec:
        path = (*cluster.path, "autoscalerOptions")
        yield Problem(path, "has no effect without enableInTreeAutoscaling")
