"""What a group's Ray container runs, and which of its commands starts Ray."""

import re
from enum import Enum, auto
from typing import NamedTuple

from webhook.base.doubt import Certainty
from webhook.base.memo import once
from webhook.ray.start.budget import skipped_groups
from webhook.ray.start.command import keeps_own_command, overwrites_command, own_command
from webhook.ray.start.doubts import BY_THE_ENTRYPOINT
from webhook.ray.start.runtime import runtime_of
from webhook.ray.start.shell import Command, Ending, Script, read_script
from webhook.ray.start.words import Word, literal
from webhook.ray.views import Group

GENERATED_COMMAND = "KUBERAY_GEN_RAY_START_CMD"
SHELLS = frozenset({"bash", "sh", "dash", "ash", "zsh"})

# Stands for what KubeRay appends to the author's command.
_APPENDED = f"  && ulimit; $({GENERATED_COMMAND})"
_BARE = (f"${GENERATED_COMMAND}", f"${{{GENERATED_COMMAND}}}")
_QUOTED = tuple(f'"{reference}"' for reference in _BARE)
_BY_KUBELET = f"$({GENERATED_COMMAND})"
_SCRIPT_FLAG = re.compile(r"-[a-bd-z]*+c[a-z]*+")
# Programs that return, and neither start Ray nor decide whether what follows them runs.
_HARMLESS = frozenset(
    """apt apt-get cat cd chmod chown cp curl date echo export git ln ls mkdir mv pip pip3 printf
    pwd rm set sleep tar touch true ulimit umask unset unzip wget""".split()
)


class Style(Enum):
    PARSED = auto()
    """A shell parses the generated command, as KubeRay intends."""
    SPLIT = auto()
    """The generated command is expanded bare: split at spaces, its quotes kept as text."""
    UNSPLIT = auto()
    """The whole command is taken for the name of a program."""
    OWN = auto()
    """The author wrote `ray start` out."""
    UNSEEN = auto()
    """How Ray starts is decided at run time: by a script, the image or a condition."""


class Launch(NamedTuple):
    style: Style
    script: Script
    before: tuple[Command, ...] = ()
    """What runs before Ray starts; every command if it is not seen to."""
    start: Command | None = None
    arguments: tuple[Word, ...] = ()
    """What the author passes to `ray start`, besides the generated command."""
    appended: bool = True
    """KubeRay joins the author's words into a script, and appends `ray start`."""


_AS_GENERATED = Launch(Style.PARSED, Script((), Ending.COMPLETE))


@once
def launch_of(group: Group) -> Launch:
    if not (group.has_own_command or overwrites_command(group)):
        return _AS_GENERATED
    text, appended = own_command(group), not keeps_own_command(group)
    if group in skipped_groups(group.cluster):
        script = Script((), Ending.NOT_FOLLOWED)
    elif appended:
        script = read_script(f" {text} {_APPENDED}")
    else:
        script = _as_written(group)
    commands = script.commands
    starts = [(n, found) for n, each in enumerate(commands) if (found := _starts_ray(each))]
    if starts:
        index, (style, arguments) = starts[0]
        before, start = commands[:index], commands[index]
        # Groups may share a script, in which each takes its own branch.
        if len(starts) > 1 or _is_conditional(start, before):
            style, arguments = Style.UNSEEN, ()
        return Launch(style, script, before, start, arguments, appended)
    # Past syntax that is not followed, what KubeRay appends still comes.
    reached = appended and script.ending is Ending.NOT_FOLLOWED and "ray start" not in text
    style = Style.PARSED if reached and GENERATED_COMMAND not in text else Style.UNSEEN
    return Launch(style, script, script.commands, appended=appended)


def bypasses_entrypoint(group: Group) -> Certainty:
    """An image's entrypoint gets `args` that come without a `command`. Ray's images have none."""
    has_command = launch_of(group).appended or bool(group.container.get("command"))
    return has_command or runtime_of(group).image.official or BY_THE_ENTRYPOINT


def is_harmless(command: Command) -> bool:
    """Whether the command surely returns without having started Ray."""
    program = command.program
    return (program == "" or program in _HARMLESS) and not any(
        word.text is None and ("$(" in word.raw or "`" in word.raw) for word in command.words
    )


def script_index(argv: list[str]) -> int | None:
    """Where the script is in `bash -c SCRIPT` and its kin, such as `sh -ec -- SCRIPT`."""
    if not argv or argv[0].rpartition("/")[2] not in SHELLS:
        return None
    takes_script = False
    for index, argument in enumerate(argv[1:], 1):
        if not argument.startswith("-") and not argv[index - 1].endswith("o"):
            return index if takes_script else None
        takes_script = takes_script or _SCRIPT_FLAG.fullmatch(argument) is not None
    return None


def _as_written(group: Group) -> Script:
    argv = [*group.container.get("command", ()), *group.container.get("args", ())]
    if (index := script_index(argv)) is not None:
        return read_script(argv[index])
    if not argv:
        return Script((), Ending.COMPLETE)
    # With no shell to split it, a reference to the generated command stays one word.
    words = tuple(
        Word(None, _QUOTED[0], 0) if word in (*_BARE, _BY_KUBELET) else literal(word)
        for word in argv
    )
    return Script((Command(words, 0, "", ""),), Ending.COMPLETE)


def _is_conditional(start: Command, before: tuple[Command, ...]) -> bool:
    if start.depth and any(each.opener == "if" for each in before):
        return True
    return bool(before) and before[-1].program in ("[", "test")


def _starts_ray(command: Command) -> tuple[Style, tuple[Word, ...]] | None:
    argv = command.argv
    raw = [word.raw for word in argv]
    if command.program == "ray" and raw[1:2] == ["start"]:
        return Style.OWN, argv[2:]
    if not any(GENERATED_COMMAND in word.raw for word in command.words):
        return None
    if command.program in ("echo", "printf") and command.operator not in ("|", "|&"):
        return None
    first = raw[0] if raw else ""
    if first == _BY_KUBELET:
        return Style.PARSED, argv[1:]
    if first in _BARE:
        return Style.SPLIT, argv[1:]
    if first in _QUOTED:
        return Style.UNSPLIT, ()
    if first == "eval" and len(raw) == 2 and raw[1] in (*_BARE, *_QUOTED):
        return Style.PARSED, ()
    if (index := script_index(raw)) is not None and raw[index] in _QUOTED:
        return Style.PARSED, ()
    if index is not None and raw[index] in _BARE:
        return None  # The shell's script is the first word alone, `ray`, which prints its help.
    return Style.UNSEEN, ()
