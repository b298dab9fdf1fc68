"""NVIDIA KAI: it groups a RayCluster's pods by itself, so pods need only its name and a queue."""

from webhook.policy.model import Settings
from webhook.ray import labels
from webhook.ray.group import Group
from webhook.ray.names import is_dns_label
from webhook.rules.registry import WARNING, Problem, Problems
from webhook.schedulers.choice import VIA_PODS, Choice
from webhook.schedulers.protocol import Placement, Scheduler

_QUEUE = "kai.scheduler/queue"


class Kai(Scheduler):
    name = "kai"
    scheduler_name = "kai-scheduler"
    queue_label = _QUEUE
    queue_keys = (("labels", _QUEUE), ("labels", "project"))
    default_queue = "default-queue"
    gang_keys = (("annotations", "pod-group-name"),)

    def complete(self, choice: Choice, settings: Settings) -> Choice:
        return choice._replace(gang=True, via=VIA_PODS)

    def floor(self, group: Group) -> int:
        """KAI's own count, which knows neither `suspend` nor whether the cluster autoscales."""
        return max(0, group.min_replicas or group.replicas) * max(1, group.num_of_hosts)


kai = Kai()

_CHOSEN = "policy: {scheduler: {default: kai}}\n"


@kai.rule(
    "kai-gang-stuck",
    WARNING,
    reason="KAI sizes the gang from the RayCluster by its own rules. Where they disagree with "
    "KubeRay's, the pods are never grouped, or wait for pods that will not come.",
    fix="Give the group a lower-case name, and replicas of at least minReplicas.",
    failing=_CHOSEN + "worker: {replicas: null}",
    passing=_CHOSEN + "worker: {replicas: 1}",
)
def gang_stuck(gang: Placement) -> Problems:
    for group in gang.cluster.workers:
        path, waits_for = group.path, kai.floor(group)
        if group.replicas < group.min_replicas:
            message = "is below minReplicas, so KAI groups none of the cluster's pods"
            yield Problem((*path, "replicas"), message, f"Set it to {group.min_replicas}.")
        elif waits_for > group.desired_pods:
            message = f"gives the group {group.desired_pods} pods, but KAI waits for {waits_for}"
            field = "suspend" if group.suspended else "maxReplicas"
            yield Problem((*path, field), message, "Lower replicas and minReplicas to match.")
        if waits_for and not is_dns_label(group.name):
            message = "is not a legal name for a KAI sub-group"
            yield Problem((*path, "groupName"), message, "Use only a-z, 0-9 and hyphens.")


@kai.rule(
    "kai-evicts-on-scale-up",
    WARNING,
    reason="For a group with minReplicas 0, KAI takes `replicas` as the minimum. If a scale-up "
    "does not fit, the gang is short, and KAI evicts all of it after a minute.",
    fix="Set minReplicas to 1 or more.",
    failing=_CHOSEN + "cluster: {enableInTreeAutoscaling: true}\nworker: {minReplicas: 0}",
    passing=_CHOSEN + "cluster: {enableInTreeAutoscaling: true}\nworker: {minReplicas: 1}",
)
def evicts_on_scale_up(gang: Placement) -> Problems:
    for group in gang.cluster.workers:
        if gang.cluster.autoscaling and group.min_replicas == 0 and group.ceiling:
            message = "is 0, so a scale-up that does not fit gets the whole cluster evicted"
            yield Problem((*group.path, "minReplicas"), message)


@kai.rule(
    "kai-always-gangs",
    WARNING,
    reason="KAI gangs every RayCluster, whatever its labels say.",
    fix="Remove the label, and lower minReplicas to make the gang smaller.",
    failing=_CHOSEN + f"metadata: {{labels: {{{labels.GANG}: 'false'}}}}",
    passing=_CHOSEN,
)
def always_gangs(gang: Placement) -> Problems:
    if gang.cluster.labels.get(labels.GANG, "").lower() == "false":
        yield Problem(("metadata", "labels", labels.GANG), "has no effect under KAI")
