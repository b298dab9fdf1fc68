"""What a custom rule's expression sees. It is the same in CI and in the webhook."""

from webhook.base.memo import once
from webhook.base.objects import Obj
from webhook.mutations.placement import place_pod
from webhook.policy.model import LabelledSettings
from webhook.policyfile.custom.reads import Lazy
from webhook.ray.pods.build import real_pod
from webhook.ray.pods.containers import editable_pod
from webhook.ray.pods.figures import cluster_counts, cluster_figures, group_counts, group_figures
from webhook.ray.views import Cluster, Group, Resource

# The API server's own fields, such as the UID, are unknown to CI.
_WRITTEN_METADATA = ("generateName", "labels", "annotations", "finalizers", "ownerReferences")
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def resource_variables(resource: Resource) -> Lazy:
    variables = Lazy(object=lambda: _object(resource), namespaceObject=lambda: _namespace(resource))
    if cluster := resource.cluster:
        options = cluster.autoscaling and cluster.autoscaler_options
        variables["cluster"] = cluster.spec | ({"autoscalerOptions": options} if options else {})
        variables["size"] = lambda: _size(cluster)
    return variables


def group_variable(group: Group, *, with_pod: bool) -> Lazy:
    variable = Lazy(group_counts(group), role=group.node_type, spec=group.spec)
    variable["podResources"] = lambda: group_figures(group)["podResources"]
    if with_pod:
        variable["pod"] = lambda: _pod(group)
    return variable


def _size(cluster: Cluster) -> Lazy:
    def at(when: str, pods: int | None) -> Lazy:
        return Lazy(pods=pods, resources=lambda: cluster_figures(cluster)[when]["resources"])

    return Lazy({when: at(when, pods) for when, pods in cluster_counts(cluster).items()})


def _pod(group: Group) -> Lazy:
    """Most rules read nothing that a scheduler adds, which is half of the work."""
    pod = real_pod(group)
    spec = Lazy(
        pod["spec"],
        schedulerName=lambda: _placed_pod(group)["spec"].get("schedulerName"),
        schedulingGates=lambda: _placed_pod(group)["spec"].get("schedulingGates"),
    )
    return Lazy(pod, metadata=lambda: _placed_pod(group)["metadata"], spec=spec)


@once
def _placed_pod(group: Group) -> Obj:
    pod = editable_pod(real_pod(group))
    place_pod(pod, group)
    return pod


def _namespace(resource: Resource) -> Obj:
    settings, name = resource.settings, resource.namespace
    labels = settings.namespace_labels if isinstance(settings, LabelledSettings) else {}
    return {"metadata": {"name": name, "labels": labels | {"kubernetes.io/metadata.name": name}}}


def _object(resource: Resource) -> Obj:
    metadata = {key: value for key in _WRITTEN_METADATA if (value := resource.metadata.get(key))}
    if _LAST_APPLIED in resource.annotations:
        annotations = {k: v for k, v in metadata.pop("annotations").items() if k != _LAST_APPLIED}
        metadata |= {"annotations": annotations} if annotations else {}
    return {
        "apiVersion": resource.obj.get("apiVersion"),
        "kind": resource.kind,
        "metadata": metadata | {"name": resource.name, "namespace": resource.namespace},
        "spec": resource.spec,
    }
