import pytest

from tests.support.builders import manifest, settings_of
from webhook.admission import stored_cluster
from webhook.policyfile.parse import PolicyError
from webhook.ray.pods.build import real_pod

GPU = {"resources": {"limits": {"nvidia.com/mig-1g.5gb": 1}}}
DEFAULTS = {
    "pod": {
        "priorityClassName": "batch",
        "labels": {"tier": "any", "team": "ml"},
        "imagePullSecrets": [{"name": "mirror"}],
        "tolerations": [{"key": "spot", "operator": "Exists"}],
    },
    "groups": [
        {"match": {"role": "head"}, "pod": {"priorityClassName": "head", "labels": {"tier": "a"}}},
        {"match": {"requests": ["nvidia.com/*"]}, "pod": {"runtimeClassName": "nvidia"}},
        {"pod": {"labels": {"tier": "b"}, "tolerations": [{"key": "spot", "value": "yes"}]}},
    ],
}


def pods(**example):
    cluster = stored_cluster(manifest(**example), settings_of({"defaults": DEFAULTS}))
    return [real_pod(group) for group in cluster.groups]


def test_every_entry_that_matches_applies_and_the_first_to_set_a_value_wins():
    head, worker = pods(workerContainer=GPU)
    assert [pod["spec"]["priorityClassName"] for pod in (head, worker)] == ["head", "batch"]
    assert [pod["spec"].get("runtimeClassName") for pod in (head, worker)] == [None, "nvidia"]
    assert [pod["metadata"]["labels"]["tier"] for pod in (head, worker)] == ["a", "b"]
    assert head["metadata"]["labels"]["team"] == "ml"
    assert head["spec"]["tolerations"] == [{"key": "spot", "value": "yes"}]


def test_the_author_wins_and_keeps_their_own_pull_secret():
    own = {
        "priorityClassName": "mine",
        "runtimeClassName": "kata",
        "imagePullSecrets": [{"name": "a"}],
    }
    spec = pods(workerPod=own, workerContainer=GPU)[1]["spec"]
    assert (spec["priorityClassName"], spec["runtimeClassName"]) == ("mine", "kata")
    assert spec["imagePullSecrets"] == [{"name": "a"}, {"name": "mirror"}]


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ({"match": {"rol": "head"}}, r"groups\[0\].match.rol: .* did you mean role"),
        ({"pod": {"priorityClassName": "Ray Head"}}, r"groups\[0\].pod.priorityClassName"),
    ],
)
def test_a_slip_in_an_entry_is_named(entry, complaint):
    with pytest.raises(PolicyError, match=complaint):
        settings_of({"defaults": {"groups": [entry]}})
