"""What goes wrong under Volcano alone."""

from webhook.ray.views import Cluster, labels
from webhook.rules.rule import (
    ERROR,
    WARNING,
    Problem,
    Problems,
    cluster_rule,
    gang_rule,
)
from webhook.schedulers.protocol import Placement
from webhook.schedulers.volcano import (
    TIER_NUMBER,
    TOPOLOGY_MODE,
    TOPOLOGY_MODES,
    TOPOLOGY_TIER,
    volcano,
)

_CHOSEN = "policy: {scheduler: {default: volcano}}\n"


@gang_rule(
    "volcano-surplus-pods",
    WARNING,
    reason="Volcano may try workers above the minimum before the head. If they take the room that "
    "it needs, the gang stays pending although its minimum would fit.",
    fix="Leave replicas out, or set it to minReplicas: the autoscaler adds the rest.",
    failing=_CHOSEN + "cluster: {enableInTreeAutoscaling: true}\nworker: {replicas: 3}",
    passing=_CHOSEN + "cluster: {enableInTreeAutoscaling: true}\nworker: {replicas: null}",
    when=[volcano.name],
)
def surplus_pods(gang: Placement) -> Problems:
    for group in gang.groups_with_surplus:
        message = f"can make the gang wait for {group.desired_pods} pods, not {group.floor}"
        yield Problem((*group.path, "replicas"), message)


@cluster_rule(
    "volcano-network-topology",
    ERROR,
    reason="Volcano's PodGroup takes a topology mode of `hard` or `soft`, and a whole number as "
    "the highest tier.",
    fix=f"Set {TOPOLOGY_MODE} to hard or soft, and the tier to a number in quotes.",
    failing=_CHOSEN + f"metadata: {{labels: {{{TOPOLOGY_MODE}: strict}}}}",
    passing=_CHOSEN + f"metadata: {{labels: {{{TOPOLOGY_MODE}: hard}}}}",
)
def network_topology(cluster: Cluster) -> Problems:
    mode, tier = cluster.labels.get(TOPOLOGY_MODE), cluster.labels.get(TOPOLOGY_TIER)
    if mode is None and tier is None:
        return
    settings = cluster.settings
    chosen = cluster.labels.get(labels.SCHEDULER) or settings.scheduler.default
    certain = (settings.kuberay.batch_scheduler or chosen) == volcano.name
    mode_path, tier_path = (("metadata", "labels", key) for key in (TOPOLOGY_MODE, TOPOLOGY_TIER))
    if mode is None:
        yield Problem(tier_path, "has no effect without the mode label", certain=False)
        return
    if mode not in TOPOLOGY_MODES:
        yield Problem(mode_path, f'is "{mode}", which Volcano refuses', certain=certain)
    if tier is not None and not TIER_NUMBER.fullmatch(tier):
        yield Problem(tier_path, f'is "{tier}", not a whole number', certain=certain)
