"""For programs."""

import json

from webhook.base.findings import Severity
from webhook.base.paths import render_path
from webhook.cli.report import Report
from webhook.cli.terminal import Screen


def render(report: Report, screen: Screen) -> str:
    findings = [
        {
            "file": verdict.file.name,
            "line": line,
            "kind": verdict.kind,
            "namespace": verdict.namespace,
            "name": verdict.name,
            "rule": finding.rule,
            "severity": finding.severity,
            "path": render_path(finding.path),
            "message": finding.message,
            "hint": finding.hint,
        }
        for verdict, (line, finding) in report.findings()
    ]
    summary = {
        "files": report.files,
        "resources": report.resources,
        "policies": report.policies,
        "skipped": report.skipped,
        "unreadable": len({each.file for each in report.unreadable}),
        "errors": report.count(Severity.ERROR),
        "warnings": report.count(Severity.WARNING),
    }
    return dump({"findings": findings, "summary": summary})


def dump(value: object) -> str:
    """All ASCII, and without the `##[` that a CI runner obeys even inside a string."""
    return json.dumps(value, indent=2).replace("##", r"#\u0023")
