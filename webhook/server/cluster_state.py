"""What reviews need to know about the Kubernetes cluster: its RayClusters and namespace labels."""

from typing import Self

from webhook.base.objects import Obj, dig
from webhook.k8s.kinds import NAMESPACE, RAY_CLUSTER
from webhook.kube.cache import WatchCache
from webhook.kube.client import Client
from webhook.ray.views.labels import GROUP, NODE_TYPE
from webhook.server.lookup import Lookup


class ClusterState:
    def __init__(self, client: Client) -> None:
        self.clusters = WatchCache(client, RAY_CLUSTER)
        self.namespaces = WatchCache(client, NAMESPACE, trim=_only_labels)
        self._client = client
        self._cluster_lookup = Lookup(client, self.clusters)
        self._namespace_lookup = Lookup(client, self.namespaces)

    def __enter__(self) -> Self:
        self.clusters.start()
        self.namespaces.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.clusters.stop()
        self.namespaces.stop()

    async def cluster_of(self, pod: Obj, namespace: str, name: str, uid: str | None) -> Obj | None:
        """The RayCluster of this name, and of this UID if the pod names an owner."""

        def is_owner(cluster: Obj) -> bool:
            return uid is None or cluster["metadata"]["uid"] == uid

        if not namespace:
            return None
        cluster = await self._cluster_lookup.find(
            namespace, name, lambda cluster: is_owner(cluster) and _expects(cluster, pod)
        )
        return cluster if cluster and is_owner(cluster) else None

    async def labels_of(self, namespace: str) -> Obj:
        return _labels(await self._namespace_lookup.find("", namespace))

    def labels_of_blocking(self, namespace: str) -> Obj:
        """For threads other than the event loop's."""
        cached = self.namespaces.get("", namespace)
        return _labels(cached or self._client.find(NAMESPACE, "", namespace))


def _expects(cluster: Obj, pod: Obj) -> bool:
    """A pod of a suspended cluster or of an unknown group shows that our copy is out of date."""
    spec = cluster.get("spec", {})
    if spec.get("suspend"):
        return False
    labels = _labels(pod)
    return labels.get(NODE_TYPE) == "head" or any(
        group.get("groupName") == labels.get(GROUP) and not group.get("suspend")
        for group in spec.get("workerGroupSpecs", ())
    )


def _labels(obj: Obj | None) -> Obj:
    return dig(obj, "metadata", "labels") or {}


def _only_labels(namespace: Obj) -> Obj:
    return {"metadata": {"labels": _labels(namespace)}}
