import pytest

from tests.support.builders import manifest
from webhook.ray.schema.canonical import canonical


def form(**example):
    return canonical(manifest(**example), "RayCluster")


@pytest.mark.parametrize(
    "example",
    [
        {"workerContainer": {"resources": {"limits": {"cpu": "2000m", "memory": "4096Mi"}}}},
        {"workerContainer": {"resources": {"limits": {"cpu": 2}, "requests": {}}}},
        {"workerContainer": {"tty": False, "workingDir": "", "env": []}},
        {"workerPod": {"hostNetwork": False, "nodeSelector": {}}},
        {"worker": {"scaleStrategy": {}, "suspend": False, "template": {"metadata": {}}}},
        {"cluster": {"enableInTreeAutoscaling": False, "autoscalerOptions": {}}},
    ],
)
def test_what_a_go_client_may_rewrite_is_the_same(example):
    assert form(**example) == form()


@pytest.mark.parametrize(
    "example",
    [
        {"workerContainer": {"securityContext": {"allowPrivilegeEscalation": False}}},
        {"workerContainer": {"livenessProbe": {}}},
        {"workerContainer": {"resources": {"requests": {"cpu": "0"}}}},
        {"workerPod": {"automountServiceAccountToken": False}},
        {"workerPod": {"terminationGracePeriodSeconds": 0}},
        {"workerPod": {"nodeSelector": {"gpu": ""}}},
        {"cluster": {"networkPolicy": {}}},
        {"cluster": {"autoscalerOptions": {"resources": {}}}},
        {"cluster": {"aFieldOfALaterRelease": False}},
    ],
)
def test_a_zero_that_says_something_is_kept(example):
    assert form(**example) != form()


def test_only_a_quantity_is_respelt():
    first, second = ({"env": [{"name": "size", "value": text}]} for text in ("0.5", "500m"))
    assert form(workerContainer=first) != form(workerContainer=second)
