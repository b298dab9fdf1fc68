"""Causes for which pods that have a node do not run."""

import re
from collections.abc import Iterator

from webhook.base.objects import Obj, dig, named
from webhook.diagnosis.why.evidence import (
    PATIENCE,
    Cause,
    ClusterEvidence,
    Evidence,
    LogSource,
    Rank,
    is_head,
    label,
    name_of,
    pod_title,
    ready_since,
    spell_seconds,
)
from webhook.diagnosis.why.ray_nodes import short_groups
from webhook.k8s.status import is_serving, last_seen
from webhook.ray.pods.containers import SUBMITTER, WAIT_FOR_GCS
from webhook.ray.views import labels

_NO_IMAGE = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull")
_NO_START = ("CreateContainerConfigError", "CreateContainerError", "RunContainerError")
_MISSING = re.compile(
    r'(secret|configmap) "[^"]+" not found|couldn\'t find key .*|references non-existent .*'
)
_LAST_STATE = re.compile(r"(\w+ Pod \S+);.*ExitCode:(\d+),.*?Reason:(\w*)")
_RECENT = 600
_MORE_MEMORY = "Raise its memory limit, which must also hold Ray's object store, or use less."


def faults(evidence: Evidence, run: ClusterEvidence | None, pods: list[Obj]) -> Iterator[Cause]:
    for pod in pods:
        if "nodeName" in pod["spec"] and not is_serving(pod):
            causes = _of_pod(evidence, run, pod)
            if cause := next(causes, None):
                said = (*cause.evidence, *evidence.warnings(pod))
                about = "" if cause.name == "submitter-failed" else label(pod, labels.GROUP)
                yield cause._replace(evidence=said, about=about)


def _of_pod(evidence: Evidence, run: ClusterEvidence | None, pod: Obj) -> Iterator[Cause]:
    title, status, node = pod_title(pod), pod["status"], pod["spec"]["nodeName"]
    see_node = f"See how its node is: `kubectl describe node {node}`."
    if deadline := pod["metadata"].get("deletionTimestamp"):
        if evidence.age(deadline) > PATIENCE:
            yield Cause("pod-stuck", f"{title} was deleted, but does not end", see_node)
        return
    if status.get("phase") == "Failed" and status.get("reason"):
        summary = f"its node ended {title} ({status['reason']}): {status.get('message', '')}"
        yield Cause("pod-evicted", summary.strip(), f"Request all that it uses. {see_node}")
    for role in ("initContainer", "container"):
        for state in status.get(f"{role}Statuses", ()):
            spec = named(pod["spec"].get(f"{role}s"), state["name"]) or {}
            runs_once = role == "initContainer" or run is None or state["name"] == SUBMITTER
            yield from _of_container(evidence, pod, spec, state, runs_once)
    states = [*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ())]
    if all("waiting" in state["state"] for state in states):
        yield from _of_set_up(evidence, pod)
    if run:
        yield from _waits_for_gcs(evidence, run, pod)
    if status.get("phase") == "Running" and (age := evidence.age(ready_since(pod))) > PATIENCE:
        summary = f"{title} has not been ready for {spell_seconds(age)}"
        rank = Rank.FIRST if is_head(pod) else Rank.PROBE
        if failing := [s["name"] for s in status.get("containerStatuses", ()) if not s["ready"]]:
            step = "Its probe fails: read the log for what Ray is waiting for."
            yield Cause("pod-not-ready", summary, step, log=LogSource(pod, failing[0]), rank=rank)
        yield Cause("pod-not-ready", summary, see_node, rank=rank)


