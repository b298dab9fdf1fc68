"""What the policy does to a pod: `defaults.pod`, `defaults.groups` and `images.rewrite`."""

from fnmatch import fnmatchcase
from functools import reduce

from webhook.base.memo import once
from webhook.base.objects import Obj, dig
from webhook.k8s.containers import CONTAINER_LISTS, all_containers
from webhook.k8s.pod_merge import complete, over
from webhook.k8s.requests import pod_request
from webhook.policy.model import GroupMatch
from webhook.policy.resolve import matches_any
from webhook.ray.pods.containers import AUTOSCALER, WAIT_FOR_GCS, editable_pod, main_container
from webhook.ray.start.images import rewritten
from webhook.ray.views import Group, Job, Resource, labels

PodSource = Group | Job
"""What a pod is made from. A job stands for its submitter."""

SIZE_AND_PLACE = frozenset(
    [
        *CONTAINER_LISTS,
        "affinity",
        "nodeSelector",
        "priorityClassName",
        "resourceClaims",
        "resources",
        "runtimeClassName",
        "tolerations",
        "topologySpreadConstraints",
    ]
)
"""Kueue reads these from the templates, and admits what it finds there."""

_UNSET: tuple[object, ...] = ("", [], {})


def fill_pod_defaults(pod: Obj, source: PodSource) -> None:
    """Edit a pod from `editable_pod` in place."""
    if defaults := _for_pod(source):
        complete_from(pod, source, defaults)
    if rewrite := _resource_of(source).settings.images.rewrite:
        rewrite_images(pod["spec"], rewrite)


@once
def completed_spec(group: Group) -> Obj:
    """The template's pod spec with the policy's defaults, and without what KubeRay adds."""
    if not (defaults := _for_pod(group)):
        return group.pod_spec
    pod = editable_pod({"spec": group.pod_spec})
    complete_from(pod, group, defaults)
    spec: Obj = pod["spec"]
    return spec


def _for_pod(source: PodSource) -> Obj:
    defaults = defaults_for(source)
    if defaults and is_queued(_resource_of(source)):  # Its template got the others at creation.
        return {key: each for key, each in defaults.items() if key not in SIZE_AND_PLACE}
    return defaults


def complete_from(pod: Obj, source: PodSource, defaults: Obj) -> None:
    spec, template = pod["spec"], template_spec(source)
    main = main_container(spec, template)
    # They all talk to the GCS, so they need the same auth, TLS and proxy settings.
    others = [
        each
        for each in all_containers(spec)
        if each is not main and each.get("name") in (AUTOSCALER, WAIT_FOR_GCS)
    ]
    complete(pod, template, defaults, [main, *others])


def rewrite_images(spec: Obj, rewrite: dict[str, str]) -> None:
    for container in all_containers(spec):
        if image := container.get("image"):
            container["image"] = rewritten(image, rewrite)
    if any(dig(each, "image", "reference") for each in spec.get("volumes") or ()):
        spec["volumes"] = [_with_image_rewritten(each, rewrite) for each in spec["volumes"]]


def _with_image_rewritten(volume: Obj, rewrite: dict[str, str]) -> Obj:
    if not (image := dig(volume, "image", "reference")):
        return volume
    return volume | {"image": volume["image"] | {"reference": rewritten(image, rewrite)}}


def defaults_for(source: PodSource) -> Obj:
    """The pod defaults of every entry that matches, merged. The first to set a value wins."""
    stated = _resource_of(source).settings.defaults
    if not (stated.pod or stated.groups):
        return {}
    matching = [entry.pod for entry in stated.groups if _matches(entry.match, source)]
    defaults = {k: v for k, v in reduce(over, [*matching, stated.pod]).items() if v not in _UNSET}
    if isinstance(source, Job):  # A Job is not complete while any of its containers runs.
        defaults.pop("containers", None)
    elif source.is_head and source.cluster.autoscaling:  # The autoscaler calls the API server.
        defaults.pop("automountServiceAccountToken", None)
    return defaults


def template_spec(source: PodSource) -> Obj:
    """The pod's spec as its author wrote it."""
    if isinstance(source, Group):
        return source.pod_spec
    return dig(source.spec, "submitterPodTemplate", "spec") or {}


def is_queued(resource: Resource) -> bool:
    """Whether Kueue admits its pods. A RayCronJob passes no label on to its jobs."""
    return labels.KUEUE_QUEUE in resource.labels and resource.kind != "RayCronJob"


def _resource_of(source: PodSource) -> Resource:
    return source.cluster.resource if isinstance(source, Group) else source.resource


def _matches(match: GroupMatch, source: PodSource) -> bool:
    role, kind, names = "submitter", "RayJob", []
    if isinstance(source, Group):
        role, kind, names = source.node_type, source.cluster.origin, [source.name]
    spec = template_spec(source)
    selector, wanted = spec.get("nodeSelector") or {}, match.node_selector.items()
    return (
        role in match.roles
        and (not match.kinds or kind in match.kinds)
        and (not match.names or any(matches_any(name, match.names) for name in names))
        and all(k in selector and fnmatchcase(selector[k], v) for k, v in wanted)
        and (not match.requests or any(matches_any(r, match.requests) for r in pod_request(spec)))
    )
