"""The names, values and quoting of `ray start`'s options."""

import json

from webhook.base.findings import Edits, RenameKey, SetValue
from webhook.base.wording import clipped, closest, shown
from webhook.k8s.quantity import UNIT, parse_quantity, whole_units
from webhook.ray.start.arguments import ParseError, ParseErrorKind, takes_json
from webhook.ray.start.call import command_path, source_path, start_call
from webhook.ray.start.doubts import UNKNOWN_RAY
from webhook.ray.start.images import format_version
from webhook.ray.start.launch import GENERATED_COMMAND, Style, bypasses_entrypoint, launch_of
from webhook.ray.start.options import is_settled, option_in_any_release, options_of
from webhook.ray.start.runtime import runtime_of, surely_fails
from webhook.ray.views import Group
from webhook.rules.applies_to import KUBERAY
from webhook.rules.rule import ERROR, Problem, Problems, start_rule

_WANTED = {"int": "a whole number", "float": "a number", "bool": "true or false"}
_IN_BYTES = ("memory", "object-store-memory", "system-reserved-memory", "redis-max-memory")
_BUILT_IN = {
    "CPU": "num-cpus",
    "GPU": "num-gpus",
    "memory": "memory",
    "object_store_memory": "object-store-memory",
}
_QUOTE_JSON = """Put JSON in single quotes inside the YAML string: "'{\\"Custom\\": 1}'"."""
_EVAL = f'Run it as: eval "${GENERATED_COMMAND}"'


def _problem(
    group: Group, fault: ParseError, message: str, hint: str = "", sure: bool = True
) -> Problem:
    if fault.source is None and fault.name:
        message = f"has --{clipped(fault.name)}, which {message}"
    certain = fault.certain and surely_fails(group) and (sure or UNKNOWN_RAY)
    path = source_path(group, fault.source)
    return Problem(path, message, hint, certain, edits=_repair(group, fault))


