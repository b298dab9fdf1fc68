"""Decides which of the edits that findings carry are safe to make."""

from collections.abc import Callable
from dataclasses import replace

from webhook.base.findings import Finding, Severity
from webhook.cli.manifests import Manifest
from webhook.yamlreader.rewrite import Splice, edited, splice_for

Judge = Callable[[Manifest], list[Finding]]

# Each repair is tried by a review of its own if they fail together, so their number is bounded.
_MOST_TRIALS = 50


def splices_of(manifest: Manifest, finding: Finding) -> list[Splice]:
    """All of its edits as changes to the file's text, or none."""
    if not finding.edits or manifest.file.origin.build or manifest.is_template:
        return []
    splices = [splice_for(manifest.document, each, manifest.file.line) for each in finding.edits]
    return [each for each in splices if each] if all(splices) else []


def with_safe_edits(manifest: Manifest, findings: list[Finding], judge: Judge) -> list[Finding]:
    """A finding keeps its edits if they can be written, make it go, and bring no new error."""
    if not any(each.edits for each in findings):
        return findings
    errors = {_identity(each) for each in findings if each.severity is Severity.ERROR}
    repairs = {each: splices for each in findings if (splices := splices_of(manifest, each))}

    def work(chosen: list[Finding]) -> bool:
        splices = [splice for each in chosen for splice in repairs[each]]
        if len({(each.line, each.column) for each in splices}) < len(splices):
            return False
        value = edited(manifest.obj, (each.edit for each in splices))
        after = judge(manifest._replace(document=manifest.document._replace(value=value)))
        return {_identity(each) for each in after}.isdisjoint(map(_identity, chosen)) and all(
            _identity(each) in errors for each in after if each.severity is Severity.ERROR
        )

    safe = list(repairs)
    if safe and not work(safe):
        safe = []
        for each in list(repairs)[:_MOST_TRIALS]:
            safe += [each] if work([*safe, each]) else []
    return [each if each in safe else replace(each, edits=()) for each in findings]


def _identity(finding: Finding) -> object:
    return finding.rule, finding.path, finding.inside
