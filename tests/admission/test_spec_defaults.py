"""Defaults that are written into a resource: a job's clean-up, and what Kueue must see."""

import json

import pytest

from tests.support.builders import admit, manifest, rules, settings_of
from webhook import admission
from webhook.admission.request import stored_resource
from webhook.k8s.quantity import parse_quantity
from webhook.mutations.spec_defaults import WRITTEN
from webhook.ray.pods.build import real_pod
from webhook.schedulers.kueue import pod_sets

QUEUE = "kueue.x-k8s.io/queue-name"
QUEUED = {"labels": {QUEUE: "q"}}
SHUTDOWN, TTL = "shutdownAfterJobFinishes", "ttlSecondsAfterFinished"
CLEAN_UP = {"defaults": {"job": {SHUTDOWN: True, TTL: 600, "activeDeadlineSeconds": 60}}}
TOLERATION = {"key": "nvidia.com/gpu", "operator": "Exists"}
SIDECAR = {
    "name": "logs",
    "image": "fluent/fluent-bit:4.0",
    "resources": {"requests": {"cpu": "100m"}},
    "volumeMounts": [{"name": "logs", "mountPath": "/logs"}],
}
POD = {
    "tolerations": [TOLERATION],
    "containers": [SIDECAR],
    "volumes": [{"name": "logs", "emptyDir": {}}],
    "env": [{"name": "A", "value": "b"}],
}
EVERYTHING = {
    "kueue": {"queue": {"default": "$(namespace)", "allowed": [], "required": True}},
    "images": {"allowed": ["rayproject/*"]},
    "defaults": CLEAN_UP["defaults"]
    | {"pod": POD, "autoscaler": {"resources": {"requests": {"cpu": "1"}}}},
}


def owned_by(kind):
    owner = {"apiVersion": "ray.io/v1", "kind": kind, "name": "a", "uid": "1", "controller": True}
    return {"ownerReferences": [owner]}


def created(policy, **example):
    stored, found = admit(manifest(**example), settings=settings_of(policy))
    assert [each for each in found if each.is_error] == []
    return stored


@pytest.mark.parametrize(
    ("said", "stored"),
    [
        ({}, (True, 600)),
        ({TTL: 0}, (True, 600)),  # As the CRD fills it in.
        ({SHUTDOWN: False}, (False, None)),
        ({SHUTDOWN: True}, (True, None)),
        ({SHUTDOWN: True, TTL: 5}, (True, 5)),
        ({"rayClusterSpec": None, "clusterSelector": {"ray.io/cluster": "a"}}, (None, None)),
    ],
)
def test_only_a_job_that_says_nothing_of_its_clean_up_gets_the_default(said, stored):
    spec = created(CLEAN_UP, kind="RayJob", job=said)["spec"]
    assert (spec.get(SHUTDOWN), spec.get(TTL), spec["activeDeadlineSeconds"]) == (*stored, 60)


def test_a_cron_jobs_word_holds_for_its_jobs_although_kuberay_drops_a_false():
    assert created(CLEAN_UP, kind="RayCronJob")["spec"]["jobTemplate"][SHUTDOWN] is True
    assert SHUTDOWN not in created(CLEAN_UP, kind="RayJob", metadata=owned_by("RayCronJob"))["spec"]


def test_a_job_that_exists_gets_nothing_and_one_that_opts_out_stays_out():
    settings, plain = settings_of(CLEAN_UP), manifest(kind="RayJob")
    assert admit(plain, plain, settings)[0] == plain
    stored = created(CLEAN_UP, kind="RayJob")
    kept = admit(manifest(kind="RayJob", job={SHUTDOWN: False}), stored, settings)[0]
    assert SHUTDOWN not in admit(plain, kept, settings)[0]["spec"]


def test_kueue_charges_for_the_sidecars_and_sees_the_toleration():
    cluster = {"enableInTreeAutoscaling": True}
    stored = created(EVERYTHING, kind="RayJob", cluster=cluster)
    assert (stored["metadata"]["labels"][QUEUE], stored["spec"]["suspend"]) == ("default", True)
    resource = stored_resource(stored, settings_of(EVERYTHING))
    charged = {each.name: each.request["cpu"] for each in pod_sets(resource)}
    wanted = {"head": "3100m", "workers": "2100m", "submitter": "500m"}
    assert charged == {name: parse_quantity(cpu) for name, cpu in wanted.items()}
    assert stored["spec"]["submitterPodTemplate"]["spec"]["tolerations"] == [TOLERATION]
    (worker,) = resource.cluster.workers
    assert worker.pod_spec["tolerations"] == [TOLERATION]
    assert "env" not in worker.container
    ray, sidecar = real_pod(worker)["spec"]["containers"]
    assert (ray["env"][-1], sidecar) == (POD["env"][0], SIDECAR)


