"""What a custom rule's expression sees. It is the same in CI and in the webhook."""

from collections.abc import Container

from webhook.base.objects import Obj
from webhook.mutations.placement import place_pod
from webhook.policy.model import LabelledSettings
from webhook.ray.pods.build import real_pod
from webhook.ray.pods.containers import editable_pod
from webhook.ray.pods.figures import cluster_figures, group_counts, group_figures
from webhook.ray.views import Group, Resource

# The API server's own fields, such as the UID, are unknown to CI.
_WRITTEN_METADATA = ("generateName", "labels", "annotations", "finalizers", "ownerReferences")
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def resource_variables(resource: Resource, wanted: Container[str]) -> Obj:
    variables = {}
    if "object" in wanted:
        variables["object"] = _object(resource)
    if "namespaceObject" in wanted:
        settings, name = resource.settings, resource.namespace
        labels = settings.namespace_labels if isinstance(settings, LabelledSettings) else {}
        metadata = {"name": name, "labels": labels | {"kubernetes.io/metadata.name": name}}
        variables["namespaceObject"] = {"metadata": metadata}
    if cluster := resource.cluster:
        options = cluster.autoscaling and cluster.autoscaler_options
        variables["cluster"] = cluster.spec | ({"autoscalerOptions": options} if options else {})
        if "size" in wanted:
            variables["size"] = cluster_figures(cluster)
    return variables


def group_variable(group: Group, words: Container[str]) -> Obj:
    """A field that is costly to make is left out unless it is among the expressions' words."""
    variable = group_figures(group) if "podResources" in words else group_counts(group)
    variable["role"] = group.node_type
    if "spec" in words:
        variable["spec"] = group.spec
    if "pod" in words:
        variable["pod"] = editable_pod(real_pod(group))
        place_pod(variable["pod"], group)
    return variable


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
