"""Runs rules over a resource, and gives each problem its severity."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from webhook.findings import Finding, Severity
from webhook.ray import labels
from webhook.ray.cluster import Cluster
from webhook.ray.resource import Resource
from webhook.ray.schema import SchemaFault
from webhook.ray.templates import templates_of
from webhook.rules import registry
from webhook.rules.registry import Problem, Rule, Scope, Update
from webhook.schedulers import placement_of
from webhook.schedulers.protocol import Resize

Subject = TypeVar("Subject")
Found = list[tuple[Rule, Problem]]


def run(scope: Scope[Subject], subject: Subject) -> Found:
    return [(rule, problem) for rule in scope.rules_for(subject) for problem in rule.check(subject)]


def find_problems(resource: Resource, faults: list[SchemaFault]) -> Found:
    """`faults` are those that `normalise` found in the resource."""
    registry.all_rules()
    found = run(registry.resource_rule, resource)
    if resource.job:
        found += run(registry.job_rule, resource.job)
    if resource.kind == "RayService":
        found += run(registry.service_rule, resource)
    if resource.kind == "RayCronJob":
        found += run(registry.cron_job_rule, resource)
    if resource.cluster:
        found += _in_cluster(resource.cluster)
    found += _in_templates(resource)
    return run(registry.schema_rule, faults) + _apart_from(faults, found) if faults else found


def find_update_problems(old: Resource, new: Resource) -> Found:
    found = run(registry.update_rule, Update(old, new))
    before, after = old.cluster, new.cluster
    if before and after and not (after.embedded or before.suspended or after.suspended):
        resize = Resize(placement_of(before), placement_of(after))
        if resize.old.is_ours:
            found += run(resize.old.scheduler.resize_rule, resize)
    return found


def judge(
    found: Iterable[tuple[Rule, Problem]], resource: Resource
) -> Iterator[tuple[Problem, Finding]]:
    """Apply the policy's severities, then drop the warnings that the author has silenced."""
    severities = resource.settings.rules
    silenced = {name.strip() for name in resource.annotations.get(labels.IGNORE, "").split(",")}
    for rule, problem in found:
        level = severities.get(rule.name) or (rule.severity if problem.certain else "warning")
        if level == "ignore" or (level == "warning" and rule.name in silenced):
            continue
        hint = problem.hint or rule.fix
        yield problem, Finding(rule.name, Severity(level), problem.path, problem.message, hint)


def to_findings(found: Found, resource: Resource) -> list[Finding]:
    return [finding for _, finding in judge(found, resource)] if found else []


def _in_cluster(cluster: Cluster) -> Found:
    found = run(registry.cluster_rule, cluster)
    if cluster.autoscaling and cluster.head.containers:
        found += run(registry.autoscaler_rule, cluster)
    if (placement := placement_of(cluster)).is_ours:
        found += run(placement.scheduler.rule, placement)
    for group in cluster.groups:
        found += run(registry.group_rule, group)
        if not group.is_head:
            found += run(registry.worker_rule, group)
        if group.containers:
            found += run(registry.ray_rule, group)
            if group.customises_start:
                found += run(registry.start_rule, group)
    return found


def _in_templates(resource: Resource) -> Found:
    found: Found = []
    for template in templates_of(resource):
        here = run(registry.pod_rule, template)
        for container in template.containers:
            here += run(registry.container_rule, container)
        if here and not template.is_used:
            here = [(rule, problem._replace(certain=False)) for rule, problem in here]
        found += here
    return found


def _apart_from(faults: list[SchemaFault], found: Found) -> Found:
    """A malformed field is reported once, not again by each rule that then misses it."""
    faulty = {fault.path for fault in faults}
    return [
        (rule, problem)
        for rule, problem in found
        if not any(problem.path[:end] in faulty for end in range(1, len(problem.path) + 1))
    ]
