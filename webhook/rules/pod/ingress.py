"""The Ingress in front of the dashboard."""

from webhook.base.objects import Obj
from webhook.base.paths import FieldPath
from webhook.base.wording import shown
from webhook.k8s.names import is_dns_subdomain
from webhook.ray.views import Cluster
from webhook.rules.pod.checks import each, holds, struct
from webhook.rules.pod.grammars import DNS_NAME, is_ip
from webhook.rules.rule import ERROR, Problem, Problems, cluster_rule

_CLASS = "kubernetes.io/ingress.class"
_NOT_IN_PATH = ("//", "/./", "/../", "%2f", "%2F")
_HOST_HINT = "Write only the name, such as ray.example.com, with no scheme, port or path."


def _is_host(text: str) -> bool:
    return len(text) < 254 and is_dns_subdomain(text.removeprefix("*."))


def _path(options: Obj, at: FieldPath) -> Problems:
    text, is_free = options.get("path", "/"), options.get("pathType") == "ImplementationSpecific"
    if not text.startswith("/") and (text or not is_free):
        yield Problem((*at, "path"), f"is {shown(text)}, which is not absolute", "Start it with /.")
    elif not is_free and (
        any(map(text.__contains__, _NOT_IN_PATH)) or text.endswith(("/.", "/.."))
    ):
        message = f"is {shown(text)}, which has an empty, relative or escaped step"
        yield Problem((*at, "path"), message, "Write a plain path, such as /ray.")


_OPTIONS = struct(
    _path,
    host=holds(lambda text: _is_host(text) and not is_ip(text), "is not a host name", _HOST_HINT),
    tls=each(
        struct(hosts=each(holds(_is_host, "is not a host name", _HOST_HINT)), secretName=DNS_NAME)
    ),
)


@cluster_rule(
    "ingress-invalid",
    ERROR,
    reason="KubeRay makes the Ingress before any pod. If the API server refuses it, no pod is "
    "created.",
    fix="Correct the field.",
    failing="head: {enableIngress: true, ingressOptions: {host: 'https://ray.example.com'}}",
    passing="head: {enableIngress: true, ingressOptions: {host: ray.example.com}}",
)
def ingress_invalid(cluster: Cluster) -> Problems:
    head = cluster.head
    if head.spec.get("enableIngress") and cluster.is_created:
        yield from _OPTIONS(head.spec.get("ingressOptions", {}), (*head.path, "ingressOptions"))
        if _CLASS in cluster.annotations:
            yield from DNS_NAME(cluster.annotations[_CLASS], ("metadata", "annotations", _CLASS))