@pytest.mark.parametrize("kind", ["RayCluster", "RayJob", "RayService"])
@pytest.mark.parametrize(
    "later", [EVERYTHING, {}, {"mode": "audit"}], ids=["same", "none", "audit"]
)
def test_an_update_that_omits_them_keeps_them_whatever_the_policy_now_says(kind, later):
    stored = created(EVERYTHING, kind=kind)
    assert admit(stored, settings=settings_of(EVERYTHING))[0] == stored  # Called a second time.
    again = manifest(kind=kind, **{"job" if kind == "RayJob" else "cluster": {"suspend": True}})
    assert admit(again, stored, settings_of(later))[0] == stored


def test_a_cluster_that_kueue_has_admitted_does_not_grow_with_the_policy():
    stored, settings = created({}, metadata=QUEUED), settings_of({"defaults": {"pod": POD}})
    assert admit(stored, stored, settings)[0] == stored
    spec = real_pod(admission.stored_cluster(stored, settings).head)["spec"]
    assert (len(spec["containers"]), spec.get("tolerations")) == (1, None)


def test_a_new_group_gets_todays_defaults():
    stored, grown = created({}, metadata=QUEUED), manifest(metadata=QUEUED)
    groups = grown["spec"]["workerGroupSpecs"]
    groups.append(groups[0] | {"groupName": "more"})
    updated = admit(grown, stored, settings_of({"defaults": {"pod": POD}}))[0]
    pods = [each["template"]["spec"] for each in updated["spec"]["workerGroupSpecs"]]
    assert [len(each["containers"]) for each in pods] == [1, 2]


def test_the_default_queue_is_for_what_makes_a_cluster_of_its_own():
    policy = {"kueue": {"queue": {"default": "team"}}, **CLEAN_UP}
    selects = {"rayClusterSpec": None, "clusterSelector": {"ray.io/cluster": "a"}}

    def queue(**example):
        return created(policy, **example)["metadata"].get("labels", {}).get(QUEUE)

    assert queue() == queue(kind="RayService") == "team"
    assert queue(kind="RayJob", job={SHUTDOWN: True}, metadata=owned_by("RayCronJob")) == "team"
    assert queue(metadata=QUEUED) == "q"
    assert queue(metadata=owned_by("RayJob")) is queue(kind="RayJob", job=selects) is None
    assert "kueue-queue-not-allowed" not in rules(kind="RayCronJob", policy=EVERYTHING)


@pytest.mark.parametrize(
    "forged",
    ["[", "[]", {"queue": 1}, {"job": []}, {"pods": {"head": {"containers": [{}], "labels": 1}}}],
)
def test_a_malformed_record_is_dropped(forged):
    text = forged if isinstance(forged, str) else json.dumps(forged)
    stored = created(
        {}, kind="RayJob", job={SHUTDOWN: True}, metadata=QUEUED | {"annotations": {WRITTEN: text}}
    )
    assert stored["metadata"]["annotations"] == {}
    assert stored["spec"] == manifest(kind="RayJob", job={SHUTDOWN: True})["spec"]


def test_a_policy_with_none_of_this_does_not_look_at_a_job(monkeypatch):
    monkeypatch.delattr(admission.Request, "view")
    job, settings = (
        manifest(kind="RayJob", metadata=QUEUED),
        settings_of({"limits": {"maxPods": 1}}),
    )
    assert admission.mutate(admission.Request(job, None, "default", settings)) is job


REQUIRED = {"kueue": {"queue": {"default": "q", "required": True}}}


@pytest.mark.parametrize(
    "example",
    [
        {"metadata": {"labels": {"ray.io/originated-from-crd": "RayJob"}}},
        {"metadata": owned_by("RayJob")},
        {"old": {"metadata": QUEUED}},
    ],
)
def test_a_default_queue_that_is_not_given_does_not_meet_the_requirement(example):
    assert rules(policy=REQUIRED) == {}
    assert rules(policy=REQUIRED, **example)["kueue-queue-not-allowed"] == "error"


def test_a_delay_is_left_out_where_the_cluster_is_kept():
    keeps = {"match": {"names": ["default"]}, "defaults": {"job": {SHUTDOWN: False}}}
    assert rules(kind="RayJob", policy=CLEAN_UP | {"namespaces": [keeps]}) == {}


def test_what_raygate_writes_for_kueue_breaks_no_limit_and_no_list_of_images():
    volume = {"name": "logs", "image": {"reference": "example.com/config:1"}}
    pod = {"nodeSelector": {"a": "b"}, "volumes": [volume], "containers": [SIDECAR]}
    policy = EVERYTHING | {
        "defaults": CLEAN_UP["defaults"] | {"pod": pod},
        "limits": {"resources": {"cpu": "4200m"}},
    }
    assert "error" not in rules(kind="RayJob", policy=policy).values()


@pytest.mark.parametrize("autoscales", [False, True])
def test_a_job_that_autoscales_gets_no_rule_that_deletes_its_workers(autoscales):
    rule = {"policy": "DeleteWorkers", "condition": {"jobStatus": "FAILED"}}
    policy = {"defaults": {"job": {"deletionStrategy": {"deletionRules": [rule]}}}}
    job = created(policy, kind="RayJob", cluster={"enableInTreeAutoscaling": autoscales})
    assert ("deletionStrategy" in job["spec"]) != autoscales
