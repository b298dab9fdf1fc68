"""Makes rules like any other of the policy's `custom` entries."""

from collections.abc import Callable, Sequence

import yaml

from webhook.base.findings import Severity
from webhook.base.memo import once
from webhook.base.objects import Obj
from webhook.base.paths import FieldPath, parse_path
from webhook.policy.model import CustomRule
from webhook.policyfile.custom.expression import (
    Expression,
    Values,
    compile_expression,
    size_fault,
)
from webhook.policyfile.custom.reads import Parts, only, parts_of
from webhook.policyfile.custom.variables import group_variable, resource_variables
from webhook.ray.views import CLUSTER_PATHS, Group, Resource
from webhook.rules.examples import custom_example
from webhook.rules.rule import Problem, Problems, Rule, group_rule, resource_rule

FAMILY = "The policy's own"


def compile_rules(written: Sequence[CustomRule]) -> list[Rule]:
    """Raises ExpressionError."""
    expressions = [compile_expression(each.expression, each.for_ == "group") for each in written]
    pairs = list(zip(written, expressions, strict=True))
    for_resource, for_group = _read_by_kind(pairs, "resource"), _read_by_kind(pairs, "group")

    @once
    def of_resource(resource: Resource) -> Values:
        return Values(only(for_resource[resource.kind], resource_variables(resource)))

    @once
    def shared_by_groups(resource: Resource) -> Obj:
        return only(for_group[resource.kind], resource_variables(resource))

    def for_a_group(group: Group, *, with_pod: bool) -> Values:
        resource = group.cluster.resource
        own = only(for_group[resource.kind], {"group": group_variable(group, with_pod=with_pod)})
        return Values(shared_by_groups(resource) | own)

    @once
    def of_group(group: Group) -> Values:
        return for_a_group(group, with_pod=False)

    @once
    def with_pod(group: Group) -> Values:
        return for_a_group(group, with_pod=True)

    return [_rule(*each, of_resource, of_group, with_pod) for each in pairs]


def _read_by_kind(pairs: list[tuple[CustomRule, Expression]], scope: str) -> dict[str, Parts]:
    return {
        kind: parts_of(
            chain
            for rule, expression in pairs
            if rule.for_ == scope and kind in (rule.kinds or CLUSTER_PATHS)
            for chain in expression.reads
        )
        for kind in CLUSTER_PATHS
    }


def _rule(
    written: CustomRule,
    expression: Expression,
    of_resource: Callable[[Resource], Values],
    of_group: Callable[[Group], Values],
    with_pod: Callable[[Group], Values],
) -> Rule:
    kinds, path = written.kinds or CLUSTER_PATHS, parse_path(written.path) or ()
    needs_cluster = any(chain[0] in ("cluster", "size") for chain in expression.reads)

    def failure(resource: Resource, variables: Values) -> str:
        answer = (expression.loops and _size_fault(resource)) or expression.answer(variables)
        if isinstance(answer, str):
            return f"cannot be judged by the policy's expression: {answer}"
        return "" if answer else written.message

    def check_resource(resource: Resource) -> Problems:
        applies = resource.kind in kinds and (resource.cluster or not needs_cluster)
        if applies and (message := failure(resource, of_resource(resource))):
            yield Problem(_in_resource(path, resource), message)

    def check_group(group: Group) -> Problems:
        resource = group.cluster.resource
        if resource.kind not in kinds:
            return
        # A rule about the head's pod passes each worker without one being built.
        if expression.can_wait_for_pod and not failure(resource, of_group(group)):
            return
        if message := failure(resource, with_pod(group)):
            yield Problem((*group.path, *path), message)

    for_group = written.for_ == "group"
    return Rule(
        written.full_name,
        Severity(written.severity),
        reason=f"The policy requires `{' '.join(written.expression.split())}`.",
        fix=written.fix or "Ask the admin who wrote the policy.",
        failing=_text(written.failing, written),
        passing=_text(written.passing, written),
        check=check_group if for_group else check_resource,
        scope=group_rule if for_group else resource_rule,
        when=frozenset(),
        family=FAMILY,
    )


@once
def _size_fault(resource: Resource) -> str:
    return size_fault(resource.spec)


def _in_resource(path: FieldPath, resource: Resource) -> FieldPath:
    if path[:1] == ("cluster",):
        return (*CLUSTER_PATHS[resource.kind], *path[1:])
    return path or ("spec",)


def _text(example: Obj | str | None, written: CustomRule) -> str:
    fields = custom_example(example, written.kinds)
    return "" if fields is None else yaml.safe_dump(fields, sort_keys=False)
