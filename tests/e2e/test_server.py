"""The server's side of admission: what kubectl shows, and how it stands up to load and junk."""

import json
import random
import sys
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import jsonpatch
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.builders import findings, manifest
from tests.support.eventually import eventually
from tests.support.gate import running_gate
from tests.support.reviews import pod_of, review
from tests.support.served import connect, memory_mib, post
from tests.support.variations import with_value, without
from webhook.base.paths import render_path
from webhook.kube.client import Client
from webhook.ray.schema.crds import build_crds
from webhook.ray.views import CLUSTER_PATHS
from webhook.sandbox.control_plane import RequestError

GANGED = {
    "metadata": {"labels": {"ray.io/scheduler-name": "koordinator"}},
    "cluster": {"enableInTreeAutoscaling": True},
}
GANG = "pod-group.scheduling.sigs.k8s.io/name"
JUNK = [None, True, 0, -1, 2**31, 2**64, 1.5, 1e308, "", "..", "a/b", "\x00\n", "1e999999999"]
JUNK += ["é" * 300, [], [None], [[]], [{}], ["a"], {}, {"": None}, {"name": {}}, {"a/~": []}]


@pytest.fixture(scope="module")
def module_gate():
    """Its CRDs come after it has started: a missing one counts as an empty cache."""
    with running_gate(crds=[]) as gate:
        gate.plane.install_crds(build_crds())
        yield gate


@pytest.fixture(scope="module")
def client(module_gate):
    return Client.connect(module_gate.plane.kubeconfig)


def cached_cluster(gate, namespace, **example):
    cluster = gate.create(manifest(**example), namespace)

    def needs_no_lookup():
        before = gate.metric("raygate_live_lookups_total")
        gate.server.request("POST", "/mutate-pod", review(pod_of(cluster), namespace=namespace))
        return gate.metric("raygate_live_lookups_total") == before

    eventually(needs_no_lookup)
    return cluster


def reads_of_clusters(plane):
    """As the API server counts them."""
    families = text_string_to_metric_families(
        "\n".join(
            line
            for line in plane.request("GET", "/metrics").splitlines()
            if line.startswith("apiserver_request_total")
        )
    )
    return sum(
        sample.value
        for family in families
        for sample in family.samples
        if sample.labels["resource"] == "rayclusters" and sample.labels["verb"] in ("GET", "LIST")
    )


def test_kubectl_prints_each_error_and_each_warning(gate):
    example = {
        "worker": {"minReplicas": 5},
        "head": {"rayStartParams": {"num-cpus": "\x1b[2J\n"}},
        "headContainer": {"resources": {"limits": {"memory": "1Gi"}}},
    }
    result = gate.kubectl("create", "-f", "-", stdin=manifest(**example), check=False)
    assert result.returncode == 1
    lines = result.stderr.splitlines()
    assert 'The RayCluster "demo" is invalid: ' in lines
    assert all(line.isprintable() for line in lines)
    found = findings(**example)
    assert {each.severity for each in found} == {"error", "warning"}
    assert len(lines) == len(found) + 1
    for each in found:
        start = f"{'*' if each.severity == 'error' else 'Warning:'} {render_path(each.path)}: "
        assert any(line.startswith(start) and line.endswith(f"[{each.rule}]") for line in lines)


def test_a_flood_of_warnings_arrives_uncut_and_counted(gate):
    cluster = manifest(worker={"minReplicas": 5})
    (group,) = cluster["spec"]["workerGroupSpecs"]
    cluster["spec"]["workerGroupSpecs"] = [group | {"groupName": f"g{n}"} for n in range(100)]
    gate.set_policy({"mode": "warn"})
    result = gate.kubectl("create", "--dry-run=server", "-f", "-", stdin=cluster)
    *listed, last = result.stderr.splitlines()
    assert all(line.endswith("]") for line in listed)
    assert last.startswith(f"Warning: {100 - len(listed)} more warnings")


def test_the_policy_follows_a_namespace_s_labels(gate):
    gate.set_policy({"namespaces": [{"match": {"labels": {"tier": "play"}}, "mode": "warn"}]})
    broken = manifest(worker={"minReplicas": 5})
    gate.create(broken, gate.plane.create_namespace(labels={"tier": "play"}))
    with pytest.raises(RequestError, match="422"):
        gate.create(broken, gate.plane.create_namespace())


def test_a_pod_whose_cluster_is_gone_is_created_with_a_warning(gate, namespace):
    pod = pod_of(manifest(metadata={"name": "gone", "uid": "1"}))
    result = gate.kubectl("create", "-n", namespace, "-f", "-", stdin=pod)
    assert 'left this pod unchanged: its RayCluster "gone" does not exist' in result.stderr


