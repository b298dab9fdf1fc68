"""What KAI 0.17 showed that it needs, and what its pod grouper would have read from a cluster."""

import pytest

from tests.support.builders import admit, manifest, rules, settings_of
from tests.support.gang_life import AUTOSCALED, GangLife, marks, uids
from webhook.admission import mutate_pod_of, stored_cluster
from webhook.ray.pods.build import build_pod

KAI = "kai.scheduler/"
TOPOLOGY = {f"{KAI}topology": "racks", f"{KAI}topology-required-placement": "rack"}
CONSTRAINT = {"topology": "racks", "requiredTopologyLevel": "rack"}


def spec_of(life):
    return life.pod_groups()["ray-demo-pg"]["spec"]


def test_a_scale_up_from_zero_raises_no_minimum():
    """KAI evicts every pod of a gang that is short of one for a minute."""
    life = GangLife("kai", cluster=AUTOSCALED, worker={"replicas": 0, "minReplicas": 0})
    life.start()
    life.resize(replicas=4, maxReplicas=4)
    assert life.roles() == {"floor": 1, "surplus": 4}
    assert [each["minMember"] for each in spec_of(life)["subGroups"]] == [1, 0]


def test_no_pod_is_left_to_the_pod_grouper_and_each_keeps_a_pod_group():
    life = GangLife("kai", cluster=AUTOSCALED, worker={"replicas": 3, "numOfHosts": 2})
    for role, minimums in (("held", [3]), ("replica", [3, 2, 2]), ("replica", [3, 2, 2])):
        assert life.roles() == {"floor": 3, role: 4}
        assert [each["spec"]["minMember"] for each in life.pod_groups().values()] == minimums
        for pod in map(marks, life.pods()):
            sub_groups = life.pod_groups()[pod["pod-group-name"]]["spec"]["subGroups"]
            assert pod[f"{KAI}subgroup-name"] in [each["name"] for each in sub_groups]
            assert pod[f"{KAI}skip-podgrouper"] == "true"
        life.bind(life.pods("replica"))
        life.start()


def test_a_cluster_that_opts_out_waits_for_no_pod():
    life = GangLife("kai", metadata={"labels": {"ray.io/gang-scheduling-enabled": "false"}})
    assert [each["minMember"] for each in spec_of(life)["subGroups"]] == [0, 0]


@pytest.mark.parametrize(
    ("example", "field", "value"),
    [
        ({"metadata": {"labels": {"project": "a"}}}, "queue", "a"),
        ({"metadata": {"labels": {"project": "a", f"{KAI}queue": "b"}}}, "queue", "b"),
        ({"head": {"labels": {"project": "a", f"{KAI}node-pool": "b"}}}, "queue", "a-b"),
        ({"metadata": {"labels": {"ray.io/priority-class-name": "a"}}}, "priorityClassName", "a"),
        ({"head": {"labels": {"priorityClassName": "a"}}}, "priorityClassName", "a"),
        ({"headPod": {"priorityClassName": "a"}}, "priorityClassName", "a"),
        (
            {"metadata": {"labels": {f"{KAI}preemptibility": "preemptible"}}},
            "preemptibility",
            "preemptible",
        ),
        ({"metadata": {"labels": {f"{KAI}preemptibility": "yes"}}}, "preemptibility", None),
        ({"metadata": {"annotations": {f"{KAI}preemption-delay": "5m"}}}, "preemptionDelay", "5m"),
        ({"metadata": {"annotations": {f"{KAI}preemption-delay": "5"}}}, "preemptionDelay", None),
        (
            {"metadata": {"annotations": {f"{KAI}staleness-grace-period": "1m"}}},
            "stalenessGracePeriod",
            "1m",
        ),
        ({"metadata": {"annotations": TOPOLOGY}}, "topologyConstraint", CONSTRAINT),
    ],
)
def test_the_pod_group_has_the_cluster_s_settings(example, field, value):
    assert spec_of(GangLife("kai", **example)).get(field) == value


def test_a_group_s_topology_and_the_node_pool_are_passed_on():
    life = GangLife("kai", metadata={"labels": {f"{KAI}node-pool": "a"}})
    template = life.cluster["spec"]["workerGroupSpecs"][0]["template"]
    life.resize(template=template | {"metadata": {"annotations": TOPOLOGY}})
    assert [each.get("topologyConstraint") for each in spec_of(life)["subGroups"]] == [
        None,
        CONSTRAINT,
    ]
    assert marks(life.pod_groups()["ray-demo-pg"])[f"{KAI}node-pool"] == "a"


def test_a_cluster_that_kai_has_grouped_keeps_that_pod_group():
    life = GangLife("kai")
    record = '{"scheduler":"kai","gang":true,"via":"annotations","schedulerName":"kai-scheduler"}'
    life.cluster["metadata"]["annotations"]["raygate.io/scheduling"] = record
    life.objects = []
    life.resize(replicas=3)
    assert (life.pod_groups(), len(life.pods())) == ({}, 4)
    for pod in life.pods():
        assert not {"pod-group-name", f"{KAI}skip-podgrouper"} & marks(pod).keys()
        assert "schedulingGates" not in pod["spec"]


def test_no_pod_is_held_that_an_older_pod_grouper_has_taken_into_its_own_gang():
    """That gang waits for all `replicas` of a group whose minReplicas is 0."""
    life = GangLife("kai", cluster=AUTOSCALED, worker={"replicas": 2, "minReplicas": 0})
    assert life.roles() == {"floor": 1, "held": 2}
    life.edit(life.pods(), {"metadata": {"annotations": {"pod-group-name": "pg-demo-1"}}})
    before = uids(life.pods())
    life.settle()
    assert uids(life.pods()) == before
    for pod in life.pods():
        assert marks(pod)["pod-group-name"] == "pg-demo-1"
        assert "schedulingGates" not in pod["spec"]


@pytest.mark.parametrize("reconcile", ["companion", "off"])
def test_the_policys_queue_comes_before_a_project_label(reconcile):
    queue = {"default": "team", "allowed": []}
    settings = settings_of(
        {"scheduler": {"default": "kai", "queue": queue}, "reconcile": reconcile}
    )
    project = {"labels": {"project": "search"}}
    stored, found = admit(manifest(head=project, worker=project), None, settings)
    cluster = stored_cluster(stored, settings)
    assert [each for each in found if each.is_error] == []
    for group in cluster.groups:
        assert marks(mutate_pod_of(cluster, build_pod(group)))[f"{KAI}queue"] == "team"


@pytest.mark.parametrize(("reconcile", "is_denied"), [("companion", False), ("off", True)])
def test_a_workers_project_is_a_queue_only_to_the_pod_grouper(reconcile, is_denied):
    scheduler = {"default": "kai", "queue": {"allowed": ["default-queue"]}}
    policy = {"scheduler": scheduler, "reconcile": reconcile}
    found = rules(policy=policy, worker={"labels": {"project": "production"}})
    assert ("queue-not-allowed" in found) == is_denied
