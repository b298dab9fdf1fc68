"""A local copy of every object of one kind, kept current by a list and a watch."""

import logging
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

import orjson

from webhook.base.objects import Obj
from webhook.k8s.kinds import Kind
from webhook.kube.backoff import backoff
from webhook.kube.client import Client, Query, Watch
from webhook.kube.errors import ApiError, ExpiredError, NotServedError

log = logging.getLogger(__name__)

Key = tuple[str, str]
"""A namespace ("" for none) and a name."""

_CRD_POLL_SECONDS = 2.0
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def key_of(obj: Obj) -> Key:
    return obj["metadata"].get("namespace", ""), obj["metadata"]["name"]


class _Entry(NamedTuple):
    topic: Key
    # As JSON an object takes a fraction of the memory, and no reader can change another's copy.
    data: bytes


class WatchCache:
    """Reads never wait for the API server; during an outage they give the last known state.

    `trim` cuts an object down to what its readers need. `topic` says what an object is about
    (by default, itself): `about` finds objects by it, and listeners are told it.
    """

    def __init__(
        self,
        client: Client,
        kind: Kind,
        query: Query | None = None,
        *,
        trim: Callable[[Obj], Obj] | None = None,
        topic: Callable[[Obj], Key] = key_of,
    ) -> None:
        self.kind = kind
        self.served = False
        """False while the kind's CRD is missing, in which case the cache is synced and empty."""
        self._client = client
        self._query = query
        self._trim = trim
        self._topic = topic
        self._entries: dict[Key, _Entry] = {}
        self._by_topic: dict[Key, set[Key]] = {}
        self._listeners: list[Callable[[Key], None]] = []
        self._lock = threading.Lock()
        self._synced = threading.Event()
        self._stopping = threading.Event()
        self._watch: Watch | None = None
        self._failures = 0

    def start(self) -> None:
        threading.Thread(target=self._run, name=f"watch {self.kind}", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()
        if self._watch:
            self._watch.interrupt()

    @property
    def synced(self) -> bool:
        """Whether the first list has arrived. It stays true through later outages."""
        return self._synced.is_set()

    def wait_synced(self, timeout: float) -> bool:
        return self._synced.wait(timeout)

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, key: Key) -> bool:
        return key in self._entries

    def get(self, namespace: str, name: str) -> Obj | None:
        """A copy of the object, which the caller may change."""
        entry = self._entries.get((namespace, name))
        return orjson.loads(entry.data) if entry else None

    def all(self) -> list[Obj]:
        with self._lock:
            entries = list(self._entries.values())
        return [orjson.loads(entry.data) for entry in entries]

    def about(self, topic: Key) -> list[Obj]:
        with self._lock:
            entries = [self._entries[key] for key in sorted(self._by_topic.get(topic, ()))]
        return [orjson.loads(entry.data) for entry in entries]

    def topics(self) -> list[Key]:
        with self._lock:
            return list(self._by_topic)

    def listen(self, listener: Callable[[Key], None]) -> None:
        """Calls `listener(topic)` after each change, on the cache's thread: it must be quick."""
        self._listeners.append(listener)

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._follow(self._list())
            except NotServedError:
                self.served = False
                self._replace_all({})
                self._stopping.wait(_CRD_POLL_SECONDS)
            except Exception as error:  # If this thread ended, the cache would be stale for ever.
                self._pause_after(error)

    def _pause_after(self, error: Exception) -> None:
        if self._stopping.is_set():
            return
        self._failures += 1
        # Once an outage, and then about once a minute.
        if self._failures % 12 == 1 and not isinstance(error, ExpiredError):
            unexpected = not isinstance(error, ApiError)
            log.warning("cannot watch %s, retrying: %r", self.kind, str(error), exc_info=unexpected)
        self._stopping.wait(backoff(self._failures, first=0.2, longest=5))

    def _list(self) -> str:
        entries = {}
        for page in self._client.pages(self.kind, query=self._query):
            entries.update({key_of(obj): self._entry(obj) for obj in page["items"]})
            version: str = page["metadata"]["resourceVersion"]
        self.served = True
        self._replace_all(entries)
        return version

    def _follow(self, version: str) -> None:
        while not self._stopping.is_set():
            started = time.monotonic()
            self._watch = self._client.watch(self.kind, version, self._query)
            if self._stopping.is_set():  # `stop` saw the previous watch.
                self._watch.interrupt()
            for change, obj in self._watch:
                self._failures = 0
                version = obj["metadata"]["resourceVersion"]
                if change != "BOOKMARK":
                    self._store(key_of(obj), None if change == "DELETED" else self._entry(obj))
            # A proxy that ends every watch at once must not make us spin.
            self._stopping.wait(started + 1 - time.monotonic())

    def _entry(self, obj: Obj) -> _Entry:
        metadata = obj["metadata"]
        metadata.pop("managedFields", None)
        metadata.get("annotations", {}).pop(_LAST_APPLIED, None)
        data = orjson.dumps(self._trim(obj) if self._trim else obj)
        # orjson's result keeps its whole, larger buffer; a copy is only as big as the text.
        return _Entry(self._topic(obj), bytes(memoryview(data)))

    def _replace_all(self, entries: dict[Key, _Entry]) -> None:
        for key in self._entries.keys() - entries.keys():
            self._store(key, None)
        for key, entry in entries.items():
            self._store(key, entry)
        self._synced.set()

    def _store(self, key: Key, new: _Entry | None) -> None:
        old = self._entries.get(key)
        if old == new:
            return
        with self._lock:
            if old:
                self._by_topic[old.topic].remove(key)
                if not self._by_topic[old.topic]:
                    del self._by_topic[old.topic]
            if new:
                self._entries[key] = new
                self._by_topic.setdefault(new.topic, set()).add(key)
            else:
                del self._entries[key]
        for topic in {entry.topic for entry in (old, new) if entry}:
            for listener in self._listeners:
                listener(topic)