def _of_container(
    evidence: Evidence, pod: Obj, spec: Obj, state: Obj, runs_once: bool
) -> Iterator[Cause]:
    title = f"container {state['name']} of {pod_title(pod)}"
    waiting = state["state"].get("waiting", {})
    reason, message = waiting.get("reason"), waiting.get("message", "")
    if reason in _NO_IMAGE:
        summary = f"{pod_title(pod)} cannot pull the image {spec.get('image')}"
        step = "Check its name and tag and, for a private registry, the pod's imagePullSecrets."
        final = reason == "InvalidImageName"
        yield Cause("image-unavailable", summary, step, (f"{reason}: {message}",), final=final)
    if reason in _NO_START:
        yield from _missing(pod, message)
        yield Cause("container-misconfigured", f"{title} cannot start: {message}", "Correct that.")
    ended = state["state"].get("terminated")
    last = ended or (None if state["ready"] else dig(state, "lastState", "terminated"))
    if not last or (runs_once and last["exitCode"] == 0):
        return
    # For a container that waits to restart, the current log is already that of the crash.
    log = LogSource(pod, state["name"], previous="running" in state["state"])
    said = (f"Its last message: {last['message'].strip()}",) if last.get("message") else ()
    restarts = f" (restarts: {state['restartCount']})" if state["restartCount"] else ""
    if last.get("reason") == "OOMKilled":
        limit = dig(spec, "resources", "limits", "memory")
        how = f"at its limit of {limit}" if limit else "with its node"
        summary = f"{title} ran out of memory {how}{restarts}"
        yield Cause("out-of-memory", summary, _MORE_MEMORY, said, log)
    summary = f"{title} ended with exit code {last['exitCode']}{restarts}"
    logs = evidence.kubectl(
        "logs", name_of(pod), "-c", state["name"], *["--previous"] * log.previous
    )
    submits = state["name"] == SUBMITTER or not label(pod, labels.NODE_TYPE)
    name = "submitter-failed" if submits else "container-crashed"
    yield Cause(name, summary, f"Read its log: {logs}.", said, log)


def _of_set_up(evidence: Evidence, pod: Obj) -> Iterator[Cause]:
    """Why no container of the pod has been started, which only Events tell."""
    title = pod_title(pod)
    for event in evidence.events(pod, "FailedMount", "FailedAttachVolume"):
        yield from _missing(pod, event.get("message", ""))
    for event in evidence.events(pod, "FailedAttachVolume") + evidence.events(pod, "FailedMount"):
        step = "A ReadWriteOnce volume may be in use on another node; else ask the storage's admin."
        yield Cause("volume-unavailable", f"{title} lacks a volume: {event.get('message')}", step)
    for event in evidence.events(pod, "FailedCreatePodSandBox"):
        summary = f"the node cannot set up {title}: {event.get('message')}"
        yield Cause("pod-stuck", summary, "Tell the cluster's admin.")


def _missing(pod: Obj, message: str) -> Iterator[Cause]:
    if found := _MISSING.search(message):
        summary = f"{pod_title(pod)} cannot start: {found[0]}"
        step = "Create it in the same namespace, or correct the name. The pod then goes on."
        yield Cause("reference-missing", summary, step)


def _waits_for_gcs(evidence: Evidence, run: ClusterEvidence, pod: Obj) -> Iterator[Cause]:
    state = named(pod["status"].get("initContainerStatuses"), WAIT_FOR_GCS)
    started = dig(state, "state", "running", "startedAt")
    head = next(filter(is_serving, run.heads), None)
    if not (started and head):
        return
    age = evidence.age(max(started, ready_since(head)))
    if age > PATIENCE:
        address = f"{run.cluster.head_host}:{run.cluster.gcs_port}"
        yield Cause(
            "waiting-for-gcs",
            f"the head is ready, but {pod_title(pod)} has waited {spell_seconds(age)} for its GCS",
            f"Check that workers can resolve and reach {address}: NetworkPolicies, a service mesh"
            " (init containers run before its proxy), and the same Ray version and TLS settings.",
            log=LogSource(pod, WAIT_FOR_GCS),
        )


def replaced(evidence: Evidence, run: ClusterEvidence) -> Iterator[Cause]:
    """KubeRay deletes a pod that has ended, and leaves only an Event."""
    for event in evidence.events(run.obj, "Deleted"):
        found = _LAST_STATE.search(event.get("message", ""))
        if not found or evidence.age(last_seen(event)) >= _RECENT:
            continue
        title, quotes = found[1].replace(" Pod ", " pod "), (evidence.quote(event),)
        workers = [each for each in run.cluster.workers if f"-{each.name}-" in title]
        groups = [run.cluster.head] if title.startswith("head") else workers or run.cluster.workers
        # Once its group is whole again, the pod's end explains nothing.
        short = short_groups(evidence, run)
        for group in [each for each in groups if each in short][:1]:
            if found[3] == "OOMKilled":
                summary = f"{title} ran out of memory"
                yield Cause("out-of-memory", summary, _MORE_MEMORY, quotes, about=group.name)
            else:
                step = "Its log went with it: follow that of the pod that replaces it."
                summary = f"{title} ended with exit code {found[2]}"
                yield Cause("container-crashed", summary, step, quotes, about=group.name)
