"""Labels, annotations and finalizers."""

import re

from webhook.base.paths import FieldPath
from webhook.k8s.names import is_label_key
from webhook.ray.pods.templates import Template
from webhook.ray.views import labels
from webhook.rules.pod.checks import INT32_MAX, each, holds, struct
from webhook.rules.pod.grammars import DNS_LABEL, DNS_NAME, label_map, stays_inside
from webhook.rules.rule import ERROR, Problem, Problems, pod_rule

_MOST_ANNOTATION_BYTES = 256 * 1024
_APP_ARMOR = "container.apparmor.security.beta.kubernetes.io/"
_SECCOMP = (
    "seccomp.security.alpha.kubernetes.io/pod",
    "container.seccomp.security.alpha.kubernetes.io/",
)
_DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"
_COST = re.compile(r"0|-[0-9]{1,10}|[1-9][0-9]{0,9}")
_PROFILES = ("runtime/default", "unconfined")
_PROFILE_HINT = "Use runtime/default, unconfined or localhost/NAME."
_OVERWRITTEN = (labels.CLUSTER, labels.NODE_TYPE, labels.GROUP)


def annotation_map(annotations: dict[str, str], path: FieldPath) -> Problems:
    size = 0
    for key, value in annotations.items():
        size += len(key) + len(value.encode(errors="replace"))
        if not is_label_key(key.lower()):
            hint = (
                "After an optional `dns.prefix/`, use at most 63 letters, digits, `-`, `_` or `.`."
            )
            yield Problem((*path, key), "is not a valid annotation key", hint)
    if size > _MOST_ANNOTATION_BYTES:
        yield Problem(path, "are over 256 KiB in all", "Move large values to a ConfigMap.")


OBJECT_METADATA = struct(labels=label_map, annotations=annotation_map, namespace=DNS_LABEL)
FINALIZERS = each(
    holds(
        lambda name: (
            ("/" in name and is_label_key(name))
            or name in ("kubernetes", "orphan", "foregroundDeletion")
        ),
        "is not a legal finalizer",
        "Write it as `example.com/name`.",
    )
)
_POD_METADATA = struct(annotations=annotation_map, finalizers=FINALIZERS)


@pod_rule(
    "pod-metadata-invalid",
    ERROR,
    reason="The CRD does not look at a template's labels and annotations. The API server does, and "
    "refuses each pod.",
    fix="Keep to Kubernetes' label syntax; free text belongs in an annotation's value.",
    failing="worker: {template: {metadata: {labels: {team: machine learning}}}}",
    passing="worker: {template: {metadata: {labels: {team: machine-learning}}}}",
)
def pod_metadata_invalid(template: Template) -> Problems:
    if not (metadata := template.metadata):
        return
    path, group = (*template.path, "metadata"), template.group
    yield from _POD_METADATA(metadata, path)
    for problem in label_map(metadata.get("labels", {}), (*path, "labels")):
        key = problem.path[-1]
        if not (group and (key in _OVERWRITTEN or key in group.spec.get("labels", ()))):
            yield problem
    if group and group.is_head and metadata.get("name"):
        yield from DNS_NAME(metadata["name"], (*path, "name"))
    for key, value in metadata.get("annotations", {}).items():
        if "kubernetes.io/" in key:
            yield from _special_annotation(key, value, (*path, "annotations", key), template)


def _special_annotation(key: str, value: str, path: FieldPath, template: Template) -> Problems:
    local = value.startswith("localhost/")
    if key == _DELETION_COST:
        if not (_COST.fullmatch(value) and -INT32_MAX - 1 <= int(value) <= INT32_MAX):
            yield Problem(path, "is not a 32-bit integer", 'Write a number such as "100".')
    elif key.startswith(_APP_ARMOR):
        spec = template.real_spec
        names = [
            c.get("name") for role in ("containers", "initContainers") for c in spec.get(role, ())
        ]
        if key.removeprefix(_APP_ARMOR) not in names:
            yield Problem(
                path, "names no container of the pod", "End the key with a container's name."
            )
        elif value not in ("", *_PROFILES) and not local:
            yield Problem(path, "is not an AppArmor profile", _PROFILE_HINT)
    elif key == _SECCOMP[0] or key.startswith(_SECCOMP[1]):
        is_local = local and stays_inside(value.removeprefix("localhost/"))
        if value not in ("docker/default", *_PROFILES) and not is_local:
            yield Problem(path, "is not a seccomp profile", _PROFILE_HINT)
