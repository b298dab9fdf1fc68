"""Finding an object during a review: from a watch cache, or live where that cannot tell."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from webhook.base.objects import Obj
from webhook.k8s.names import is_dns_label, is_dns_subdomain
from webhook.kube.cache import Key, WatchCache
from webhook.server import metrics
from webhook.server.fairness import LARGE_BYTES

# Two calls in a row still fit in the API server's patience, `timeoutSeconds: 10`.
TIMEOUT_SECONDS = 4.0
# Long enough for a healthy watch to catch up, and to spare the API server when it does not.
_REUSE_SECONDS = 1.0
_CONCURRENT_CALLS = 16


class Lookup:
    def __init__(self, cache: WatchCache) -> None:
        self.cache = cache
        self._calls: dict[Key, asyncio.Future[Obj | None]] = {}
        self._threads = ThreadPoolExecutor(_CONCURRENT_CALLS, "lookup")
        self._live_lookups = metrics.LIVE_LOOKUPS.labels(cache.kind.plural)

    async def find(
        self,
        namespace: str,
        name: str,
        is_current: Callable[[Obj], bool] = bool,
        known: Obj | None = None,
    ) -> Obj | None:
        """The object, which the caller must not change. Raises ApiError if there is no telling."""
        found = self._cached((namespace, name), known)
        if found and is_current(found):
            return found
        # The name is a user's text. The API server would decode `a%2Fstatus` into another path.
        if not is_dns_subdomain(name) or (namespace and not is_dns_label(namespace)):
            return None
        key = (namespace, name)
        earlier = self._calls.get(key)
        if earlier:
            found = await asyncio.shield(earlier)
            if found and is_current(found):
                return found
        # An earlier call may predate the object; only one begun after this review is final.
        latest = self._calls.get(key)
        if latest is None or latest is earlier:
            latest = self._call(key)
        return await asyncio.shield(latest)

    def _cached(self, key: Key, known: Obj | None) -> Obj | None:
        if not self.cache.fresh:
            return None
        if known and known["metadata"]["resourceVersion"] == self.cache.version(key):
            return known
        return self.cache.get(*key)

    def _call(self, key: Key) -> asyncio.Future[Obj | None]:
        self._live_lookups.inc()
        get = partial(self.cache.fetch, *key, TIMEOUT_SECONDS)
        call = self._calls[key] = asyncio.get_running_loop().run_in_executor(self._threads, get)

        def forget() -> None:
            if self._calls.get(key) is call:
                del self._calls[key]

        def on_done(_: object) -> None:
            if call.cancelled() or call.exception() or self.cache.size(key) > LARGE_BYTES:
                forget()
            else:
                call.get_loop().call_later(_REUSE_SECONDS, forget)

        call.add_done_callback(on_done)
        return call
