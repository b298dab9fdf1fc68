"""The outcome of a run, in the terms that every output format uses."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from webhook.base.findings import Finding, Severity
from webhook.base.paths import render_path
from webhook.cli.files import File, Unreadable


def subject_of(kind: str, namespace: str, name: str) -> str:
    qualified = name if namespace in ("", "default") else f"{namespace}/{name}"
    return f"{kind} {qualified}".rstrip()


class Located(NamedTuple):
    line: int
    finding: Finding

    @property
    def statement(self) -> str:
        path = render_path(self.finding.path)
        return f"{path}: {self.finding.message}" if path else self.finding.message


class Verdict(NamedTuple):
    """What was found in one Ray resource or policy."""

    file: File
    kind: str
    namespace: str
    name: str
    findings: list[Located]

    @property
    def subject(self) -> str:
        return subject_of(self.kind, self.namespace, self.name)


@dataclass(frozen=True, slots=True)
class Report:
    verdicts: list[Verdict]
    unreadable: list[Unreadable]
    files: int
    resources: int
    policies: int
    skipped: int
    strict: bool = False

    def findings(self) -> Iterator[tuple[Verdict, Located]]:
        return ((verdict, each) for verdict in self.verdicts for each in verdict.findings)

    def count(self, severity: Severity) -> int:
        return sum(each.finding.severity is severity for _, each in self.findings())

    def fails(self, finding: Finding) -> bool:
        return self.strict or finding.severity is Severity.ERROR

    @property
    def exit_code(self) -> int:
        if self.unreadable:
            return 2
        return int(any(self.fails(each.finding) for _, each in self.findings()))
