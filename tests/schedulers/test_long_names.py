"""A queue's name may not fit in a label, and the API server refuses a pod with such a label."""

import pytest

from tests.support.builders import admit, manifest, settings_of, verdict
from webhook.admission import mutate_pod_of, stored_cluster
from webhook.k8s.names import is_label_value
from webhook.ray.pods.build import build_pod

NAMESPACE = "n" * 63
DEFAULT = {"default": "root.$(namespace)"}
QUEUE = f"root.{NAMESPACE}"
ANNOTATIONS = {
    "volcano": "scheduling.volcano.sh/queue-name",
    "yunikorn": "yunikorn.apache.org/queue",
}


def created(policy, **example):
    """The errors' rules, and a worker's metadata. No label may be illegal, whatever the verdict."""
    settings = settings_of(policy, NAMESPACE)
    stored, findings = admit(manifest(**example), None, settings)
    cluster = stored_cluster(stored, settings)
    worker = mutate_pod_of(cluster, build_pod(cluster.workers[0]))["metadata"]
    assert all(map(is_label_value, (worker["labels"] | stored["metadata"]["labels"]).values()))
    return [each.rule for each in findings if each.is_error], worker


@pytest.mark.parametrize("scheduler", ANNOTATIONS)
def test_a_long_default_goes_in_an_annotation(scheduler):
    errors, worker = created({"scheduler": {"default": scheduler, "queue": DEFAULT}})
    assert (errors, worker["annotations"][ANNOTATIONS[scheduler]]) == ([], QUEUE)


@pytest.mark.parametrize("scheduler", ANNOTATIONS)
def test_workers_follow_a_head_that_names_a_long_queue(scheduler):
    head = {"template": {"metadata": {"annotations": {ANNOTATIONS[scheduler]: QUEUE}}}}
    errors, worker = created({"scheduler": {"default": scheduler}}, head=head)
    assert (errors, worker["annotations"][ANNOTATIONS[scheduler]]) == ([], QUEUE)
    assert created({"kuberay": {"batchScheduler": scheduler}}, head=head)[0] == []


@pytest.mark.parametrize(
    ("policy", "label", "rule"),
    [
        ({"scheduler": {"default": "kai", "queue": DEFAULT}}, "kai.scheduler/queue", ""),
        (
            {"scheduler": {"default": "koordinator", "queue": DEFAULT}},
            "quota.scheduling.koordinator.sh/name",
            "",
        ),
        (
            {"scheduler": {"queue": DEFAULT}, "kuberay": {"batchScheduler": "volcano"}},
            "volcano.sh/queue-name",
            "",
        ),
        ({"kueue": {"queue": DEFAULT}}, "kueue.x-k8s.io/queue-name", "kueue-"),
    ],
)
def test_a_long_default_that_only_a_label_can_give_is_denied_until_a_queue_is_named(
    policy, label, rule
):
    assert created(policy)[0] == [f"{rule}queue-not-allowed"]
    assert created(policy | {"mode": "warn"})[0] == []
    assert created(policy, metadata={"labels": {label: "short"}})[0] == []


def test_yunikorns_application_id_need_not_fit_in_a_label_either():
    app_id = {"yunikorn.apache.org/app-id": "team-a/train:42"}
    head = {"template": {"metadata": {"annotations": app_id}}}
    errors, worker = created({"scheduler": {"default": "yunikorn"}}, head=head)
    assert errors == []
    assert worker["annotations"].items() >= app_id.items()


def test_yunikorn_makes_no_gang_in_a_queue_that_no_label_can_hold():
    """YuniKorn 1.8 fails to create the placeholders, and binds the pods that fit."""
    key, policy = ANNOTATIONS["yunikorn"], {"scheduler": {"default": "yunikorn"}}
    head = {"template": {"metadata": {"annotations": {key: QUEUE}}}}
    path = f"spec.headGroupSpec.template.metadata.annotations[{key}]"
    assert verdict(head=head, policy=policy) == [f"warning[yunikorn-cannot-gang] {path}"]
    no_gang = {"labels": {"ray.io/gang-scheduling-enabled": "false"}}
    assert verdict(head=head, policy=policy, metadata=no_gang) == []