def test_2000_pods_of_a_cached_cluster_are_ganged_with_no_api_call(gate, client, namespace):
    cluster = cached_cluster(gate, namespace, **GANGED)
    pod = pod_of(cluster, 0)
    pod["metadata"]["namespace"] = namespace
    before = reads_of_clusters(gate.plane)
    with ThreadPoolExecutor(16) as pool:
        gangs = set(pool.map(lambda _: client.create(pod)["metadata"]["labels"][GANG], range(2000)))
    assert gangs == {"ray-demo-workers"}
    gate.get(cluster)
    assert eventually(lambda: reads_of_clusters(gate.plane) - before) == 1


def paths_in(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value)
    for key, child in children:
        yield (*path, key)
        if isinstance(child, dict | list):
            yield from paths_in(child, (*path, key))


def corrupted(body, chance):
    for _ in range(chance.randint(1, 3)):
        path = chance.choice(list(paths_in(body)))
        drop = chance.random() < 0.2
        body = without(body, path) if drop else with_value(body, path, chance.choice(JUNK))
    return body


def check_reply(connection, route, body):
    """Returns what kind of reply it was."""
    status, reply = post(connection, route, body)
    assert status in (200, 400), (route, body)
    if status == 400:
        assert reply["message"]
        return "malformed"
    response = reply["response"]
    assert response["allowed"] or route == "/validate"
    if "patch" not in response:
        return "allowed" if response["allowed"] else "denied"
    obj = (json.loads(body) if isinstance(body, bytes) else body)["request"]["object"]
    jsonpatch.apply_patch(obj, json.loads(b64decode(response["patch"])))
    return "patched"


def test_no_review_gets_a_5xx_or_a_patch_that_does_not_apply(gate, namespace):
    env = [{"name": "A", "value": "b"}]
    gate.set_policy(
        {
            "defaults": {"pod": {"env": env, "priorityClassName": "p"}, "autoscaler": {"env": env}},
            "limits": {"maxPods": 10, "resources": {"cpu": "100"}},
            "namespaces": [{"match": {"labels": {"a": "b"}}, "mode": "warn"}],
        }
    )
    cluster = cached_cluster(gate, namespace, **GANGED, headContainer={"env": env})
    del cluster["metadata"]["managedFields"]
    resources = [review(cluster), review(cluster, deepcopy(cluster))]
    resources += [review(manifest(kind=kind)) for kind in CLUSTER_PATHS]
    pods = [review(pod_of(cluster, group), namespace=namespace) for group in (None, 0)]
    seeds = {"/validate": resources, "/mutate": resources, "/mutate-pod": pods}
    chance, seen = random.Random(7), set()
    with connect(gate.server) as connection:
        for route in list(seeds) * 500:
            body = corrupted(chance.choice(seeds[route]), chance)
            seen.add(check_reply(connection, route, body))
            raw = bytearray(json.dumps(body).encode())
            raw[chance.randrange(len(raw))] = chance.randrange(256)
            check_reply(connection, route, bytes(raw))
    assert seen == {"malformed", "allowed", "denied", "patched"}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_1000_cached_clusters_fit_in_150_mib(gate, client, namespace):
    wanted = manifest(**GANGED)
    (group,) = wanted["spec"]["workerGroupSpecs"]
    wanted["spec"]["workerGroupSpecs"].append(group | {"groupName": "more"})

    def create(number):
        metadata = wanted["metadata"] | {"name": f"c{number}", "namespace": namespace}
        return client.create(wanted | {"metadata": metadata})

    with ThreadPoolExecutor(4) as pool:
        clusters = list(pool.map(create, range(1000)))
    with connect(gate.server) as connection:
        for cluster in clusters:
            body = review(pod_of(cluster, 1), namespace=namespace)
            assert check_reply(connection, "/mutate-pod", body) == "patched"
    assert memory_mib(gate.server) < 150


def test_while_the_api_server_is_away_a_pod_gets_a_503_and_a_cluster_its_verdict(gate, namespace):
    pod = review(pod_of(cached_cluster(gate, namespace, **GANGED)), namespace=namespace)
    gate.plane.stop_api_server()  # for good: this is the module's last test
    eventually(lambda: gate.metric("raygate_cache_stale", resource="rayclusters.ray.io"))
    status, reply = gate.server.request("POST", "/mutate-pod", pod)
    assert status == 503
    assert reply["message"].startswith("raygate cannot ask the API server")
    assert gate.server.request("POST", "/validate", review(manifest())).body["response"]["allowed"]
    assert gate.server.is_ready()
