"""What `raygate audit` finds: the resources that break each rule, in each namespace."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from webhook import admission
from webhook.admission.ratchet import KnownErrors
from webhook.base.findings import Finding
from webhook.base.objects import Obj, as_list, dig
from webhook.base.paths import render_path
from webhook.base.redaction import without_values
from webhook.policy import Policy
from webhook.ray.views import API_GROUP
from webhook.rules.basics.schema import undecodable_value


class Breach(NamedTuple):
    namespace: str
    rule: str
    change: str
    """`new` or `lifted` against an earlier policy, else empty."""
    kind: str
    name: str
    path: str
    message: str


class _Key(NamedTuple):
    namespace: str
    kind: str
    name: str
    uid: str


class Audit:
    """Keeps only names and breaches, so that any number of resources can pass through."""

    def __init__(self, policy: Policy, earlier: Policy | None) -> None:
        self.policy, self._earlier = policy, earlier
        self.compares = earlier is not None
        self.matches_labels = policy.matches_labels or bool(earlier and earlier.matches_labels)
        self._seen: set[_Key] = set()
        self._judged: list[tuple[_Key | None, list[Breach]]] = []
        """For each resource: the Ray resource that owns it, and its own breaches."""

    def add(self, obj: Obj, namespace: str, labels: Mapping[str, str], *, accepted: bool) -> None:
        """An `accepted` object was read from a cluster."""

        def errors_under(policy: Policy) -> list[Finding]:
            settings = policy.for_namespace(namespace, labels)
            return admission.audit(
                admission.Request(obj, None, namespace, settings, accepted=accepted)
            )

        now = errors_under(self.policy)
        changes = {"": now}
        if self._earlier:
            before = errors_under(self._earlier)
            changes = {"new": _only_in(now, before), "lifted": _only_in(before, now)}
        name = str(dig(obj, "metadata", "name") or dig(obj, "metadata", "generateName") or "")
        self._seen.add(_Key(namespace, obj["kind"], name, str(dig(obj, "metadata", "uid") or "")))
        breaches = [
            Breach(
                without_values(namespace),
                each.rule,
                change,
                obj["kind"],
                without_values(name),
                render_path(each.path),
                each.message,
            )
            for change, findings in changes.items()
            for each in findings
        ]
        self._judged.append((_owner(obj, namespace), breaches))

    @property
    def resources(self) -> int:
        return sum(1 for _ in self._reported())

    @property
    def breaches(self) -> list[Breach]:
        return [each for breaches in self._reported() for each in breaches]

    def _reported(self) -> Iterator[list[Breach]]:
        """A child is reported through its owner, unless KubeRay cannot decode it."""
        for owner, breaches in self._judged:
            # An owner that was read from a file has no UID.
            if owner is None or self._seen.isdisjoint({owner, owner._replace(uid="")}):
                yield breaches
            elif own := [each for each in breaches if each.rule == undecodable_value.name]:
                yield own

    @property
    def hurts(self) -> bool:
        return any(each.change != "lifted" for each in self.breaches)

    def count(self, change: str) -> int:
        return len({(b.namespace, b.kind, b.name) for b in self.breaches if b.change == change})


def _only_in(findings: list[Finding], others: list[Finding]) -> list[Finding]:
    known = KnownErrors(others)
    return [each for each in findings if not known.claim(each)]


def _owner(obj: Obj, namespace: str) -> _Key | None:
    for each in as_list(dig(obj, "metadata", "ownerReferences")):
        is_of_ray = str(dig(each, "apiVersion")).startswith(f"{API_GROUP}/")
        if is_of_ray and each.get("kind") != obj["kind"]:
            return _Key(namespace, *(str(each.get(key)) for key in ("kind", "name", "uid")))
    return None
