"""How grave a problem is, under the policy."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from webhook.base.doubt import Doubt
from webhook.base.findings import Finding, Severity
from webhook.policy.resolve import matches_any
from webhook.ray.views import Resource, labels
from webhook.rules.rule import Problem, Rule
from webhook.rules.ruleset import Found

_LOWERED = "the policy's rules make this a warning"


def with_severities(
    found: Iterable[tuple[Rule, Problem]], resource: Resource
) -> Iterator[tuple[Problem, Finding]]:
    """Apply the policy's severities, then drop the warnings that the author has silenced."""
    severities = resource.settings.rules
    silenced = {name.strip() for name in resource.annotations.get(labels.IGNORE, "").split(",")}
    for rule, problem in found:
        stated = severities.get(rule.name)
        level = stated or (rule.severity if problem.certain else "warning")
        if level == "ignore" or (level == "warning" and rule.name in silenced):
            continue
        if level == "error":
            finding, why = as_finding(rule, problem, Severity.ERROR), _exception(rule, resource)
            yield problem, as_warning(finding, why) if why else finding
        elif isinstance(problem.certain, Doubt):
            yield (
                problem,
                as_warning(as_finding(rule, problem, rule.severity), problem.certain.reason),
            )
        elif problem.certain:
            yield problem, as_warning(as_finding(rule, problem, rule.severity), _LOWERED)
        else:
            yield problem, as_finding(rule, problem, Severity.WARNING)


def as_warning(finding: Finding, why: str) -> Finding:
    """An error says why it is not one after all."""
    if finding.severity is Severity.WARNING:
        return finding
    return replace(finding, severity=Severity.WARNING, message=f"{finding.message} ({why})")


def _exception(rule: Rule, resource: Resource) -> str:
    for each in resource.settings.exceptions:
        if rule.name in each.rules and matches_any(resource.name, each.match.names or ["*"]):
            return f"excepted until {each.until}: {each.reason}"
    return ""


def as_finding(rule: Rule, problem: Problem, severity: Severity) -> Finding:
    hint = problem.hint or rule.fix
    return Finding(
        rule.name, severity, problem.path, problem.message, hint, problem.edits, problem.inside
    )


def to_findings(found: Found, resource: Resource) -> list[Finding]:
    return [finding for _, finding in with_severities(found, resource)] if found else []
