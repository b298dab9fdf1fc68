"""The threads of the reconcile loop. The rights that each mode needs are in docs/permissions.md.

clusters = WatchCache(client, RAY_CLUSTER)  # The caller starts and stops this one.
loop = Loop(client, clusters, settings_for, "companion", registry)
loop.start()
loop.resync()  # After the policy has changed.
loop.stop()
"""

import logging
import random
import threading
import time
from collections.abc import Callable

from prometheus_client import CollectorRegistry

from webhook.kube.cache import Key, WatchCache
from webhook.kube.client import Client
from webhook.kube.lease import Lease
from webhook.policy import Settings
from webhook.reconcile.run.metrics import Metrics
from webhook.reconcile.run.observer import Observer
from webhook.reconcile.run.queue import WorkQueue
from webhook.reconcile.run.reconciler import Reconciler
from webhook.reconcile.run.writer import Writer

log = logging.getLogger(__name__)

LEASE_NAME = "raygate"
_WORKERS = 8
_RESYNC_SECONDS = 60
_POLL_SECONDS = 0.2
_GRACE_SECONDS = 5


class Loop:
    """`mode` is "companion" or "standalone". `settings_for(namespace)` is called on the loop's
    threads for every pass; it may block, and if it raises, the pass is retried.
    """

    def __init__(
        self,
        client: Client,
        clusters: WatchCache,
        settings_for: Callable[[str], Settings],
        mode: str,
        registry: CollectorRegistry,
    ) -> None:
        self._queue = WorkQueue()
        self._lease = Lease(client, LEASE_NAME)
        self._observer = Observer(client, clusters, standalone=mode == "standalone")
        self._observer.listen(self._queue.add)
        metrics = Metrics(registry)
        metrics.leader.set_function(lambda: self._lease.held)
        metrics.queue_depth.set_function(self._queue.depth)
        writer = Writer(client, self._lease, metrics)
        self._reconciler = Reconciler(self._observer, writer, settings_for, metrics)
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=target, name="reconcile", daemon=True)
            for target in (self._supervise, *[self._work] * _WORKERS)
        ]

    def start(self) -> None:
        """Returns at once. Nothing is written until the caches are full and the Lease is ours."""
        self._observer.start()
        self._lease.start()
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        """Lets passes finish, then hands the Lease on. Blocks for 10 s at most.

        Pods that we create pass through our own webhook, so call this while it still answers.
        """
        self._stopping.set()
        self._queue.close()
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        self._lease.stop()
        self._observer.stop()

    def resync(self) -> None:
        """Looks at every cluster again now, also those that wait to retry."""
        self._reconciler.retry_now()
        for key in self._observer.known():
            self._queue.add(key)

    def _is_active(self) -> bool:
        return self._lease.held and self._observer.synced

    def _supervise(self) -> None:
        """Notices what concerns all clusters at once: the Lease, KubeRay, a new CRD."""
        was_active, previous = False, None
        while not self._stopping.wait(_POLL_SECONDS):
            active, surroundings = self._is_active(), self._observer.surroundings()
            if active != was_active:
                log.info("%s reconciling", "started" if active else "stopped")
            if not active:
                self._reconciler.forget_all()
            elif not was_active or surroundings != previous:
                self.resync()
            was_active, previous = active, surroundings

    def _work(self) -> None:
        while key := self._queue.take():
            try:
                self._visit(key)
            finally:
                self._queue.done(key)

    def _visit(self, key: Key) -> None:
        if not self._is_active():
            # The Lease may lapse and return between two looks of the supervisor.
            if self._observer.knows(key):
                self._queue.add(key, _RESYNC_SECONDS)
            return
        retry_in = self._reconciler.reconcile(key)
        if retry_in is not None:
            self._queue.add(key, retry_in)
        elif self._observer.knows(key):
            # Spread out, so that a resync of every cluster never holds up admission requests.
            self._queue.add(key, _RESYNC_SECONDS * random.uniform(0.5, 1.5))
