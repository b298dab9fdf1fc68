"""What `check --live` says of fit, against what the real kube-scheduler then does.

All trials run at once: each has nodes of its own, which only its pods select.
"""

import json
import random

import pytest

from tests.support.builders import manifest
from tests.support.command_line import rendered, stream
from tests.support.eventually import eventually
from tests.support.programs import require
from tests.support.world import node, plain_pod
from webhook.k8s.kinds import POD
from webhook.k8s.status import condition

GPU = "nvidia.com/gpu"
VALUES = ("1", "2", "3")
EFFECTS = ("NoSchedule", "NoExecute", "PreferNoSchedule")


@pytest.fixture(scope="module", autouse=True)
def scheduler(plane):
    require("kube-scheduler")
    flags = ("--kube-api-qps=1000", "--kube-api-burst=1000")
    process = plane.start_component("kube-scheduler", *flags)
    yield
    process.kill()


def some(draw, make, most=2):
    return [make(draw) for _ in range(draw.randint(0, most))]


def random_node(draw, name, trial, fussiness):
    labels = {key: draw.choice(VALUES) for key in ("zone", "size") if draw.random() < 0.8}
    taints = [
        {"key": key, "value": draw.choice(VALUES[:2]), "effect": draw.choice(EFFECTS)}
        for key in ("spot", "team")
        if draw.random() < fussiness / 2
    ]
    room = {"cpu": draw.choice(["1900m", "2", "4", "8"]), "memory": draw.choice(["4Gi", "16Gi"])}
    room |= {GPU: draw.choice("012"), "pods": draw.choice(["2", "110", "110"])}
    spec = {"taints": taints, "unschedulable": draw.random() < fussiness / 5}
    return node(name, labels | {"trial": trial}, spec, **room)


def random_toleration(draw):
    toleration = draw.choice(
        [
            {"operator": "Exists"},
            {"key": draw.choice(["spot", "team"]), "operator": "Exists"},
            {"key": draw.choice(["spot", "team"]), "value": draw.choice(VALUES[:2])},
        ]
    )
    return toleration | draw.choice([{}, {"effect": draw.choice(EFFECTS)}])


def random_requirement(draw):
    operator = draw.choice(["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"])
    count = {"In": 2, "NotIn": 2, "Gt": 1, "Lt": 1}.get(operator, 0)
    key = draw.choice(["zone", "size"])
    return {"key": key, "operator": operator, "values": draw.sample(VALUES, count)}


def random_pod(draw, trial, fussiness):
    limits = {"cpu": draw.choice(["500m", "1", "2", "3"]), "memory": draw.choice(["2Gi", "5Gi"])}
    limits |= {GPU: 1} if draw.random() < 0.25 else {}
    spec = {
        "containers": [{"name": "ray", "image": "ray", "resources": {"limits": limits}}],
        "nodeSelector": {"trial": trial},
        "tolerations": some(draw, random_toleration),
    }
    if draw.random() < fussiness / 2:
        spec["nodeSelector"]["zone"] = draw.choice(VALUES)
    if draw.random() < fussiness:
        by_name = {"key": "metadata.name", "operator": "NotIn", "values": [f"{trial}-0"]}
        terms = [{"matchExpressions": some(draw, random_requirement)} for _ in range(2)]
        terms[0] |= draw.choice([{}, {"matchFields": [by_name]}])
        required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}
        spec["affinity"] = {"nodeAffinity": required}
    if draw.random() < fussiness / 2:
        sidecar = {"name": "side", "image": "side", "resources": {"requests": {"cpu": "1"}}}
        spec["initContainers"] = [sidecar | draw.choice([{}, {"restartPolicy": "Always"}])]
    return {"spec": spec}


def cluster_of(trial, head, *workers):
    groups = [
        {"groupName": f"g{index}", "replicas": count, "maxReplicas": count, "template": template}
        for index, (count, template) in enumerate(workers)
    ]
    cluster = manifest(metadata={"name": trial}, cluster={"workerGroupSpecs": groups})
    cluster["spec"]["headGroupSpec"]["template"] = head
    return cluster


def placed_whole(world, clusters):
    """The clusters of which the scheduler binds every pod."""
    counts = {
        (each["metadata"]["name"], group["groupName"]): group["replicas"]
        for each in clusters
        for group in each["spec"]["workerGroupSpecs"]
    }
    for pod in rendered("-n", world.namespace, "-", stdin=stream(*clusters)):
        if pod["kind"] == "Pod":
            labels = pod["metadata"]["labels"]
            for _ in range(counts.get((labels["ray.io/cluster"], labels["ray.io/group"]), 1)):
                world.create(pod)

    def settled():
        path = POD.path(world.namespace) + "?labelSelector=ray.io/cluster"
        pods = world.request("GET", path)["items"]
        return all(condition(pod, "PodScheduled") for pod in pods) and pods

    stuck = (pod for pod in eventually(settled) if "nodeName" not in pod["spec"])
    names = {each["metadata"]["name"] for each in clusters}
    return names - {pod["metadata"]["labels"]["ray.io/cluster"] for pod in stuck}


def warned(findings, *rules):
    return {each["name"] for each in findings if each["rule"] in rules}


def test_no_node_fits_exactly_where_the_scheduler_finds_none(world):
    draw, clusters = random.Random(17), {}
    for trial in (f"pod{number}" for number in range(120)):
        for index in range(draw.randint(1, 2)):
            world.create(random_node(draw, f"{trial}-{index}", trial, fussiness=0.5))
        clusters[trial] = cluster_of(trial, random_pod(draw, trial, fussiness=0.5))
    homeless = warned(world.check(*clusters.values()), "no-node-fits")
    assert clusters.keys() - homeless == placed_whole(world, list(clusters.values()))
    assert 30 < len(homeless) < 90


def test_a_gang_that_is_said_not_to_fit_is_never_bound(world):
    draw, clusters = random.Random(17), []
    for trial in (f"gang{number}" for number in range(50)):
        for index in range(draw.randint(3, 4)):
            name = f"{trial}-{index}"
            world.create(random_node(draw, name, trial, fussiness=0.1))
            if draw.random() < 0.6:
                world.create(plain_pod(name, {"cpu": "1500m"}, nodeName=name))
        workers = [(draw.randint(1, 3), random_pod(draw, trial, 0.1)) for _ in range(2)]
        head = random_pod(draw, trial, 0)
        clusters.append(cluster_of(trial, head, *workers[: draw.randint(1, 2)]))
    findings = world.check(*clusters)
    never, not_now = warned(findings, "gang-does-not-fit"), warned(findings, "gang-must-wait")
    whole = placed_whole(world, clusters)
    assert not whole & (never | not_now | warned(findings, "no-node-fits")), json.dumps(findings)
    assert min(len(never), len(whole)) >= 5
    assert len(not_now) >= 2
