"""What is handed to `ray job submit`."""

import json
import re
from functools import partial
from typing import Any

from webhook.base.doubt import Certainty, Doubt
from webhook.base.objects import dig
from webhook.base.wording import shown
from webhook.ray.pods.submitter import (
    may_retry,
    runs_submit_script,
    runtime_env_of,
    uses_job_fields,
)
from webhook.ray.start.budget import LONGEST_ENTRYPOINT
from webhook.ray.start.shell import Command, Ending, read_script
from webhook.ray.views import Job
from webhook.rules.applies_to import ALWAYS, KUBERAY, kuberay_from
from webhook.rules.rule import ERROR, Problem, Problems, job_rule
from webhook.rules.workload.embedded import in_text, ray_of, refusals, unreadable
from webhook.rules.workload.runtime_env import env_refusals

_BY_COMMAND = ("K8sJobMode", "SidecarMode")
# A version with a pre-release suffix, such as 2.52.0-gpu, satisfies no plain constraint.
_RELEASE = re.compile(r"v?([0-9]{1,9})(?:\.([0-9]{1,9})(?:\.[0-9]{1,9})?)?(?:\+[-.0-9A-Za-z]+)?")
_IN_BASH = kuberay_from(1, 3, "an entrypoint that is not valid bash")
_QUOTES_RESOURCES = kuberay_from(1, 3, "a line break in entrypointResources")
_ALWAYS_BUILDS_COMMAND = kuberay_from(1, 5, "`metadata` beside a submitter's own command")
_BY_BASH = Doubt("the submitter's shell may fill in a variable")
_REST = "what-kuberay-appends"
_BY_A_GATE = Doubt("it depends on the feature gate SidecarSubmitterRestart")
_ON_THE_CLUSTER = "Wrap it in sh -c '...', or use HTTPMode."
_PLAIN = re.compile(r"[\w ./=:,-]+")
_ASSIGNMENT = re.compile(r"\w+=")


@job_rule(
    "entrypoint-invalid",
    ERROR,
    reason="KubeRay pastes the entrypoint into the submitter's bash script, unquoted. A comment "
    "or a here-document swallows the rest of that script. Whatever follows `&&`, `;`, `|`, `>` "
    "or a line break happens in the submitter, not on the cluster.",
    fix="Give one command. To run several, put them in a script, or use HTTPMode.",
    failing="kind: RayJob\njob: {entrypoint: 'python train.py  # one epoch'}",
    passing="kind: RayJob\njob: {entrypoint: python train.py}",
    applies_to=KUBERAY,
    cases=(_IN_BASH,),
)
def entrypoint_invalid(job: Job) -> Problems:
    text, path = job.spec.get("entrypoint", "").strip(), (*job.path, "entrypoint")
    if not uses_job_fields(job) or len(text) > LONGEST_ENTRYPOINT or _PLAIN.fullmatch(text):
        return
    if not text:
        yield Problem(path, "is missing", "Name the command to run.", runs_submit_script(job))
        return
    problem = _in_submitter(text, job) if runs_submit_script(job) else _on_head(text)
    if problem:
        yield problem._replace(path=path)


def _in_submitter(text: str, job: Job) -> Problem | None:
    script = read_script(f"ray submit {text} ; {_REST}")
    commands = script.commands
    if script.broken:
        hint = "Close each quote, and do not end on `;` or `&`."
        message = "makes the submitter's script a syntax error"
        # Outside an `if`, bash runs the first line before it reads the next.
        certain = job.submission_mode == "K8sJobMode" or "\n" not in text or _BY_A_GATE
        return Problem((), message, hint, certain, about="syntax", applies_to=_IN_BASH)
    if not commands:
        return None
    first = commands[0]._replace(words=commands[0].words[2:])
    if not first.words:
        message = f"starts with {'a comment' if text[0] == '#' else 'no program'}"
        message += ", so the submitter submits no command"
        hint = "Start it with the command to run."
        return Problem((), message, hint, about="comment", applies_to=_IN_BASH)
    is_swallowed = script.ending is Ending.COMPLETE and commands[-1].program != _REST
    has_document = any("<<" in each.redirects for each in commands)
    if is_swallowed and may_retry(job):
        cause = "here-document" if has_document else "comment"
        message = f"ends in a {cause}, which swallows the rest of the submitter's script"
        hint = "Put the text in a file, or use HTTPMode." if has_document else "Remove the comment."
        certain = job.submission_mode == "K8sJobMode" or _BY_A_GATE
        return Problem((), message, hint, certain, about=cause, applies_to=_IN_BASH)
    if problem := _one_word(first, by_ray=True):
        return problem
    is_joined = first.operator in ("|", "&&", "||", "&")
    if is_joined or len([each for each in commands if each.program != _REST]) > 1:
        message = "has several commands, and only the first runs on the cluster"
        if job.resource.kuberay < (1, 3):
            message = "has several commands, which this KubeRay passes on as the words of one"
        return Problem((), message, certain=False, about="several")
    if job.resource.kuberay >= (1, 3) and any("&" not in each[1:] for each in first.redirects):
        message = "redirects the submitter's input or output, not the job's"
        return Problem((), message, _ON_THE_CLUSTER, certain=False, about="redirect")
    return None


