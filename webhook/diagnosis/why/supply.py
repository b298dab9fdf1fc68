"""What a running cluster can give one demand: on the nodes it has, and on those it could add.

A label selector, and a request for one particular node, become resources that only the matching
nodes have. The one model of placement then judges them too.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from math import inf

from webhook.diagnosis.why.evidence import ClusterEvidence
from webhook.diagnosis.why.node_labels import NODE_ID, Selector
from webhook.diagnosis.why.ray_nodes import differences, membership
from webhook.diagnosis.why.ray_state import Bundle, Demand, RayNode
from webhook.ray.views import Group
from webhook.ray.workload.capacity import ACCELERATOR_TYPE, NodeCapacity, node_capacity_of
from webhook.ray.workload.placement import Amounts, Nodes, copies_on

LABEL, NODE = "label ", "the node "
HEAD_NODE = f"{NODE}__internal_head__"
# Serve limits replicas on a node with these, and every node has one of each.
_IMPLICIT = "node:__internal_implicit_resource_"


class Supply:
    def __init__(self, run: ClusterEvidence, demand: Demand) -> None:
        self.cluster = run.cluster
        self.demand = demand
        self.bundles = [_as_amounts(bundle) for bundle in demand.bundles]
        self._names = sorted({name for bundle in self.bundles for name in bundle})
        members, strangers = membership(run)
        self._all = self._counted([*strangers, *(each.node for each in members if each.node)])
        self._strangers = self._counted(strangers)
        # A node that differs from its spec counts as the pod that would replace it.
        self._nodes: dict[Group, list[RayNode]] = {group: [] for group in run.cluster.groups}
        for group, _, node in members:
            if node and not differences(group, node):
                self._nodes[group].append(node)
        self._kept = {group: self._counted(nodes) for group, nodes in self._nodes.items()}
        self.new_pod = {group: self._of_new_pod(group) for group in run.cluster.groups}
        self.largest = {group: group.ceiling for group in run.cluster.groups}

    def fits_now(self) -> bool:
        """On today's nodes, if nothing else ran on them."""
        return self._fits_on(self._all)

    def fits(self, pods: Mapping[Group, int]) -> bool:
        """If each group had at least this many pods."""
        nodes = [each for group in pods for each in self.nodes_of(group, pods[group])]
        return self._fits_on([*self._strangers, *nodes])

    def nodes_of(self, group: Group, pods: int) -> Nodes:
        return [*self._kept[group], (max(0, pods - len(self._nodes[group])), self.new_pod[group])]

    def pods_needed(self) -> dict[Group, int]:
        """The groups that must pass their limit, each with its fewest pods. Empty if none helps."""
        more = len(self.bundles)
        pods = self.largest | {group: group.ceiling + more for group in self.cluster.workers}
        if not self.fits(pods):
            return {}
        # What is shrunk last takes the growth: a group that has pods, and no GPUs to waste.
        for group in sorted(self.cluster.workers, key=self.preference, reverse=True):
            counts = range(group.ceiling, pods[group] + 1)
            pods[group] = counts[
                bisect_left(counts, True, key=lambda n: self.fits(pods | {group: n}))
            ]
        return {group: count for group, count in pods.items() if count > group.ceiling}

    def preference(self, group: Group) -> tuple[bool, ...]:
        """Sorts first the group that a person would rather change."""
        wastes_gpus = "GPU" not in self._names and node_capacity_of(group).amount("GPU") > 0
        return group.is_head, group.suspended, wastes_gpus, not group.ceiling

    def _fits_on(self, nodes: Nodes) -> bool:
        strategies = self.demand.strategies or ("PACK",)
        return any(copies_on(nodes, self.bundles, each) >= 1 for each in strategies)

    def _counted(self, nodes: list[RayNode]) -> Nodes:
        sizes = Counter(tuple(_on_node(name, node) for name in self._names) for node in nodes)
        return [
            (count, NodeCapacity(dict(zip(self._names, size, strict=True)), 0))
            for size, count in sizes.items()
        ]

    def _of_new_pod(self, group: Group) -> NodeCapacity:
        """A node that the group has shows what the manifest cannot, such as its kind of GPU."""
        sibling = next(iter(self._nodes[group]), None)
        amounts = {name: _on_new_pod(name, group, sibling) for name in self._names}
        return NodeCapacity(amounts, 0)


def selector_in(name: str) -> Selector | None:
    return Selector.parse(name.removeprefix(LABEL)) if name.startswith(LABEL) else None


def pinned_node(name: str) -> str:
    """The node that this asks for by its address or id, which no new pod can have."""
    selector = selector_in(name)
    if selector and selector.key == NODE_ID and not selector.is_negated:
        return NODE + " or ".join(selector.values)
    return name if name.startswith(NODE) and name != HEAD_NODE else ""


def _as_amounts(bundle: Bundle) -> Amounts:
    amounts = {
        re.sub("^node:", NODE, name): amount
        for name, amount in bundle.unit_resources.items()
        if amount > 0 and not name.startswith(_IMPLICIT)
    }
    selector = bundle.label_selector or {}
    return amounts | {f"{LABEL}{key}={value}": 1 for key, value in selector.items()}


def _on_node(name: str, node: RayNode) -> float:
    if selector := selector_in(name):
        return inf if selector.matches(node.labels or {}) else 0
    return node.resources_total.get(re.sub(f"^{NODE}", "node:", name), 0)


def _on_new_pod(name: str, group: Group, sibling: RayNode | None) -> float:
    """What Ray finds out only once it runs is taken to be there, unless a sibling shows it."""
    capacity, selector = node_capacity_of(group), selector_in(name)
    if name.startswith(NODE):
        return float(name == HEAD_NODE and group.is_head)
    if selector and selector.key == NODE_ID:
        return inf if selector.is_negated else 0
    if sibling:
        return _on_node(name, sibling)
    if selector:
        return inf if selector.may_match_pod_of(group) else 0
    if name.startswith(ACCELERATOR_TYPE) and name not in capacity.stated:
        return inf if capacity.amount("GPU") else capacity.others
    return capacity.amount(name)
