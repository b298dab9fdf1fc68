"""Judges a cluster that already exists by today's rules and policy."""

from webhook.admission import audit
from webhook.findings import Finding, Severity
from webhook.objects import Obj
from webhook.paths import render_path
from webhook.policy import Settings
from webhook.reconcile.actions import Notice


def violations_of(stored: Obj, settings: Settings) -> dict[str, Notice]:
    """One notice for each rule that would refuse the cluster, by the rule's name."""
    errors: dict[str, list[Finding]] = {}
    for finding in audit(stored, settings):
        if finding.severity is Severity.ERROR:
            errors.setdefault(finding.rule, []).append(finding)
    return {rule: _notice(*findings) for rule, findings in errors.items()}


def _notice(first: Finding, *others: Finding) -> Notice:
    more = f" (and {len(others)} more like it)" if others else ""
    what = f"{render_path(first.path)} {first.message.rstrip('.')}{more}"
    return Notice("RuleViolation", f"[{first.rule}] {what}. {first.hint}")
