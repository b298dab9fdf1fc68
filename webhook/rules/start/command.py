"""An author's own `command` and `args`."""

import re
from itertools import takewhile

from webhook.base.doubt import Certainty, Doubt
from webhook.base.objects import dig
from webhook.ray.start.call import command_path, start_call
from webhook.ray.start.command import overwrites_command
from webhook.ray.start.doubts import BY_THE_ENTRYPOINT, OWN_COMMAND
from webhook.ray.start.launch import (
    GENERATED_COMMAND,
    Launch,
    Style,
    bypasses_entrypoint,
    is_harmless,
    launch_of,
    script_index,
)
from webhook.ray.start.shell import Command, Ending, in_background
from webhook.ray.views import Group, labels
from webhook.rules.applies_to import KUBERAY
from webhook.rules.rule import ERROR, WARNING, Problem, Problems, ray_rule

# A program, or a module after `python -m`, with the words that make a server of it.
_SERVER = re.compile(
    r"(?:python[0-9.]* (?:-\w )*?-m )?"
    r"(?:code-server|uvicorn|gunicorn|hypercorn|tensorboard|jupyter-?(?:lab|notebook)"
    r"|jupyter (?:lab|notebook|server)|(?:flask|streamlit|fastapi) run|vllm serve|mlflow server"
    r"|sshd(?: \S+)* -D|nginx -g daemon off;) "
)
# The commands of Ray's that talk to a cluster, unless an option names another one.
_NEEDS_RAY = re.compile(
    r"(serve (?:start|deploy|run|status|config)|ray (?:job submit|status|list|health-check)) "
)
_OTHER_CLUSTER = re.compile(
    r"(?: --address| -a|\bRAY_\w*ADDRESS)[ =](?!\S*(?:localhost|127\.0\.0\.1))"
)
_HOURS = 3600
_MAY_RETURN = Doubt("it may return after all")
_IN_LIST = ("&&", "||", "|", "|&")
_MAY_BE_SKIPPED = Doubt("an earlier step decides whether it runs")
_MAY_START = Doubt("an earlier step may start Ray")


@ray_rule(
    "ray-never-starts",
    ERROR,
    reason="KubeRay runs a container's own command first and appends `&& ray start`, unless the "
    f"command mentions `ray start` or {labels.OVERWRITE_COMMAND} is set. Ray never starts after a "
    "command that does not return.",
    fix="Remove the command, or end it with a step that returns.",
    failing="headContainer: {command: [sleep, infinity]}",
    passing="headContainer: {command: [pip, install, pandas]}",
    applies_to=KUBERAY,
)
def ray_never_starts(group: Group) -> Problems:
    is_marked = labels.OVERWRITE_COMMAND in group.cluster.annotations or group.pod_metadata
    if not (group.has_own_command or (is_marked and overwrites_command(group))):
        return
    launch = launch_of(group)
    # A script that we cannot see into, or a hook, may start Ray by itself.
    has_no_hook = not dig(group.container, "lifecycle", "postStart") or OWN_COMMAND
    certain = group.gets_pods and has_no_hook and bypasses_entrypoint(group)
    path = command_path(group)
    detached = in_background(launch.script.commands)
    for index, command in enumerate(launch.before):
        sure = _never_returns(command)
        if sure is not None and launch.start and not detached[index]:
            sure = sure and command.operator not in ("|", "|&")  # Its reader may end it.
            is_skippable = _may_be_skipped(launch.before, index)
            if is_skippable and command.program == "exit":  # A guard, as in `cd /app || exit 1`.
                continue
            is_seen = all(map(is_harmless, launch.before[:index])) or _MAY_START
            reached = is_seen and (not is_skippable or _MAY_BE_SKIPPED)
            message = "runs a step that does not return before `ray start`"
            yield Problem(path, message, certain=certain and (sure or _MAY_RETURN) and reached)
            return
    seen = all(map(is_harmless, launch.before)) or _MAY_START
    yield from _without_start(launch, group, certain and seen)


def _may_be_skipped(before: tuple[Command, ...], index: int) -> bool:
    """Whether bash can get to Ray's start without running this step."""
    in_list = takewhile(lambda each: each.operator in _IN_LIST, reversed(before[:index]))
    leading = {each.operator for each in in_list}
    leads_to_start = all(each.operator == "&&" for each in before[index:])
    return "||" in leading or ("&&" in leading and not leads_to_start)


