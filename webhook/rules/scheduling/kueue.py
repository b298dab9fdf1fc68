"""What Kueue refuses. Its version and feature gates are unknown, so these only warn."""

from webhook.k8s.names import is_dns_label
from webhook.ray.views import Cluster, labels
from webhook.rules.rule import WARNING, Problem, Problems, cluster_rule
from webhook.schedulers import kueue

_ELASTIC = "kueue.x-k8s.io/elastic-job"
_MOST_POD_SETS = 18
_QUEUED = (
    f"cluster: {{enableInTreeAutoscaling: true}}\nmetadata: {{labels: {{{labels.KUEUE_QUEUE}: q}}"
)


@cluster_rule(
    "kueue-refuses",
    WARNING,
    reason=f"Kueue takes at most {_MOST_POD_SETS} PodSets, each with a DNS label of its own for a "
    "name. It takes autoscaling only in an elastic job, and only a RayJob that deletes its "
    "cluster.",
    fix="Change the field, or remove the queue label.",
    failing=_QUEUED + "}",
    passing=_QUEUED + f", annotations: {{{_ELASTIC}: 'true'}}}}",
)
def kueue_refuses(cluster: Cluster) -> Problems:
    if not cluster.managed_by_kueue or (cluster.origin != "RayCluster" and not cluster.embedded):
        return
    if cluster.autoscaling and cluster.annotations.get(_ELASTIC) != "true":
        path = (*cluster.path, "enableInTreeAutoscaling")
        hint = f'Add the annotation {_ELASTIC}: "true".'
        yield Problem(path, "is refused by Kueue unless the job is elastic", hint)
    job = cluster.resource.job
    if job and not job.spec.get("shutdownAfterJobFinishes"):
        yield Problem((*job.path, "shutdownAfterJobFinishes"), "must be true for Kueue", "Set it.")
    if job and not cluster.is_created:
        yield Problem(
            (*job.path, "clusterSelector"), "cannot be combined with a cluster under Kueue"
        )
    taken = {kueue.HEAD}
    if job and job.submission_mode == "K8sJobMode":
        taken.add(kueue.SUBMITTER)
    if (count := len(taken) + len(cluster.workers)) > _MOST_POD_SETS:
        yield Problem(
            (*cluster.path, "workerGroupSpecs"), f"makes {count} PodSets, too many for Kueue"
        )
    for group in cluster.workers:
        name = group.name.lower()
        if name in taken or not is_dns_label(name):
            why = "is the name of another PodSet" if name in taken else "cannot name a PodSet"
            yield Problem((*group.path, "groupName"), f"{why} in Kueue", "Rename the group.")
        taken.add(name)
