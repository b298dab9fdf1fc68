"""Whether something other than Ray may listen on a pod's ports."""

from webhook.base.objects import dig
from webhook.ray.pods.defaults import completed_spec
from webhook.ray.views import Group


def runs_only_ray(group: Group) -> bool:
    spec, kuberay = completed_spec(group), group.cluster.settings.kuberay
    added = kuberay.head_sidecar_containers if group.is_head else kuberay.worker_sidecar_containers
    return len(spec["containers"]) == 1 and not (
        added
        or group.has_own_command
        or dig(group.container, "lifecycle", "postStart")
        or any("restartPolicy" in each for each in spec.get("initContainers", ()))
    )
