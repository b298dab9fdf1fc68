"""The threads of the reconcile loop. The rights that each mode needs are in docs/permissions.md.

clusters = WatchCache(client, RAY_CLUSTER)  # The caller starts and stops this one.
loop = Loop(client, clusters, settings_for, "companion", registry)
loop.start()
loop.resync()  # After the policy has changed.
loop.stop()
"""

import logging
import threading
import time
from collections.abc import Callable

from prometheus_client import CollectorRegistry

from webhook.kube.cache import Key, WatchCache
from webhook.kube.client import Client
from webhook.kube.lease import Lease
from webhook.policy import Settings
from webhook.reconcile.run.auditor import Auditor
from webhook.reconcile.run.metrics import Metrics
from webhook.reconcile.run.observer import Observer
from webhook.reconcile.run.queue import WorkQueue
from webhook.reconcile.run.reconciler import Reconciler
from webhook.reconcile.run.writer import Writer

log = logging.getLogger(__name__)

LEASE_NAME = "raygate"
_WORKERS = 8
# Of JSON: a pass takes ten times that in memory.
_HEAVY_BYTES = 256 * 1024
# With nothing to hurry for, a sweep takes a minute, or as long as keeps it to 1% of a core.
_SWEEP_SECONDS = 60
_SWEEP_REST_PER_SECOND = 100
# A pass that takes longer is waiting for the API server, so the next may start beside it.
_SWEEP_PATIENCE = 0.05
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
        self._queue = WorkQueue[Key](lambda key: self._observer.size(key) > _HEAVY_BYTES)
        self._lease = Lease(client, LEASE_NAME)
        self._observer = Observer(client, clusters, standalone=mode == "standalone")
        self._observer.listen(self._queue.add)
        metrics = Metrics(registry)
        metrics.leader.set_function(lambda: self._lease.held)
        metrics.queue_depth.set_function(self._queue.depth)
        writer = Writer(client, self._lease, metrics)
        self._reconciler = Reconciler(self._observer, writer, settings_for, metrics)
        self.auditor = Auditor(client, clusters, settings_for, writer, metrics)
        self._stopping = threading.Event()
        self._missed = threading.Event()
        self._hurry = threading.Event()
        self._threads = [
            threading.Thread(target=target, name="reconcile", daemon=True)
            for target in (self._supervise, self._sweep, *[self._work] * _WORKERS)
        ]

    def start(self) -> None:
        """Returns at once. Nothing is written until the caches are full and the Lease is ours."""
        self._observer.start()
        self.auditor.start()
        self._lease.start()
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        """Lets passes finish, then hands the Lease on. Blocks for 10 s at most.

        Pods that we create pass through our own webhook, so call this while it still answers.
        """
        self._stopping.set()
        self._hurry.set()
        self._queue.close()
        self.auditor.stop()
        deadline = time.monotonic() + _GRACE_SECONDS
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        self._lease.stop()
        self._observer.stop()

    def resync(self) -> None:
        """Looks at every cluster again soon, also those that wait to retry. Changes go first."""
        self._reconciler.retry_now()
        self._hurry.set()
        self.auditor.resync()

    def _leads(self) -> bool:
        return self._lease.held and self._observer.synced

    def _supervise(self) -> None:
        """Notices what concerns all clusters at once: the Lease, KubeRay, a new CRD."""
        led, previous = False, None
        while not self._stopping.wait(_POLL_SECONDS):
            leads, surroundings = self._leads(), self._observer.surroundings()
            if leads != led:
                log.info("%s reconciling", "started" if leads else "stopped")
            self.auditor.tick(leads=leads)
            if not leads:
                self._reconciler.forget_all()
            elif not led or surroundings != previous or self._missed.is_set():
                self._missed.clear()
                self.resync()
            led, previous = leads, surroundings

    def _sweep(self) -> None:
        """Visits every cluster, for what no watch tells. One at a time, so nothing waits for it."""
        while not self._stopping.is_set():
            hurried = self._hurry.is_set()
            self._hurry.clear()
            keys = sorted(self._observer.known(), key=self._observer.size) if self._leads() else []
            if not keys:
                self._hurry.wait(_SWEEP_SECONDS)
            for key in keys:
                started = time.monotonic()
                self._queue.add_and_wait(key, _SWEEP_PATIENCE)
                took = time.monotonic() - started
                rest = max(
                    _SWEEP_SECONDS / len(keys), min(took * _SWEEP_REST_PER_SECOND, _SWEEP_SECONDS)
                )
                if self._stopping.is_set() or (not hurried and self._hurry.wait(rest)):
                    break

    def _work(self) -> None:
        while key := self._queue.take():
            try:
                self._visit(key)
            finally:
                self._queue.done(key)

    def _visit(self, key: Key) -> None:
        while self._leads() and not self._observer.fresh:
            if self._stopping.wait(_POLL_SECONDS):
                return
        if not self._leads():
            self._missed.set()  # The Lease may lapse and return between two looks at it.
        elif (retry_in := self._reconciler.reconcile(key)) is not None:
            self._queue.add(key, retry_in)
