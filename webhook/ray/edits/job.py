"""What an edit does to a RayJob, which depends on how far it has come, and to a RayCronJob."""

from enum import Enum, auto

from webhook.base.objects import dig
from webhook.ray.edits.effects import (
    ON_RESUME,
    ONLY_METADATA,
    RESUMES,
    Change,
    EditEffect,
    Effect,
    Rollout,
)
from webhook.ray.edits.fields import Edit, metadata_edits, spec_edits
from webhook.ray.views import Resource


class Phase(Enum):
    SUSPENDED = auto()
    BETWEEN_TRIES = auto()
    STARTING = auto()
    """Its cluster exists, and nothing has been submitted."""
    RUNNING = auto()
    ENDED = auto()


_PHASES = {
    "Suspending": Phase.SUSPENDED,
    "Suspended": Phase.SUSPENDED,
    "Retrying": Phase.BETWEEN_TRIES,
    "Initializing": Phase.STARTING,
    "Complete": Phase.ENDED,
    "Failed": Phase.ENDED,
    "ValidationFailed": Phase.ENDED,
}
_CLEAN_UP = ("shutdownAfterJobFinishes", "ttlSecondsAfterFinished", "deletionStrategy")
_READ_THROUGHOUT = (*_CLEAN_UP, "activeDeadlineSeconds", "backoffLimit", "managedBy")
_READ_AT_START = ("rayClusterSpec", "clusterSelector", "jobId")

_AGAIN = "Delete the RayJob and create it again."
_STARTED = EditEffect(Effect.IGNORED, "does not change a job that has started", _AGAIN)
_ENDED = EditEffect(Effect.IGNORED, "does not make a job that has ended run again", _AGAIN)
_RETRY_ONLY = EditEffect(Effect.NEW_PODS_ONLY, "reaches only a retry, not the present run", _AGAIN)
_SUSPENDS = EditEffect(
    Effect.RESTART, "deletes the cluster; once resumed, the job runs from the start"
)
_APPLIES = EditEffect(Effect.IN_PLACE, "applies at once")
_DEADLINE = EditEffect(
    Effect.IN_PLACE, "applies at once, and fails the job if that much time has already passed"
)
_NOT_SUBMITTED = EditEffect(Effect.IN_PLACE, "applies, as the job has not been submitted yet")
_NEXT_RUNS = EditEffect(Effect.NEW_PODS_ONLY, "reaches the next runs, and no job that exists")


def job_change(old: Resource, new: Resource) -> Change:
    phase = _phase_of(old)
    fields = [each.has(ONLY_METADATA) for each in metadata_edits(old, new)]
    fields += (each.has(_outcome(each, phase, old, new)) for each in spec_edits(old, new))
    if phase in (Phase.SUSPENDED, Phase.BETWEEN_TRIES):
        return Change(fields, Rollout.NO_PODS if new.spec.get("suspend") else Rollout.START)
    return Change(fields, Rollout.KEEP)


def cron_job_change(old: Resource, new: Resource) -> Change:
    fields = [each.has(ONLY_METADATA) for each in metadata_edits(old, new)]
    for edit in spec_edits(old, new):
        fields.append(edit.has(_NEXT_RUNS if edit.field == "jobTemplate" else _APPLIES))
    return Change(fields, Rollout.NO_PODS if new.spec.get("suspend") else Rollout.START)


def _phase_of(job: Resource) -> Phase:
    phase = _PHASES.get(str(dig(job.obj, "status", "jobDeploymentStatus")), Phase.RUNNING)
    return Phase.SUSPENDED if job.spec.get("suspend") and phase is not Phase.ENDED else phase


def _outcome(edit: Edit, phase: Phase, old: Resource, new: Resource) -> EditEffect:
    field = edit.field
    if phase is Phase.ENDED:
        is_refused = dig(old.obj, "status", "jobDeploymentStatus") == "ValidationFailed"
        return _APPLIES if field in _CLEAN_UP and not is_refused else _ENDED
    if field == "suspend":
        if not new.spec.get("suspend"):
            return RESUMES
        return _SUSPENDS if phase in (Phase.STARTING, Phase.RUNNING) else _APPLIES
    if _is_ticking(field, phase, new):
        return _DEADLINE
    if field in _READ_THROUGHOUT:
        return _APPLIES
    if phase is Phase.SUSPENDED or new.spec.get("suspend"):
        return ON_RESUME
    if phase is Phase.BETWEEN_TRIES or _is_yet_to_be_read(field, phase, old):
        return _NOT_SUBMITTED
    failures = dig(old.obj, "status", "failed")
    retries = new.spec.get("backoffLimit", 0) - (failures if isinstance(failures, int) else 0)
    return _RETRY_ONLY if retries > 0 else _STARTED


def _is_ticking(field: str, phase: Phase, job: Resource) -> bool:
    """KubeRay counts a deadline from the job's start, not from the edit."""
    is_deadline = field == "activeDeadlineSeconds" or (
        field == "preRunningDeadlineSeconds" and phase is Phase.STARTING
    )
    return is_deadline and field in job.spec and phase in (Phase.STARTING, Phase.RUNNING)


def _is_yet_to_be_read(field: str, phase: Phase, job: Resource) -> bool:
    mode = job.spec.get("submissionMode")
    if mode == "InteractiveMode" and field == "jobId":  # Setting it is how such a job is started.
        return not job.spec.get("jobId")
    if field == "preRunningDeadlineSeconds":
        return phase is Phase.STARTING or (mode == "InteractiveMode" and not job.spec.get("jobId"))
    # A sidecar's command is part of the head pod, which exists.
    return phase is Phase.STARTING and field not in _READ_AT_START and mode != "SidecarMode"
