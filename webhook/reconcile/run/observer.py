"""Gathers what exists for a cluster, from the caches or afresh from the API server."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from webhook.base.objects import Obj
from webhook.k8s.kinds import (
    LEASE,
    POD,
    RAY_CLUSTER,
    ROLE,
    ROLE_BINDING,
    SERVICE,
    SERVICE_ACCOUNT,
    Kind,
)
from webhook.kube.cache import Key, WatchCache
from webhook.kube.client import Client, with_label, with_name
from webhook.kube.errors import NotFoundError, NotServedError
from webhook.ray.views import labels
from webhook.reconcile.plan.actions import Observed
from webhook.reconcile.plan.ownership import cluster_key
from webhook.reconcile.plan.podstate import essentials
from webhook.schedulers import COMPANION_KINDS

_KUBERAY_LEASE = "ray-operator-leader"
# Long enough for the operator to restart. Uninstalling it leaves its Lease behind.
_KUBERAY_SILENCE = timedelta(minutes=5)


class Observer:
    def __init__(self, client: Client, clusters: WatchCache, *, standalone: bool) -> None:
        self.standalone = standalone
        self._client = client
        self._clusters = clusters
        labelled = with_label(labels.CLUSTER)
        kinds = [Kind(*kind) for kind in COMPANION_KINDS]
        self._leases: list[WatchCache] = []
        if standalone:
            kinds += [SERVICE, SERVICE_ACCOUNT, ROLE, ROLE_BINDING]
            self._leases = [WatchCache(client, LEASE, with_name(_KUBERAY_LEASE))]
        self._pods = WatchCache(client, POD, labelled, trim=essentials, topic=cluster_key)
        self._objects = [WatchCache(client, kind, labelled, topic=cluster_key) for kind in kinds]
        self._by_cluster = [clusters, self._pods, *self._objects]
        self._own = [self._pods, *self._objects, *self._leases]

    def start(self) -> None:
        for cache in self._own:
            cache.start()

    def stop(self) -> None:
        for cache in self._own:
            cache.stop()

    @property
    def synced(self) -> bool:
        return self._clusters.synced and all(cache.synced for cache in self._own)

    def listen(self, listener: Callable[[Key], None]) -> None:
        for cache in self._by_cluster:
            cache.listen(listener)

    def known(self) -> set[Key]:
        """Every cluster, and every name that an object's label gives to one."""
        return {key for cache in self._by_cluster for key in cache.topics()}

    def knows(self, key: Key) -> bool:
        return key in self._clusters

    def surroundings(self) -> object:
        """A value that changes when KubeRay or a PodGroup CRD comes or goes."""
        return self._kuberay_is_running(), self._missing_kinds()

    def cached(self, key: Key) -> Observed:
        return Observed(
            cluster=self._clusters.get(*key),
            pods=self._pods.about(key),
            objects=[obj for cache in self._objects for obj in cache.about(key)],
            kuberay_is_running=self._kuberay_is_running(),
            missing_kinds=self._missing_kinds(),
        )

    def current(self, key: Key, *, everything: bool) -> Observed:
        """With the pods and the cluster, or everything, as it is now, whatever the caches say."""
        observed = self.cached(key)
        if everything:
            kinds = (cache.kind for cache in self._objects if cache.served)
            objects = [obj for kind in kinds for obj in self._list(kind, key)]
            observed = replace(observed, objects=objects)
        pods = self._list(POD, key)
        # Read last: no object above can then belong to a newer cluster than this one.
        return replace(observed, pods=pods, cluster=self._read_cluster(key))

    def _list(self, kind: Kind, key: Key) -> list[Obj]:
        namespace, name = key
        return self._client.list(kind, namespace, with_label(labels.CLUSTER, name))

    def _read_cluster(self, key: Key) -> Obj | None:
        try:
            return self._client.get(RAY_CLUSTER, *key)
        except NotServedError:
            raise  # Too weak a sign that the cluster is gone to delete its pods on.
        except NotFoundError:
            return None

    def _missing_kinds(self) -> frozenset[Kind]:
        return frozenset(cache.kind for cache in self._objects if not cache.served)

    def _kuberay_is_running(self) -> bool:
        leases = (lease for cache in self._leases for lease in cache.all())
        return any(datetime.now(UTC) - _last_sign(lease) < _KUBERAY_SILENCE for lease in leases)


def _last_sign(lease: Obj) -> datetime:
    stamp = lease["spec"].get("renewTime") or lease["metadata"]["creationTimestamp"]
    return datetime.fromisoformat(stamp)
