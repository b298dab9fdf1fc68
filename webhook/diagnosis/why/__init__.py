"""Why a Ray resource is not running. Causes are sought in the order in which a resource starts."""

from collections.abc import Iterator

from webhook.diagnosis.why import (
    before_pods,
    in_pods,
    in_workload,
    ray_demand,
    ray_nodes,
    scheduling,
    surroundings,
)
from webhook.diagnosis.why.evidence import Cause, Evidence
from webhook.diagnosis.why.health import looks_healthy, still_starting


def causes_of(evidence: Evidence) -> list[Cause]:
    """Why the resource is unhealthy; empty if it is healthy.

    A cause goes before its effects, and is named once for each group, application or demand that
    has it.
    """
    in_ray = list(_in_ray(evidence))
    if looks_healthy(evidence) and not in_ray:
        return []
    if held := next(before_pods.holds(evidence), None):
        # What would go wrong once Kueue admits it is worth knowing while it waits.
        foreseen = surroundings.faults(evidence) if held.name == "waiting-for-kueue" else ()
        return [held, *(each for each in foreseen if not _is_said(each, [held]))]
    found = [*_in_kubernetes(evidence), *in_ray, *in_workload.faults(evidence)]
    if in_workload.entrypoint_failed(evidence):  # The submitter only passes that on.
        found = [cause for cause in found if cause.name != "submitter-failed"]
    found += [each for each in surroundings.faults(evidence) if not _is_said(each, found)]
    causes: dict[tuple[str, str], Cause] = {}
    for cause in sorted(found, key=lambda cause: cause.rank):
        final = cause.final or evidence.has_ended
        causes.setdefault((cause.name, cause.about), cause._replace(final=final))
    return list(causes.values()) or [still_starting(evidence)]


def _in_kubernetes(evidence: Evidence) -> Iterator[Cause]:
    yield from before_pods.faults(evidence)
    for run in evidence.runs:
        # A worker that waits for a broken head is no news.
        yield from in_pods.faults(evidence, run, run.heads)
        yield from scheduling.faults(evidence, run)
        yield from in_pods.faults(evidence, run, ray_nodes.not_up(evidence, run, run.workers))
        yield from in_pods.replaced(evidence, run)


def _in_ray(evidence: Evidence) -> Iterator[Cause]:
    for run in evidence.runs:
        yield from ray_nodes.faults(evidence, run)
        yield from ray_demand.faults(evidence, run)


def _is_said(predicted: Cause, seen: list[Cause]) -> bool:
    """Whether an observed cause already says what a rule predicts."""
    message = predicted.summary.partition(": ")[2]
    return any(it.name == predicted.name or message in it.summary for it in seen)
