"""What an API server with raygate's webhooks would do with a request: mutate, then validate."""

from dataclasses import replace
from typing import NamedTuple

from webhook.admission.clusters import mutate
from webhook.admission.request import Request
from webhook.admission.severity import fails_schema, lowered
from webhook.admission.source_findings import Source, with_source_findings
from webhook.admission.validate import validate
from webhook.base.findings import Finding
from webhook.base.objects import Obj, dig
from webhook.ray.views import Resource, labels
from webhook.rules.ruleset import RuleSet

# An update cannot change these, so the API server fills them in from the stored object.
_SET_BY_SERVER = ("uid", "creationTimestamp", "deletionTimestamp")
_ONLY_AUDITS = "an error, but the policy's mode is audit"


class DryRun(NamedTuple):
    request: Request
    """As the validating webhook would get it."""
    findings: list[Finding]

    @property
    def obj(self) -> Obj:
        """The object with raygate's mutations, whether or not it is denied."""
        return self.request.obj

    @property
    def denied(self) -> bool:
        return any(each.is_error for each in self.findings)

    @property
    def resource(self) -> Resource:
        return self.request._replace(stored=is_stored(self.obj)).view(self.obj)[0]


def dry_run(request: Request, source: Source | None = None, rules: RuleSet | None = None) -> DryRun:
    """The old object may be a stored one, or the manifest that it was created from."""
    normal, faults = request.normalise(request.obj)
    obj, old = request.obj if faults else normal, request.old
    if old is not None:
        old = old if is_stored(old) else _created(request._replace(obj=old, old=None))
        metadata = dig(old, "metadata")
        if kept := {key: value for key in _SET_BY_SERVER if (value := dig(metadata, key))}:
            obj = obj | {"metadata": obj["metadata"] | kept}
    request = request._replace(obj=obj, old=old, normal=None if faults else normal)
    if not request.stored:
        request = request._replace(obj=mutate(request))
    findings = validate(request, rules)
    if request.settings.mode == "audit":
        findings = [
            each if fails_schema(each) else lowered(each, _ONLY_AUDITS) for each in findings
        ]
    if source:
        findings = with_source_findings(findings, request, normal, source)
    return DryRun(request, findings)


def audit(request: Request) -> list[Finding]:
    """The errors that would deny the object if it were created now, whatever the mode.

    A stored RayCluster keeps the scheduling that raygate has recorded for it. Any other, such as
    one created in audit mode, gets the scheduling and the defaults of the policy.
    """
    enforcing = replace(request.settings, mode="enforce")
    is_decided = _has_record(request.obj) and bool(dig(request.obj, "metadata", "uid"))
    result = dry_run(request._replace(settings=enforcing, stored=is_decided))
    return [each for each in result.findings if each.is_error]


def is_stored(obj: Obj) -> bool:
    """Whether it was read from a cluster, so that its scheduling has been decided."""
    return bool(dig(obj, "metadata", "uid")) or _has_record(obj)


def _has_record(obj: Obj) -> bool:
    return bool(dig(obj, "metadata", "annotations", labels.SCHEDULING_RECORD))


def _created(request: Request) -> Obj:
    """The object as a create would store it.

    If it has faults, the CRD's defaults are left out, since they could hide one from the ratchet.
    """
    normal, faults = request.normalise(request.obj)
    return mutate(request if faults else request._replace(obj=normal))
