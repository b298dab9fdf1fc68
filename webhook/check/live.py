"""`--live`: the offline verdicts, plus what the cluster has to say."""

from dataclasses import replace
from typing import NamedTuple

from webhook import admission
from webhook.check.checker import Checked, as_sent, source_of
from webhook.check.report import Report, Verdict, locate, without_repeats
from webhook.check.run import CheckRun
from webhook.diagnosis.preflight import preflight
from webhook.k8s.kinds import Kind
from webhook.k8s.names import is_dns_label
from webhook.live.dry_run import try_out
from webhook.live.for_rules import stored_version
from webhook.live.inputs import assume
from webhook.live.reader import Reader
from webhook.live.stored import after_apply, running_clusters
from webhook.live.webhook_verdict import NoVerdictError, denials
from webhook.ray.views import API_GROUP, Cluster


class OldVersionError(Exception):
    """The user may not read the resource that a manifest would update."""


class Planned(NamedTuple):
    checked: Checked
    running: list[Cluster] | None


def live_report(run: CheckRun, reader: Reader, asks_webhook: bool) -> Report:
    report, checked, others = run.loaded()
    assume(reader.snapshot, (each.obj for each in others), reader.namespace)
    return _tried_out(report, checked, report.verdicts[report.policies :], reader, asks_webhook)


def live_plan(run: CheckRun, reader: Reader, asks_webhook: bool) -> tuple[Report, list[Planned]]:
    """Judges each manifest as an update of what the cluster has under its name."""
    report, checked, others = run.loaded()
    assume(reader.snapshot, (each.obj for each in others), reader.namespace)
    planned = [_as_update(reader, each) for each in checked]
    checked = [each.checked for each in planned]
    verdicts = list(without_repeats(each.verdict for each in checked))
    return _tried_out(report, checked, verdicts, reader, asks_webhook), planned


def _as_update(reader: Reader, checked: Checked) -> Planned:
    manifest, result, verdict = checked
    if not _can_be_asked_about(checked) or not manifest.text("metadata", "name"):
        return Planned(checked, None)
    if (stored := stored_version(reader, result.resource)) is None:
        kind = Kind(f"{API_GROUP}/v1", verdict.kind)
        snapshot = reader.snapshot
        if not (snapshot.lacks(kind, verdict.namespace, verdict.name) or snapshot.lacks_kind(kind)):
            raise OldVersionError(f"you may not get {verdict.subject}; pass it with --old instead")
        return Planned(checked, None)
    applied = after_apply(stored, as_sent(manifest, verdict.namespace))
    request = result.request._replace(obj=applied, old=stored)
    result = admission.dry_run(request, source_of(manifest))
    verdict = verdict._replace(findings=locate(manifest, result.findings))
    running = running_clusters(reader, stored, request.settings)
    return Planned(Checked(manifest, result, verdict), running)


def _tried_out(
    report: Report,
    checked: list[Checked],
    verdicts: list[Verdict],
    reader: Reader,
    asks_webhook: bool,
) -> Report:
    if asks_webhook:
        verdicts = [_with_denials(reader, *each) for each in zip(checked, verdicts, strict=True)]
    tried = [_tried(reader, *each) for each in zip(checked, verdicts, strict=True)]
    return replace(report, verdicts=[*report.verdicts[: report.policies], *tried])


def _with_denials(reader: Reader, checked: Checked, verdict: Verdict) -> Verdict:
    """The webhook's errors come in place of what the default policy says of the same fields."""
    if not _can_be_asked_about(checked):
        return verdict
    sent = as_sent(checked.manifest, verdict.namespace)
    try:
        errors = denials(reader, sent, stored_version(reader, checked.result.resource))
    except NoVerdictError as error:
        if checked.result.denied:
            return verdict  # It fails whatever the policy says.
        message = f"cannot tell whether the policy allows {verdict.subject}: {error}"
        raise NoVerdictError(message) from error
    said = {(each.rule, each.path) for each in errors}
    kept = [each for each in verdict.findings if (each.finding.rule, each.finding.path) not in said]
    return verdict._replace(findings=kept).with_more(locate(checked.manifest, errors))


def _tried(reader: Reader, checked: Checked, verdict: Verdict) -> Verdict:
    if not _can_be_asked_about(checked):
        return verdict
    findings = preflight(try_out(reader, checked.result.resource, has_errors=checked.result.denied))
    return verdict.with_more(locate(checked.manifest, findings))


def _can_be_asked_about(checked: Checked) -> bool:
    """A template's names and sizes are not filled in yet, and a rule reports a bad namespace."""
    return not checked.manifest.is_template and is_dns_label(checked.verdict.namespace)
