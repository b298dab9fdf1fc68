"""What was read from a cluster. Not knowing of an object is not knowing that there is none."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from webhook.base.objects import Obj, dig
from webhook.k8s.kinds import Kind

Shelf = tuple[str, str, str]
"""An API group, a kind and a namespace. The version is left out: any that is served will do."""


@dataclass(slots=True)
class Snapshot:
    """A namespace of "" holds the objects that have none."""

    _objects: dict[Shelf, dict[str, Obj | None]] = field(default_factory=dict)
    _listed: set[Shelf] = field(default_factory=set)
    _unserved: set[tuple[str, str]] = field(default_factory=set)

    def get(self, kind: Kind, namespace: str, name: str) -> Obj | None:
        return self._objects.get(_shelf(kind, namespace), {}).get(name)

    def all(self, kind: Kind, namespace: str = "") -> list[Obj]:
        return [obj for obj in self._objects.get(_shelf(kind, namespace), {}).values() if obj]

    def everywhere(self, kind: Kind) -> list[Obj]:
        shelves = [shelf for shelf in self._objects if shelf[:2] == (kind.group, kind.name)]
        return [obj for _, _, namespace in shelves for obj in self.all(kind, namespace)]

    def knows(self, kind: Kind, namespace: str, name: str) -> bool:
        shelf = _shelf(kind, namespace)
        return name in self._objects.get(shelf, ()) or shelf in self._listed

    def lacks(self, kind: Kind, namespace: str, name: str) -> bool:
        """Whether it is known that there is no such object."""
        return self.knows(kind, namespace, name) and not self.get(kind, namespace, name)

    def has_all(self, kind: Kind, namespace: str = "") -> bool:
        return _shelf(kind, namespace) in self._listed

    def lacks_kind(self, kind: Kind) -> bool:
        """Whether it is known that its CRD is not installed."""
        return (kind.group, kind.name) in self._unserved

    def add(self, objects: Iterable[Obj]) -> None:
        for obj in objects:
            shelf = _shelf(Kind.of(obj), dig(obj, "metadata", "namespace") or "")
            self._objects.setdefault(shelf, {})[obj["metadata"]["name"]] = obj

    def note_absent(self, kind: Kind, namespace: str, name: str) -> None:
        self._objects.setdefault(_shelf(kind, namespace), {}).setdefault(name, None)

    def note_listed(self, kind: Kind, namespace: str = "") -> None:
        self._listed.add(_shelf(kind, namespace))

    def note_unserved(self, kind: Kind) -> None:
        self._unserved.add((kind.group, kind.name))


def _shelf(kind: Kind, namespace: str) -> Shelf:
    return kind.group, kind.name, namespace
