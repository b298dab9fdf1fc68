"""The PodSets that Kueue charges for. It admits quota, and leaves placing pods to a scheduler."""

from typing import NamedTuple

from webhook.base.objects import Obj, dig
from webhook.k8s.quantity import parse_quantity
from webhook.k8s.requests import Amounts, pod_request
from webhook.ray.pods.containers import editable_pod, extend
from webhook.ray.pods.sidecar import DEFAULT_RESOURCES
from webhook.ray.pods.submitter import submitter_container, submitter_job
from webhook.ray.views import Cluster, Resource

HEAD = "head"
SUBMITTER = "submitter"

_REDIS_CLEANUP = {"cpu": "200m", "memory": "256Mi"}


class PodSet(NamedTuple):
    name: str
    pods: int
    request: Amounts
    """Of one pod."""


def pod_sets(resource: Resource) -> list[PodSet]:
    """Kueue counts `replicas` unclamped, ignores a group's `suspend`, and misses init containers
    that KubeRay adds. So does this."""
    cluster, job = resource.cluster, resource.job
    if cluster is None or not cluster.is_created:
        return []
    sets = [PodSet(HEAD, 1, _request(_head_spec(cluster)))]
    for group in cluster.workers:
        pods = group.replicas * max(1, group.num_of_hosts)
        sets.append(PodSet(group.name.lower(), pods, _request(group.pod_spec)))
    if job and (submitter := submitter_job(job)):
        sets.append(PodSet(SUBMITTER, 1, _request(submitter["spec"]["template"]["spec"])))
    return sets


def charge(sets: list[PodSet]) -> Amounts:
    total: Amounts = {}
    for pod_set in sets:
        for name, amount in pod_set.request.items():
            total[name] = total.get(name, 0) + amount * pod_set.pods
    return {name: amount for name, amount in total.items() if amount}


def _request(spec: Obj) -> Amounts:
    """Unlike the scheduler, Kueue takes a pod's own limit over what its containers request."""
    if own := spec.get("resources"):
        spec = spec | {"resources": {"requests": own.get("limits", {}) | own.get("requests", {})}}
    return pod_request(spec)


def _head_spec(cluster: Cluster) -> Obj:
    spec: Obj = editable_pod({"spec": cluster.head.pod_spec})["spec"]
    if cluster.fault_tolerant and cluster.head.containers:
        _make_room_for_cleanup(spec["containers"][0])
    if cluster.autoscaling:
        resources = dig(cluster.spec, "autoscalerOptions", "resources")
        sidecar = {"resources": DEFAULT_RESOURCES if resources is None else resources}
        extend(spec, "containers", sidecar)
    job = cluster.resource.job
    if job and job.submission_mode == "SidecarMode":
        extend(spec, "containers", submitter_container(cluster))
    return spec


def _make_room_for_cleanup(ray: Obj) -> None:
    """The pod that cleans up Redis runs on the head's quota."""
    requests = dict(dig(ray, "resources", "requests") or {})
    for name, least in _REDIS_CLEANUP.items():
        requests[name] = max(requests.get(name, 0), least, key=lambda q: parse_quantity(q) or 0)
    ray["resources"] = {**ray.get("resources", {}), "requests": requests}
