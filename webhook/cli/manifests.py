"""Sorts the documents of a command's input into what raygate judges and what it skips."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from webhook.base.objects import Obj, dig
from webhook.cli.files import File, Unreadable, find_files, read_file
from webhook.cli.terminal import with_progress
from webhook.rules.offline.written import meant_kind
from webhook.yamlreader import Document, YamlError, read_documents

_POLICY_GROUP = "raygate.io/"
_HOLDS_POLICY = re.compile(r"""apiVersion"?: *["']?raygate\.io/""")
_OPENS_LITERAL_BLOCK = re.compile(r": +\|")
_MOST_ERRORS_PER_FILE = 10


class Manifest(NamedTuple):
    file: File
    document: Document

    @property
    def obj(self) -> Obj:
        value: Obj = self.document.value
        return value

    def text(self, *keys: str) -> str:
        """A field that should be a string; empty where it is missing or is not one."""
        value = dig(self.obj, *keys)
        return value if isinstance(value, str) else ""


@dataclass(slots=True)
class Inputs:
    files: int = 0
    resources: list[Manifest] = field(default_factory=list)
    policies: list[Manifest] = field(default_factory=list)
    crds: list[Manifest] = field(default_factory=list)
    namespace_labels: dict[str, dict[str, str]] = field(default_factory=dict)
    skipped: int = 0
    """Documents that are neither a Ray resource nor a policy."""
    unreadable: list[Unreadable] = field(default_factory=list)


def load(paths: Iterable[str]) -> Inputs:
    inputs = Inputs()
    for path in with_progress(find_files(paths), "Reading"):
        inputs.files += 1
        file = read_file(path)
        for entry in [file] if isinstance(file, Unreadable) else manifests_in(file):
            if isinstance(entry, Unreadable):
                inputs.unreadable.append(entry)
            else:
                _sort(entry, inputs)
    return inputs


def manifests_in(file: File) -> Iterator[Manifest | Unreadable]:
    """Each object, with lists opened and a policy taken out of its ConfigMap."""
    errors = 0
    for result in _objects(read_documents(file.text), file):
        if isinstance(result, Document):
            yield Manifest(file, result)
            continue
        yield Unreadable(file.name, result.line, result.cause)
        errors += 1
        if errors == _MOST_ERRORS_PER_FILE:
            return


def is_policy(manifest: Manifest) -> bool:
    return manifest.text("apiVersion").startswith(_POLICY_GROUP)


def _sort(manifest: Manifest, inputs: Inputs) -> None:
    if meant_kind(manifest.obj):
        inputs.resources.append(manifest)
    elif is_policy(manifest):
        inputs.policies.append(manifest)
    else:
        inputs.skipped += 1
        if manifest.text("kind") == "Namespace":
            labels = _strings(dig(manifest.obj, "metadata", "labels"))
            inputs.namespace_labels[manifest.text("metadata", "name")] = labels
        elif manifest.text("kind") == "CustomResourceDefinition":
            inputs.crds.append(manifest)


def _strings(mapping: Any) -> dict[str, str]:
    entries = mapping.items() if isinstance(mapping, dict) else ()
    return {key: value for key, value in entries if isinstance(value, str)}


def _objects(results: Iterable[Document | YamlError], file: File) -> Iterator[Document | YamlError]:
    for result in results:
        kind = dig(result.value, "kind") if isinstance(result, Document) else None
        if isinstance(result, YamlError) or not isinstance(kind, str):
            yield result
        elif kind.endswith("List") and isinstance(result.value.get("items"), list):
            yield from _objects(_items(result, kind.removesuffix("List")), file)
        elif kind == "ConfigMap":
            yield from list(_embedded_policies(result, file)) or [result]
        else:
            yield result


def _items(document: Document, kind: str) -> Iterator[Document]:
    """The items of a typed list, such as a RayClusterList, may leave their type to it."""
    for item in document.split("items"):
        if kind and isinstance(item.value, dict) and not item.value.keys() & {"apiVersion", "kind"}:
            item.value.update(apiVersion=document.value.get("apiVersion"), kind=kind)
        yield item


def _embedded_policies(config_map: Document, file: File) -> Iterator[Document | YamlError]:
    for key, text in _strings(config_map.value.get("data")).items():
        if not _HOLDS_POLICY.search(text):
            continue
        line = config_map.line_of(("data", key))
        if _OPENS_LITERAL_BLOCK.search(file.line(line)):
            yield from read_documents(text, first_line=line + 1)
            continue
        # Folded or quoted, the policy's lines are not the file's.
        for result in read_documents(text):
            if isinstance(result, YamlError):
                yield YamlError(line, result.cause)
            else:
                yield result._replace(line=line, outline=None)
