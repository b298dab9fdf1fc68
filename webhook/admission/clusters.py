"""Mutating a ray.io resource."""

from webhook.admission.request import Request
from webhook.base.objects import Obj, editable_metadata, without_added_empties
from webhook.mutations.cluster_defaults import fill_autoscaler_options, fill_empty_values
from webhook.mutations.record import record_choice, restore_choice
from webhook.ray.views import Cluster
from webhook.schedulers.decision import changed_labels, recorded_choice


def mutate(request: Request) -> Obj:
    """The object as it should be stored. It shares with the request whatever is unchanged."""
    obj, settings = request.obj, request.settings
    # Any edit to a parent's spec would make KubeRay roll a new cluster.
    if obj.get("kind") != "RayCluster" or (settings.mode == "audit" and request.old is None):
        return obj
    resource, faults = request.view(obj, stored=request.old is not None)
    cluster = resource.cluster
    if cluster is None or any(fault.kind == "type" for fault in faults):
        return obj
    old = request.old and request.view(request.old, stored=True)[0].cluster
    edited = {**obj, "metadata": editable_metadata(obj), "spec": dict(obj["spec"])}
    if old:
        restore_choice(edited["metadata"], old)
    # Audit mode adds nothing, but a running cluster keeps what it was given before.
    if not old or (settings.mode != "audit" and _chooses_again(old, edited, request)):
        record_choice(edited["metadata"], _cluster(edited, request) if old else cluster)
    if settings.mode != "audit" or (old and recorded_choice(old)):
        fill_empty_values(edited["spec"], cluster)
        fill_autoscaler_options(edited, cluster, old or None)
    return without_added_empties(edited, obj)


def _chooses_again(old: Cluster, edited: Obj, request: Request) -> bool:
    """Only a cluster without pods can change hands."""
    suspended = old.suspended or edited["spec"].get("suspend")
    return bool(suspended and changed_labels(old, _cluster(edited, request)))


def _cluster(obj: Obj, request: Request) -> Cluster:
    cluster = request.view(obj, stored=True)[0].cluster
    assert cluster is not None
    return cluster
