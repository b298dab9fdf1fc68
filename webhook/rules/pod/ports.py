"""Container ports."""

from collections.abc import Iterator

from webhook.base.objects import Obj, named
from webhook.base.paths import FieldPath
from webhook.ray.pods.build import METRICS_PORT
from webhook.ray.pods.templates import Container, Template
from webhook.rules.pod.checks import all_of, between, each, repeats, struct, unique
from webhook.rules.pod.grammars import PORT_NAME, PORT_NUMBER, PROTOCOL
from webhook.rules.rule import ERROR, Problem, Problems, container_rule, pod_rule

_PORTS = all_of(
    unique("name"),
    each(
        struct(
            name=PORT_NAME, containerPort=PORT_NUMBER, hostPort=between(0, 65535), protocol=PROTOCOL
        )
    ),
)


@container_rule(
    "port-invalid",
    ERROR,
    reason="A port's name has at most 15 characters and is unique in its container. The API server "
    "refuses each pod otherwise.",
    fix="Correct the port.",
    failing="workerContainer: {ports: [{name: object_manager, containerPort: 8076}]}",
    passing="workerContainer: {ports: [{name: object-manager, containerPort: 8076}]}",
    when=["ports"],
)
def port_invalid(container: Container) -> Problems:
    yield from _PORTS(container.spec["ports"], (*container.path, "ports"))


@pod_rule(
    "host-port-conflict",
    ERROR,
    reason="A pod can bind each host port once. On the host network every container port is one, "
    "including the port 8080 that KubeRay adds for metrics.",
    fix="Use another port.",
    failing="workerPod: {hostNetwork: true}\n"
    "workerContainer: {ports: [{containerPort: 9000, hostPort: 9001}]}",
    passing="workerContainer: {ports: [{containerPort: 9000, hostPort: 9001}]}",
)
def host_port_conflict(template: Template) -> Problems:
    with_ports = [each for each in template.containers if "ports" in each.spec]
    on_host = template.spec.get("hostNetwork", False)
    if not on_host and not any("hostPort" in port for c in with_ports for port in c.spec["ports"]):
        return
    together = [each for each in with_ports if each.role == "containers"]
    added = [(METRICS_PORT, template.spec_path)] if _gets_metrics_port(template) else []
    yield from _clashes([*added, *_ports(*together)], on_host)
    for container in with_ports:
        if container.role == "initContainers":
            yield from _clashes(list(_ports(container)), on_host)
    for port, path in _ports(*together) if on_host else ():
        if port.get("hostPort", 0) not in (0, port.get("containerPort")):
            message = "must equal containerPort on the host network"
            yield Problem((*path, "hostPort"), message, "Remove hostPort.")


def _gets_metrics_port(template: Template) -> bool:
    return bool(template.group and not named(template.group.container.get("ports"), "metrics"))


def _ports(*containers: Container) -> Iterator[tuple[Obj, FieldPath]]:
    for container in containers:
        for index, port in enumerate(container.spec["ports"]):
            yield port, (*container.path, "ports", index)


def _clashes(ports: list[tuple[Obj, FieldPath]], on_host: bool) -> Problems:
    def binding(port: Obj) -> tuple[str, str, int] | None:
        number = port.get("hostPort") or (on_host and port.get("containerPort"))
        return (port.get("protocol") or "TCP", port.get("hostIP", ""), number) if number else None

    bindings = [binding(port) for port, _ in ports]
    for index in repeats(bindings):
        port, path = ports[index]
        number = port.get("hostPort") or port["containerPort"]
        yield Problem(path, f"takes host port {number}, which the pod has already")
