"""Why a Ray resource is not running. Causes are sought in the order in which a resource starts."""

from collections.abc import Iterator

from webhook.diagnosis.why import before_pods, in_pods, in_ray, scheduling
from webhook.diagnosis.why.case import Case, Cause
from webhook.diagnosis.why.health import is_healthy, still_starting


def causes_of(case: Case) -> list[Cause]:
    """Empty if it is healthy. Each cause is named once, the first first."""
    if is_healthy(case):
        return []
    if held := next(before_pods.holds(case), None):
        return [held]
    causes: dict[str, Cause] = {}
    for cause in _faults(case):
        causes.setdefault(cause.name, cause)
    if in_ray.entrypoint_failed(case):  # The submitter only passes that on.
        causes.pop("submitter-failed", None)
    return list(causes.values()) or [still_starting(case)]


def _faults(case: Case) -> Iterator[Cause]:
    yield from before_pods.faults(case)
    for run in case.runs:
        # A worker that waits for a broken head is no news.
        yield from in_pods.faults(case, run, run.heads)
        yield from scheduling.faults(case, run)
        yield from in_pods.faults(case, run, run.workers)
        yield from in_pods.replaced(case, run)
    yield from in_ray.faults(case)
