import pytest

from tests.support.schema_objects import valid
from tests.support.variations import with_value
from webhook.ray.schema import unknown_fields
from webhook.ray.schema.crds import build_crds
from webhook.ray.schema.unknown import near_miss

WORKER = ("spec", "workerGroupSpecs", 0)
POD = (*WORKER, "template", "spec")


@pytest.mark.parametrize(
    ("path", "hint"),
    [
        ((*WORKER, "numOfHost"), "Did you mean numOfHosts?"),
        ((*WORKER, "Replicas"), "Did you mean replicas?"),
        (("metadata", "label"), "Did you mean labels?"),
        ((*POD, "containers", 0, "nodeSelector"), "It belongs one level up"),
        ((*POD, "containers", 0, "limits"), "It belongs under resources."),
        ((*POD, "env"), "It belongs under containers."),
        (("spec", "idleTimeoutSeconds"), "It belongs under autoscalerOptions or workerGroupSpecs."),
        (("spec", "idleTerminationOptions"), "Ray reads it"),
        (("spec", "idleSuspend"), "Ray reads it"),
        (("spec", "zzz"), "Remove it"),
    ],
    ids=lambda each: each[-1] if isinstance(each, tuple) else "",
)
def test_an_unknown_field_comes_with_what_was_probably_meant(path, hint):
    [fault] = unknown_fields(with_value(valid(), path, 1))
    assert (fault.kind, fault.path) == ("miscased" if "Replicas" in path else "unknown", path)
    assert fault.hint.startswith(hint)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ((*POD, "schedulingGroup"), {"podGroupName": "a"}),
        ((*POD, "nodeSelector"), {"any/key": "a"}),
        ((*POD, "containers"), {"wrong": "type"}),
        (("metadata", "managedFields"), [{"fieldsV1": {"f:spec": {}}}]),
        (("status",), {"fromANewerOperator": 1}),
    ],
    ids=str,
)
def test_free_keys_wrong_types_and_status_are_not_unknown(path, value):
    assert unknown_fields(with_value(valid(), path, value)) == []


def test_a_given_crd_decides_for_its_own_kind_only():
    crd = build_crds()[0]
    spec = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
    spec["properties"]["idleSuspend"] = {"type": "boolean"}
    del spec["properties"]["autoscalerOptions"]
    cluster = with_value(valid(), ("spec", "idleSuspend"), True)
    assert [fault.path for fault in unknown_fields(cluster, crd)] == [("spec", "autoscalerOptions")]
    assert unknown_fields(valid("RayJob"), crd) == []


@pytest.mark.parametrize(
    ("word", "meant"),
    [
        ("min_replicas", "minReplicas"),
        ("replica", "replicas"),
        ("replicass", "replicas"),
        ("repilcas", "replicas"),
        ("replikas", "replicas"),
        ("rplicas", "replicas"),
        ("reppicass", None),
        ("mixReplicas", None),
        ("enb", None),
    ],
)
def test_a_near_miss_is_one_slip_from_one_name(word, meant):
    assert near_miss(word, ["replicas", "minReplicas", "maxReplicas", "env"]) == meant
