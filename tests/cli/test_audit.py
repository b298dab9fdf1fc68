import json

from tests.support.builders import manifest
from tests.support.command_line import raygate


def policy_file(write, name, **spec):
    return write(name, {"apiVersion": "raygate.io/v1alpha1", "kind": "Policy", "spec": spec})


def resources(write):
    owner = {"apiVersion": "ray.io/v1", "kind": "RayJob", "name": "big", "uid": "1"}
    return write(
        "all.yaml",
        manifest(kind="RayJob", metadata={"name": "big", "namespace": "a"}, worker={"replicas": 3}),
        manifest(metadata={"name": "big-x", "ownerReferences": [owner]}, worker={"replicas": 3}),
        manifest(metadata={"name": "own", "namespace": "b"}, headContainer={"image": "mine:1"}),
    )


def test_it_names_who_breaks_a_policy_whatever_the_mode(write):
    policy = policy_file(write, "new.yaml", mode="audit", limits={"maxPods": 3})
    result = raygate("audit", resources(write), "--policy", policy)
    assert result.exit_code == 1
    assert result.stdout == (
        "a\n"
        "  limit-exceeded (1)\n"
        "    RayJob big: spec.rayClusterSpec.workerGroupSpecs[0].replicas lets the cluster reach"
        " 4 pods\n"
        "\n"
        "Of 2 Ray resources: 1 would be denied.\n"
    )


def test_against_shows_only_what_changes(write):
    images = {"allowed": ["rayproject/*"]}
    loose = policy_file(write, "loose.yaml", images=images)
    tight = policy_file(write, "tight.yaml", images=images, limits={"maxPods": 3})
    for new, old, change, code in ((tight, loose, "new", 1), (loose, tight, "lifted", 0)):
        result = raygate(
            "audit", resources(write), "--policy", new, "--against", old, "--format=json"
        )
        breaches = json.loads(result.stdout)["breaches"]
        assert [(each["name"], each["change"]) for each in breaches] == [("big", change)]
        assert result.exit_code == code


def test_unreadable_input_is_never_a_clean_audit(write):
    assert raygate("audit", write("bad.yaml", "kind: [")).exit_code == 2
