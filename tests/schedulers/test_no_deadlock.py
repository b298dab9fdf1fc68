"""Whatever is admitted, the pods that will exist can meet every minimum that we set.

This reads only what a scheduler would: pods and PodGroups. It counts pods by KubeRay's own rule,
with the autoscaler at its lowest. Gangs that need gates are in tests/reconcile/plan/test_gangs.py.
"""

import json
import random
from collections import Counter

import pytest

from tests.support import generated
from tests.support.builders import admit, settings_of
from tests.support.gang_life import GangLife
from webhook.admission import mutate_pod_of, stored_cluster
from webhook.k8s.names import generated_name, is_dns_label
from webhook.k8s.quantity import parse_quantity
from webhook.k8s.requests import pod_request
from webhook.ray.pods.build import build_pod
from webhook.schedulers import companion_objects

KOORDINATOR = "gang.scheduling.koordinator.sh"


def fewest_pods(obj, settings):
    spec, cluster = obj["spec"], stored_cluster(obj, settings)
    counts = [1]
    for group in spec["workerGroupSpecs"]:
        clamped = max(group["minReplicas"], min(group["replicas"], group["maxReplicas"]))
        replicas = group["minReplicas"] if spec["enableInTreeAutoscaling"] else clamped
        counts.append(0 if group.get("suspend") else replicas * group["numOfHosts"])
    pods = [mutate_pod_of(cluster, build_pod(group)) for group in cluster.groups]
    return [pod for pod, count in zip(pods, counts, strict=True) for _ in range(count)]


def marks(pod):
    return pod["metadata"]["labels"] | pod["metadata"]["annotations"]


def check_totals(key, pods, pod_groups):
    by_name = {each["metadata"]["name"]: each["spec"] for each in pod_groups}
    assert {marks(pod)[key] for pod in pods if key in marks(pod)} <= by_name.keys()
    for name, spec in by_name.items():
        members = [pod for pod in pods if marks(pod).get(key) == name]
        assert len(members) >= spec["minMember"]
        requested = sum((Counter(pod_request(pod["spec"])) for pod in members), Counter())
        for resource, amount in spec.get("minResources", {}).items():
            assert requested[resource] >= parse_quantity(amount)
        tasks = Counter(marks(pod).get("volcano.sh/task-spec") for pod in members)
        assert tasks >= Counter(spec.get("minTaskMember", {}))


def check_yunikorn(pods, _):
    members = Counter(marks(pod).get("yunikorn.apache.org/task-group-name") for pod in pods)
    for pod in pods:
        for each in json.loads(marks(pod).get("yunikorn.apache.org/task-groups", "[]")):
            assert is_dns_label(each["name"])
            assert 0 < each["minMember"] <= members[each["name"]]


CHECKS = {
    "volcano": lambda *objects: check_totals("scheduling.k8s.io/group-name", *objects),
    "yunikorn": check_yunikorn,
}


def admitted_histories(settings, clusters=60, updates=8):
    """Each admitted state of each cluster, with whether it is that cluster's first."""
    rng = random.Random(3)
    for _ in range(clusters):
        old = None
        for _ in range(updates):
            wanted = generated.edited(rng, old) if old else generated.cluster(rng)
            obj, found = admit(wanted, old, settings)
            if all(each.severity != "error" for each in found):
                yield obj, old is None
                old = obj


@pytest.mark.parametrize("scheduler", CHECKS)
@pytest.mark.slow
def test_every_minimum_can_be_met_after_any_series_of_updates(scheduler):
    settings, ganged = settings_of({"scheduler": {"default": scheduler}}), 0
    for obj, _ in admitted_histories(settings):
        if not obj["spec"].get("suspend"):
            pods, pod_groups = (
                fewest_pods(obj, settings),
                companion_objects(stored_cluster(obj, settings)),
            )
            CHECKS[scheduler](pods, pod_groups)
            ganged += '"gang":true' in obj["metadata"]["annotations"]["raygate.io/scheduling"]
    assert ganged > 200


def test_no_update_empties_a_gang_that_koordinator_has_read_from_annotations():
    settings = settings_of({"scheduler": {"default": "koordinator"}, "reconcile": "off"})
    listed, checked = set(), 0
    for obj, is_first in admitted_histories(settings):
        if is_first or obj["spec"].get("suspend"):
            listed = set()
        if not obj["spec"].get("suspend"):
            pods = fewest_pods(obj, settings)
            for pod in pods:
                listed |= set(json.loads(marks(pod).get(f"{KOORDINATOR}/groups", "[]")))
            assert listed <= {f"default/{marks(pod).get(f'{KOORDINATOR}/name')}" for pod in pods}
            checked += len(listed) > 1
    assert checked > 100


def test_generated_names_are_legal_and_never_collide():
    clusters = ["a", "a-b", "a-b-c", "c" * 53, "c" * 52 + "d"]
    groups = ["c", "b-c", "C", "b.c", "b_c", "x" * 63, "x" * 62 + "y", "headgroup"]
    names = [generated_name("ray", cluster, group) for cluster in clusters for group in groups]
    assert all(map(is_dns_label, names))
    assert len(set(names)) == len(names)


@pytest.mark.parametrize(
    ("scheduler", "place", "key"),
    [
        ("volcano", "annotations", "volcano.sh/task-spec"),
        ("kai", "labels", "kai.scheduler/subgroup-name"),
    ],
)
def test_a_pod_names_an_entry_that_its_pod_group_has(scheduler, place, key):
    life = GangLife(scheduler, worker={"template": {"metadata": {place: {key: "mine"}}}})
    assert {marks(pod)[key] for pod in life.pods()} == {"headgroup", "workers"}
