"""The rules that KubeRay copies into a group's NetworkPolicy."""

from collections.abc import Iterator

from webhook.base.objects import Obj
from webhook.base.paths import FieldPath
from webhook.ray.views import Cluster
from webhook.rules.pod.checks import each, struct
from webhook.rules.pod.grammars import CIDR, LABEL_SELECTOR, PORT_NUMBER, PROTOCOL, parse_cidr, port
from webhook.rules.rule import ERROR, Problem, Problems, cluster_rule

_GATE = "policy: {kuberay: {featureGates: {RayClusterNetworkPolicy: true}}}\n"
_SELECTORS = ("podSelector", "namespaceSelector")


def _range(entry: Obj, path: FieldPath) -> Problems:
    if "endPort" not in entry:
        return
    if not isinstance(first := entry.get("port"), int):
        yield Problem((*path, "endPort"), "needs a port beside it that is a number", "Add one.")
    elif entry["endPort"] < first:
        yield Problem((*path, "endPort"), f"is below port ({first})", "Swap the two.")


def _one_kind(peer: Obj, path: FieldPath) -> Problems:
    selects = not peer.keys().isdisjoint(_SELECTORS)
    if "ipBlock" in peer and selects:
        message = "cannot be combined with a selector"
        yield Problem((*path, "ipBlock"), message, "Give it an entry of its own.")
    elif "ipBlock" not in peer and not selects:
        yield Problem(path, "names no peer", f"Add ipBlock, {' or '.join(_SELECTORS)}.")


def _exceptions(block: Obj, path: FieldPath) -> Problems:
    whole = parse_cidr(block.get("cidr", ""))
    for index, part in enumerate(map(parse_cidr, block.get("except", ()))):
        if whole and part and not (part[0] in whole and part.prefixlen > whole.prefixlen):
            hint = f"Name a smaller range inside {whole}."
            yield Problem((*path, "except", index), "is not a part of cidr", hint)


_PORTS = each(
    struct(_range, pointers=("protocol", "port"), protocol=PROTOCOL, port=port, endPort=PORT_NUMBER)
)
_PEERS = each(
    struct(
        _one_kind,
        dict.fromkeys(_SELECTORS, LABEL_SELECTOR),
        ipBlock=struct(_exceptions, {"except": each(CIDR)}, required=("cidr",), cidr=CIDR),
    )
)
_RULES = struct(
    ingressRules=each(struct({"from": _PEERS}, ports=_PORTS)),
    egressRules=each(struct(to=_PEERS, ports=_PORTS)),
)


@cluster_rule(
    "network-rule-invalid",
    ERROR,
    reason="If the API server refuses a group's NetworkPolicy, KubeRay creates the pods all the "
    "same, and they run without it.",
    fix="Correct the field.",
    failing=_GATE
    + "cluster: {networkPolicy: {head: {ingressRules: [{ports: [{protocol: tcp}]}]}}}",
    passing=_GATE
    + "cluster: {networkPolicy: {head: {ingressRules: [{ports: [{protocol: TCP}]}]}}}",
    when=["networkPolicy"],
)
def network_rule_invalid(cluster: Cluster) -> Problems:
    for rules, path in _in_use(cluster) if cluster.is_created else ():
        yield from _RULES(rules, path)


def _in_use(cluster: Cluster) -> Iterator[tuple[Obj, FieldPath]]:
    """A group's own entry takes the place of `worker`."""
    policy, path = cluster.spec["networkPolicy"], (*cluster.path, "networkPolicy")
    yield policy.get("head", {}), (*path, "head")
    entries = policy.get("workerGroups", ())
    for index, entry in enumerate(entries):
        yield entry, (*path, "workerGroups", index)
    if {group.name for group in cluster.workers} - {each.get("groupName") for each in entries}:
        yield policy.get("worker", {}), (*path, "worker")
