"""A release's Helm values, kept as the layers that people wrote."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from webhook.base.objects import Obj
from webhook.base.paths import FieldPath, value_at
from webhook.sources.build.fields import Field
from webhook.sources.build.programs import BuildError, output_of
from webhook.sources.files import Place, Unreadable, read_file
from webhook.sources.manifests import Manifest
from webhook.yamlreader import Document, YamlError, read_documents

_STEP = re.compile(r"((?:\\.|[^.\[\\])+)|\[([0-9]{1,5})\]")
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_COMMA = re.compile(r"(?<!\\),")
_INTEGER = re.compile(r"0|(?!0)[-+]?[0-9]{1,18}")
_WORDS = {"true": True, "false": False, "null": None}


class ValuesSource(NamedTuple):
    values: Obj
    field: Field
    """Where they are written: as a mapping, as YAML in a string, or as a single value."""

    def place(self, path: FieldPath, inside: FieldPath = ()) -> Place:
        if isinstance(self.field.value, dict):
            return self.field.at(*path).place(inside)
        return self.field.place(path)


def layer_of(field: Field, text: str | None = None) -> ValuesSource:
    """Values from a mapping, or from YAML in a string. `text` is that string, if it was encoded."""
    if isinstance(field.value, dict):
        return ValuesSource(field.value, field)
    place = field.place()
    return ValuesSource(_mapping(field.text if text is None else text, place.file).value, field)


def layer_in_file(path: Path) -> ValuesSource:
    file = read_file(os.path.relpath(path))
    if isinstance(file, Unreadable):
        raise BuildError(str(file))
    document = _mapping(file.text, file.name)
    return ValuesSource(document.value, Field(Manifest(file, document)))


def layers_for_helm(path: Path) -> list[ValuesSource]:
    """A file that helm itself is given. Helm 3 reads its first document, and Helm 4 merges all."""
    first = layer_in_file(path)
    file = first.field.manifest.file
    later = list(read_documents(file.text))[1:]
    if not later or output_of(["helm", "version", "--short"]).startswith("v3."):
        return [first]
    documents = (_as_values(each, file.name) for each in later)
    return [first, *(ValuesSource(each.value, Field(Manifest(file, each))) for each in documents)]


def _mapping(text: str, name: str) -> Document:
    return _as_values(next(read_documents(text), Document({}, 1, None, ())), name)


def _as_values(document: Document | YamlError, name: str) -> Document:
    if isinstance(document, YamlError):
        raise BuildError(f"the values in {name} cannot be read: {document}")
    if not isinstance(document.value, dict):
        raise BuildError(f"the values in {name} are not a mapping")
    return document


def merged(lower: Obj, upper: Obj) -> Obj:
    """Mappings merge and all else replaces, as in Helm. What only one side has is not copied."""
    result = dict(lower)
    for key, value in upper.items():
        merges = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if merges else value
    return result


def set_value(values: Obj, name: str, value: Any) -> Obj:
    """Sets a name such as `a.b[0].c` in place, as `helm --set` does."""
    steps = [_ESCAPED.sub(r"\1", key) if key else int(index) for key, index in _STEP.findall(name)]
    holder: Any = values
    for step, following in zip(steps, [*steps[1:], None], strict=False):
        if type(holder) is not (list if isinstance(step, int) else dict):
            raise BuildError(f"{name} cannot be set: part of it already has another type")
        holder = _set_step(holder, step, following, value)
    return values


def _set_step(holder: Any, step: str | int, following: str | int | None, value: Any) -> Any:
    if isinstance(step, int):
        holder.extend([None] * (step + 1 - len(holder)))
    if following is None:
        holder[step] = value
    elif value_at(holder, (step,)) is None:
        holder[step] = [] if isinstance(following, int) else {}
    return holder[step]


def parse_value(text: str, *, is_string: bool = False) -> Any:
    """What `helm --set` makes of a value, or `--set-string`."""
    if text.startswith("{") and text.endswith("}"):
        return [parse_value(each, is_string=is_string) for each in _COMMA.split(text[1:-1])]
    text = _ESCAPED.sub(r"\1", text)
    if is_string:
        return text
    return int(text) if _INTEGER.fullmatch(text) else _WORDS.get(text.lower(), text)


def nodes(value: Any, path: FieldPath = ()) -> Iterator[tuple[FieldPath, Any]]:
    """Every mapping, list and scalar below the top, with its path."""
    children = value.items() if isinstance(value, dict) else enumerate(value)
    for step, child in children:
        yield (*path, step), child
        if isinstance(child, dict | list):
            yield from nodes(child, (*path, step))
