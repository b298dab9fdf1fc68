"""The Ray and the Python in a cluster's images."""

from webhook.base.doubt import Doubt
from webhook.ray.pods.probes import UNIFIED_HEALTH_SINCE
from webhook.ray.pods.security import uses_kubernetes_tokens
from webhook.ray.start.command import keeps_own_command
from webhook.ray.start.images import format_version, parse_image
from webhook.ray.start.runtime import runtime_of
from webhook.ray.views import Cluster, Group
from webhook.ray.views.version import Version, parse_version
from webhook.rules.rule import (
    ERROR,
    WARNING,
    Problem,
    Problems,
    cluster_rule,
    ray_rule,
    worker_rule,
)

_PROBES = {"livenessProbe", "readinessProbe"}


@worker_rule(
    "image-versions-differ",
    ERROR,
    reason="A worker exits if its Ray or its Python is not the same version as the head's.",
    fix="Use images of the same Ray release and Python version for every group.",
    failing="workerContainer: {image: 'rayproject/ray:2.51.0'}",
    passing="workerContainer: {image: 'rayproject/ray:2.52.0-gpu'}",
)
def image_versions_differ(group: Group) -> Problems:
    head = group.cluster.head
    if group.container.get("image") == head.container.get("image") or not head.containers:
        return
    ours, heads = runtime_of(group), runtime_of(head)
    joins = "address" not in group.params or Doubt("the group may join another cluster")
    certain = group.gets_pods and ours.exact and heads.exact and joins
    for name, own, wanted in (
        ("Ray", ours.image.ray, heads.image.ray),
        ("Python", ours.image.python, heads.image.python),
    ):
        if own and wanted and own != wanted:
            message = f"has {name} {format_version(own)}, but the head has {format_version(wanted)}"
            yield Problem((*group.container_path, "image"), message, certain=certain)


@cluster_rule(
    "ray-version-differs",
    WARNING,
    reason="KubeRay picks its probes, and what it allows, by rayVersion. From 2.53 it probes an "
    "endpoint that an older Ray lacks, so those pods never become ready.",
    fix="Set rayVersion to the Ray version of the image.",
    failing="cluster: {rayVersion: 2.55.0}",
    passing="cluster: {rayVersion: 2.52.0}",
    when=["rayVersion"],
)
def ray_version_differs(cluster: Cluster) -> Problems:
    text, image = cluster.spec["rayVersion"], cluster.head.container.get("image", "")
    if f":{text}-" in f"{image}-":
        return
    stated, real = parse_version(text), parse_image(image).ray
    if stated and real and (effect := _effect(cluster, stated, real)):
        message = f"is {format_version(stated)}, but the head's image has {format_version(real)}"
        yield Problem((*cluster.path, "rayVersion"), f"{message}, {effect}")


def _effect(cluster: Cluster, stated: Version, real: Version) -> str | None:
    """What KubeRay does differently, for believing rayVersion."""
    needs = {
        "token authentication": (cluster.token_auth, (2, 52, 0)),
        "Kubernetes tokens": (uses_kubernetes_tokens(cluster), (2, 55, 0)),
        "group priorities": (
            any(each.spec.get("priority") for each in cluster.workers),
            (2, 56, 0),
        ),
    }
    for feature, (is_used, since) in needs.items():
        if is_used and real < since <= stated:
            return f"which has no {feature}"
    if cluster.kuberay < (1, 6) or all(each.container.keys() >= _PROBES for each in cluster.groups):
        return None
    if real < UNIFIED_HEALTH_SINCE <= stated:
        return "which lacks the endpoint that KubeRay will probe"
    if stated < UNIFIED_HEALTH_SINCE <= real:
        return "so KubeRay probes it with wget, where a plain HTTP probe would do"
    return None


@ray_rule(
    "ray-container-not-first",
    WARNING,
    reason="KubeRay starts Ray in a template's first container, whatever its name or image.",
    fix="Move the Ray container to the top of the list.",
    failing="headPod: {containers: [{name: proxy, image: nginx}, "
    "{name: ray, image: 'rayproject/ray:2.52.0'}]}",
    passing="headPod: {containers: [{name: ray, image: 'rayproject/ray:2.52.0'}, "
    "{name: proxy, image: nginx}]}",
)
def ray_container_not_first(group: Group) -> Problems:
    if len(group.containers) == 1 or keeps_own_command(group):
        return
    first, *others = (each.get("image", "") for each in group.containers)
    if "ray" not in first + group.container.get("name", ""):
        for image in others:
            if "ray" in parse_image(image).repository.rpartition("/")[2]:
                yield Problem(group.container_path, "is where Ray will start, not in the Ray image")
                return
