"""Gathers the evidence for `why` in two steps: what tells whether a resource is healthy, and then,
for one that is not, all that may tell why."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from webhook import admission
from webhook.admission.request import stored_request, stored_resource
from webhook.base.findings import Finding
from webhook.base.objects import Obj, dig, named
from webhook.diagnosis.preflight import preflight
from webhook.diagnosis.why import causes_of
from webhook.diagnosis.why.before_pods import foretells_failure
from webhook.diagnosis.why.evidence import ClusterEvidence, Evidence, LiveFinding, LogSource
from webhook.diagnosis.why.logs import excerpt
from webhook.diagnosis.why.scheduling import unplaced
from webhook.k8s import kinds
from webhook.k8s.kinds import Kind
from webhook.k8s.names import is_label_value
from webhook.k8s.status import is_serving
from webhook.kube.client import Client, Query, with_label
from webhook.kube.errors import ApiError
from webhook.live.dashboard import NoRightError, UnaskedError, ask_ray
from webhook.live.dry_run import try_out
from webhook.live.for_rules import (
    cluster_names,
    pods_of_cluster,
    read_nodes,
    read_surroundings,
)
from webhook.live.installed import find_operators
from webhook.live.reader import Reader
from webhook.policy import Settings
from webhook.ray.pods.containers import AUTOSCALER
from webhook.ray.views import Resource, labels
from webhook.rules.catalogue import BUILT_IN
from webhook.rules.live.references import needed_objects
from webhook.schedulers import placement_of

_WORKLOADS_OWNER = "kueue.x-k8s.io/job-uid"
_OF_SERVICES = {"fieldSelector": "involvedObject.kind=RayService"}
_LOG_BOUNDS = {"tailLines": "2000", "limitBytes": str(4 * 2**20)}
_LOG_TIMEOUT = 10
# An autoscaler that fails says so in each round, and a round takes five seconds.
_LATEST_ROUNDS = {"container": AUTOSCALER, "sinceSeconds": "30"}
_CLUSTERS_AT_ONCE = 16


def gather_evidence(
    reader: Reader, objects: Iterable[Obj], settings_in: Callable[[str], Settings]
) -> list[Evidence]:
    cases = [
        _at_first_sight(reader, obj, settings_in(obj["metadata"]["namespace"])) for obj in objects
    ]
    # Only an Event tells that a service still runs its old config because Ray refuses the new one.
    _read_events(reader, [case for case in cases if case.obj["kind"] == "RayService"], _OF_SERVICES)
    _ask_ray(reader, cases)
    for case in filter(causes_of, cases):
        case.findings = _findings(case)
    return cases


def look_closer(reader: Reader, cases: list[Evidence]) -> None:
    unhealthy = list(filter(causes_of, cases))
    for evidence in unhealthy:
        for resource in (evidence.resource, *(run.cluster.resource for run in evidence.runs)):
            _leave_token_unread(reader, resource)
    for evidence in unhealthy:
        _read_related(reader, evidence)
    _read_events(reader, unhealthy)
    for evidence in filter(_may_lie_in_surroundings, unhealthy):
        has_errors = any(map(foretells_failure, evidence.findings))
        selected = evidence.runs if "clusterSelector" in evidence.resource.spec else []
        for resource in (evidence.resource, *(run.cluster.resource for run in selected)):
            findings = preflight(try_out(reader, resource, has_errors=has_errors))
            evidence.live_findings += (LiveFinding(each, resource.cluster) for each in findings)


def read_log(reader: Reader, source: LogSource) -> list[str]:
    """A log's last error and its end. Empty if the log is gone or its node does not answer."""
    query = {"container": source.container, "previous": str(source.previous).lower()}
    try:
        return excerpt(reader.client.log(source.pod, query | _LOG_BOUNDS, timeout=_LOG_TIMEOUT))
    except ApiError as error:
        return [f"(it cannot be read: {error})"]


def _at_first_sight(reader: Reader, obj: Obj, settings: Settings) -> Evidence:
    namespace, runs = obj["metadata"]["namespace"], []
    for name in cluster_names(obj):
        stored = reader.get(kinds.RAY_CLUSTER, namespace, name)
        if stored and (cluster := stored_resource(stored, settings).cluster):
            runs.append(ClusterEvidence(stored, cluster, pods_of_cluster(reader, namespace, name)))
    return Evidence(obj, stored_resource(obj, settings), runs, reader.snapshot, datetime.now(UTC))


def _findings(evidence: Evidence) -> list[Finding]:
    """The findings for the running object, as under `enforce`, since a mode mends no fault."""
    request = stored_request(evidence.obj, replace(evidence.resource.settings, mode="enforce"))
    return admission.dry_run(request, rules=BUILT_IN).findings