def _never_returns(command: Command) -> bool | None:
    """True if it surely does not, False if it probably does not, and None if it should."""
    words = [word.text or "" for word in command.argv[1:]]
    program = command.program
    if command.opener == "while" and program in ("true", ":"):
        return False
    if command.depth:
        return None
    if program == "exit" or (program != "" and command.words[0].raw == "exec"):
        return program == "exit" or is_harmless(command)
    if program == "sleep" and words:
        is_long = words[0].isdecimal() and float(words[0]) >= _HOURS
        return True if words[0] in ("infinity", "inf") else False if is_long else None
    if program == "tail" and {"-f", "-F"} & set(words):
        ends_with_process = any(word.raw.startswith("--pid") for word in command.argv)
        return None if ends_with_process else "/dev/null" in words
    is_server = _SERVER.match(f"{program} {' '.join(words)} ") or "http.server" in words
    return False if is_server else None


def _without_start(launch: Launch, group: Group, certain: Certainty) -> Problems:
    path = command_path(group)
    if launch.script.broken and not launch.start:
        appended = " once KubeRay has appended `&& ray start`" if launch.appended else ""
        hint = "Close each quote, and do not end on `;`, `&` or a line break (`|-` strips it)."
        yield Problem(path, f"is a syntax error for bash{appended}", hint, certain)
    elif launch.start is None and launch.script.ending is Ending.COMPLETE:
        hint = f'End it with: eval "${GENERATED_COMMAND}"'
        if not launch.before:
            yield Problem(
                path, "has no command, and KubeRay is told to add none", hint, BY_THE_ENTRYPOINT
            )
        elif all(map(is_harmless, launch.before)):
            yield Problem(path, "ends without starting Ray", hint, certain)


@ray_rule(
    "command-needs-ray",
    WARNING,
    reason="KubeRay runs the head's own command before `ray start`. A step there that talks to "
    "the cluster finds none: it fails, or holds up the head while it waits.",
    fix="Use a RayService to deploy Serve, and a RayJob to submit a job. Or run the step in the "
    "background, once `ray health-check` passes.",
    failing="headContainer: {args: [serve start --http-host 0.0.0.0]}",
    passing="headContainer: {args: [pip install pandas]}",
    when=["command", "args"],
    applies_to=KUBERAY,
)
def command_needs_ray(group: Group) -> Problems:
    launch = launch_of(group)
    if not (group.is_head and launch.start):
        return
    for command, detached in zip(
        launch.before, in_background(launch.script.commands), strict=False
    ):
        text = " ".join(word.text or "" for word in command.argv[1:])
        step = _NEEDS_RAY.match(f"{command.program} {text} ")
        if (
            step
            and not detached
            and not _OTHER_CLUSTER.search(" ".join(w.raw for w in command.words))
        ):
            yield Problem(command_path(group), f"runs `{step[1]}` before Ray has started")
            return


@ray_rule(
    "command-flattened",
    WARNING,
    reason="KubeRay joins `command` and `args` with spaces and no quotes, so an inner shell gets "
    "only the first word of its script.",
    fix="Drop the shell from `command`: KubeRay already runs the text with bash.",
    failing="headContainer: {command: [bash, -c], args: [pip install pandas]}",
    passing="headContainer: {args: [pip install pandas]}",
    when=["command", "args"],
)
def command_flattened(group: Group) -> Problems:
    argv = [*group.container.get("command", ()), *group.container.get("args", ())]
    index = script_index(argv)
    script = argv[index].strip() if index and launch_of(group).appended else ""
    if len(script.split(maxsplit=1)) > 1 and script[0] not in "'\"":
        yield Problem(
            command_path(group), "loses its quoting, so the shell runs only the first word"
        )


@ray_rule(
    "start-without-block",
    WARNING,
    reason="Without --block, `ray start` returns at once. If nothing follows it, the container "
    "ends and takes Ray with it.",
    fix="Add --block.",
    failing="headContainer: {command: [bash, -c], args: [ray start --head]}",
    passing="headContainer: {command: [bash, -c], args: [ray start --head --block]}",
    when=["command", "args"],
)
def start_without_block(group: Group) -> Problems:
    launch = launch_of(group)
    if launch.style is Style.OWN and launch.script.ending is Ending.COMPLETE:
        call = start_call(group)
        is_last = launch.start is launch.script.commands[-1]
        if is_last and call.complete and "block" not in call.settings:
            yield Problem(command_path(group), "ends with a `ray start` that returns at once")
