import secrets
import signal
import threading
import time
from contextlib import ExitStack

import pytest

from tests.support.eventually import eventually
from tests.support.podgroups import VOLCANO
from webhook.k8s.kinds import Kind
from webhook.kube.cache import WatchCache
from webhook.kube.client import Client, with_label
from webhook.kube.errors import ExpiredError
from webhook.sandbox.podgroups import open_crd

CONFIG_MAP = Kind("v1", "ConfigMap")


@pytest.fixture(scope="module")
def client(control_plane):
    return Client.connect(control_plane.kubeconfig)


@pytest.fixture
def namespace(control_plane):
    return control_plane.create_namespace()


@pytest.fixture
def create(client, namespace):
    def create(name, kind=CONFIG_MAP, **labels):
        metadata = {"namespace": namespace, "name": name, "labels": {"test": namespace, **labels}}
        obj = {"apiVersion": kind.api_version, "kind": kind.name, "metadata": metadata}
        return client.create({**obj, "data": {"x": "1"}})

    return create


@pytest.fixture
def watch(client, namespace):
    def watch(kind=CONFIG_MAP, client=client, **options):
        cache = WatchCache(client, kind, with_label("test", namespace), **options)
        cache.start()
        stack.callback(cache.stop)
        assert cache.wait_synced(30)
        return cache

    with ExitStack() as stack:
        yield watch


def test_the_cache_follows_changes_and_tells_its_listeners(client, namespace, create, watch):
    before = create("before")
    cache, heard = watch(), []
    cache.listen(heard.append)
    assert cache.get(namespace, "before")["data"] == {"x": "1"}
    client.patch(create("after"), {"data": {"x": "2"}})
    client.delete(before)
    eventually(lambda: len(heard) == 3)
    assert [name for _, name in heard] == ["after", "after", "before"]
    assert cache.get(namespace, "after")["data"] == {"x": "2"}
    assert (cache.get(namespace, "before"), len(cache)) == (None, 1)


def test_readers_get_their_own_copy_without_managed_fields(namespace, create, watch):
    assert create("a")["metadata"]["managedFields"]
    cache = watch()
    cache.get(namespace, "a")["data"].clear()
    assert cache.get(namespace, "a")["data"] == {"x": "1"}
    assert "managedFields" not in cache.get(namespace, "a")["metadata"]


def test_an_object_that_changes_topic_is_reported_under_both(client, create, watch):
    obj = create("a", team="red")
    cache = watch(
        topic=lambda obj: ("", obj["metadata"]["labels"]["team"]),
        trim=lambda obj: {"name": obj["metadata"]["name"]},
    )
    heard = set()
    cache.listen(heard.add)
    client.patch(obj, {"metadata": {"labels": {"team": "blue"}}})
    eventually(lambda: heard == {("", "red"), ("", "blue")})
    assert cache.topics() == [("", "blue")]
    assert (cache.about(("", "red")), cache.about(("", "blue"))) == ([], [{"name": "a"}])


def test_over_its_budget_it_lets_the_largest_go_and_still_knows_them(
    client, namespace, create, watch
):
    cache = watch(budget=50_000)
    create("small")
    for name in ("first", "second"):
        large = client.patch(create(name), {"data": {"x": secrets.token_hex(30_000)}})
    eventually(lambda: cache.version((namespace, name)) == large["metadata"]["resourceVersion"])
    names = ("small", "first", "second")
    assert [bool(cache.get(namespace, name)) for name in names] == [True, False, True]
    assert cache.about((namespace, "first")) is None
    assert cache.size((namespace, "first")) > 60_000
    assert len(cache.read(namespace, "first")["data"]["x"]) == 60_000


def test_a_missing_crd_is_an_empty_cache_until_it_is_installed(control_plane, create, watch):
    cache = watch(VOLCANO)
    assert (cache.served, len(cache)) == (False, 0)
    control_plane.install_crds([open_crd(VOLCANO)])
    create("a", VOLCANO)
    eventually(lambda: cache.served and len(cache) == 1)
    control_plane.kubectl("delete", "crd", str(VOLCANO))
    eventually(lambda: not cache.served and len(cache) == 0)


def test_in_an_outage_it_knows_that_it_is_stale_and_then_catches_up(
    control_plane, client, namespace, create, watch, caplog
):
    reachable = threading.Event()

    class SlowToReturn(Client):
        def pages(self, *args, **kwargs):
            reachable.wait()
            return super().pages(*args, **kwargs)

    doomed = create("doomed")
    reachable.set()
    cache = watch(client=SlowToReturn.connect(control_plane.kubeconfig))
    reachable.clear()
    control_plane.restart_api_server()
    client.delete(doomed)
    create("new")
    assert (cache.synced, cache.fresh, cache.topics()) == (True, False, [(namespace, "doomed")])
    assert cache.read(namespace, "new")
    assert not cache.read(namespace, "doomed")
    reachable.set()
    eventually(lambda: cache.fresh and cache.topics() == [(namespace, "new")])
    assert caplog.text.count("cannot watch configmaps") == 1


def test_a_watch_that_ends_on_time_is_renewed_and_one_that_hangs_is_not_believed(
    control_plane, watch, monkeypatch
):
    monkeypatch.setattr("webhook.kube.client._WATCH_SECONDS", (1, 1))
    monkeypatch.setattr("webhook.kube.client._WATCH_SLACK", 2)
    cache = watch()
    eventually(lambda: cache.fresh)
    for _ in range(50):
        assert cache.fresh
        time.sleep(0.05)
    api_server = control_plane._api_server.popen
    api_server.send_signal(signal.SIGSTOP)
    try:
        eventually(lambda: not cache.fresh, timeout=20)
    finally:
        api_server.send_signal(signal.SIGCONT)
    eventually(lambda: cache.fresh)


def test_an_expired_watch_is_followed_by_a_new_list(control_plane, namespace, create, watch):
    expired = []

    class StartsTooEarly(Client):
        def watch(self, kind, since, query=None):
            if not expired:
                create("missed")
                with pytest.raises(ExpiredError) as raised:
                    list(super().watch(kind, "1", query))
                expired.append(raised.value)
                raise raised.value
            return super().watch(kind, since, query)

    cache = watch(client=StartsTooEarly.connect(control_plane.kubeconfig))
    eventually(lambda: expired and cache.get(namespace, "missed"))


def test_stopping_ends_the_thread_at_once(watch):
    others = set(threading.enumerate())
    cache = watch()
    (thread,) = set(threading.enumerate()) - others
    cache.stop()
    thread.join(10)
    assert not thread.is_alive()
