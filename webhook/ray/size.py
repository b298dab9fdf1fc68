"""How much a pod and a cluster ask for. Gangs, limits, `plan` and status all count here."""

from collections.abc import Iterable
from dataclasses import dataclass

from webhook.objects import Obj
from webhook.ray.cluster import Cluster
from webhook.ray.group import Group
from webhook.ray.quantity import format_quantity, parse_quantity

Amounts = dict[str, int]
"""Nano-units by resource name."""


@dataclass(frozen=True, slots=True)
class Size:
    pods: int
    resources: Amounts


def pod_request(pod_spec: Obj) -> Amounts:
    """What the scheduler must find room for."""
    sidecars: Amounts = {}
    while_starting: Amounts = {}
    for container in pod_spec.get("initContainers", ()):
        request = _request(container.get("resources"))
        if container.get("restartPolicy") == "Always":
            _add(sidecars, request)
        else:
            _add(request, sidecars)
            _raise_to(while_starting, request)
    total = sidecars
    for container in pod_spec.get("containers", ()):
        _add(total, _request(container.get("resources")))
    _raise_to(total, while_starting)
    if pod_level := pod_spec.get("resources"):
        # A pod-level limit stands in only for a request that no container makes.
        total = _amounts(pod_level.get("limits")) | total | _amounts(pod_level.get("requests"))
    _add(total, _amounts(pod_spec.get("overhead")))
    return {name: amount for name, amount in total.items() if amount}


def group_request(group: Group) -> Amounts:
    """The request of one pod of the group, with every container that is added to it."""
    return pod_request(group.pod["spec"])


def total_size(counts: Iterable[tuple[Group, int]]) -> Size:
    """The sum over groups, each with the given number of pods."""
    pods = 0
    resources: Amounts = {}
    for group, count in counts:
        if count:
            pods += count
            _add(resources, group_request(group), times=count)
    return Size(pods, resources)


def desired_size(cluster: Cluster) -> Size:
    """What the spec asks for now. Like the next two, it holds for the cluster once resumed."""
    return total_size((group, group.desired_pods) for group in cluster.groups)


def smallest_size(cluster: Cluster) -> Size:
    return total_size((group, group.floor) for group in cluster.groups)


def largest_size(cluster: Cluster) -> Size:
    return total_size((group, group.ceiling) for group in cluster.groups)


def as_quantities(amounts: Amounts) -> dict[str, str]:
    return {name: format_quantity(amount, name) for name, amount in sorted(amounts.items())}


def _request(resources: Obj | None) -> Amounts:
    """A limit without a request is requested."""
    if not resources:
        return {}
    return _amounts(resources.get("limits", {}) | resources.get("requests", {}))


def _amounts(quantities: Obj | None) -> Amounts:
    """A malformed or negative quantity counts as nothing; a rule reports it."""
    return {name: max(0, parse_quantity(text) or 0) for name, text in (quantities or {}).items()}


def _add(total: Amounts, more: Amounts, times: int = 1) -> None:
    for name, amount in more.items():
        total[name] = total.get(name, 0) + amount * times


def _raise_to(total: Amounts, at_least: Amounts) -> None:
    for name, amount in at_least.items():
        total[name] = max(total.get(name, 0), amount)
