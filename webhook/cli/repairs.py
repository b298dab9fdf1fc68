"""Decides which of the edits that findings carry are safe to make."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from webhook.base.findings import Edits, Finding, RenameKey, SetValue, Severity
from webhook.cli.manifests import Manifest
from webhook.yamlreader.rewrite import Splice, edited, splice_for

Judge = Callable[[Manifest], list[Finding]]

# Repairs that fail together are tried one by one, at the cost of a review each.
_MOST_TRIALS = 50


def splices_of(manifest: Manifest, edits: Edits) -> list[Splice]:
    """All of them as changes to the file's text, or none."""
    if not edits or manifest.file.origin.build or manifest.is_template:
        return []
    splices = [splice_for(manifest.document, each, manifest.file.line) for each in edits]
    return [each for each in splices if each] if all(splices) else []


def with_safe_edits(manifest: Manifest, findings: list[Finding], judge: Judge) -> list[Finding]:
    """A finding keeps its edits if they can be written, make it go, and bring no new error."""
    if not any(each.edits for each in findings):
        return findings
    errors = {_identity(each) for each in judge(manifest) if each.severity is Severity.ERROR}

    def objections(repairs: dict[Finding, Edits]) -> list[Finding]:
        splices = splices_of(manifest, tuple(edit for each in repairs.values() for edit in each))
        if not splices or len({(each.line, each.column) for each in splices}) < len(splices):
            return list(repairs)
        value = edited(manifest.obj, (each.edit for each in splices))
        after = judge(manifest._replace(document=manifest.document._replace(value=value)))
        mended = set(map(_identity, repairs))
        return [
            each
            for each in after
            if _identity(each) in mended
            or (each.severity is Severity.ERROR and _identity(each) not in errors)
        ]

    safe = {each: each.edits for each in findings if splices_of(manifest, each.edits)}
    if objections(safe):
        candidates, safe = list(safe)[:_MOST_TRIALS], {}
        for each in candidates:
            new = objections(safe | {each: each.edits})
            edits = (*each.edits, *_under_renamed_keys(each.edits, new))
            if not new or (edits != each.edits and not objections(safe | {each: edits})):
                safe[each] = edits
    return [replace(each, edits=safe.get(each, ())) for each in findings]


def _under_renamed_keys(edits: Edits, revealed: list[Finding]) -> Iterator[SetValue | RenameKey]:
    """What a misspelt key holds is judged only once it is renamed, and may need mending too."""
    for rename in (each for each in edits if isinstance(each, RenameKey)):
        depth, renamed = len(rename.path), (*rename.path[:-1], rename.name)
        for edit in (edit for each in revealed for edit in each.edits):
            if edit.path[:depth] == renamed:
                yield replace(edit, path=(*rename.path, *edit.path[depth:]))


def _identity(finding: Finding) -> object:
    return finding.rule, finding.path, finding.inside
