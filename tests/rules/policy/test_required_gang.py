"""Under `gang: required`, no field lets a pod start without the rest of its gang."""

import json

import pytest

from tests.support.builders import verdict

KOORDINATOR, YUNIKORN = "gang.scheduling.koordinator.sh", "yunikorn.apache.org"
PARAMETERS = f"{YUNIKORN}/schedulingPolicyParameters"


def breaches(scheduler, gang="required", kuberay="", **example):
    policy = {
        "scheduler": {"default": scheduler, "gang": gang, "koordinator": {"via": "annotations"}},
        "kuberay": {"batchScheduler": kuberay},
    }
    found = verdict(policy=policy, **example)
    return [each.partition(" ")[2] for each in found if each.startswith("error[gang-required]")]


def on_workers(place, key, value):
    return {
        "worker": {"minReplicas": 2, "replicas": 2, "template": {"metadata": {place: {key: value}}}}
    }


def task_groups(workers, cpu="2"):
    size = {"cpu": cpu, "memory": "4Gi"}
    listed = [
        {"name": name, "minMember": members, "minResource": size}
        for name, members in (("headgroup", 1), ("workers", workers))
        if members
    ]
    annotations = {f"{YUNIKORN}/task-groups": json.dumps(listed)}
    return {"metadata": {"annotations": annotations}, "worker": {"minReplicas": 2, "replicas": 2}}


WAYS_OUT = [
    *((each, {"workerPod": {"nodeName": "a"}}) for each in ("volcano", "koordinator", "kai")),
    ("koordinator", on_workers("annotations", f"{KOORDINATOR}/min-available", "1")),
    ("koordinator", on_workers("labels", "pod-group.scheduling.sigs.k8s.io/min-available", "0")),
    ("koordinator", on_workers("annotations", f"{KOORDINATOR}/groups", "[]")),
    ("yunikorn", {"metadata": {"labels": {"yunikorn.apache.org/app-id": "My_App"}}}),
    ("yunikorn", task_groups(workers=0)),
    ("yunikorn", task_groups(workers=1)),
    ("yunikorn", task_groups(workers=2, cpu="1m")),
    ("yunikorn", {"metadata": {"annotations": {PARAMETERS: "placeholderTimeoutInSeconds=1"}}}),
    ("yunikorn", on_workers("annotations", PARAMETERS, "gangSchedulingStyle=Soft")),
]


@pytest.mark.parametrize(("scheduler", "example"), WAYS_OUT)
def test_a_way_out_is_denied_only_where_a_gang_is_required(scheduler, example):
    assert len(breaches(scheduler, **example)) == 1
    assert breaches(scheduler, "optOut", **example) == []


@pytest.mark.parametrize(
    ("scheduler", "example"),
    [
        ("koordinator", on_workers("annotations", f"{KOORDINATOR}/min-available", "2")),
        ("volcano", on_workers("annotations", f"{KOORDINATOR}/min-available", "1")),
        ("yunikorn", task_groups(workers=2)),
        ("yunikorn", task_groups(workers=3, cpu="4")),
        ("yunikorn", on_workers("annotations", PARAMETERS, "gangSchedulingStyle=Hard")),
    ],
)
def test_a_field_that_keeps_the_gang_whole_passes(scheduler, example):
    assert breaches(scheduler, **example) == []


def test_a_named_node_leaves_kuberays_gang_too():
    found = breaches(
        "volcano",
        kuberay="volcano",
        metadata={"labels": {"ray.io/gang-scheduling-enabled": "true"}},
        headPod={"nodeName": "a"},
    )
    assert found == ["spec.headGroupSpec.template.spec.nodeName"]
