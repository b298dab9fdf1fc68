"""An update is denied only for what it makes worse.

Otherwise a new rule or a tighter policy would stop the autoscaler, or hold a finalizer for ever.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable

from webhook.admission.severity import lowered
from webhook.base.findings import Finding
from webhook.base.objects import Obj
from webhook.ray.schema.canonical import differs
from webhook.ray.views import Resource


class KnownErrors:
    """The errors of an earlier version of an object, or those under an earlier policy."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self._amounts: dict[object, list[int]] = defaultdict(list)
        for each in findings:
            if each.is_error:
                self._amounts[each.identity].append(each.amount)

    def claim(self, finding: Finding) -> bool:
        """Whether this error was there, at least as badly. Each known error matches only once."""
        amounts = self._amounts[finding.identity] if finding.is_error else []
        for amount in amounts:
            if finding.amount <= amount:
                amounts.remove(amount)
                return True
        return False


def ratchet(findings: list[Finding], of_old: Callable[[], list[Finding]]) -> list[Finding]:
    """Lowers the errors that the old object had too. That is judged only if there is an error."""
    if not any(each.is_error for each in findings):
        return findings
    known = KnownErrors(of_old())
    return [
        lowered(each, "as before this update") if known.claim(each) else each for each in findings
    ]


def is_routine(old: Resource, new: Resource) -> bool:
    """Whether an update only changes finalizers and the like, suspends, or autoscales."""
    if (old.labels, old.annotations) != (new.labels, new.annotations):
        return False
    specs = [old.spec | {"suspend": True} if _is_safely_suspended(new) else old.spec, new.spec]
    if old.cluster and new.cluster and new.cluster.autoscaling and not new.cluster.embedded:
        for before, after in zip(old.cluster.workers, new.cluster.workers, strict=False):
            in_range = after.min_replicas <= after.replicas <= after.max_replicas
            if after.replicas != before.replicas and not in_range:
                return False
        specs = [_without_scale(spec) for spec in specs]
    return not differs({"spec": specs[0]}, {"spec": specs[1]}, new.kind, "spec")


def _is_safely_suspended(resource: Resource) -> bool:
    """As in the chart's `matchConditions`. KubeRay fails any other RayJob that is suspended."""
    spec = resource.spec
    cleans_up = spec.get("shutdownAfterJobFinishes") is True and "clusterSelector" not in spec
    return spec.get("suspend") is True and (resource.kind != "RayJob" or cleans_up)


def _without_scale(spec: Obj) -> Obj:
    unset = {"replicas": None, "scaleStrategy": None}
    return spec | {
        "workerGroupSpecs": [group | unset for group in spec.get("workerGroupSpecs", ())]
    }
