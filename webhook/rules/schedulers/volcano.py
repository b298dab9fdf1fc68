"""What goes wrong under Volcano alone."""

from webhook.base.doubt import Doubt
from webhook.ray.views import Cluster, labels
from webhook.rules.rule import (
    ERROR,
    Problem,
    Problems,
    cluster_rule,
)
from webhook.schedulers.volcano import (
    TIER_NUMBER,
    TOPOLOGY_MODE,
    TOPOLOGY_MODES,
    TOPOLOGY_TIER,
    volcano,
)

_CHOSEN = "policy: {scheduler: {default: volcano}}\n"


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
    certain = (settings.kuberay.batch_scheduler or chosen) == volcano.name or Doubt(
        "another scheduler has the cluster"
    )
    mode_path, tier_path = (("metadata", "labels", key) for key in (TOPOLOGY_MODE, TOPOLOGY_TIER))
    if mode is None:
        yield Problem(tier_path, "has no effect without the mode label", certain=False)
        return
    if mode not in TOPOLOGY_MODES:
        yield Problem(mode_path, f'is "{mode}", which Volcano refuses', certain=certain)
    if tier is not None and not TIER_NUMBER.fullmatch(tier):
        yield Problem(tier_path, f'is "{tier}", not a whole number', certain=certain)
