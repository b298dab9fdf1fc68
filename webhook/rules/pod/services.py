"""The head Service and the Serve Service."""

from collections.abc import Iterator

from webhook.base.objects import Obj, dig
from webhook.base.paths import FieldPath
from webhook.k8s.names import is_dns_1035_label, is_dns_subdomain
from webhook.ray.pods.services import head_ports, serve_ports
from webhook.ray.views import Cluster, Resource
from webhook.rules.pod.checks import between, each, holds, one_of, repeats, struct
from webhook.rules.pod.grammars import DNS_LABEL, PORT_NUMBER, PROTOCOL, is_ip, label_map, port
from webhook.rules.pod.metadata import FINALIZERS, annotation_map
from webhook.rules.rule import ERROR, Problem, Problems, cluster_rule, service_rule

Ports = list[tuple[Obj, FieldPath]]

_TYPE = one_of("ClusterIP", "NodePort", "LoadBalancer", "ExternalName")
_TRAFFIC_POLICY = one_of("Cluster", "Local")
_EXPOSED = ("NodePort", "LoadBalancer")
_FOR_LOAD_BALANCERS = (
    "loadBalancerSourceRanges",
    "loadBalancerClass",
    "allocateLoadBalancerNodePorts",
    "healthCheckNodePort",
)


def _is_cidr(text: str) -> bool:
    address, _, bits = text.strip().partition("/")
    most = 128 if ":" in address else 32
    return (
        is_ip(address) and bits.isascii() and bits.isdigit() and len(bits) < 9 and int(bits) <= most
    )


def _is_routable(text: str) -> bool:
    local = ("127.", "169.254.", "224.0.0.", "fe80:", "ff02:")
    return is_ip(text) and text not in ("0.0.0.0", "::", "::1") and not text.startswith(local)


def _target_port(value: int | str, path: FieldPath) -> Problems:
    if value:  # 0 stands for the port itself.
        yield from port(value, path)


_SERVICE = struct(
    metadata=struct(
        name=holds(is_dns_1035_label, "is not a legal name for a Service"),
        labels=label_map,
        annotations=annotation_map,
        finalizers=FINALIZERS,
    ),
    spec=struct(
        pointers=("internalTrafficPolicy", "ipFamilyPolicy"),
        type=_TYPE,
        clusterIP=holds(lambda text: text == "None" or is_ip(text), "is not an IP address or None"),
        externalIPs=each(holds(_is_routable, "is not an address that others can reach")),
        sessionAffinity=one_of("None", "ClientIP"),
        externalTrafficPolicy=_TRAFFIC_POLICY,
        internalTrafficPolicy=_TRAFFIC_POLICY,
        ipFamilyPolicy=one_of("SingleStack", "PreferDualStack", "RequireDualStack"),
        ipFamilies=each(one_of("IPv4", "IPv6")),
        loadBalancerSourceRanges=each(holds(_is_cidr, "is not a range such as 10.0.0.0/8")),
    ),
)
_PORT = struct(
    name=DNS_LABEL,
    port=PORT_NUMBER,
    protocol=PROTOCOL,
    targetPort=_target_port,
    nodePort=between(0, 65535),
)


@cluster_rule(
    "head-service-invalid",
    ERROR,
    reason="KubeRay makes the head Service before any pod, from `headService`, the head's ports "
    "and a port 8080 named metrics. If the API server refuses it, no pod is created.",
    fix="Correct the field. In headService, list only ports that the head container does not.",
    failing="head: {serviceType: Loadbalancer}",
    passing="head: {serviceType: LoadBalancer}",
)
def head_service_invalid(cluster: Cluster) -> Problems:
    head = cluster.head
    if not cluster.is_created:
        return
    shaped = "headService" in head.spec or "serviceType" in head.spec
    ports = head_ports(cluster)
    if shaped or "headServiceAnnotations" in cluster.spec or len({*ports.values()}) < len(ports):
        given, path = head.spec.get("headService", {}), (*head.path, "headService")
        annotations = cluster.spec.get("headServiceAnnotations", {})
        yield from annotation_map(annotations, (*cluster.path, "headServiceAnnotations"))
        if head.spec.get("serviceType") and not dig(given, "spec", "type"):
            yield from _TYPE(head.spec["serviceType"], (*head.path, "serviceType"))
        yield from _service(given, path, cluster, _derived_ports(cluster), _own_ports(given, path))


