"""Every rule's own examples, through the same steps as `raygate check`."""

import re

import pytest
import yaml

from tests.support.builders import findings
from webhook.cli.examples import findings_of
from webhook.ray.resource import CLUSTER_PATHS
from webhook.rules.offline import policy_rule, written_rule
from webhook.rules.registry import all_rules

RULES = list(all_rules().values())
ONLINE = [rule for rule in RULES if rule not in (*written_rule.rules, *policy_rule.rules)]
every_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)


@every_rule
def test_the_failing_example_fails_with_the_rule_s_severity(rule):
    assert rule.severity in {each.finding.severity for each in findings_of(rule, rule.failing)}


@every_rule
def test_the_passing_example_passes(rule):
    assert findings_of(rule, rule.passing) == []


@pytest.mark.parametrize("rule", ONLINE, ids=lambda rule: rule.name)
def test_no_other_rule_denies_the_passing_example(rule):
    found = findings(**yaml.safe_load(rule.passing))
    assert [each for each in found if each.severity == "error"] == []


@every_rule
def test_a_rule_has_a_kebab_case_name_a_reason_and_a_fix(rule):
    assert re.fullmatch(r"[a-z]+(-[a-z]+)+", rule.name)
    assert rule.reason.endswith(".")
    assert rule.fix.endswith(".")


@pytest.mark.parametrize("kind", CLUSTER_PATHS)
def test_the_minimal_manifest_is_clean(kind):
    gates = {"kuberay": {"featureGates": {"RayCronJob": True}}}
    assert findings(kind=kind, policy=gates) == []
