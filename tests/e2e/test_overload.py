"""What one namespace can do to a replica with large objects that are all within the policy."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from benchmarks import inputs
from tests.support.eventually import eventually
from tests.support.gate import running_gate
from tests.support.podgroups import VOLCANO
from tests.support.reviews import pod_of, review
from tests.support.served import connect, memory_mib
from webhook.k8s.kinds import EVENT
from webhook.kube.client import Client
from webhook.ray.schema.crds import build_crds
from webhook.sandbox.control_plane import RequestError
from webhook.sandbox.podgroups import podgroup_crds
from webhook.server.review import MAX_BODY_BYTES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

GANGED = {"scheduler": {"default": "volcano"}}
CLUSTERS = "rayclusters.ray.io"


@pytest.fixture(scope="module")
def module_gate():
    with running_gate(reconcile="companion", crds=[*build_crds(), *podgroup_crds()]) as gate:
        yield gate


@pytest.fixture
def client(gate):
    return Client.connect(gate.plane.kubeconfig)


def within(namespace, obj):
    obj["metadata"]["namespace"] = namespace
    return obj


def test_a_namespace_that_fills_its_room_is_made_to_wait_and_no_other_is(gate, client, namespace):
    """Its review waits in the API server, which is what a 429 with Retry-After does."""
    start = f'{{"request": {{"namespace": "{namespace}", '.encode()
    probe = review(inputs.bulky(300_000), namespace=namespace)

    def fill_the_room():
        held.close()  # The last probe overtook the upload, which was the one refused.
        unfinished = held.enter_context(connect(gate.server))
        unfinished.request("POST", "/mutate", headers={"Content-Length": str(2**23)})
        unfinished.send(start.ljust(MAX_BODY_BYTES - 50_000))
        time.sleep(0.5)
        return gate.server.request("POST", "/validate", probe).status == 429

    def deferred():
        return gate.metric("raygate_reviews_total", route="/mutate", outcome="deferred")

    other = gate.plane.create_namespace()
    with ThreadPoolExecutor(1) as pool, ExitStack() as held:
        eventually(fill_the_room)
        client.create(within(other, inputs.bulky(300_000)))
        client.create(within(namespace, inputs.cluster()))
        before = deferred()
        waiting = pool.submit(client.create, within(namespace, inputs.bulky(300_000)))
        eventually(lambda: deferred() > before)
    assert waiting.result()["metadata"]["uid"]


def test_a_status_that_changes_between_pods_leaves_no_old_versions_behind(gate, client, namespace):
    gate.set_policy(GANGED)
    stored = client.create(within(namespace, inputs.bulky(1_000_000)))
    pod, sizes = within(namespace, pod_of(stored, 0)), []
    for number in range(40):
        client.patch(stored, {"status": {"observedGeneration": number}}, "status")
        assert client.create(pod)["spec"]["schedulerName"] == "volcano"
        sizes.append(memory_mib(gate.server))
    assert min(sizes[-10:]) - max(sizes[:5]) < 15


def test_clusters_that_outgrow_the_cache_are_still_ganged_and_audited(gate, client, namespace):
    gate.set_policy(GANGED)
    stored = [client.create(within(namespace, inputs.bulky(1_000_000))) for _ in range(50)]
    eventually(lambda: len(gate.list(VOLCANO, namespace)) == 50)
    with gate.stopped():
        client.delete(gate.list(VOLCANO, namespace)[0])
    assert 20 < gate.metric("raygate_cache_bytes", resource=CLUSTERS) / 2**20 <= 24
    for each in stored[::5]:
        pod = client.create(within(namespace, pod_of(each, 0)))
        assert pod["spec"]["schedulerName"] == "volcano"
    assert gate.metric("raygate_live_lookups_total", resource="rayclusters") > 0
    gate.set_policy({"namespaces": [{"match": {"names": [namespace]}, "limits": {"maxPods": 1}}]})
    eventually(lambda: len(gate.list(VOLCANO, namespace)) == len(gate.list(EVENT, namespace)) == 50)
    assert memory_mib(gate.server, "VmHWM") < 200
    gate.plane.request("DELETE", f"/apis/ray.io/v1/namespaces/{namespace}/rayclusters")


def test_a_new_gang_goes_before_the_audit_of_a_reloaded_policy(gate, client, namespace):
    count = 300
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(client.create, (within(namespace, inputs.cluster()) for _ in range(count))))
    other = gate.plane.create_namespace()
    tight = {"match": {"names": [namespace]}, "limits": {"maxPods": 1}}
    gate.set_policy(GANGED | {"namespaces": [tight]})
    client.create(within(other, inputs.cluster()))
    (pod_group,) = eventually(lambda: gate.list(VOLCANO, other))
    eventually(lambda: len(gate.list(EVENT, namespace)) == count)
    # Both come from etcd's one counter, so this is the order of the writes.
    written = [int(each["metadata"]["resourceVersion"]) for each in gate.list(EVENT, namespace)]
    assert sum(each < int(pod_group["metadata"]["resourceVersion"]) for each in written) < count / 2


def test_a_cluster_may_keep_more_than_a_thousand_groups_but_not_come_by_them(gate, namespace):
    gate.set_policy({"rules": {"limit-exceeded": "ignore"}})
    gate.create(within(namespace, inputs.cluster(groups=1000)), namespace, dry_run=True)
    written = within(namespace, inputs.cluster(groups=1002))
    groups = written["spec"]["workerGroupSpecs"]
    with pytest.raises(RequestError, match="has 1,002 groups, and raygate admits at most 1,000"):
        gate.create(written, namespace)
    with gate.bypassed():
        stored = gate.create(written, namespace)
    gate.patch(stored, {"spec": {"workerGroupSpecs": groups[:1001]}})
    with pytest.raises(RequestError, match="has 1,002 groups"):
        gate.patch(stored, {"spec": {"workerGroupSpecs": groups}})
    gate.delete(stored)
