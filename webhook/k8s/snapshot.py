"""What was read from a cluster. Not knowing of an object is not knowing that there is none."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from webhook.base.objects import Obj, dig
from webhook.k8s.kinds import Kind
from webhook.k8s.nodes import Node

Shelf = tuple[str, str, str]
"""An API group, a kind and a namespace. The version is left out: any that is served will do."""


@dataclass(slots=True)
class Snapshot:
    """A namespace of "" holds the objects that have none or, in a list, stands for all."""

    is_whole: bool = False
    """Whether the cluster holds nothing else, as in a rule's example."""
    nodes: list[Node] | None = None
    knows_usage: bool = False
    """Whether the nodes hold every pod that runs on them."""
    _objects: dict[Shelf, dict[str, Obj | None]] = field(default_factory=dict)
    _listed: set[Shelf] = field(default_factory=set)
    _unserved: set[tuple[str, str]] = field(default_factory=set)

    def get(self, kind: Kind, namespace: str, name: str) -> Obj | None:
        return self._objects.get(_shelf(kind, namespace), {}).get(name) or None

    def all(self, kind: Kind, namespace: str = "") -> list[Obj]:
        return [obj for shelf in self._shelves(kind, namespace) for obj in shelf.values() if obj]

    def knows(self, kind: Kind, namespace: str, name: str) -> bool:
        asked = name in self._objects.get(_shelf(kind, namespace), ())
        return asked or self.has_all(kind, namespace)

    def lacks(self, kind: Kind, namespace: str, name: str) -> bool:
        """Whether it is known that there is no such object, and none is promised."""
        there = any(shelf.get(name) is not None for shelf in self._shelves(kind, namespace))
        return not there and self.knows(kind, namespace, name)

    def is_promised(self, kind: Kind, namespace: str, name: str) -> bool:
        return self._objects.get(_shelf(kind, namespace), {}).get(name) == {}

    def has_all(self, kind: Kind, namespace: str = "") -> bool:
        return self.is_whole or _shelf(kind, namespace) in self._listed

    def lacks_kind(self, kind: Kind) -> bool:
        """Whether it is known that its CRD is not installed."""
        return (kind.group, kind.name) in self._unserved

    def add(self, objects: Iterable[Obj]) -> None:
        for obj in objects:
            shelf = _shelf(Kind.of(obj), dig(obj, "metadata", "namespace") or "")
            self._objects.setdefault(shelf, {})[obj["metadata"]["name"]] = obj

    def promise(self, kind: Kind, namespace: str, name: str) -> None:
        """The object is about to be made. What it will hold is not known."""
        self._objects.setdefault(_shelf(kind, namespace), {})[name] = {}

    def note_absent(self, kind: Kind, namespace: str, name: str) -> None:
        self._objects.setdefault(_shelf(kind, namespace), {}).setdefault(name, None)

    def note_listed(self, kind: Kind, namespace: str = "") -> None:
        self._listed.add(_shelf(kind, namespace))

    def note_unserved(self, kind: Kind) -> None:
        self._unserved.add((kind.group, kind.name))

    def _shelves(self, kind: Kind, namespace: str) -> list[dict[str, Obj | None]]:
        if namespace:
            return [self._objects.get(_shelf(kind, namespace), {})]
        return [on for key, on in self._objects.items() if key[:2] == (kind.group, kind.name)]


def _shelf(kind: Kind, namespace: str) -> Shelf:
    return kind.group, kind.name, namespace
