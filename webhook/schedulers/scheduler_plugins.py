"""The coscheduling plugin of kubernetes-sigs/scheduler-plugins: one PodGroup, with totals only."""

from webhook.base.objects import Obj
from webhook.k8s.names import generated_name
from webhook.k8s.requests import as_quantities
from webhook.ray.views import Group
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
