"""Tries a resource against the cluster, without creating anything."""

from webhook.admission.request import stored_resource
from webhook.base.objects import Obj
from webhook.k8s import kinds
from webhook.kube.errors import ApiError
from webhook.live.for_rules import (
    cluster_names,
    pods_of_cluster,
    read_nodes,
    read_surroundings,
    stored_version,
)
from webhook.live.reader import Reader
from webhook.live.stored import after_apply, running_clusters
from webhook.ray.edits.peak import Counts, second_cluster
from webhook.ray.pods.containers import editable_pod
from webhook.ray.views import Resource, labels
from webhook.rules.live.queues import placement_in
from webhook.rules.live.subject import LiveResource, PlannedPods, planned_pods

# Any other status is about the request or the server, and not about the object.
_VERDICTS = (400, 403, 404, 422, 500)
_NO_RIGHT = " cannot create resource "
_NOT_FOUND = 404
_INVALID = 422


def try_out(reader: Reader, resource: Resource, *, has_errors: bool = False) -> LiveResource:
    """Try the resource's pods by dry runs.

    With `has_errors`, an invalid pod is not reported again.
    """
    read_surroundings(reader, resource)
    planned = planned_pods(resource)
    answers = {}
    # A namespace that comes with the input has, as yet, nothing to say about a pod.
    may_be_new = reader.snapshot.is_promised(kinds.NAMESPACE, "", resource.namespace)
    known = {_INVALID} if has_errors else set()
    known |= {_NOT_FOUND} if may_be_new else set()
    for each in planned:
        reader.progress(f"Trying {each.title} of {resource.name}")
        answer = try_create(reader, _trial_pod(reader, resource, each))
        if answer and answer.get("code") not in known:
            answers[each.path] = answer
    if planned:
        read_nodes(reader)
    stored = stored_version(reader, resource)
    own_pods = [
        pod
        for name in (cluster_names(stored) if stored else ())
        for pod in pods_of_cluster(reader, resource.namespace, name) or ()
    ]
    second = _second_cluster(reader, stored, resource) if stored else []
    return LiveResource(resource, reader.snapshot, answers, own_pods, second)


def _second_cluster(reader: Reader, stored: Obj, resource: Resource) -> Counts:
    if resource.kind != "RayService":
        return []
    versions = (stored, after_apply(stored, resource.obj))
    old, new = (stored_resource(each, resource.settings) for each in versions)
    return second_cluster(old, new, running_clusters(reader, stored, resource.settings))


def try_create(reader: Reader, obj: Obj) -> Obj | None:
    """The object as it would be stored, or a Status; None if the user may not ask."""
    try:
        return reader.client.create(obj, dry_run=True)
    except ApiError as error:
        if error.status not in _VERDICTS:
            raise
        if _NO_RIGHT not in str(error):
            return {"kind": "Status", "code": error.status, "message": str(error)}
    reader.skip(f"create {kinds.Kind.of(obj)} (as a dry run)", obj["metadata"]["namespace"])
    return None


def _trial_pod(reader: Reader, resource: Resource, planned: PlannedPods) -> Obj:
    """A pod for a dry run. It lacks its gang, and references to objects that do not exist yet."""
    pod = editable_pod({"apiVersion": "v1", "kind": "Pod", **planned.pod})
    metadata, spec = pod["metadata"], pod["spec"]
    metadata.pop("name", None)
    metadata.setdefault("generateName", "submitter-")
    metadata["namespace"] = resource.namespace
    # This keeps it from raygate's own webhook, which would look for the cluster.
    metadata["labels"].pop(labels.NODE_TYPE, None)
    group, placement = planned.group, placement_in(resource)
    if group and placement and placement.is_ours:
        spec.setdefault("schedulerName", placement.record.scheduler_name)
    if group and not group.pod_spec.get("serviceAccountName"):
        spec.pop("serviceAccountName", None)  # The autoscaler's.
    for field, kind, namespace in (
        ("serviceAccountName", kinds.SERVICE_ACCOUNT, resource.namespace),
        ("priorityClassName", kinds.PRIORITY_CLASS, ""),
        ("runtimeClassName", kinds.RUNTIME_CLASS, ""),
    ):
        if reader.snapshot.is_promised(kind, namespace, spec.get(field, "")):
            spec.pop(field, None)
    return pod
