"""Causes for which pods are not even made."""

from collections.abc import Iterator

from webhook.base.findings import Finding, Severity
from webhook.base.objects import Obj, dig
from webhook.base.paths import render_path
from webhook.diagnosis.operator import ready_replicas
from webhook.diagnosis.why.events import SERVE_CONFIG_REFUSED
from webhook.diagnosis.why.evidence import Cause, Evidence, Rank, spell_seconds
from webhook.diagnosis.why.in_queue import waiting_for_kueue
from webhook.k8s.status import condition, created, is_serving
from webhook.ray.views import labels
from webhook.ray.views.feature_gates import MULTIKUEUE
from webhook.rules import policy
from webhook.rules.catalogue import BUILT_IN
from webhook.rules.live.admission import read_refusal

_OF_THE_POLICY = frozenset(rule.name for rule in policy.FAMILY)
_REFUSED = ("FailedToCreate", "FailedCreate", "AutoscalerServiceAccountNotFound")
_OTHER_FAILURES = ("FailedToUpdate", "FailedToDelete", "MTLS", "NetworkPolicyNameCollision")
_REFUSAL = (" is forbidden: ", " is invalid: ", " denied the request", "failed calling webhook")
_READ_ITS_LOG = "Mend what it names. KubeRay's log says more, and `raygate doctor` finds it."
_OPERATORS_PATIENCE = 15


def holds(evidence: Evidence) -> Iterator[Cause]:
    """While one of these holds, nothing else matters."""
    metadata, spec = evidence.obj["metadata"], evidence.resource.spec
    if "deletionTimestamp" in metadata:
        finalizers = ", ".join(metadata.get("finalizers", ()))
        step = "Wait. If it stays, see whether the operator runs: it removes Ray's finalizers."
        yield Cause(
            "deleting", f"it is being deleted, and waits for {finalizers}", step, final=True
        )
    suspended = spec.get("suspend") or any(run.cluster.suspended for run in evidence.runs)
    if suspended and not evidence.has_ended:
        if labels.KUEUE_QUEUE in evidence.resource.labels:
            yield waiting_for_kueue(evidence)
        yield Cause("suspended", "it is suspended", "Set `suspend` to false.")
    if spec.get("managedBy") == MULTIKUEUE:
        step = "Ask there: the Workload's `status.clusterName` names it."
        yield Cause("elsewhere", "MultiKueue runs it in another cluster", step)


def faults(evidence: Evidence) -> Iterator[Cause]:
    found = list(_invalid(evidence))
    if not evidence.has_ended:
        found += _refused(evidence)
        found += _operator_failed(evidence)
        found += _no_operator(evidence, has_spoken=any(each.evidence for each in found))
    return iter(found)


def _invalid(evidence: Evidence) -> Iterator[Cause]:
    # An Event outlives the spec that it was about, so it counts only while there are no pods.
    idle = (
        []
        if any(run.pods for run in evidence.runs)
        else [evidence.obj, *(r.obj for r in evidence.runs)]
    )
    said = [each.get("message", "") for obj in idle for each in evidence.events(obj, "Invalid")][:1]
    for run in evidence.runs:
        if dig(run.obj, "status", "state") == "unhealthy":  # Until KubeRay 1.2.
            events = evidence.events(run.obj, "RayConfigError")
            said = [events[0].get("message", "") if events else "the head's rayStartParams"]
    if (ready := condition(evidence.obj, "Ready")).get("reason") == "ValidationFailed":
        said = [ready.get("message", "")]
    if evidence.status.get("jobDeploymentStatus") == "ValidationFailed":
        said = [evidence.status.get("message", "")]
    quotes = tuple(f"The operator says: {text}" for text in said)
    # A cluster that runs in spite of an error may well recover from whatever ails it now.
    final = not any(is_serving(pod) for run in evidence.runs for pod in run.pods or ())
    for finding in filter(foretells_failure, evidence.findings):
        summary = f"it breaks rule {finding.rule}: {render_path(finding.path)}: {finding.message}"
        yield Cause("rule-broken", summary, finding.hint, quotes, final=final)
    if said:
        summary = f"the operator refuses it: {said[0]}"
        yield Cause("rule-broken", summary, "Correct that.", quotes, final=evidence.is_observed)


def foretells_failure(finding: Finding) -> bool:
    """A breach of the policy stops nothing that has been admitted."""
    rule = BUILT_IN.get(finding.rule)
    grave = rule is not None and rule.severity is finding.severity is Severity.ERROR
    return grave and finding.rule not in _OF_THE_POLICY


