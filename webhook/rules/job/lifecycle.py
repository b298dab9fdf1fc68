"""Which cluster a job runs on, for how long, and how it is submitted."""

from webhook.base.wording import one_of, shown
from webhook.ray.views import Job, labels
from webhook.rules.rule import ERROR, Problem, Problems, job_rule

_MODES = ("K8sJobMode", "HTTPMode", "InteractiveMode", "SidecarMode")
_LEAST = {"ttlSecondsAfterFinished": 0, "backoffLimit": 0, "activeDeadlineSeconds": 1}
_SHUTDOWN = "shutdownAfterJobFinishes"


@job_rule(
    "job-lifecycle-invalid",
    ERROR,
    reason=f"KubeRay fails a job that is suspended or has a TTL without {_SHUTDOWN}, or whose "
    "deadline or retry count is out of range.",
    fix=f"Set {_SHUTDOWN}: true, or remove the field.",
    failing="kind: RayJob\njob: {ttlSecondsAfterFinished: 60}",
    passing=f"kind: RayJob\njob: {{ttlSecondsAfterFinished: 60, {_SHUTDOWN}: true}}",
)
def job_lifecycle_invalid(job: Job) -> Problems:
    for field, least in _LEAST.items():
        if (value := job.spec.get(field, least)) < least:
            yield Problem((*job.path, field), f"is {value}, below {least}", f"Use {least} or more.")
    for field in ("suspend", "ttlSecondsAfterFinished"):
        if job.spec.get(field, 0) > 0 and not job.spec.get(_SHUTDOWN):
            yield Problem((*job.path, field), f"needs {_SHUTDOWN}: true")


@job_rule(
    "job-cluster-invalid",
    ERROR,
    reason="A job makes a cluster or selects one by name. On a selected cluster it cannot be "
    "suspended, retried or submitted from a sidecar; KubeRay fails it otherwise.",
    fix=f"Give either rayClusterSpec, or a clusterSelector with {labels.CLUSTER}.",
    failing="kind: RayJob\njob: {rayClusterSpec: null, clusterSelector: {team: research}}",
    passing="kind: RayJob\n"
    f"job: {{rayClusterSpec: null, clusterSelector: {{{labels.CLUSTER}: shared}}}}",
)
def job_cluster_invalid(job: Job) -> Problems:
    spec, path = job.spec, job.path
    if not spec.get("clusterSelector"):
        if "rayClusterSpec" not in spec:
            yield Problem((*path, "rayClusterSpec"), "is missing, and there is no clusterSelector")
        return
    if not spec["clusterSelector"].get(labels.CLUSTER):
        yield Problem((*path, "clusterSelector"), f"must name a cluster under {labels.CLUSTER}")
    if "rayClusterSpec" in spec:
        yield Problem((*path, "rayClusterSpec"), "is ignored beside clusterSelector", certain=False)
    for field, is_set in (
        ("suspend", spec.get("suspend")),
        ("backoffLimit", spec.get("backoffLimit", 0) > 0),
        ("submissionMode", job.submission_mode == "SidecarMode"),
    ):
        if is_set:
            message = f"cannot be {shown(spec[field])} with a clusterSelector"
            yield Problem(
                (*path, field), message, "Remove it, or give the job a cluster of its own."
            )


@job_rule(
    "submission-mode-invalid",
    ERROR,
    reason="KubeRay never submits a job whose mode it does not know, and fails one with settings "
    "that its mode has no use for.",
    fix="Remove the field, or choose another submissionMode.",
    failing="kind: RayJob\njob: {submissionMode: HttpMode}",
    passing="kind: RayJob\njob: {submissionMode: HTTPMode}",
)
def submission_mode_invalid(job: Job) -> Problems:
    mode, path, cluster = job.submission_mode, job.path, job.resource.cluster
    if mode not in _MODES:
        yield Problem(
            (*path, "submissionMode"), f"{shown(mode)} is not a mode", one_of(mode, _MODES)
        )
    elif mode == "InteractiveMode" and job.spec.get("backoffLimit", 0) > 0:
        yield Problem((*path, "backoffLimit"), f"cannot be above 0 in {mode}")
    elif mode == "SidecarMode":
        for field in filter(job.spec.__contains__, ("submitterPodTemplate", "submitterConfig")):
            yield Problem((*path, field), f"cannot be set in {mode}")
        if cluster and (cluster.head.pod_spec.get("restartPolicy") or "Never") != "Never":
            place = (*cluster.head.pod_spec_path, "restartPolicy")
            yield Problem(place, f"must be Never or unset in {mode}")


@job_rule(
    "submitter-invalid",
    ERROR,
    reason="The submitter runs as a Kubernetes Job, made only once the cluster is up. The API "
    "server refuses one whose pods have no container or would restart for ever.",
    fix="Give the template a container, and restartPolicy: Never.",
    failing="kind: RayJob\n"
    "job: {submitterPodTemplate: {spec: {containers: [{name: s, image: ray}]}}}",
    passing="kind: RayJob\n"
    "job: {submitterPodTemplate: {spec: {containers: [{name: s, image: ray}], restartPolicy: "
    "Never}}}",
    when=["submitterPodTemplate", "submitterConfig"],
)
def submitter_invalid(job: Job) -> Problems:
    if job.submission_mode != "K8sJobMode":
        return
    if job.spec.get("submitterConfig", {}).get("backoffLimit", 0) < 0:
        yield Problem(
            (*job.path, "submitterConfig", "backoffLimit"), "is negative", "Use 0 or more."
        )
    if "submitterPodTemplate" in job.spec:
        spec = job.spec["submitterPodTemplate"].get("spec", {})
        path = (*job.path, "submitterPodTemplate", "spec")
        if not spec.get("containers"):
            yield Problem((*path, "containers"), "has no container")
        if (spec.get("restartPolicy") or "Always") == "Always":
            yield Problem((*path, "restartPolicy"), "must be Never or OnFailure in a Job")
