"""The coscheduling plugin of kubernetes-sigs/scheduler-plugins: one PodGroup, with totals only."""

from webhook.objects import Obj
from webhook.ray.group import Group
from webhook.ray.names import generated_name
from webhook.ray.size import as_quantities
from webhook.rules.registry import WARNING, Problem, Problems
from webhook.schedulers.protocol import Placement, PodMetadata, Scheduler

_POD_GROUP = "scheduling.x-k8s.io/pod-group"


class SchedulerPlugins(Scheduler):
    name = "scheduler-plugins"
    scheduler_name = "scheduler-plugins-scheduler"
    gang_keys = (("labels", _POD_GROUP),)
    pod_group_version = "scheduling.x-k8s.io/v1alpha1"

    def pod_metadata(self, placement: Placement, group: Group) -> PodMetadata:
        name = generated_name(placement.cluster.name)
        return PodMetadata({_POD_GROUP: name} if placement.choice.gang else {}, {})

    def pod_groups(self, gang: Placement) -> list[Obj]:
        # `minMember` cannot be 0, so a suspended cluster has no PodGroup.
        if gang.cluster.suspended:
            return []
        size = gang.size
        spec = {"minMember": max(1, size.pods), "minResources": as_quantities(size.resources)}
        return [gang.pod_group(generated_name(gang.cluster.name), spec)]


scheduler_plugins = SchedulerPlugins()

_AUTOSCALED = (
    "policy: {scheduler: {default: scheduler-plugins}}\ncluster: {enableInTreeAutoscaling: true}\n"
)


@scheduler_plugins.rule(
    "coscheduling-surplus-pods",
    WARNING,
    reason="Coscheduling counts pods without telling groups apart, so workers above the minimum "
    "can start the gang in place of the head or of another group.",
    fix="Leave replicas out, or set it to minReplicas: the autoscaler adds the rest.",
    failing=_AUTOSCALED + "worker: {replicas: 3}",
    passing=_AUTOSCALED + "worker: {replicas: null}",
)
def surplus_pods(gang: Placement) -> Problems:
    for group in gang.groups_with_surplus:
        message = "is above minReplicas, so the gang can start without its head"
        yield Problem((*group.path, "replicas"), message)