def _refused(evidence: Evidence) -> Iterator[Cause]:
    waiting = [run.obj for run in evidence.runs if run.lacks_pods or run.pods is None]
    if not evidence.runs or (evidence.resource.job and not evidence.submitter and not waiting):
        waiting.append(evidence.obj)
    if (
        evidence.submitter
        and not evidence.submitter_pods
        and not evidence.submitter["status"].get("failed")
    ):
        waiting.append(evidence.submitter)
    for obj in waiting:
        events = evidence.events(obj, *_REFUSED)
        source, failure = _pod_failure(obj)
        if failure and not (events or "FailedCreate" in source or _is_refusal(failure)):
            summary = f"KubeRay cannot keep its pods: {failure}"
            yield Cause("operator-failed", summary, _READ_ITS_LOG, (f"{source}: {failure}",))
        elif message := failure or (events and events[0].get("message")):
            of_pod = failure or events[0]["reason"].endswith(("Pod", "FailedCreate"))
            step = read_refusal(message)[1] or "Change what the API server's answer names."
            yield Cause(
                "pod-refused" if of_pod else "object-refused",
                f"{'a pod' if of_pod else 'an object'} cannot be created: {_last_words(message)}",
                step,
                tuple(map(evidence.quote, events[:1])) or (f"{source}: {message}",),
            )


def _pod_failure(obj: Obj) -> tuple[str, str]:
    """Where a RayCluster's status says that KubeRay failed at its pods, and what it says."""
    if (failure := condition(obj, "ReplicaFailure")).get("status") == "True":
        return f"Condition ReplicaFailure, {failure.get('reason')}", failure.get("message", "")
    if dig(obj, "status", "state") == "failed":  # Until KubeRay 1.2. The reason outlives the state.
        return "State failed", obj["status"].get("reason", "")
    return "", ""


def _is_refusal(message: str) -> bool:
    return any(words in message for words in _REFUSAL)


def _operator_failed(evidence: Evidence) -> Iterator[Cause]:
    """Failures that KubeRay reports, other than an object that the API server refused.

    A fault in a pod can cause these too.
    """
    said: list[tuple[str, list[Obj]]] = []
    # Until KubeRay 1.3 a RayService's status names the step, and an Event of that name the error.
    if (stage := evidence.status.get("serviceStatus", "")).startswith("FailedTo"):
        said.append((f"reports {stage}", evidence.events(evidence.obj, stage)[:1]))
    for run in evidence.runs:
        if run.lacks_pods and _pod_failure(run.obj) == ("State failed", ""):
            said.append(("cannot make its Services, Ingress or RBAC objects", []))
    for obj in (evidence.obj, *(run.obj for run in evidence.runs)):
        for event in evidence.events(obj, *_OTHER_FAILURES):
            if event.get("type") == "Warning" and event["reason"] not in SERVE_CONFIG_REFUSED:
                said.append((f"reports {event['reason']}", [event]))
    for words, events in said[:1]:
        summary = ": ".join([f"KubeRay {words}", *(each.get("message", "") for each in events)])
        quotes = tuple(map(evidence.quote, events))
        yield Cause("operator-failed", summary, _READ_ITS_LOG, quotes, rank=Rank.WORKLOAD)


def _last_words(message: str) -> str:
    return message.rpartition(" is forbidden: ")[2].replace("\n", ": ")


def _no_operator(evidence: Evidence, has_spoken: bool) -> Iterator[Cause]:
    name, namespace, age = (
        "no-operator",
        evidence.resource.namespace,
        evidence.age(created(evidence.obj)),
    )
    untouched = not (evidence.status or has_spoken or any(run.pods for run in evidence.runs))
    found = evidence.operators or []
    ours = [it for it in found if namespace in (it.watched(evidence.snapshot) or [namespace])]
    if ours and not any(ready_replicas(each.deployment) for each in ours):
        if untouched or not evidence.runs or any(run.lacks_pods for run in evidence.runs):
            step = f"See why: `kubectl -n {ours[0].namespace} get pods`."
            yield Cause(name, f"KubeRay's {ours[0].title} has no ready replica", step)
    elif untouched and found and not ours:
        watched = ", ".join(found[0].watched(evidence.snapshot))
        summary = f"KubeRay's {found[0].title} watches only {watched}"
        yield Cause(name, summary, f"Move it there, or have the operator watch {namespace}.")
    elif untouched and age > _OPERATORS_PATIENCE:
        step = "Install KubeRay, or see whether it runs: `raygate doctor`."
        if ours:
            step = f"Read the log of KubeRay's {ours[0].title}."
        summary = f"no operator has touched it in {spell_seconds(age)}"
        # KubeRay writes no status until it has made a pod, so a refusal looks the same.
        yield Cause(name, summary, step, rank=Rank.NO_NODE if ours else Rank.FIRST)
