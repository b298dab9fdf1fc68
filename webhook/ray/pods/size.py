"""How much a group and a cluster ask for. Gangs, limits, `plan` and status all count here."""

from collections.abc import Iterable
from dataclasses import dataclass

from webhook.k8s.requests import Amounts, add_to, pod_request
from webhook.ray.pods.build import real_pod
from webhook.ray.views import Cluster, Group


@dataclass(frozen=True, slots=True)
class Size:
    pods: int
    resources: Amounts


def group_request(group: Group) -> Amounts:
    """The request of one pod of the group, with every container that is added to it."""
    return pod_request(real_pod(group)["spec"])


def total_size(counts: Iterable[tuple[Group, int]]) -> Size:
    """The sum over groups, each with the given number of pods."""
    pods = 0
    resources: Amounts = {}
    for group, count in counts:
        if count:
            pods += count
            add_to(resources, group_request(group), times=count)
    return Size(pods, resources)


def desired_size(cluster: Cluster) -> Size:
    """What the spec asks for now. Like the next two, it holds for the cluster once resumed."""
    return total_size((group, group.desired_pods) for group in cluster.groups)


def smallest_size(cluster: Cluster) -> Size:
    return total_size((group, group.floor) for group in cluster.groups)


def largest_size(cluster: Cluster) -> Size:
    return total_size((group, group.ceiling) for group in cluster.groups)
