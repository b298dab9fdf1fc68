"""Defaults that must be in a resource itself, because KubeRay or Kueue reads them there.

They are chosen when the resource is created, and listed in an annotation. An update that omits
them gets them back from that list, whatever the policy says by then: otherwise KubeRay would see
a new spec, and Kueue would queue the cluster again.
"""

import json
from collections.abc import Callable, Iterator
from typing import Any

from webhook.base.objects import Obj, dig, editable_metadata, named, without_added_empties
from webhook.base.paths import FieldPath, value_at
from webhook.k8s.containers import CONTAINER_LISTS, all_containers
from webhook.k8s.names import is_label_value
from webhook.k8s.pod_merge import complete, over
from webhook.policy import Settings
from webhook.ray.pods.build import build_pod
from webhook.ray.pods.containers import editable_pod
from webhook.ray.pods.defaults import (
    SIZE_AND_PLACE,
    PodSource,
    complete_from,
    defaults_for,
    is_queued,
)
from webhook.ray.pods.submitter import submitter_template
from webhook.ray.schema import SchemaFault
from webhook.ray.schema.coerce import coerce
from webhook.ray.schema.shapes import shape_of
from webhook.ray.views import Group, Job, Resource, labels

WRITTEN = "raygate.io/spec-defaults"

_IN_TEMPLATE = SIZE_AND_PLACE | {"volumes"}
_CLEAN_UP = ("shutdownAfterJobFinishes", "ttlSecondsAfterFinished", "deletionStrategy")
# The CRD writes 0 for these before any webhook sees the job.
_ZERO_IS_UNSET = ("ttlSecondsAfterFinished", "backoffLimit")


def may_write(obj: Obj, old: Obj | None, settings: Settings) -> bool:
    """Whether any default could be written into this object's spec. It is cheap to ask."""
    defaults = settings.defaults
    if settings.kueue.queue.default or (defaults.job and obj.get("kind") != "RayCluster"):
        return True
    if any(dig(each, "metadata", "annotations", WRITTEN) for each in (obj, old)):
        return True
    has_defaults = defaults.pod or defaults.groups or defaults.autoscaler.resources
    return bool(has_defaults) and dig(obj, "metadata", "labels", labels.KUEUE_QUEUE) is not None


def with_spec_defaults(obj: Obj, old: Resource | None, view: Callable[[Obj], Resource]) -> Obj:
    """`view` gives an object as rules read it."""
    resource = view(obj)
    # The API server may call the webhook twice for one creation.
    before = _recorded(old or resource)
    # Audit mode adds nothing, but a resource keeps what it was given before.
    stated = resource.settings if resource.settings.mode != "audit" else Settings()
    record: Obj = {}
    queue = before.get("queue") if old else _default_queue(resource, stated)
    if queue and not resource.labels.get(labels.KUEUE_QUEUE):
        obj, record["queue"] = _with_queue(obj, resource, queue, suspend=not old), queue
        resource = view(obj)
    elif before.get("queue") == resource.labels.get(labels.KUEUE_QUEUE):
        record["queue"] = before.get("queue")
    if job := resource.job:
        offered = {} if old or _is_child(resource, "RayJob") else stated.defaults.job
        record["job"] = _job_fields(job, offered, before.get("job", {}))
        for field, value in record["job"].items():
            obj = _with(obj, (*job.path, field), value)
    if is_queued(resource) and not _is_child(resource, "RayCluster"):
        admitted = dict(_sources(old)) if old and is_queued(old) else {}
        record["pods"] = {}
        for name, source in _sources(resource):
            is_new = stated is resource.settings and name not in admitted
            offered = _size_and_place(source) if is_new else {}
            if fields := over(dig(before, "pods", name) or {}, offered):
                obj, record["pods"][name] = _with_template_completed(obj, source, fields), fields
        has_budget = resource.cluster and resource.cluster.head.pod_spec.get("resources")
        offered = {} if admitted or has_budget else stated.defaults.autoscaler.resources
        obj, record["autoscaler"] = _with_autoscaler(
            obj, resource, before.get("autoscaler") or offered
        )
    return _with_record(obj, {key: value for key, value in record.items() if value})


def _default_queue(resource: Resource, settings: Settings) -> str:
    cluster = resource.cluster
    is_own = resource.kind != "RayCronJob" and not _is_child(resource, "RayCluster")
    queue = settings.kueue.queue.default  # `$(namespace)` may have made it too long.
    return queue if is_own and cluster and cluster.is_created and is_label_value(queue) else ""


def _with_queue(obj: Obj, resource: Resource, queue: str, *, suspend: bool) -> Obj:
    obj = _with(obj, ("metadata", "labels", labels.KUEUE_QUEUE), queue)
    if suspend and (holder := resource.job or resource.cluster):
        # Kueue's webhook has already run, and would have suspended it had it seen the label.
        obj = _with(obj, (*holder.path, "suspend"), True)
    return obj


def _is_child(resource: Resource, kind: str) -> bool:
    """KubeRay copies such a resource from its parent, which has had the defaults."""
    return resource.kind == kind and resource.claims_parent


