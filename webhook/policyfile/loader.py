"""From the bytes of files to a policy. Each file holds a Policy, or a ConfigMap with one."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from webhook.base.objects import dig, strings
from webhook.base.paths import FieldPath, render_path
from webhook.base.wording import printable
from webhook.policy import Policy
from webhook.policy.resolve import Layer, Notice
from webhook.rules.catalogue import BUILT_IN
from webhook.yamlreader import Document, YamlError, decode, read_objects
from webhook.yamlreader.strings import documents_in

SECOND_POLICY = "this is a second Policy; give each a file and a --policy of its own"

_HOLDS_POLICY = re.compile(r"""apiVersion"?: *["']?raygate\.io/""")
_NO_POLICY = "no document here has `apiVersion: raygate.io/v1beta1` and `kind: Policy`"


class PolicyFileError(ValueError):
    """A policy file is invalid. The message has one line for each fault: `file:line: cause`."""

    def __init__(self, name: str, faults: Iterable[tuple[int | None, str]]) -> None:
        lines = (f"{name}:{line}: {why}" if line else f"{name}: {why}" for line, why in faults)
        super().__init__("\n".join(map(printable, lines)))


def load(files: Mapping[str, bytes]) -> Policy:
    """The files, by name, add up in order. Raises PolicyFileError."""
    if not files:
        return Policy()
    # pydantic would add half to the time of a `check` that has no policy.
    from webhook.policyfile.parse import custom_names, policy_of

    documents = {name: policy_document(data, name) for name, data in files.items()}
    custom = [name for each in documents.values() for name in custom_names(each.value)]
    layers: list[Layer] = []
    notices: list[Notice] = []
    for name, document in documents.items():
        policy, faults = parse_document(document, custom, earlier=layers)
        if policy is None:
            lines = ((document.line_of(at), _sentence(at, why)) for at, why in faults)
            raise PolicyFileError(name, sorted(lines))
        layers += [each._replace(file=name) for each in policy.layers]
        notices += [n._replace(place=f"{name}:{document.line_of(n.path)}") for n in policy.notices]
    return policy_of(layers, notices)


def warnings_of(policy: Policy) -> list[str]:
    """The policy's warnings, each as `file:line: cause`."""
    return [
        printable(f"{each.place}: {_sentence(each.path, each.message)}") for each in policy.notices
    ]


def _sentence(path: FieldPath, message: str) -> str:
    return f"{render_path(path) or 'policy'}: {message}"


def policy_document(data: bytes, name: str) -> Document:
    """The file's one Policy. Raises PolicyFileError."""
    found = [each for result in read_objects(decode(data)) for each in _policies(result)]
    if errors := [(each.line, each.cause) for each in found if isinstance(each, YamlError)]:
        raise PolicyFileError(name, errors)
    documents = [each for each in found if isinstance(each, Document)]
    if not documents:
        raise PolicyFileError(name, [(1, _NO_POLICY)])
    document, *others = documents
    if others:
        raise PolicyFileError(name, [(others[0].line, SECOND_POLICY)])
    return document


def parse_document(
    document: Document, custom: Iterable[str] = (), earlier: Sequence[Layer] = ()
) -> tuple[Policy | None, list[tuple[FieldPath, str]]]:
    """One file's policy, or all that is wrong with it.

    `custom` names the custom rules of all the files, and `earlier` are the layers before this one.
    """
    from webhook.policyfile.notices import silent_losses
    from webhook.policyfile.parse import PolicyError, parse_policy

    # Of a repeated key the last would win, and a limit could vanish without a word.
    faults = [(each.path, each.message) for each in document.duplicates]
    try:
        policy = parse_policy(document.value, BUILT_IN, custom)
    except PolicyError as error:
        return None, faults + error.problems
    notices = (*policy.notices, *silent_losses(document, policy.layers, earlier))
    return (None, faults) if faults else (replace(policy, notices=notices), [])


def is_policy(value: object) -> bool:
    return str(dig(value, "apiVersion")).startswith("raygate.io/")


def policies_in_config_map(holder: Document) -> Iterator[Document | YamlError]:
    if dig(holder.value, "kind") == "ConfigMap":
        for key, text in strings(holder.value.get("data")).items():
            if _HOLDS_POLICY.search(text):
                yield from documents_in(holder, ("data", key), text)


def _policies(result: Document | YamlError) -> Iterator[Document | YamlError]:
    if isinstance(result, YamlError) or is_policy(result.value):
        yield result
    else:
        for held in policies_in_config_map(result):
            yield from _policies(held)
