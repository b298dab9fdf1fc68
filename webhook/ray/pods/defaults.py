"""The policy's `defaults.pod`."""

from webhook.base.objects import Obj
from webhook.policy.model import PodDefaults
from webhook.ray.pods.containers import AUTOSCALER, WAIT_FOR_GCS, extend, extend_if_absent
from webhook.ray.views import Group


def fill_pod_defaults(pod: Obj, group: Group) -> None:
    """Edit a pod from `editable_pod` in place."""
    defaults = group.cluster.settings.defaults.pod
    metadata, spec = pod["metadata"], pod["spec"]
    if defaults.labels or defaults.annotations:
        metadata["labels"] = defaults.labels | metadata["labels"]
        metadata["annotations"] = defaults.annotations | metadata["annotations"]
    if defaults.env:
        for container in _containers_running_ray(spec):
            extend_if_absent(container, "env", *defaults.env)
    # Kueue chose a flavour and a priority from the template as it was written.
    if not group.cluster.managed_by_kueue:
        _fill_placement(spec, group.pod_spec, defaults)


def _containers_running_ray(spec: Obj) -> list[Obj]:
    """They all talk to the GCS, so they need the same auth, TLS and proxy settings."""
    containers = spec.get("containers") or []
    others = [*containers[1:], *(spec.get("initContainers") or ())]
    return containers[:1] + [c for c in others if c.get("name") in (AUTOSCALER, WAIT_FOR_GCS)]


def _fill_placement(spec: Obj, template: Obj, defaults: PodDefaults) -> None:
    if defaults.node_selector:
        spec["nodeSelector"] = defaults.node_selector | (spec.get("nodeSelector") or {})
    for toleration in defaults.tolerations:
        authors = any(_same_taint(own, toleration) for own in template.get("tolerations", ()))
        if not authors and toleration not in (spec.get("tolerations") or ()):
            extend(spec, "tolerations", toleration)
    name = defaults.priority_class_name
    if name and not template.get("priorityClassName") and spec.get("priorityClassName") != name:
        spec["priorityClassName"] = name
        # The API server has filled these in for the old class, and refuses a mismatch.
        spec.pop("priority", None)
        spec.pop("preemptionPolicy", None)


def _same_taint(own: Obj, default: Obj) -> bool:
    return own.get("key") == default.get("key") and own.get("effect") == default.get("effect")
