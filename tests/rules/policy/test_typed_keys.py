import pytest

from tests.support.builders import rules, verdict

QUEUE = "kueue.x-k8s.io/queue-name"


@pytest.mark.parametrize(
    ("image", "denied"),
    [
        ("example.com/ray:latest", True),
        ("example.com:5000/ray", True),
        ("example.com/ray:latest@sha256:" + "a" * 64, True),
        ("example.com/ray@sha256:" + "a" * 64, False),
        ("example.com/ray:1", False),
        ("docker.io/library/busybox:1", True),
    ],
)
def test_a_denied_image_is_denied_however_it_is_spelt(image, denied):
    policy = {"images": {"allowed": ["*"], "denied": ["*:latest", "busybox"]}}
    found = rules(policy=policy, workerPod={"initContainers": [{"name": "a", "image": image}]})
    assert ("image-not-allowed" in found) == denied


@pytest.mark.parametrize(
    ("pattern", "denied"), [("nvidia.com/gpu", False), ("nvidia.com/*", True), ("*gpu", False)]
)
def test_a_pattern_sums_what_it_matches(pattern, denied):
    devices = {"resources": {"limits": {"nvidia.com/gpu": 2, "nvidia.com/mig-1g.5gb": 3}}}
    found = rules(policy={"limits": {"resources": {pattern: 4}}}, workerContainer=devices)
    assert ("limit-exceeded" in found) == denied


def test_a_submitter_counts_even_where_the_job_makes_no_cluster():
    container = {"name": "a", "image": "a", "resources": {"limits": {"cpu": "9"}}}
    job = {
        "rayClusterSpec": None,
        "clusterSelector": {"ray.io/cluster": "a"},
        "submitterPodTemplate": {"spec": {"restartPolicy": "Never", "containers": [container]}},
    }
    policy = {"limits": {"resources": {"cpu": 8}}, "scheduler": {"allowed": ["volcano"]}}
    assert verdict(kind="RayJob", job=job, policy=policy) == [
        "error[limit-exceeded] spec.submitterPodTemplate"
    ]


@pytest.mark.parametrize("field", ["schedulingGroup", "workloadRef"])
@pytest.mark.parametrize("operator", ["", "volcano"])
def test_a_native_gang_is_not_the_required_one(field, operator):
    policy = {
        "scheduler": {"default": "volcano", "gang": "required"},
        "kuberay": {"batchScheduler": operator},
    }
    assert rules(policy=policy, workerPod={field: {}})["gang-required"] == "error"


@pytest.mark.parametrize(
    ("example", "path"),
    [
        ({}, f"metadata.labels[{QUEUE}]"),
        ({"kind": "RayCronJob", "metadata": {"labels": {QUEUE: "team-a"}}}, "kind"),
        (
            {"metadata": {"labels": {QUEUE: "team-a"}}, "worker": {"labels": {QUEUE: "other"}}},
            f"spec.workerGroupSpecs[0].labels[{QUEUE}]",
        ),
    ],
)
def test_kueue_s_queue_is_held_to_the_policy(example, path):
    policy = {"kueue": {"queue": {"allowed": ["team-*"], "required": True}}}
    assert f"error[kueue-queue-not-allowed] {path}" in verdict(policy=policy, **example)
