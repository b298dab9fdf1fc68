"""Environment variables, and the downward API that volumes share with them."""

import re

from webhook.base.objects import Obj
from webhook.base.paths import FieldPath
from webhook.base.wording import one_of as choices
from webhook.base.wording import shown
from webhook.k8s.names import is_dns_subdomain, is_label_key
from webhook.k8s.quantity import parse_quantity
from webhook.ray.pods.templates import Container
from webhook.ray.views import Cluster
from webhook.rules.pod.checks import Check, each, exactly_one, holds, one_of, struct
from webhook.rules.pod.grammars import DNS_NAME, FILE_KEY
from webhook.rules.rule import ERROR, Problem, Problems, cluster_rule, container_rule

_METADATA = ("metadata.name", "metadata.namespace", "metadata.uid")
_SUBSCRIPT = re.compile(r"metadata\.(labels|annotations)\['(.*)'\]")
_MEASURED = [
    f"{section}.{name}"
    for section in ("limits", "requests")
    for name in ("cpu", "memory", "ephemeral-storage")
]
_HUGE_PAGES = ("limits.hugepages-", "requests.hugepages-")
_CPU_DIVISORS = ("1m", "1")
_BYTE_DIVISORS = ("1", *"1k 1M 1G 1T 1P 1E 1Ki 1Mi 1Gi 1Ti 1Pi 1Ei".split())


def field_selector(*others: str, aliases: tuple[str, ...] = ()) -> Check:
    """A `fieldRef` that may name metadata, one label or annotation, or one of the `others`."""
    allowed = (*_METADATA, *others)

    def field_path(text: str, path: FieldPath) -> Problems:
        if match := _SUBSCRIPT.fullmatch(text):
            if not is_label_key(match[2] if match[1] == "labels" else match[2].lower()):
                yield Problem(path, f"names {shown(match[2])}, which is not a valid key")
        elif text not in allowed and text not in aliases:
            hint = choices(text, (*allowed, "metadata.labels['KEY']"))
            yield Problem(path, f"{shown(text)} is not supported here", hint)

    return struct(required=("fieldPath",), apiVersion=one_of("v1"), fieldPath=field_path)


def resource_selector(selector: Obj, path: FieldPath) -> Problems:
    resource, divisor = selector.get("resource", ""), selector.get("divisor", 0)
    if resource not in _MEASURED and not resource.startswith(_HUGE_PAGES):
        message = f"{shown(resource)} is not supported"
        yield Problem((*path, "resource"), message, choices(resource, _MEASURED))
        return
    allowed = _CPU_DIVISORS if resource.endswith(".cpu") else _BYTE_DIVISORS
    if parse_quantity(divisor) not in (0, *map(parse_quantity, allowed)):
        message = f"{shown(divisor)} is not a divisor for {resource}"
        yield Problem((*path, "divisor"), message, f"Use {', '.join(allowed)}.")


def _one_value(variable: Obj, path: FieldPath) -> tuple[Problem, ...]:
    if "valueFrom" in variable and variable.get("value"):
        return (Problem((*path, "valueFrom"), "cannot be combined with value", "Keep one."),)
    return ()


_NAME = holds(
    lambda name: name.isascii() and name.isprintable() and "=" not in name,
    "cannot name a variable",
    "Use printable ASCII without `=`; the value goes in a field of its own.",
)
_KEY_SELECTOR = struct(required=("name", "key"), name=DNS_NAME, key=FILE_KEY)
_SOURCE = struct(
    exactly_one("fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"),
    fieldRef=field_selector(
        *("spec.nodeName", "spec.serviceAccountName"),
        *("status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs"),
        aliases=("spec.host",),
    ),
    resourceFieldRef=resource_selector,
    configMapKeyRef=_KEY_SELECTOR,
    secretKeyRef=_KEY_SELECTOR,
)
# The API server takes this name for a prefix, so it lets a final hyphen pass.
_WHOLE_OBJECT = struct(
    required=("name",),
    name=holds(
        lambda name: is_dns_subdomain(name[:-2] + "a" if name[1:].endswith("-") else name),
        "is not a legal name",
        "Use lower case letters, digits, inner `-` and `.`.",
    ),
)
_ENVIRONMENT = struct(
    env=each(struct(_one_value, required=("name",), name=_NAME, valueFrom=_SOURCE)),
    envFrom=each(
        struct(
            exactly_one("configMapRef", "secretRef"),
            prefix=_NAME,
            configMapRef=_WHOLE_OBJECT,
            secretRef=_WHOLE_OBJECT,
        )
    ),
)
_CREDENTIAL = struct(_one_value, valueFrom=_SOURCE)
_CREDENTIALS = struct(
    gcsFaultToleranceOptions=struct(redisUsername=_CREDENTIAL, redisPassword=_CREDENTIAL),
)


@container_rule(
    "env-invalid",
    ERROR,
    reason="A variable has either a value or exactly one well-formed source. The API server "
    "refuses each pod otherwise.",
    fix="Correct the entry.",
    failing="workerContainer: {env: [{name: IP, valueFrom: {fieldRef: {fieldPath: "
    "status.podIp}}}]}",
    passing="workerContainer: {env: [{name: IP, valueFrom: {fieldRef: {fieldPath: "
    "status.podIP}}}]}",
    when=["env", "envFrom"],
)
def env_invalid(container: Container) -> Problems:
    yield from _ENVIRONMENT(container.spec, container.path)


@cluster_rule(
    "credential-invalid",
    ERROR,
    reason="KubeRay turns the Redis credentials and the token's Secret into variables of the pods, "
    "which the API server refuses if their source is malformed.",
    fix="Give a value, or one source with a legal name and key.",
    failing="cluster: {authOptions: {mode: token, secretName: Ray_Token}}",
    passing="cluster: {authOptions: {mode: token, secretName: ray-token}}",
    when=["gcsFaultToleranceOptions", "authOptions"],
)
def credential_invalid(cluster: Cluster) -> Problems:
    found = list(_CREDENTIALS(cluster.spec, cluster.path))
    if cluster.token_auth and (name := cluster.spec["authOptions"].get("secretName")):
        found += DNS_NAME(name, (*cluster.path, "authOptions", "secretName"))
    return (problem._replace(certain=cluster.is_created) for problem in found)
