"""`raygate policy`, and several `--policy` files."""

import os
import subprocess
import sys

import pytest
import yaml

from tests.support.builders import manifest
from tests.support.command_line import checked, raygate, stream
from tests.support.shared import ROOT
from webhook import policyfile
from webhook.cli.policy_file import read_policy

TEAMS = ROOT / "examples/policies/three-teams.yaml"
OLD = ROOT / "tests/version_1/policy.yaml"
PRODUCTION = {"tier": "production"}


def saved(folder, name, **spec):
    policy = {"apiVersion": "raygate.io/v1beta1", "kind": "Policy", "spec": spec}
    (folder / name).write_text(yaml.safe_dump(policy))
    return folder / name


def shown(*args):
    result = raygate("policy", *args)
    assert result.exit_code == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize(
    ("namespace", "labels"),
    [("shop", PRODUCTION), ("research", {}), ("research", PRODUCTION), ("interns", {}), ("a", {})],
)
def test_what_it_prints_is_a_policy_that_gives_the_namespace_the_same(namespace, labels):
    flags = [f"--namespace-labels={key}={value}" for key, value in labels.items()]
    printed = policyfile.load({"shown": shown("-n", namespace, TEAMS, *flags).encode()})
    assert printed.settings == read_policy(TEAMS).for_namespace(namespace, labels)


def test_it_names_the_entry_and_the_file_of_each_value(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    entries = [{"match": {"names": ["a"]}, "limits": {"maxPods": 2}}]
    saved(tmp_path, "base.yaml", mode="warn", limits={"maxNumOfHosts": 4}, namespaces=entries)
    saved(tmp_path, "more.yaml", mode="audit")
    assert "    maxPods: 2  # namespaces[0]\n" in shown("-n", "a", "--policy=base.yaml")
    both = shown("-n", "a", "--policy=base.yaml", "--policy=more.yaml", "--batch-scheduler=kai")
    assert both.splitlines()[3:] == [
        "spec:",
        "  limits:",
        "    maxNumOfHosts: 4  # base.yaml",
        "    maxPods: 2  # base.yaml, namespaces[0]",
        "  mode: audit  # more.yaml",
        "  scheduler:  # a flag, or what is installed",
        "    default: kai",
    ]


def test_it_shows_nothing_of_another_team(tmp_path):
    rule = {"name": "secret", "expression": "true", "message": "is bad"}
    exception = {"rules": ["limit-exceeded"], "until": "2999-01-01", "reason": "ours"}
    file = saved(
        tmp_path,
        "policy.yaml",
        rules={"custom/secret": "warning"},
        exceptions=[
            exception | {"match": {"namespaces": ["a", "secret"]}},
            exception | {"match": {"namespaces": ["secret"]}, "reason": "secret"},
            exception | {"until": "2001-01-01", "reason": "secret"},
        ],
        namespaces=[{"match": {"names": ["secret"]}, "custom": [rule]}],
    )
    assert yaml.safe_load(shown("-n", "a", file))["spec"] == {"exceptions": [exception]}


def test_it_says_when_labels_would_matter():
    assert "Pass --namespace-labels" in raygate("policy", TEAMS).stderr


def test_migrating_keeps_the_comments_where_only_the_version_changes(tmp_path):
    text = (
        "# Ours.\napiVersion: raygate.io/v1alpha1\nkind: Policy\nspec:\n  mode: warn  # For now.\n"
    )
    (tmp_path / "old.yaml").write_text(text)
    assert shown("--migrate", tmp_path / "old.yaml") == text.replace("v1alpha1", "v1beta1")


@pytest.mark.parametrize("flag", ["--migrate", "--namespace=a"])
def test_text_stays_readable_and_inert_whatever_the_locale(tmp_path, flag):
    rule = {"name": "a", "expression": "true", "message": "zu groß 太大", "fix": "\u202e\x1b ##[é"}
    file = saved(tmp_path, "old.yaml", custom=[rule], defaults={"pod": {"labels": {"a": "b"}}})
    file.write_text(file.read_text().replace("v1beta1", "v1alpha1"))
    printed = subprocess.run(
        [sys.executable, "-m", "webhook", "policy", flag, file],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    ).stdout.decode()
    assert "message: zu groß 太大\n" in printed
    assert r'fix: "\u202e\e ##\x5bé"' in printed
    assert yaml.safe_load(printed)["spec"]["custom"] == [rule]


def test_a_migrated_file_means_the_same_and_draws_no_warning(tmp_path):
    assert [each["rule"] for each in checked(OLD)["findings"]] == ["policy-drops-setting"]
    (tmp_path / "new.yaml").write_text(shown("--migrate", "--policy", OLD))
    assert checked(tmp_path / "new.yaml")["findings"] == []
    old, new = read_policy(OLD), read_policy(tmp_path / "new.yaml")
    assert old.for_namespace("dev-a", PRODUCTION) == new.for_namespace("dev-a", PRODUCTION)
    assert new.for_namespace("dev-a", PRODUCTION).mode == "enforce"


def test_every_file_counts_from_flags_and_from_the_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, "a.yaml", limits={"maxPods": 1})
    saved(tmp_path, "b.yaml", images={"allowed": []})

    def broken(*flags):
        return {each["rule"] for each in checked(*flags, "-", stdin=stream(manifest()))["findings"]}

    assert broken("--policy=a.yaml", "--policy=b.yaml") == {"limit-exceeded", "image-not-allowed"}
    (tmp_path / ".raygate.yaml").write_text("policy: [a.yaml, b.yaml]\n")
    assert broken() == {"limit-exceeded", "image-not-allowed"}
    assert broken("--policy=a.yaml") == {"limit-exceeded"}


def test_check_refuses_a_second_policy_in_a_file_as_the_loader_does(write):
    document = {"apiVersion": "raygate.io/v1beta1", "kind": "Policy", "spec": {}}
    both = write("both.yaml", document, dict(document, spec={"mode": "warn"}))
    checked, loaded = raygate("check", both), raygate("policy", "--policy", both)
    assert (checked.exit_code, loaded.exit_code) == (1, 2)
    for said in (checked.stdout, loaded.stderr):
        assert "both.yaml:5" in said
        assert "this is a second Policy" in said