def _job_fields(job: Job, offered: Obj, ours: Obj) -> Obj:
    """The defaults that the job leaves open and can take. `ours` are those written before."""
    defaults = offered | ours

    def is_authors(field: str) -> bool:
        unset = (None, 0) if field in _ZERO_IS_UNSET else (None,)
        return job.spec.get(field) not in (*unset, ours.get(field))

    closed = set(filter(is_authors, defaults))
    # A job that says anything about its clean-up has said all.
    if job.spec.get("clusterSelector") or any(map(is_authors, _CLEAN_UP)):
        closed.update(_CLEAN_UP)
    if job.spec.get("clusterSelector") or job.submission_mode == "InteractiveMode":
        closed.add("backoffLimit")
    cluster = job.resource.cluster
    if cluster and cluster.autoscaling and _deletes_workers(defaults.get("deletionStrategy", {})):
        closed.add("deletionStrategy")
    if job.submission_mode == "SidecarMode":
        closed.add("submitterConfig")
    if not defaults.get("shutdownAfterJobFinishes"):  # KubeRay refuses the one without the other.
        closed.add("ttlSecondsAfterFinished")
    return {field: value for field, value in defaults.items() if field not in closed}


def _deletes_workers(strategy: Obj) -> bool:
    """KubeRay refuses this for a cluster that autoscales."""
    steps = [*strategy.get("deletionRules", ()), *map(strategy.get, ("onSuccess", "onFailure"))]
    return any(dig(each, "policy") == "DeleteWorkers" for each in steps)


def _sources(resource: Resource) -> Iterator[tuple[str, PodSource]]:
    """The templates that Kueue charges for, each with a name that an update keeps."""
    cluster, job = resource.cluster, resource.job
    if cluster and cluster.is_created and cluster.head.containers:
        for group in (each for each in cluster.groups if each.containers):
            yield "head" if group.is_head else f"worker/{group.name}", group
        if job and job.submission_mode == "K8sJobMode":
            yield "submitter", job


def _size_and_place(source: PodSource) -> Obj:
    """The defaults that Kueue must see, as they would be in the pod."""
    defaults = defaults_for(source)
    if SIZE_AND_PLACE.isdisjoint(defaults):
        return {}
    plain = build_pod(source) if isinstance(source, Group) else submitter_template(source) or {}
    pod = editable_pod(plain)
    complete_from(pod, source, defaults)
    before, after = plain.get("spec") or {}, pod["spec"]
    fields = {
        field: default
        for field, default in defaults.items()
        if field in SIZE_AND_PLACE - {*CONTAINER_LISTS} and after.get(field) != before.get(field)
    }
    for field in CONTAINER_LISTS:
        if added := after.get(field, [])[len(before.get(field, ())) :]:
            fields[field] = added
    sidecars = all_containers(fields)
    mounted = {mount["name"] for each in sidecars for mount in each.get("volumeMounts", ())}
    # Or the template would make no valid pod once raygate is gone.
    if volumes := [named(after["volumes"], name) for name in sorted(mounted)]:
        fields["volumes"] = volumes
    return fields


def _with_template_completed(obj: Obj, source: PodSource, fields: Obj) -> Obj:
    if isinstance(source, Group):
        path = source.template_path
        written = value_at(obj, path)
    else:
        path = (*source.path, "submitterPodTemplate")
        written = value_at(obj, path) or submitter_template(source)
    template = editable_pod(written)
    complete(template, written.get("spec") or {}, fields, [])
    return _with(obj, (*path, "spec"), template["spec"])


def _with_autoscaler(obj: Obj, resource: Resource, resources: Obj | None) -> tuple[Obj, Obj | None]:
    cluster = resource.cluster
    if not (resources and cluster and cluster.autoscaling):
        return obj, None
    if dig(cluster.spec, "autoscalerOptions", "resources") is not None:
        return obj, resources
    return _with(obj, (*cluster.path, "autoscalerOptions", "resources"), resources), resources


def _recorded(resource: Resource) -> Obj:
    """The defaults that raygate wrote earlier. Empty if the annotation is not well formed."""
    faults: list[SchemaFault] = []

    def checked(value: Obj, shape: str) -> Obj:
        normal = coerce(value, shape_of(shape), (), faults)
        return {key: each for key, each in normal.items() if key in value}

    try:
        record = json.loads(resource.annotations.get(WRITTEN, "{}"))
        pods = {
            name: checked({"containers": []} | fields, "PodSpec")
            for name, fields in record.get("pods", {}).items()
        }
        record = {
            "queue": record.get("queue", "").strip(),
            "job": checked(record.get("job", {}), "RayJobSpec"),
            "autoscaler": checked(record.get("autoscaler", {}), "ResourceRequirements"),
            "pods": {
                name: {key: each for key, each in fields.items() if each and key in _IN_TEMPLATE}
                for name, fields in pods.items()
            },
        }
    except (ValueError, AttributeError, TypeError, RecursionError):
        return {}
    return {} if faults else record


def _with_record(obj: Obj, record: Obj) -> Obj:
    metadata = editable_metadata(obj)
    metadata["annotations"].pop(WRITTEN, None)
    if record:
        metadata["annotations"][WRITTEN] = json.dumps(record, sort_keys=True, separators=(",", ":"))
    return without_added_empties(obj | {"metadata": metadata}, obj)


def _with(obj: Obj, path: FieldPath, value: Any) -> Obj:
    """A copy with one field set. It shares all else with the original."""
    edited = dict(obj)
    holder: Any = edited
    for step in path[:-1]:
        inner = value_at(holder, (step,))
        holder[step] = list(inner) if isinstance(inner, list) else dict(inner or {})
        holder = holder[step]
    holder[path[-1]] = value
    return edited
