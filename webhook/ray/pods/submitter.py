"""What submits a RayJob's entrypoint: a Kubernetes Job, or a container beside the head.

The submit command holds addresses that exist only once the cluster runs, so it is left out.
"""

from webhook.base.objects import Obj, dig
from webhook.ray.pods.containers import SUBMITTER, editable_pod
from webhook.ray.views import Cluster, Job, labels

_RESOURCES = {
    "limits": {"cpu": "1", "memory": "1Gi"},
    "requests": {"cpu": "500m", "memory": "200Mi"},
}


def submitter_container(cluster: Cluster) -> Obj:
    image = cluster.head.container.get("image", "")
    return {"name": SUBMITTER, "image": image, "resources": _RESOURCES}


def submitter_job(job: Job) -> Obj | None:
    """None outside `K8sJobMode`, and where the default would copy a cluster we cannot see."""
    cluster = job.resource.cluster
    template = job.spec.get("submitterPodTemplate")
    if template is None and cluster:
        containers = [submitter_container(cluster)]
        template = {"spec": {"containers": containers, "restartPolicy": "Never"}}
    if template is None or job.submission_mode != "K8sJobMode":
        return None
    origin = {
        labels.ORIGIN_NAME: job.name,
        labels.ORIGIN_KIND: "RayJob",
        labels.CREATED_BY: labels.KUBERAY_IDENTITY[labels.CREATED_BY],
    }
    template = editable_pod(template)
    template["metadata"]["labels"] |= origin
    backoff_limit = dig(job.spec, "submitterConfig", "backoffLimit")
    return {
        "apiVersion": "batch/v1",
        "kind": Job,
        "metadata": {"name": job.name, "namespace": job.resource.namespace, "labels": origin},
        "spec": {
            "backoffLimit": 2 if backoff_limit is None else backoff_limit,
            "template": template,
        },
    }