def _repair(group: Group, fault: ParseError) -> Edits:
    """The repair of a parameter, if it can mean only one thing."""
    key = fault.source
    if key is None or key not in group.params:
        return ()
    path, value = source_path(group, key), group.params[key]
    if fault.flaw is ParseErrorKind.UNKNOWN_OPTION:
        meant = key.lstrip("-").replace("_", "-").lower()
        is_free = meant in options_of(runtime_of(group).version) and meant not in group.params
        return (RenameKey(path, meant),) if is_free else ()
    # Quotes would end at a `'`, and keep bash from filling in a variable or a command's output.
    is_literal = not any(mark in value for mark in "'$`")
    if takes_json(key) and _is_misquoted(fault) and is_literal and _is_json(value):
        return (SetValue(path, f"'{value.strip()}'"),)
    nanos = parse_quantity(value) if fault.flaw is ParseErrorKind.WRONG_TYPE else None
    # `512m` of memory is a slip of its own, and half a CPU may be rounded either way.
    if nanos and nanos % UNIT == 0 and key in (*_IN_BYTES, "num-cpus", "num-gpus"):
        return () if key in _IN_BYTES and "m" in value else (SetValue(path, str(nanos // UNIT)),)
    return ()


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


@start_rule(
    "start-option-unknown",
    ERROR,
    reason="KubeRay passes each key of rayStartParams to `ray start` as it is, and Ray exits on an "
    "option that its release does not have.",
    fix="Use a name from `ray start --help`, with hyphens and without the leading dashes.",
    failing='worker: {rayStartParams: {num_cpus: "2"}}',
    passing='worker: {rayStartParams: {num-cpus: "2"}}',
)
def start_option_unknown(group: Group) -> Problems:
    for fault in start_call(group).faults:
        if fault.flaw is not ParseErrorKind.UNKNOWN_OPTION:
            continue
        version = runtime_of(group).version
        if option := option_in_any_release(fault.name):
            first, last = (format_version(each[:2]) for each in (option.first, option.last))
            hint = f"Remove it; Ray has it from {first} to {last}."
        else:
            meant = closest(fault.name.lstrip("-").replace("_", "-"), options_of(version))
            hint = f"Did you mean {meant}?" if meant else ""
        message = f"is not an option of `ray start` in Ray {format_version(version)}"
        yield _problem(group, fault, message, hint, is_settled(fault.name, version))


@start_rule(
    "start-value-invalid",
    ERROR,
    reason="`ray start` takes plain numbers, not Kubernetes quantities, and exits on a value that "
    "it cannot convert.",
    fix="Write the value as `ray start --help` describes it.",
    failing="worker: {rayStartParams: {num-cpus: 500m}}",
    passing='worker: {rayStartParams: {num-cpus: "1"}}',
)
def start_value_invalid(group: Group) -> Problems:
    call = start_call(group)
    for fault in call.faults:
        if fault.flaw is ParseErrorKind.FLAG_WITH_VALUE:
            yield _problem(group, fault, "is a flag, and takes no value", 'Use "true" or "false".')
        elif fault.flaw is ParseErrorKind.MISSING_VALUE:
            yield _problem(group, fault, "needs a value, but is passed as a bare flag")
        elif fault.flaw is ParseErrorKind.WRONG_TYPE and not takes_json(fault.name):
            yield _problem(group, fault, *_wrong_type(fault))
    for name, (_, value, source) in call.settings.items():
        if complaint := value and _out_of_bounds(name, value):
            fault = ParseError(ParseErrorKind.WRONG_TYPE, source, name, certain=call.complete)
            yield _problem(group, fault, *complaint)


def _wrong_type(fault: ParseError) -> tuple[str, str]:
    option = option_in_any_release(fault.name)
    kind = option.kind if option else ""
    wanted = _WANTED.get(kind) or f"one of {kind.replace('|', ', ')}"
    nanos = parse_quantity(fault.value)
    hint = ""
    if kind == "int" and nanos is not None:
        hint = f'Write "{whole_units(nanos)}"{" (bytes)" if fault.name in _IN_BYTES else ""}.'
    return f"is {shown(fault.value)}, but `ray start` takes {wanted}", hint


def _out_of_bounds(name: str, value: object) -> tuple[str, str] | None:
    if name in ("num-cpus", "num-gpus", "memory") and isinstance(value, int) and value < 0:
        return "is negative", "Use 0 or more."
    if name == "temp-dir" and not str(value).startswith("/"):
        return "must be an absolute path", "Start it with `/`."
    if name == "resources" and isinstance(value, dict):
        for resource, amount in value.items():
            if resource in _BUILT_IN:
                return f"names {resource}, which is built in", f"Set {_BUILT_IN[resource]} instead."
            if not isinstance(amount, int | float) or amount < 0:
                return f"must give {shown(resource)} a number of 0 or more", "Leave it unquoted."
    return None


@start_rule(
    "start-quoting",
    ERROR,
    reason="KubeRay puts each value on a bash command line without quoting it, so spaces, quotes "
    "and shell operators take effect before Ray sees it.",
    fix="Put the value in single quotes inside the YAML string.",
    failing="""worker: {rayStartParams: {resources: '{"Custom": 1}'}}""",
    passing="""worker: {rayStartParams: {resources: "'{\\"Custom\\": 1}'"}}""",
    applies_to=KUBERAY,
)
def start_quoting(group: Group) -> Problems:
    style, faults = launch_of(group).style, start_call(group).faults
    if style is Style.UNSPLIT:
        message = "takes the whole generated command for the name of a program"
        certain = group.gets_pods and bypasses_entrypoint(group)
        yield Problem(command_path(group), message, _EVAL, certain)
    # One slip in quoting makes several stray words; the first says it all.
    by_source = {fault.source: fault for fault in reversed(faults) if _is_misquoted(fault)}
    for source, fault in by_source.items():
        if style is Style.SPLIT and source:
            message = f"expands the generated command bare, which breaks the quotes of {source}"
            yield Problem(
                command_path(group), message, _EVAL, fault.certain and surely_fails(group)
            )
        elif fault.flaw is ParseErrorKind.BREAKS_SHELL:
            yield _problem(group, fault, "makes the command a syntax error for bash")
        elif fault.flaw is ParseErrorKind.ENDS_COMMAND:
            yield _problem(group, fault, "ends the `ray start` command, so later options are lost")
        elif takes_json(source or fault.name):
            yield _problem(
                group, fault, "is no longer valid JSON once bash has read it", _QUOTE_JSON
            )
        else:
            yield _problem(group, fault, "gives `ray start` a word that belongs to no option")


def _is_misquoted(fault: ParseError) -> bool:
    if fault.flaw is ParseErrorKind.WRONG_TYPE:
        return takes_json(fault.name)
    return fault.flaw in (
        ParseErrorKind.STRAY_WORD,
        ParseErrorKind.BREAKS_SHELL,
        ParseErrorKind.ENDS_COMMAND,
    )


@start_rule(
    "start-option-head-only",
    ERROR,
    reason="A worker exits if it is given an option that only the head takes.",
    fix="Remove it from this group. Workers learn the head's port from KubeRay.",
    failing='worker: {rayStartParams: {port: "6379"}}',
    passing='head: {rayStartParams: {port: "6379"}}',
)
def start_option_head_only(group: Group) -> Problems:
    if group.is_head:
        return
    call = start_call(group)
    if "head" in call.settings:
        path = source_path(group, call.settings["head"].source)
        yield Problem(path, "makes each worker the head of a cluster of its own", certain=False)
        return
    for name, (option, _, source) in call.settings.items():
        if option.head_only:
            fault = ParseError(ParseErrorKind.UNKNOWN_OPTION, source, name, certain=call.complete)
            yield _problem(group, fault, "is only for the head")
