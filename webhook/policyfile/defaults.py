"""What `defaults` can get wrong. They are written into a valid resource, which the rules judge."""

from collections.abc import Iterator

from webhook.base.findings import Severity
from webhook.base.objects import Obj, as_list, dig
from webhook.base.paths import FieldPath
from webhook.k8s.containers import CONTAINER_LISTS
from webhook.k8s.pod_merge import CONTAINER_FIELDS, METADATA_FIELDS
from webhook.policy.model import GroupDefaults, Settings
from webhook.policyfile.document import Fault
from webhook.ray.schema import normalise, unknown_fields
from webhook.ray.views import Resource
from webhook.rules.engine import find_problems
from webhook.rules.examples import example_from, places_in
from webhook.rules.ruleset import RuleSet

_BY_CLASS = "is set by the API server; give {} instead".format
_NOT_FOR_PODS = {
    "ephemeralContainers": "cannot be set when a pod is created",
    "overhead": _BY_CLASS("runtimeClassName"),
    "preemptionPolicy": _BY_CLASS("priorityClassName"),
    "priority": _BY_CLASS("priorityClassName"),
    "schedulerName": "is chosen once for each cluster; give scheduler.default instead",
    "serviceAccount": "is deprecated; give serviceAccountName instead",
    "metadata": "is not a key here; put labels and annotations directly under pod",
    "spec": "is not a key here; put its fields directly under pod",
}
_NOT_FOR_JOBS = {
    **dict.fromkeys(
        ("clusterSelector", "entrypoint", "jobId", "managedBy", "rayClusterSpec", "suspend"),
        "is for each job to say",
    ),
    "submissionMode": "is filled in by the API server before raygate sees the job",
    "submitterPodTemplate": "belongs in defaults.groups, with `match: {role: submitter}`",
}
_PLACES = places_in("RayCluster")


def default_faults(settings: Settings, rules: RuleSet) -> Iterator[Fault]:
    defaults = settings.defaults
    if options := defaults.autoscaler.as_options():
        cluster = {"enableInTreeAutoscaling": True, "autoscalerOptions": options}
        for path, text in _faults({"cluster": cluster}, rules):
            yield ("defaults", "autoscaler", *_below(path, ("spec", "autoscalerOptions"))), text
    yield from _under(("defaults", "job"), _job_faults(defaults.job, rules))
    yield from _under(("defaults", "pod"), _pod_faults(defaults.pod, rules))
    for index, entry in enumerate(defaults.groups):
        yield from _under(("defaults", "groups", index), _entry_faults(entry, rules))


def _under(at: FieldPath, faults: Iterator[Fault]) -> Iterator[Fault]:
    return (((*at, *path), text) for path, text in faults)


def _below(path: FieldPath, prefix: FieldPath) -> FieldPath:
    return path[len(prefix) :] if path[: len(prefix)] == prefix else ()


def _entry_faults(entry: GroupDefaults, rules: RuleSet) -> Iterator[Fault]:
    kinds = entry.match.kinds
    if "RayCronJob" in kinds and "RayJob" not in kinds:
        yield ("match", "kinds"), "needs RayJob too: a RayCronJob's pods are those of its RayJobs"
    if entry.match.roles == ("submitter",) and entry.pod.get("containers"):
        why = "would keep the submitter's Job from completing"
        yield ("pod", "containers"), f"{why}; use initContainers, with restartPolicy: Always"
    yield from _under(("pod",), _pod_faults(entry.pod, rules))


def _job_faults(job: Obj, rules: RuleSet) -> Iterator[Fault]:
    if refused := [((key,), _NOT_FOR_JOBS[key]) for key in job if key in _NOT_FOR_JOBS]:
        yield from refused
    elif job:
        # Another entry may say that the cluster is deleted, and this one only when.
        needed = {"shutdownAfterJobFinishes": True} if "ttlSecondsAfterFinished" in job else {}
        for path, text in _faults({"kind": "RayJob", "job": needed | job}, rules):
            yield _below(path, ("spec",)), text


def _pod_faults(pod: Obj, rules: RuleSet) -> Iterator[Fault]:
    if refused := [((key,), _NOT_FOR_PODS[key]) for key in pod if key in _NOT_FOR_PODS]:
        yield from refused
    elif pod:
        for path, text in _faults(_as_head(pod), rules):
            yield _in_pod(path), text


def _as_head(pod: Obj) -> Obj:
    """An example whose head has these defaults."""
    spec = {key: value for key, value in pod.items() if value != ""}
    metadata = {key: spec.pop(key) for key in METADATA_FIELDS if key in spec}
    ray = {"name": "raygate-example", "image": "rayproject/ray:2.52.0"}
    ray |= {key: spec.pop(key) for key in CONTAINER_FIELDS if key in spec}
    if isinstance(sidecars := spec.get("containers", []), list):
        spec["containers"] = [ray, *sidecars]
    # A mount's volume may come from another entry, from KubeRay or from the author.
    if isinstance(volumes := spec.get("volumes", []), list):
        declared = [dig(each, "name") for each in volumes]
        missing = [name for _, name in mounted_volumes(pod) if name not in declared]
        spec["volumes"] = volumes + [{"name": name} for name in dict.fromkeys(missing)]
    return {"head": {"template": {"metadata": metadata}}, "headPod": spec}


def mounted_volumes(pod: Obj) -> Iterator[tuple[FieldPath, str]]:
    """The volume that each mount names. The defaults may have any shape."""
    holders: list[tuple[FieldPath, object]] = [((), pod)]
    holders += [
        ((key, i), c) for key in CONTAINER_LISTS for i, c in enumerate(as_list(pod.get(key)))
    ]
    for at, holder in holders:
        for index, mount in enumerate(as_list(dig(holder, "volumeMounts"))):
            if isinstance(name := dig(mount, "name"), str):
                yield (*at, "volumeMounts", index, "name"), name


def _in_pod(path: FieldPath) -> FieldPath:
    inner = _below(path, _PLACES["headPod"])
    match inner:
        case ("containers", 0, *rest):
            return tuple(rest)
        case ("containers", int(index), *rest):
            return ("containers", index - 1, *rest)
    return inner or _below(path, (*_PLACES["head"], "template", "metadata"))


def _faults(example: Obj, rules: RuleSet) -> Iterator[Fault]:
    manifest = example_from(example).manifest
    normal, faults = normalise(manifest)
    for rule, problem in find_problems(rules, Resource(normal, Settings()), faults):
        if rule.severity is Severity.ERROR and problem.certain:
            yield problem.path, f"{problem.message}. {problem.hint or rule.fix}"
    for fault in unknown_fields(manifest):
        yield fault.path, f"is not a known field. {fault.hint}"
