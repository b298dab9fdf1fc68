"""The options of `raygate check`, as flags and in .raygate.yaml."""

import json

import jsonschema_rs
import pytest
import yaml

from tests.support.builders import manifest
from tests.support.command_line import checked, raygate, rendered, stream
from tests.support.shared import ROOT

GOOD, BAD = manifest(), manifest(worker={"numOfHosts": 0})
SMALL = [{"match": {"labels": {"tier": "small"}}, "limits": {"maxPods": 1}}]


def rules_in(report):
    return [each["rule"] for each in report["findings"]]


def test_an_empty_pipe_fails_only_if_resources_are_required():
    assert raygate("check", "-", stdin="").exit_code == 0
    result = raygate("check", "--require-resources", "-", stdin="")
    assert (result.exit_code, result.stdout.split(" in ")[0]) == (2, "Found no Ray resource")
    assert raygate("check", "--require-resources", "-", stdin=stream(GOOD)).exit_code == 0


def test_mode_overrides_the_policy_s_in_every_namespace(write, policy):
    flag = policy(mode="audit", namespaces=[{"match": {"names": ["a"]}, "mode": "warn"}])
    for namespace in "ab":
        arguments = flag, "-n", namespace, write("a.yaml", BAD)
        assert raygate("check", *arguments).exit_code == 0
        assert raygate("check", "--mode=enforce", *arguments).exit_code == 1


def test_labels_that_decide_and_are_not_given_are_asked_for(write, policy):
    arguments = policy(namespaces=SMALL), write("a.yaml", GOOD)
    (note,) = checked(*arguments)["summary"]["notes"]
    assert "labels (tier)" in note
    assert note in raygate("check", *arguments).stdout
    for labels, rules in (("a=b,tier=small", ["limit-exceeded"]), ("tier=large", [])):
        report = checked("--namespace-labels", labels, *arguments)
        assert (rules_in(report), report["summary"]["notes"]) == (rules, [])


def test_labels_that_cannot_decide_are_not_asked_for(write, policy):
    flag = policy(namespaces=[{"match": {"names": ["default"]}, "mode": "warn"}, *SMALL])
    assert checked(flag, write("a.yaml", GOOD))["summary"]["notes"] == []


def test_the_line_format(write):
    text = yaml.safe_dump(BAD)
    line = text.split("\n").index("    numOfHosts: 0") + 1
    assert raygate("check", "--format=line", write("a.yaml", text)).output == (
        f"a.yaml:{line}:5: error: spec.workerGroupSpecs[0].numOfHosts: is 0, below 1 "
        "[num-of-hosts]\n"
    )
    column = json.dumps(BAD).index('"numOfHosts"') + 1
    assert checked(write("a.json", json.dumps(BAD)))["findings"][0]["column"] == column
    assert raygate("check", "--format=line", write("a.yaml", GOOD)).output == ""


def test_the_nearest_config_holds_options_and_flags_win(write, policy, monkeypatch):
    policy(namespaces=SMALL)
    write("deploy/a.yaml", GOOD)
    write("deploy/vendor/b.yaml", BAD)
    config = "paths: deploy\npolicy: policy.yaml\nexclude: [deploy/vendor]\nformat: line\n"
    write(".raygate.yaml", config + "namespace: no\nnamespace-labels: {tier: small}\n")
    monkeypatch.chdir("deploy")
    assert raygate("check").stdout.endswith(" [limit-exceeded]\n")
    assert rules_in(checked("--namespace-labels=tier=large", ".")) == []
    assert rendered("a.yaml")[0]["metadata"]["namespace"] == "no"
    assert raygate("plan", "a.yaml").exit_code == 1


@pytest.mark.parametrize(
    ("config", "said"),
    [
        (
            "strict: true\npolicy_file: a\n",
            ":2: policy_file is not an option. Did you mean policy?",
        ),
        ("format: xml\n", ":1: format: 'xml' is not one of"),
        ("namespace: [a, b]\n", ":1: namespace takes one value"),
        ("fix: true\n", ":1: fix can be given only as a flag"),
        ("- strict\n", ":1: must be one mapping"),
        ("strict: true\nstrict: false\n", ":2: strict is written again"),
        ("exclude: *.json\n", ":1: invalid YAML"),
    ],
)
def test_a_bad_config_stops_the_run_at_its_line(write, config, said):
    write(".raygate.yaml", config)
    result = raygate("check", write("a.yaml", GOOD))
    assert result.exit_code == 2
    assert result.stderr.startswith(f".raygate.yaml{said}")


@pytest.mark.parametrize(("key", "severity"), [("numOfhosts", "error"), ("numOfHost", "warning")])
def test_only_a_slip_of_case_makes_an_unknown_field_an_error(key, severity):
    (finding,) = checked("-", stdin=stream(manifest(worker={key: 2})))["findings"]
    assert (finding["rule"], finding["severity"]) == ("unknown-field", severity)


def test_a_misspelt_name_among_the_ignored_rules_is_named():
    names = "head-memory-low, num-of-host,volcano-surplus-pods,custom/not-in-this-policy,"
    written = manifest(metadata={"annotations": {"raygate.io/ignore": names}})
    (finding,) = checked("-", stdin=stream(written))["findings"]
    assert finding["hint"] == "Did you mean num-of-hosts?"


def test_the_editor_s_schema_takes_the_examples_and_refuses_slips():
    is_valid = jsonschema_rs.Draft7Validator(json.loads(raygate("schema").stdout)).is_valid
    examples = [yaml.safe_load(each.read_text()) for each in ROOT.glob("examples/*.yaml")]
    assert all(map(is_valid, [*examples, manifest(kind="RayCronJob"), {"kind": "Pod", "spec": 1}]))
    for kind in ("RayCluster", "RayJob", "RayService", "RayCronJob"):
        for slip in ({"numOfhosts": 2}, {"replicas": "2"}, {"groupName": None}):
            assert not is_valid(manifest(kind=kind, worker=slip))
    assert not is_valid(manifest(root={"kind": "Raycluster"}))


@pytest.mark.parametrize("name", ["training", "job", "service"])
def test_an_example_is_clean(name):
    assert checked(ROOT / f"examples/{name}.yaml")["findings"] == []


def test_a_version_in_the_config_is_read_as_it_was_typed(write):
    file = write("a.yaml", manifest(worker={"labels": {"zone": "a"}}))
    write(".raygate.yaml", "kuberay-version: 1.4\n")
    assert rules_in(checked(file)) == ["field-too-new"]
    write(".raygate.yaml", "kuberay-version: 1.10\n")
    assert "field-too-new" not in rules_in(checked(file))


def test_a_custom_rule_is_described_in_sarif_and_may_be_ignored(write, policy):
    expression = "'team' in namespaceObject.metadata.labels"
    rule = {"name": "team", "expression": expression, "message": "has none", "severity": "warning"}
    flag = policy(custom=[rule])
    (run,) = json.loads(raygate("check", "--format=sarif", flag, write("a.yaml", GOOD)).stdout)[
        "runs"
    ]
    assert [each["id"] for each in run["tool"]["driver"]["rules"]] == ["custom/team"]
    assert "a custom rule reads" in checked(flag, "a.yaml")["summary"]["notes"][0]
    assert rules_in(checked(flag, "--namespace-labels=team=a", "a.yaml")) == []
    write(
        "a.yaml", manifest(metadata={"annotations": {"raygate.io/ignore": "custom/team,custom/a"}})
    )
    assert rules_in(checked(flag, "a.yaml")) == ["unknown-rule"]
