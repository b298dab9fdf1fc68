"""Which nodes the scheduler would consider for a pod, and how much room they have."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from webhook.base.objects import Obj, dig
from webhook.k8s.quantity import UNIT, parse_quantity
from webhook.k8s.requests import Amounts, add_to, pod_request
from webhook.k8s.selectors import holds, selects

REQUIRED_AFFINITY = ("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
CORDONED = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}


@dataclass(slots=True)
class Node:
    """Far smaller than the object, since a cluster has thousands."""

    name: str
    labels: dict[str, str]
    taints: list[Obj]
    allocatable: Amounts
    used: dict[int, Amounts] = field(default_factory=dict)
    """By the priority of the pods that use it."""

    @classmethod
    def of(cls, obj: Obj) -> "Node":
        cordon = [CORDONED] if dig(obj, "spec", "unschedulable") else []
        return cls(
            obj["metadata"]["name"],
            obj["metadata"].get("labels", {}),
            [*cordon, *(dig(obj, "spec", "taints") or ())],
            amounts_of(dig(obj, "status", "allocatable")),
        )

    def hold(self, pod_spec: Obj) -> None:
        add_to(self.used.setdefault(pod_spec.get("priority", 0), {}), room_for(pod_spec))

    def room_at(self, priority: int) -> Amounts:
        """What a pod of this priority can have, if it preempts all that it may."""
        room = dict(self.allocatable)
        for level, used in self.used.items():
            if level >= priority:
                add_to(room, used, times=-1)
        return room


def amounts_of(quantities: Obj | None) -> Amounts:
    return {name: parse_quantity(text) or 0 for name, text in (quantities or {}).items()}


def room_for(pod_spec: Obj) -> Amounts:
    """A pod's request, and its place among the node's `pods`."""
    return pod_request(pod_spec) | {"pods": UNIT}


def occupies_node(pod: Obj) -> bool:
    ended = dig(pod, "status", "phase") in ("Succeeded", "Failed")
    return bool(pod["spec"].get("nodeName")) and not ended


def has_name(node: Node, pod_spec: Obj) -> bool:
    return pod_spec.get("nodeName", "") in ("", node.name)


def has_labels(node: Node, pod_spec: Obj) -> bool:
    return selects({"matchLabels": pod_spec.get("nodeSelector", {})}, node.labels)


def has_affinity(node: Node, pod_spec: Obj) -> bool:
    terms = dig(pod_spec, *REQUIRED_AFFINITY, "nodeSelectorTerms")
    return terms is None or any(_meets(node, term) for term in terms)


def _meets(node: Node, term: Obj) -> bool:
    on_labels, on_fields = term.get("matchExpressions", ()), term.get("matchFields", ())
    return (
        bool(on_labels or on_fields)
        and all(holds(each, node.labels) for each in on_labels)
        and all(holds(each, {"metadata.name": node.name}) for each in on_fields)
    )


def repelling_taint(taints: Iterable[Obj], pod_spec: Obj) -> Obj | None:
    # A pod that names its node passes no scheduler, and the kubelet minds only NoExecute.
    effects = ("NoExecute",) if pod_spec.get("nodeName") else ("NoSchedule", "NoExecute")
    tolerations = pod_spec.get("tolerations", ())
    for taint in taints:
        if taint["effect"] in effects and not any(_tolerates(each, taint) for each in tolerations):
            return taint
    return None


def _tolerates(toleration: Obj, taint: Obj) -> bool:
    if any(toleration.get(key, "") not in ("", taint[key]) for key in ("key", "effect")):
        return False
    compares = toleration.get("operator", "") in ("", "Equal")
    return not compares or toleration.get("value", "") == taint.get("value", "")


def is_open_to(node: Node, pod_spec: Obj) -> bool:
    """Everything but size."""
    return (
        has_name(node, pod_spec)
        and has_labels(node, pod_spec)
        and has_affinity(node, pod_spec)
        and not repelling_taint(node.taints, pod_spec)
    )


def spell_taint(taint: Obj) -> str:
    value = f"={taint['value']}" if taint.get("value") else ""
    return f"{taint['key']}{value}:{taint['effect']}"
