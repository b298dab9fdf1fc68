"""The clusters whose pods came last, with the sizes and gangs already worked out for them."""

import threading

from webhook import admission
from webhook.base.objects import Obj
from webhook.policy import Settings
from webhook.ray.schema import normalise_compiled
from webhook.ray.views import Cluster

# Pods come in bursts, a few clusters at a time, and a view takes ten times its JSON's memory.
_CAPACITY = 128


class ClusterViews:
    def __init__(self) -> None:
        self._views: dict[tuple[str, str], Cluster] = {}
        self._lock = threading.Lock()

    def of(self, stored: Obj, settings: Settings) -> Cluster | None:
        key = stored["metadata"]["uid"], stored["metadata"]["resourceVersion"]
        view = self._views.get(key)
        if view and view.settings is settings:
            return view
        if view := admission.stored_cluster(stored, settings, normalise_compiled):
            with self._lock:
                self._views[key] = view
                if len(self._views) > _CAPACITY:
                    del self._views[next(iter(self._views))]
        return view
