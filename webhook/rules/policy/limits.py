"""`limits`, at the largest size that a cluster can reach."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from webhook.base.paths import FieldPath
from webhook.k8s.quantity import format_quantity, parse_quantity
from webhook.k8s.requests import Amounts, pod_request
from webhook.ray.pods.size import group_request
from webhook.ray.views import Group, Resource
from webhook.rules.policy.scheduling import own_submitter
from webhook.rules.rule import ERROR, Problem, Problems, resource_rule

_Share = tuple[int, Group | FieldPath]
_TEN_PODS = "policy: {limits: {maxPods: 10}}\ncluster: {enableInTreeAutoscaling: true}\n"


@resource_rule(
    "limit-exceeded",
    ERROR,
    reason="The policy limits one cluster's pods, hosts per replica and total requests, at the "
    "largest size that it can reach. An update may shrink a breach, but not grow it.",
    fix="Make the cluster smaller.",
    failing=_TEN_PODS + "worker: {maxReplicas: 20}",
    passing=_TEN_PODS + "worker: {maxReplicas: 9}",
)
def limit_exceeded(resource: Resource) -> Problems:
    limits, cluster = resource.settings.limits, resource.cluster
    if cluster and (most := limits.max_num_of_hosts) is not None:
        for group in cluster.workers:
            if group.num_of_hosts > most:
                yield Problem(
                    (*group.path, "numOfHosts"),
                    f"is {group.num_of_hosts}",
                    f"The policy's limits.maxNumOfHosts allows {most}.",
                    breach=(f"maxNumOfHosts {group.name}", group.num_of_hosts),
                )
    groups = cluster.groups if cluster and cluster.is_created else []
    if limits.max_pods is not None:
        shares = [(group.ceiling, group) for group in groups]
        yield from _total(shares, "maxPods", limits.max_pods, lambda count: f"{count} pods")
    for pattern, quantity in limits.resources.items():
        yield from _resource(resource, groups, pattern, parse_quantity(quantity) or 0)


def _resource(resource: Resource, groups: list[Group], pattern: str, most: int) -> Problems:
    def matched(request: Amounts) -> int:
        return sum(amount for name, amount in request.items() if fnmatchcase(name, pattern))

    shares: list[_Share] = [(g.ceiling * matched(group_request(g)), g) for g in groups]
    # KubeRay's own submitter is small, and the author has no say in it.
    if submitter := own_submitter(resource):
        shares.append((matched(pod_request(submitter.spec)), submitter.path))
    setting = f"resources[{pattern}]"
    return _total(shares, setting, most, lambda n: f"{format_quantity(n, pattern)} {pattern}")


def _total(
    shares: Sequence[_Share], setting: str, most: int, in_words: Callable[[int], str]
) -> Problems:
    if (total := sum(amount for amount, _ in shares)) <= most:
        return
    largest = max(shares, key=lambda share: share[0])[1]
    hint = f"The policy's limits.{setting} allows {in_words(most)}."
    if not isinstance(largest, Group):
        path, message = largest, f"brings the job to {in_words(total)}"
    elif largest.is_head:
        path, message = largest.path, f"brings the cluster to {in_words(total)}"
    elif largest.unbounded:
        path, message = (*largest.path, "maxReplicas"), "is not set, so the cluster has no ceiling"
    else:
        held_up, autoscaling = largest.replicas < largest.min_replicas, largest.cluster.autoscaling
        field = "maxReplicas" if autoscaling else "minReplicas" if held_up else "replicas"
        path, message = (*largest.path, field), f"lets the cluster reach {in_words(total)}"
    yield Problem(path, message, hint, breach=(setting, total))
