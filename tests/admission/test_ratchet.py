"""An update is denied only for what it makes worse."""

import pytest

from tests.support.builders import admit, manifest, settings_of
from tests.support.variations import with_value

GROUP = ("spec", "workerGroupSpecs", 0)
LIMITS = (*GROUP, "template", "spec", "containers", 0, "resources", "limits")
BROKEN = manifest(
    metadata={"name": "too.dotted", "finalizers": ["ray.io/cleanup"]},
    cluster={"enableInTreeAutoscaling": True},
    worker={"rayStartParams": {"num-cpus": "0.5"}},
    workerContainer={"resources": {"requests": {"cpu": "2.5"}}},
)
(BROKEN_GROUP,) = BROKEN["spec"]["workerGroupSpecs"]
(GOOD_GROUP,) = manifest(worker={"groupName": "good"})["spec"]["workerGroupSpecs"]


def errors(path, value, settings=None):
    _, found = admit(with_value(BROKEN, path, value), BROKEN, settings)
    return {each.rule for each in found if each.severity == "error"}


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ((*GROUP, "replicas"), 3),
        (GROUP, BROKEN_GROUP | {"minReplicas": 0, "maxReplicas": 0}),
        ((*GROUP, "scaleStrategy"), {"workersToDelete": ["a"]}),
        (("metadata", "finalizers"), []),
        (("metadata", "labels"), {"team": "a"}),
        (GROUP[:2], [GOOD_GROUP, BROKEN_GROUP]),
        ((*LIMITS[:-1], "requests", "cpu"), "2500m"),
    ],
)
def test_old_faults_do_not_deny(path, value):
    assert errors(path, value) == set()


@pytest.mark.parametrize(
    ("path", "value", "rules"),
    [
        ((*GROUP, "numOfHosts"), 0, {"num-of-hosts"}),
        (
            (*GROUP, "rayStartParams", "num-cpus"),
            "500m",
            {"start-value-invalid", "autoscaler-cannot-read"},
        ),
        (
            GROUP[:2],
            [BROKEN_GROUP, BROKEN_GROUP | {"groupName": "copy"}],
            {"start-value-invalid", "autoscaler-cannot-read", "resources-invalid"},
        ),
    ],
)
def test_new_faults_do(path, value, rules):
    assert errors(path, value) == rules


def test_the_autoscaler_passes_even_a_rule_that_the_policy_has_hardened():
    settings = settings_of({"rules": {"scaling-has-no-effect": "error"}, "limits": {"maxPods": 1}})
    old = with_value(BROKEN, (*GROUP, "replicas"), 3)
    _, found = admit(with_value(old, (*GROUP, "replicas"), 2), old, settings)
    assert "scaling-has-no-effect" in {each.rule for each in found}
    assert {each.severity for each in found} == {"warning"}


def test_scaling_up_a_group_that_cannot_start_is_a_new_error():
    old = manifest(worker={"replicas": 0, "minReplicas": 0}, workerContainer={"image": None})
    _, found = admit(with_value(old, (*GROUP, "replicas"), 1), old)
    assert [(each.rule, each.severity) for each in found] == [("container-invalid", "error")]


@pytest.mark.parametrize(
    ("hosts", "finalizers", "errors"),
    [(1, ["a"], set()), (0, [], set()), (0, ["a"], {"num-of-hosts"})],
)
def test_an_object_that_is_being_deleted_is_judged_if_a_new_spec_stays(hosts, finalizers, errors):
    dying = manifest(
        metadata={"deletionTimestamp": "2026-01-01T00:00:00Z", "finalizers": ["a", "b"]},
        worker={"numOfHosts": 1},
    )
    edited = with_value(dying, ("metadata", "finalizers"), finalizers)
    _, found = admit(with_value(edited, (*GROUP, "numOfHosts"), hosts), dying)
    assert {each.rule for each in found if each.severity == "error"} == errors


@pytest.mark.parametrize(
    ("before", "after", "rule"),
    [
        (
            {"workerContainer": {"securityContext": {"privileged": True}}},
            {
                "workerContainer": {
                    "securityContext": {"privileged": True, "allowPrivilegeEscalation": False}
                }
            },
            "security-context-invalid",
        ),
        ({}, {"workerContainer": {"livenessProbe": {}}}, "probe-invalid"),
        (
            {"workerContainer": {"image": "a" * 70 + ":1"}},
            {"workerContainer": {"image": "a" * 70 + ":2"}},
            "image-not-allowed",
        ),
    ],
)
def test_an_update_is_denied_for_what_a_create_would_be(before, after, rule):
    settings = settings_of({"images": {"allowed": ["rayproject/*"]}})
    _, found = admit(manifest(**after), manifest(**before), settings)
    assert {each.rule for each in found if each.severity == "error"} == {rule}


def test_a_fault_is_the_same_however_it_is_worded():
    old = manifest(worker={"minReplicas": 5, "maxReplicas": 3})
    _, found = admit(with_value(old, (*GROUP, "maxReplicas"), 4), old)
    assert [(each.rule, each.severity) for each in found] == [("replica-bounds", "warning")]


@pytest.mark.parametrize(
    ("kind", "spec", "is_denied"),
    [
        ("RayCluster", {}, False),
        ("RayJob", {"shutdownAfterJobFinishes": True}, False),
        ("RayJob", {}, True),
    ],
)
def test_a_suspension_that_the_api_server_does_not_send_us_passes(kind, spec, is_denied):
    rule = {"name": "runs", "expression": "!has(object.spec.suspend)", "message": "is suspended"}
    settings = settings_of({"custom": [rule]})
    old = admit(manifest(kind=kind, spec=spec), None, settings)[0]
    _, found = admit(with_value(old, ("spec", "suspend"), True), old, settings)
    assert [each.is_error for each in found if each.rule == "custom/runs"] == [is_denied]
