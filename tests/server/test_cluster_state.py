"""Finding a pod's cluster while the watch is behind, on a real API server."""

import asyncio
import secrets

import pytest
from prometheus_client import REGISTRY

from tests.support.builders import manifest
from tests.support.eventually import eventually
from tests.support.lagging import LaggingClient
from tests.support.reviews import pod_of
from webhook.admission import cluster_of_pod
from webhook.k8s.kinds import NAMESPACE, RAY_CLUSTER
from webhook.ray.schema.crds import build_crds
from webhook.server.cluster_state import ClusterState


@pytest.fixture(scope="module")
def client(control_plane):
    control_plane.install_crds(build_crds()[:1])
    return LaggingClient.connect(control_plane.kubeconfig)


@pytest.fixture
def state(client):
    with ClusterState(client) as state:
        eventually(lambda: state.clusters.synced and state.namespaces.synced)
        yield state


@pytest.fixture
def wanted():
    return manifest(metadata={"name": f"c{secrets.token_hex(4)}", "namespace": "default"})


@pytest.fixture
def cached(client, state, wanted):
    cluster = client.create(wanted)
    eventually(lambda: state.clusters.get("default", cluster["metadata"]["name"]))
    return cluster


def look_up(state, pod):
    return state.cluster_of(pod, "default", *cluster_of_pod(pod))


def version(cluster):
    return cluster["metadata"]["resourceVersion"]


def live_lookups():
    return REGISTRY.get_sample_value("raygate_live_lookups_total", {"resource": "rayclusters"})


def test_a_burst_of_pods_that_outruns_the_watch_shares_one_call(client, state, wanted):
    async def burst(pod):
        return await asyncio.gather(*(look_up(state, pod) for _ in range(200)))

    before = live_lookups()
    with client.holding_back(RAY_CLUSTER):
        cluster = client.create(wanted)
        found = asyncio.run(burst(pod_of(cluster, 0)))
    assert set(map(version, found)) == {version(cluster)}
    assert live_lookups() - before == 1


def test_an_earlier_not_found_does_not_hide_a_new_cluster(client, state, wanted):
    async def before_and_after():
        assert await state.cluster_of({}, "default", wanted["metadata"]["name"], None) is None
        cluster = client.create(wanted)
        assert version(await look_up(state, pod_of(cluster))) == version(cluster)

    with client.holding_back(RAY_CLUSTER):
        asyncio.run(before_and_after())


def test_a_recreated_cluster_is_told_from_its_namesake_by_uid(client, state, wanted, cached):
    with client.holding_back(RAY_CLUSTER):
        client.delete(cached)
        successor = client.create(wanted)
        assert version(asyncio.run(look_up(state, pod_of(successor)))) == version(successor)
    name = wanted["metadata"]["name"]
    eventually(
        lambda: state.clusters.get("default", name)["metadata"]["uid"] != cached["metadata"]["uid"]
    )
    assert asyncio.run(look_up(state, pod_of(cached))) is None


def test_a_pod_of_a_group_that_the_cache_lacks_gets_the_live_cluster(client, state, cached):
    (group,) = cached["spec"]["workerGroupSpecs"]
    groups = [group, group | {"groupName": "more"}]
    with client.holding_back(RAY_CLUSTER):
        grown = client.patch(cached, {"spec": {"workerGroupSpecs": groups}})
        assert version(asyncio.run(look_up(state, pod_of(grown, 0)))) == version(cached)
        assert version(asyncio.run(look_up(state, pod_of(grown, 1)))) == version(grown)


def test_a_pod_of_a_cluster_cached_as_suspended_gets_the_live_cluster(client, state, cached):
    client.patch(cached, {"spec": {"suspend": True}})
    eventually(
        lambda: state.clusters.get("default", cached["metadata"]["name"])["spec"].get("suspend")
    )
    with client.holding_back(RAY_CLUSTER):
        resumed = client.patch(cached, {"spec": {"suspend": False}})
        assert version(asyncio.run(look_up(state, pod_of(resumed)))) == version(resumed)


@pytest.mark.parametrize("text", ["", ".", "..", "a/status", "a?watch=1", "a%2Fb", "a\nb", "é"])
def test_a_name_that_no_object_has_never_reaches_a_url(state, text):
    before = live_lookups()
    assert asyncio.run(state.cluster_of({}, "default", text, None)) is None
    assert asyncio.run(state.cluster_of({}, text, "demo", None)) is None
    assert asyncio.run(state.labels_of(text)) == {}
    assert live_lookups() == before


def test_a_namespace_that_outruns_the_watch_has_its_labels(control_plane, client, state):
    with client.holding_back(NAMESPACE):
        namespace = control_plane.create_namespace(labels={"tier": "production"})
        assert asyncio.run(state.labels_of(namespace))["tier"] == "production"
        assert state.labels_of_blocking(namespace)["tier"] == "production"
