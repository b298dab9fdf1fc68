"""`limits`, at the largest size that a cluster can reach."""

from collections.abc import Callable

from webhook.k8s.quantity import format_quantity, parse_quantity
from webhook.ray.pods.size import group_request
from webhook.ray.views import Cluster, Group
from webhook.rules.rule import ERROR, Problem, Problems, cluster_rule

_TEN_PODS = "policy: {limits: {maxPods: 10}}\ncluster: {enableInTreeAutoscaling: true}\n"


@cluster_rule(
    "limit-exceeded",
    ERROR,
    reason="The policy limits one cluster's pods, hosts per replica and total requests, at the "
    "largest size that it can reach. An update may shrink a breach, but not grow it.",
    fix="Make the cluster smaller.",
    failing=_TEN_PODS + "worker: {maxReplicas: 20}",
    passing=_TEN_PODS + "worker: {maxReplicas: 9}",
)
def limit_exceeded(cluster: Cluster) -> Problems:
    limits = cluster.settings.limits
    if (most := limits.max_num_of_hosts) is not None:
        for group in cluster.workers:
            if group.num_of_hosts > most:
                yield Problem(
                    (*group.path, "numOfHosts"),
                    f"is {group.num_of_hosts}",
                    f"The policy's limits.maxNumOfHosts allows {most}.",
                    breach=(f"maxNumOfHosts {group.name}", group.num_of_hosts),
                )
    if not cluster.is_created:
        return
    if limits.max_pods is not None:
        yield from _total(cluster, "maxPods", limits.max_pods, lambda _: 1, lambda n: f"{n} pods")
    for name, quantity in limits.resources.items():
        yield from _resource(cluster, name, parse_quantity(quantity) or 0)


def _resource(cluster: Cluster, name: str, most: int) -> Problems:
    return _total(
        cluster,
        f"resources[{name}]",
        most,
        lambda group: group_request(group).get(name, 0),
        lambda nanos: f"{format_quantity(nanos, name)} {name}",
    )


def _total(
    cluster: Cluster,
    setting: str,
    most: int,
    per_pod: Callable[[Group], int],
    in_words: Callable[[int], str],
) -> Problems:
    shares = [group.ceiling * per_pod(group) for group in cluster.groups]
    if (total := sum(shares)) <= most:
        return
    largest = cluster.groups[shares.index(max(shares))]
    hint = f"The policy's limits.{setting} allows {in_words(most)}."
    if largest.is_head:
        path, message = largest.path, f"brings the cluster to {in_words(total)}"
    elif largest.unbounded:
        path, message = (*largest.path, "maxReplicas"), "is not set, so the cluster has no ceiling"
    else:
        held_up = largest.replicas < largest.min_replicas
        field = "maxReplicas" if cluster.autoscaling else "minReplicas" if held_up else "replicas"
        path, message = (*largest.path, field), f"lets the cluster reach {in_words(total)}"
    yield Problem(path, message, hint, breach=(setting, total))
