"""Makes rules like any other of the policy's `custom` entries."""

import yaml

from webhook.base.findings import Severity
from webhook.base.paths import FieldPath, parse_path
from webhook.policy.model import CustomRule
from webhook.policyfile.custom.cel import CelScope
from webhook.policyfile.custom.expression import MOST_STEPS, answer, compile_expression
from webhook.policyfile.custom.variables import group_variable, resource_variables
from webhook.ray.views import CLUSTER_PATHS, Resource
from webhook.rules.examples import custom_examples
from webhook.rules.rule import Problem, Problems, Rule, resource_rule

FAMILY = "The policy's own"


def compile_rule(written: CustomRule) -> Rule:
    """Raises ExpressionError."""
    for_group = written.for_ == "group"
    program = compile_expression(written.expression, for_group)
    kinds, path = written.kinds or CLUSTER_PATHS, parse_path(written.path) or ()
    needs_cluster = for_group or not program.reads.isdisjoint({"cluster", "size"})

    def message(result: bool | str) -> str:
        return (
            f"cannot be judged by the policy's expression: {result}" if result else written.message
        )

    def check(resource: Resource) -> Problems:
        cluster = resource.cluster
        if resource.kind not in kinds or (needs_cluster and not cluster):
            return
        # The groups share one budget, so that no rule's time grows with the square of their number.
        scope = CelScope(resource_variables(resource), MOST_STEPS)
        if for_group and cluster:
            for group in cluster.groups:
                scope.values["group"] = group_variable(group)
                if (result := answer(program, scope)) is not True:
                    yield Problem((*group.path, *path), message(result))
        elif (result := answer(program, scope)) is not True:
            yield Problem(_in_resource(path, resource), message(result))

    return Rule(
        written.full_name,
        Severity(written.severity),
        reason=f"The policy requires `{' '.join(written.expression.split())}`.",
        fix=written.fix or "Ask the admin who wrote the policy.",
        failing=_first_example(written.failing, written),
        passing=_first_example(written.passing, written),
        check=check,
        scope=resource_rule,
        when=frozenset(),
        family=FAMILY,
    )


def _in_resource(path: FieldPath, resource: Resource) -> FieldPath:
    if path[:1] == ("cluster",):
        return (*CLUSTER_PATHS[resource.kind], *path[1:])
    return path or ("spec",)


def _first_example(examples: object, written: CustomRule) -> str:
    """The one that `raygate explain` shows."""
    fields = list(custom_examples(examples, written.kinds).values())
    return yaml.safe_dump(fields[0], sort_keys=False) if fields else ""