@service_rule(
    "serve-service-invalid",
    ERROR,
    reason="If the API server refuses the Service made from `serveService`, no request reaches the "
    "application.",
    fix="Correct the field.",
    failing="kind: RayService\n"
    "spec: {serveService: {spec: {type: ClusterIP, externalTrafficPolicy: Local}}}",
    passing="kind: RayService\n"
    "spec: {serveService: {spec: {type: LoadBalancer, externalTrafficPolicy: Local}}}",
    when=["serveService"],
)
def serve_service_invalid(resource: Resource) -> Problems:
    if cluster := resource.cluster:
        given, path = resource.spec["serveService"], ("spec", "serveService")
        # Where the head has serve ports, KubeRay keeps only those of the same names.
        kept = serve_ports(cluster)
        ports = [
            each for each in _own_ports(given, path) if not kept or each[0].get("name") in kept
        ]
        yield from _service(given, path, cluster, [], ports)


def _own_ports(service: Obj, path: FieldPath) -> Ports:
    ports = dig(service, "spec", "ports") or ()
    return [(each, (*path, "spec", "ports", index)) for index, each in enumerate(ports)]


def _derived_ports(cluster: Cluster) -> Ports:
    head = cluster.head
    declared = {
        port.get("containerPort"): i for i, port in enumerate(head.container.get("ports", ()))
    }
    path = (*head.container_path, "ports")
    return [
        ({"name": name, "port": number}, (*path, declared[number]) if number in declared else path)
        for name, number in head_ports(cluster).items()
    ]


def _service(given: Obj, path: FieldPath, cluster: Cluster, derived: Ports, own: Ports) -> Problems:
    spec = given.get("spec", {})
    kind = spec.get("type") or cluster.head.spec.get("serviceType") or "ClusterIP"
    yield from _SERVICE(given, path)
    yield from _clashing_ports([*derived, *own])
    for each_port, place in own:
        yield from _PORT(each_port, place)
        if not each_port.get("name") and len(derived) + len(own) > 1:
            yield Problem((*place, "name"), "is required where a Service has several ports")
        if each_port.get("nodePort") and kind == "ClusterIP":
            yield Problem((*place, "nodePort"), "needs type NodePort or LoadBalancer")
    for field, message in _against_type(spec, kind):
        place = (*path, "spec", field) if given else (*cluster.head.path, "serviceType")
        yield Problem(place, message)


def _clashing_ports(ports: Ports) -> Problems:
    numbers = ((each.get("port"), each.get("protocol") or "TCP") for each, _ in ports)
    names = (each.get("name") or None for each, _ in ports)
    for index in sorted({*repeats(numbers), *repeats(names)}):
        clashing, path = ports[index]
        message = f"repeats a name, or port {clashing.get('port')}, that the Service has already"
        yield Problem(path, message, "Remove it or renumber it. Port 8080 must be named metrics.")


def _against_type(spec: Obj, kind: str) -> Iterator[tuple[str, str]]:
    if kind == "ExternalName":
        if not is_dns_subdomain(spec.get("externalName", "").removesuffix(".")):
            yield "type", "is ExternalName, which needs a host name in externalName"
    elif kind in _EXPOSED and spec.get("clusterIP") == "None":
        yield "clusterIP", f"cannot be None in a {kind} Service"
    if spec.get("externalTrafficPolicy") and kind not in _EXPOSED and not spec.get("externalIPs"):
        yield "externalTrafficPolicy", "needs type NodePort or LoadBalancer"
    for field in _FOR_LOAD_BALANCERS:
        is_set = spec.get(field) is False or spec.get(field)
        if is_set and kind != "LoadBalancer":
            yield field, "needs type LoadBalancer"
