"""Runs rules over a resource, and gives each problem its severity."""

from collections.abc import Iterable
from typing import TypeVar

from webhook.findings import Finding, Severity
from webhook.ray import labels
from webhook.ray.resource import Resource
from webhook.rules import registry
from webhook.rules.registry import Problem, Rule, Scope

Subject = TypeVar("Subject")
Found = list[tuple[Rule, Problem]]


def run(scope: Scope[Subject], subject: Subject) -> Found:
    return [(rule, problem) for rule in scope.rules for problem in rule.check(subject)]


def find_problems(resource: Resource) -> Found:
    registry.all_rules()
    found = run(registry.resource_rule, resource)
    if resource.job:
        found += run(registry.job_rule, resource.job)
    if resource.kind == "RayService":
        found += run(registry.service_rule, resource)
    if resource.kind == "RayCronJob":
        found += run(registry.cron_job_rule, resource)
    if cluster := resource.cluster:
        found += run(registry.cluster_rule, cluster)
        found += run(registry.group_rule, cluster.head)
        for group in cluster.workers:
            found += run(registry.worker_rule, group)
            found += run(registry.group_rule, group)
    return found


def to_findings(found: Iterable[tuple[Rule, Problem]], resource: Resource) -> list[Finding]:
    """Apply the policy's severities, then drop the warnings that the author has silenced."""
    severities = resource.settings.rules
    silenced = {name.strip() for name in resource.annotations.get(labels.IGNORE, "").split(",")}
    findings = []
    for rule, problem in found:
        level = severities.get(rule.name) or (rule.severity if problem.certain else "warning")
        if level == "ignore" or (level == "warning" and rule.name in silenced):
            continue
        hint = problem.hint or rule.fix
        findings.append(Finding(rule.name, Severity(level), problem.path, problem.message, hint))
    return findings