def _ask_ray(reader: Reader, cases: list[Evidence]) -> None:
    with ThreadPoolExecutor(_CLUSTERS_AT_ONCE) as pool:
        asked = [
            (evidence, pool.submit(_ask_cluster, reader.client, evidence, run, head))
            for evidence in cases
            if not evidence.has_ended
            for run in evidence.runs
            for head in [*filter(is_serving, run.heads)][:1]
        ]
        for done, (evidence, answer) in enumerate(asked):
            if len(asked) > 1:
                reader.progress(f"Asking Ray: {done:,} of {len(asked):,}")
            try:
                answer.result()
            except NoRightError:
                reader.skip("get pods/proxy", evidence.resource.namespace)
            except UnaskedError as error:
                evidence.unasked.append(str(error))


def _ask_cluster(client: Client, evidence: Evidence, run: ClusterEvidence, head: Obj) -> None:
    is_shared = evidence.resource.job and evidence.resource.spec.get("clusterSelector")
    submission = evidence.status.get("jobId", "") if is_shared else None
    run.ray = ask_ray(client, run.cluster, head, submission)
    if run.ray.demands and run.cluster.autoscaling:
        with suppress(ApiError):  # The cause then names the command that reads it.
            log = client.log(head, _LATEST_ROUNDS | _LOG_BOUNDS, timeout=_LOG_TIMEOUT)
            run.ray = run.ray._replace(autoscaler_log=log)


def _leave_token_unread(reader: Reader, resource: Resource) -> None:
    """Ray's token may come from a variable or a file, so any Secret of such a pod may hold it."""
    for planned, reference in needed_objects(resource):
        containers = planned.pod["spec"]["containers"]
        modes = filter(None, (named(each.get("env"), "RAY_AUTH_MODE") for each in containers))
        if reference.kind == kinds.SECRET and any(it.get("value") != "disabled" for it in modes):
            reader.leave_unread(reference.kind, resource.namespace, reference.name)


def _read_related(reader: Reader, evidence: Evidence) -> None:
    resource, namespace = evidence.resource, evidence.resource.namespace
    if labels.KUEUE_QUEUE in resource.labels:
        owner = (resource.controller or resource.metadata)["uid"]
        evidence.workloads = _listed(reader, kinds.WORKLOAD, namespace, _WORKLOADS_OWNER, owner)
    if resource.job and (job := reader.get(kinds.JOB, namespace, resource.name)):
        evidence.submitter = job
        its_pods = with_label("batch.kubernetes.io/controller-uid", job["metadata"]["uid"])
        evidence.submitter_pods = list(reader.each(kinds.POD, namespace, its_pods))
    for run in evidence.runs:
        if version := placement_of(run.cluster).scheduler.pod_group_version:
            kind = Kind(version, "PodGroup")
            run.pod_groups = _listed(reader, kind, namespace, labels.CLUSTER, run.cluster.name)
        if unplaced(run.pods or []):
            read_surroundings(reader, run.cluster.resource)
            read_nodes(reader)
    if not evidence.runs or any(run.lacks_pods or run.pods is None for run in evidence.runs):
        evidence.operators = find_operators(reader)


def _may_lie_in_surroundings(evidence: Evidence) -> bool:
    """Whether the rules of `--live` are worth running: they only say why a pod cannot start.

    They cost dry runs and a list of all nodes.
    """
    first = causes_of(evidence)[0].name
    if evidence.has_ended or first in ("deleting", "suspended", "elsewhere", "rule-broken"):
        return False
    pods = [*(pod for run in evidence.runs for pod in run.pods or ()), *evidence.submitter_pods]
    is_short = not evidence.runs or any(run.lacks_pods for run in evidence.runs)
    is_pending = any(dig(pod, "status", "phase") == "Pending" for pod in pods)
    return is_short or is_pending or first == "starting"


def _listed(reader: Reader, kind: Kind, namespace: str, key: str, value: str) -> list[Obj] | None:
    if is_label_value(value) and (served := reader.served(kind)):
        with reader.attempt("list", served, namespace):
            return list(reader.stream(served, namespace, with_label(key, value)))
    return None


def _read_events(reader: Reader, cases: list[Evidence], query: Query | None = None) -> None:
    """Read Events with one list for each namespace, since a selector can name only one object."""
    events: dict[str, list[Obj]] = {}
    for evidence in cases:
        evidence.events_by_uid = events
        subjects = [evidence.obj, evidence.submitter, *evidence.submitter_pods]
        subjects += (each for run in evidence.runs for each in (run.obj, *(run.pods or ())))
        events |= {each["metadata"]["uid"]: [] for each in subjects if each}
    events |= {each["metadata"]["uid"]: [] for each in reader.snapshot.all(kinds.VOLUME_CLAIM)}
    for namespace in sorted({evidence.resource.namespace for evidence in cases}):
        for event in reader.each(kinds.EVENT, namespace, query):
            events.get(dig(event, "involvedObject", "uid"), []).append(event)
