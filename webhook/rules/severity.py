"""How grave a problem is, under the policy."""

from collections.abc import Iterable, Iterator

from webhook.base.findings import Finding, Severity
from webhook.ray.views import Resource, labels
from webhook.rules.rule import Problem, Rule
from webhook.rules.ruleset import Found


def with_severities(
    found: Iterable[tuple[Rule, Problem]], resource: Resource
) -> Iterator[tuple[Problem, Finding]]:
    """Apply the policy's severities, then drop the warnings that the author has silenced."""
    severities = resource.settings.rules
    silenced = {name.strip() for name in resource.annotations.get(labels.IGNORE, "").split(",")}
    for rule, problem in found:
        level = severities.get(rule.name) or (rule.severity if problem.certain else "warning")
        if level == "ignore" or (level == "warning" and rule.name in silenced):
            continue
        yield problem, as_finding(rule, problem, Severity(level))


def as_finding(rule: Rule, problem: Problem, severity: Severity) -> Finding:
    hint = problem.hint or rule.fix
    return Finding(
        rule.name, severity, problem.path, problem.message, hint, problem.edits, problem.inside
    )


def to_findings(found: Found, resource: Resource) -> list[Finding]:
    return [finding for _, finding in with_severities(found, resource)] if found else []
