"""For people: each finding with its line and fix, then a summary."""

import re

from webhook.base.findings import Severity
from webhook.cli.report import Located, Report, Verdict
from webhook.cli.terminal import Screen, count

COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow"}

_LONGEST_EXCERPT = 160  # A longer line is most likely a whole document of JSON.
_PASSWORD = re.compile(r"""password["']?\s*[:=]\s*(?=\S)""", re.IGNORECASE)
_VALUE = re.compile(r"""\bvalue["']?:\s*(?=\S)""")


def render(report: Report, screen: Screen) -> str:
    return "\n\n".join([*findings(report, screen), summary(report, screen)])


def findings(report: Report, screen: Screen) -> list[str]:
    return [_finding(verdict, each, screen) for verdict, each in report.findings()]


def _finding(verdict: Verdict, located: Located, screen: Screen) -> str:
    finding = located.finding
    place = screen.style(f"{verdict.file.name}:{located.line}:", bold=True)
    title = f"{finding.severity}[{finding.rule}]"
    lines = [
        f"{place} {screen.style(title, fg=COLOURS[finding.severity], bold=True)}"
        f" {screen.style(f'in {verdict.subject}', dim=True)}",
        screen.paragraph(located.statement, "  "),
    ]
    if excerpt := _excerpt(verdict.file.line(located.line), "env" in finding.path):
        lines.append(f"  {screen.style(f'{located.line:>3} |', fg='blue')} {screen.style(excerpt)}")
    lines.append(screen.paragraph(finding.hint, "  ", label="fix: "))
    return "\n".join(lines)


def _excerpt(line: str, in_env: bool) -> str:
    """CI logs are read by more people than rendered manifests are, so secrets are cut off."""
    if len(line) > _LONGEST_EXCERPT:
        return ""
    for secret in (_PASSWORD, _VALUE) if in_env or "env" in line else (_PASSWORD,):
        if match := secret.search(line):
            line = line[: match.end()] + "***"
    return line


def summary(report: Report, screen: Screen) -> str:
    checked = [count(report.resources, "Ray resource")] if report.resources else []
    if report.policies:
        checked.append(count(report.policies, "policy", "policies"))
    files = count(report.files, "file")
    if checked:
        sentences = [f"Checked {' and '.join(checked)} in {files}: {_tally(report, screen)}."]
    else:
        sentences = [screen.style(f"Found no Ray resource in {files}.", fg="yellow")]
    if report.skipped:
        sentences.append(f"Skipped {count(report.skipped, 'document')} of another kind.")
    if unreadable := {each.file for each in report.unreadable}:
        sentences.append(
            screen.style(f"Could not read {count(len(unreadable), 'file')}.", fg="red")
        )
    return " ".join(sentences)


def _tally(report: Report, screen: Screen) -> str:
    parts = [
        screen.style(count(number, severity), fg=COLOURS[severity], bold=True)
        for severity in Severity
        if (number := report.count(severity))
    ]
    return ", ".join(parts) or screen.style("no problems", fg="green")
