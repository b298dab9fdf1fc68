"""Every reason for which an error becomes a warning, or a warning an error."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

from webhook.base.doubt import Doubt
from webhook.base.findings import Finding, Severity
from webhook.policy.model import Limits
from webhook.policy.resolve import matches_any
from webhook.ray.views import Resource
from webhook.rules.basics.schema import undecodable_value
from webhook.rules.catalogue import BUILT_IN
from webhook.rules.findings import as_finding, is_silenced
from webhook.rules.policy.limits import limit_exceeded
from webhook.rules.rule import Problem, Rule, schema_rule
from webhook.rules.ruleset import Found


def lowered(finding: Finding, because: str) -> Finding:
    """A warning stays as it is, and so does an error where there is no reason."""
    if not (finding.is_error and because):
        return finding
    return replace(finding, severity=Severity.WARNING, lowered_because=because)


def stops_kuberay(finding: Finding) -> bool:
    """Such an error harms every namespace, so nobody can be excused from it."""
    return finding.rule == undecodable_value.name


def fails_schema(finding: Finding) -> bool:
    """The API server refuses this itself, before it asks raygate, whatever raygate's mode."""
    rule = BUILT_IN.get(finding.rule)
    is_of_schema = rule and rule.scope is schema_rule and rule.severity is Severity.ERROR
    return bool(is_of_schema) and not stops_kuberay(finding)


def under_policy(found: Found, resource: Resource) -> list[Finding]:
    """Apply the policy's `rules` and `exceptions`, and drop the warnings that are silenced."""
    graded = (_graded(rule, problem, resource) for rule, problem in found)
    return [each for each in graded if each]


def _graded(rule: Rule, problem: Problem, resource: Resource) -> Finding | None:
    finding = as_finding(rule, problem, resource.obj)
    if stops_kuberay(finding):
        return finding
    stated = resource.settings.rules.get(rule.name)
    if stated == "error" or (not stated and finding.is_error and problem.certain):
        return _with_exceptions(replace(finding, severity=Severity.ERROR), problem, resource)
    if is_silenced(rule.name, resource):
        return None
    if isinstance(problem.certain, Doubt):
        return lowered(finding, problem.certain.reason)
    if problem.certain:
        return lowered(finding, "the policy's rules make this a warning")
    return replace(finding, severity=Severity.WARNING)


def _with_exceptions(error: Finding, problem: Problem, resource: Resource) -> Finding:
    for each in resource.settings.exceptions:
        if error.rule in each.rules and matches_any(resource.name, each.match.names or ["*"]):
            beyond = error.rule == limit_exceeded.name and _beyond(each.limits, problem, resource)
            if not beyond:
                return lowered(error, f"excepted until {each.until}: {each.reason}")
            if beyond.hint != problem.hint:
                raised = beyond.hint.replace("The policy's", "Its exception's", 1)
                error = replace(error, hint=f"{problem.hint} {raised}")
    return error


def _beyond(ceiling: Limits | None, problem: Problem, resource: Resource) -> Problem | None:
    """The breach that remains under an exception's `limits`. None if the exception covers it."""
    if ceiling is None or problem.breach is None:
        return None

    def breaches(limits: Limits) -> Iterable[Problem]:
        settings = replace(resource.settings, limits=limits)
        return limit_exceeded.check(
            Resource(resource.obj, settings, resource.namespace, stored=resource.stored)
        )

    raised = breaches(ceiling.over(resource.settings.limits))
    same = (each for each in raised if each.breach == problem.breach)
    return next(chain(same, breaches(ceiling)), None)
