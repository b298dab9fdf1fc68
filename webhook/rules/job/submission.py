"""What is handed to `ray job submit`."""

import json
import re

from webhook.base.objects import dig
from webhook.base.wording import shown
from webhook.ray.start.shell import read_script
from webhook.ray.views import Job
from webhook.rules.rule import ERROR, Problem, Problems, job_rule
from webhook.yamlreader import YamlError, read_value

_BY_COMMAND = ("K8sJobMode", "SidecarMode")
# A version with a pre-release suffix, such as 2.52.0-gpu, satisfies no plain constraint.
_RELEASE = re.compile(r"v?([0-9]{1,9})(?:\.([0-9]{1,9})(?:\.[0-9]{1,9})?)?(?:\+[-.0-9A-Za-z]+)?")
_LONGEST_ENTRYPOINT = 128 * 1024


def _is_submitted_by_kuberay(job: Job) -> bool:
    containers = dig(job.spec, "submitterPodTemplate", "spec", "containers") or [{}]
    return job.submission_mode in _BY_COMMAND and not containers[0].get("command")


@job_rule(
    "entrypoint-invalid",
    ERROR,
    reason="KubeRay pastes the entrypoint into the submitter's bash script, unquoted. Whatever "
    "follows `&&`, `;`, `|` or a line break runs in the submitter, not on the cluster.",
    fix="Give one command. To run several, put them in a script, or use HTTPMode.",
    failing="kind: RayJob\njob: {entrypoint: null}",
    passing="kind: RayJob\njob: {entrypoint: python train.py}",
)
def entrypoint_invalid(job: Job) -> Problems:
    text, path = job.spec.get("entrypoint", "").strip(), (*job.path, "entrypoint")
    by_kuberay = _is_submitted_by_kuberay(job)
    if not text and (by_kuberay or job.submission_mode == "HTTPMode"):
        yield Problem(path, "is missing", "Name the command to run.", certain=by_kuberay)
    elif by_kuberay and len(text) < _LONGEST_ENTRYPOINT:
        script = read_script(f"submit {text} ;")
        if script.broken:
            hint = "Close each quote, and do not end on `;` or `&`."
            yield Problem(path, "makes the submitter's script a syntax error", hint)
        elif len(script.commands) > 1:
            message = "has several commands, and only the first runs on the cluster"
            yield Problem(path, message, certain=False)


@job_rule(
    "job-input-invalid",
    ERROR,
    reason="runtimeEnvYAML is a YAML mapping, entrypointResources a JSON one, and `metadata` needs "
    "a plain rayVersion of 2.6.0 or later. The job is never submitted otherwise.",
    fix="Correct the text.",
    failing="kind: RayJob\njob: {runtimeEnvYAML: '- pandas'}",
    passing="kind: RayJob\njob: {runtimeEnvYAML: 'pip: [pandas]'}",
    when=["runtimeEnvYAML", "entrypointResources", "metadata"],
)
def job_input_invalid(job: Job) -> Problems:
    if fault := mapping_fault(job.spec.get("runtimeEnvYAML", "")):
        yield Problem((*job.path, "runtimeEnvYAML"), fault)
    resources = job.spec.get("entrypointResources")
    if resources and not _is_json_mapping(resources):
        yield Problem(
            (*job.path, "entrypointResources"),
            "is not a JSON mapping",
            """Write it like '{"Custom": 1}'.""",
            certain=_is_submitted_by_kuberay(job) or job.submission_mode == "HTTPMode",
        )
    version = dig(job.spec, "rayClusterSpec", "rayVersion")
    if version and job.spec.get("metadata") and job.submission_mode in _BY_COMMAND:
        release = _RELEASE.fullmatch(version)
        if not release or (int(release[1]), int(release[2] or 0)) < (2, 6):
            message = f"needs a rayVersion of 2.6.0 or later, with no suffix, not {shown(version)}"
            yield Problem((*job.path, "metadata"), message, "Correct or remove rayVersion.")


def mapping_fault(text: str) -> str | None:
    """What keeps embedded YAML from being a mapping. It quotes nothing, as it may hold secrets."""
    try:
        value = read_value(text)
    except YamlError as error:
        return f"is not valid YAML, at its line {error.line}"
    return None if value is None or isinstance(value, dict) else "must hold a YAML mapping"


def _is_json_mapping(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False