def _on_head(text: str) -> Problem | None:
    """A fault of an entrypoint that no submitter passes on, so the head's shell gets it as it
    is."""
    script = read_script(text)
    if script.ending is Ending.UNCLOSED_QUOTE:
        return Problem((), "has a quote that is never closed", "Close it.", False, about="syntax")
    return _one_word(script.commands[0], by_ray=False) if len(script.commands) == 1 else None


def _one_word(command: Command, *, by_ray: bool) -> Problem | None:
    """`ray job submit` quotes again each word with a space, as a whole."""
    if not command.words:
        return None
    text, raw, _ = command.words[0]
    if _ASSIGNMENT.match(raw):
        if by_ray and text and " " in text:
            message = "starts with a variable whose value has a space, which Ray makes a program of"
            return Problem((), message, "Put `env` in front.", about="quoted", applies_to=ALWAYS)
    elif " " in (raw.partition("$")[0] if text is None else text.strip()) and raw[0] in "'\"":
        is_name = text is not None and "/" not in text.split()[0]
        certain = is_name or Doubt("a path may have a space in it")
        message = "is quoted as one word, so the cluster looks for a program of that name"
        return Problem((), message, "Remove the inner quotes.", certain, about="quoted")
    return None


@job_rule(
    "job-input-invalid",
    ERROR,
    reason="runtimeEnvYAML must be a runtime environment that Ray takes, once KubeRay has read "
    "`3e-4` as a number and `off` as a boolean. entrypointResources is JSON, and `metadata` needs "
    "a plain rayVersion of 2.6.0 or later. The job never starts otherwise.",
    fix="Correct the text.",
    failing="kind: RayJob\njob: {runtimeEnvYAML: 'env_vars: {RATE: 3e-4}'}",
    passing="""kind: RayJob\njob: {runtimeEnvYAML: 'env_vars: {RATE: "3e-4"}'}""",
    when=["runtimeEnvYAML", "entrypointResources", "metadata"],
    applies_to=KUBERAY,
    cases=(_QUOTES_RESOURCES, _ALWAYS_BUILDS_COMMAND),
)
def job_input_invalid(job: Job) -> Problems:
    yield from _runtime_env(job)
    if text := job.spec.get("entrypointResources"):
        yield from _resources(text, job)
    version = dig(job.spec, "rayClusterSpec", "rayVersion")
    if version and job.spec.get("metadata") and job.submission_mode in _BY_COMMAND:
        release = _RELEASE.fullmatch(version)
        if not release or (int(release[1]), int(release[2] or 0)) < (2, 6):
            message = f"needs a rayVersion of 2.6.0 or later, with no suffix, not {shown(version)}"
            since = None if runs_submit_script(job) else _ALWAYS_BUILDS_COMMAND
            hint = "Correct or remove rayVersion."
            yield Problem((*job.path, "metadata"), message, hint, applies_to=since)


def _runtime_env(job: Job) -> Problems:
    field = (*job.path, "runtimeEnvYAML")
    if (env := runtime_env_of(job)) is None:
        yield from unreadable(job.resource)
    elif uses_job_fields(job):
        check = partial(env_refusals, env, (), uploads=runs_submit_script(job))
        for problem in in_text(field, env, refusals(check, ray_of(job.resource))):
            yield problem._replace(applies_to=ALWAYS)


def _resources(text: str, job: Job) -> Problems:
    resources, hint = _from_json(text), """Write it like '{"Custom": 1}'."""
    certain: Certainty = uses_job_fields(job)
    since = None
    if not isinstance(resources, dict):
        fault = "is not a JSON mapping"
    elif not all(isinstance(amount, int | float | None) for amount in resources.values()):
        fault = "must give each resource a number, without quotes"
    elif built_in := resources.keys() & {"CPU", "GPU"}:
        fault = f"names {min(built_in)}, which is not a custom resource"
        hint = f"Use entrypointNum{min(built_in).capitalize()}s."
    elif runs_submit_script(job) and "\n" in text:
        fault = "has a line break, which reaches Ray as the two characters `\\n`"
        since = _QUOTES_RESOURCES
    else:
        return
    if "$" in text and runs_submit_script(job) and not since:
        certain = _BY_BASH
    yield Problem((*job.path, "entrypointResources"), fault, hint, certain, applies_to=since)


def _from_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
