import json

from tests.support.builders import manifest
from tests.support.command_line import raygate


def policy_file(write, name, **spec):
    return write(name, {"apiVersion": "raygate.io/v1alpha1", "kind": "Policy", "spec": spec})


def child(**example):
    owner = {"apiVersion": "ray.io/v1", "kind": "RayJob", "name": "big", "uid": "1"}
    metadata = {"name": "big-x", "namespace": "a", "ownerReferences": [owner]}
    return manifest(metadata=metadata, **example)


def resources(write):
    return write(
        "all.yaml",
        manifest(kind="RayJob", metadata={"name": "big", "namespace": "a"}, worker={"replicas": 3}),
        child(worker={"replicas": 3}),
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


def breaches(*args):
    found = json.loads(raygate("audit", "--format=json", *args).stdout)["breaches"]
    return [(each["rule"], each["change"]) for each in found]


def test_against_sees_a_second_breach_on_a_field_that_has_one(write):
    cluster = write("a.yaml", manifest(worker={"replicas": 3}))
    old = policy_file(write, "old.yaml", limits={"maxPods": 3})
    new = policy_file(write, "new.yaml", limits={"maxPods": 3, "resources": {"cpu": "1"}})
    assert breaches(cluster, "--policy", new, "--against", old) == [("limit-exceeded", "new")]
    assert breaches(cluster, "--policy", old, "--against", new) == [("limit-exceeded", "lifted")]


def test_a_cluster_with_too_many_groups_would_be_denied(write):
    [group] = manifest()["spec"]["workerGroupSpecs"]
    groups = [group | {"groupName": f"g{number}"} for number in range(1001)]
    cluster = write("a.json", json.dumps(manifest(cluster={"workerGroupSpecs": groups})))
    assert breaches(cluster) == [("limit-exceeded", "")]


def test_a_cluster_from_audit_mode_is_judged_as_if_it_were_created_now(write):
    scheduler = {"default": "volcano", "gang": "required", "allowed": ["volcano"]}
    policy = policy_file(write, "policy.yaml", scheduler=scheduler)
    would_comply = manifest(metadata={"uid": "1"})
    would_not = manifest(metadata={"uid": "1", "labels": {"ray.io/scheduler-name": "kai"}})
    assert breaches(write("a.yaml", would_comply), "--policy", policy) == []
    assert breaches(write("b.yaml", would_not), "--policy", policy) == [
        ("scheduler-not-allowed", "")
    ]


def test_it_says_when_a_namespaces_labels_would_matter_and_takes_them(write):
    entry = {"match": {"labels": {"tier": "dev"}}, "limits": {"maxPods": 3}}
    command = ["audit", resources(write), "--policy", policy_file(write, "p", namespaces=[entry])]
    unknown, given = raygate(*command), raygate(*command, "--namespace-labels=tier=dev")
    assert (unknown.exit_code, "--namespace-labels" in unknown.stderr) == (0, True)
    assert (given.exit_code, given.stderr) == (1, "")


def test_a_child_is_judged_by_itself_if_its_owner_is_gone_or_kuberay_cannot_decode_it(write):
    owner = manifest(kind="RayJob", metadata={"name": "big", "namespace": "a", "uid": "1"})
    another = manifest(kind="RayJob", metadata={"name": "big", "namespace": "a", "uid": "2"})
    faulty, undecodable = child(worker={"numOfHosts": -1}), child(worker={"maxReplicas": 2**40})
    assert breaches(write("a.yaml", faulty, owner)) == []
    assert breaches(write("a.yaml", faulty, another)) == [("num-of-hosts", "")]
    assert breaches(write("a.yaml", undecodable, owner)) == [("undecodable-value", "")]


def test_one_limit_in_place_of_another_on_the_same_field_is_a_new_breach(write):
    cluster = write("a.yaml", manifest(worker={"replicas": 3}))
    old = policy_file(write, "old.yaml", limits={"resources": {"cpu": "1"}})
    new = policy_file(write, "new.yaml", limits={"maxPods": 3})
    found = breaches(cluster, "--policy", new, "--against", old)
    assert found == [("limit-exceeded", "lifted"), ("limit-exceeded", "new")]


def test_a_scheduling_record_counts_only_in_an_object_that_was_stored(write):
    policy = policy_file(write, "p.yaml", scheduler={"default": "volcano", "allowed": ["volcano"]})
    copied = {"annotations": {"raygate.io/scheduling": '{"scheduler":"default"}'}}
    assert breaches(write("a.yaml", manifest(metadata=copied)), "--policy", policy) == []
    stored = write("a.yaml", manifest(metadata=copied | {"uid": "1"}))
    assert breaches(stored, "--policy", policy) == [("scheduler-not-allowed", "")]


def test_files_are_judged_under_the_policy_that_check_would_use(write):
    cluster = write("a.yaml", manifest(worker={"replicas": 3}))
    strict = policy_file(write, "strict.yaml", limits={"maxPods": 3})
    write(".raygate.yaml", {"policy": strict, "format": "sarif"})
    assert raygate("audit", cluster).exit_code == raygate("check", cluster).exit_code == 1
    assert breaches(cluster, "--policy", policy_file(write, "lax.yaml")) == []
