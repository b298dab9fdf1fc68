"""From a policy document to a `Policy`, or to everything that is wrong with it."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from webhook.base.objects import Obj, dig
from webhook.base.paths import FieldPath, render_path
from webhook.base.wording import shown
from webhook.policy.model import Settings
from webhook.policy.resolve import Match, Override, Policy
from webhook.policyfile.document import Fault, read, unknown_key
from webhook.policyfile.values import value_faults
from webhook.rules.ruleset import RuleSet

API_VERSION = "raygate.io/v1alpha1"
_HEADER = {"apiVersion": API_VERSION, "kind": "Policy"}
_TOP_LEVEL = [*_HEADER, "metadata", "spec"]

_Check = Callable[[Settings], Iterable[Fault]]


class PolicyError(ValueError):
    def __init__(self, problems: list[Fault]) -> None:
        super().__init__("; ".join(f"{render_path(path)}: {text}" for path, text in problems))
        self.problems = problems


def parse_policy(document: Any, rules: RuleSet) -> Policy:
    """Raises PolicyError."""
    if not isinstance(document, dict):
        raise PolicyError([((), "must be a mapping")])
    faults = _header_faults(document)
    spec = document.get("spec")
    if spec is not None and not isinstance(spec, dict):
        raise PolicyError([*faults, (("spec",), "must be a mapping")])
    base = _merged({}, spec or {})
    entries = base.pop("namespaces", [])
    if base.get("reconcile") is False:  # YAML reads a bare `off` as a boolean.
        base["reconcile"] = "off"
    check = partial(value_faults, rules=rules, custom=_custom_names(base, entries))
    settings = _settings(base, ("spec",), faults, check)
    overrides = _overrides(entries, base if settings else {}, faults, check)
    if faults or settings is None:
        raise PolicyError(faults)
    return Policy(settings, tuple(overrides))


def _header_faults(document: Obj) -> list[Fault]:
    faults: list[Fault] = [
        (
            (key,),
            f"is {shown(document[key]) if key in document else 'missing'}, but must be {wanted}",
        )
        for key, wanted in _HEADER.items()
        if document.get(key) != wanted
    ]
    for key in document:
        if key not in _TOP_LEVEL:
            misplaced = key in Settings.__slots__ or key == "namespaces"
            message = "belongs under spec" if misplaced else unknown_key(key, _TOP_LEVEL)
            faults.append(((key,), message))
    return faults


def _custom_names(base: Obj, entries: Any) -> list[str]:
    """A namespace inherits `rules` and `exceptions`, even where it has other custom rules."""
    lists = (dig(each, "custom") for each in (base, *(entries if type(entries) is list else ())))
    return [f"custom/{dig(rule, 'name')}" for each in lists if type(each) is list for rule in each]


def _settings(fields: Obj, path: FieldPath, faults: list[Fault], check: _Check) -> Settings | None:
    settings = read(Settings, fields, path, faults)
    found = [((*path, *where), text) for where, text in check(settings)] if settings else []
    faults += found
    return None if found else settings


def _overrides(entries: Any, base: Obj, faults: list[Fault], check: _Check) -> list[Override]:
    if not isinstance(entries, list):
        faults.append((("spec", "namespaces"), "must be a list of entries, each with `match`"))
        return []
    overrides = []
    for index, entry in enumerate(entries):
        path = ("spec", "namespaces", index)
        if not isinstance(entry, dict):
            faults.append((path, "must be a mapping, with `match`"))
            continue
        fields = dict(entry)
        match = read(Match, fields.pop("match", None) or {}, (*path, "match"), faults)
        if match == Match():
            faults.append(((*path, "match"), 'needs names or labels; names: ["*"] matches all'))
        if fields.pop("reconcile", None) is not None:
            faults.append(((*path, "reconcile"), "holds for the whole cluster; move it to spec"))
        settings = _settings(_merged(base, fields), path, faults, check)
        if match and settings:
            names_scheduler = dig(fields, "scheduler", "default") is not None
            overrides.append(Override(match, settings, names_scheduler))
    return overrides


def _merged(base: Obj, override: Obj) -> Obj:
    """Mappings merge, lists replace, and a key with no value is unset."""
    merged = dict(base)
    for key, value in override.items():
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, dict):
            inherited = base.get(key)
            merged[key] = _merged(inherited if isinstance(inherited, dict) else {}, value)
        else:
            merged[key] = value
    return merged
