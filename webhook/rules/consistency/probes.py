"""An author's own probes, against what Ray serves in that pod."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from webhook.base.doubt import Certainty, Doubt
from webhook.base.objects import Obj, dig, named
from webhook.base.wording import shown
from webhook.ray.pods.defaults import completed_spec
from webhook.ray.pods.environment import ray_container
from webhook.ray.start.call import start_call
from webhook.ray.start.doubts import OTHER_LISTENER
from webhook.ray.start.listening import (
    HEAD_ONLY,
    USUAL_PORTS,
    has_dashboard,
    has_local_dashboard,
    listening_ports,
)
from webhook.ray.start.runtime import surely_fails
from webhook.ray.views import Group
from webhook.ray.workload.serve import DEFAULT_PORT, grpc_port, http_port, serve_config
from webhook.rules.consistency.listeners import runs_only_ray
from webhook.rules.rule import ERROR, Problem, Problems, ray_rule

_PROBES = ("startupProbe", "readinessProbe", "livenessProbe")
_LOCAL = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0):([0-9]{1,5})\b(/[-\w/]*)?")
_HAS_A_CHOICE = re.compile(r"\|\||\bif\b|!|;")
_STILL_FAILS = re.compile(r"\|\|\s*(?:exit [1-9]|false)\b|\bset -[a-z]+(?: pipefail)?;")
_SERVED_BY = {
    "/api/local_raylet_healthz": "dashboard-agent-listen-port",
    "/api/healthz": "dashboard-agent-listen-port",
    "/api/gcs_healthz": "dashboard-port",
}
_SERVE_PATHS = ("/-/healthz", "/-/routes")
_METRICS = "metrics-export-port"
_SPEAK_GRPC = ("port", "ray-client-server-port")
_MAY_BE_ADDED = Doubt("another webhook may add it")
_ON_A_WORKER = "Remove the probe to get KubeRay's own, which asks the worker's agent."


class _Target(NamedTuple):
    port: int
    path: str
    certain: Certainty
    via: str = ""
    """How the kubelet asks, from outside the pod: HTTP, HTTPS or TCP. Empty for a command."""


@ray_rule(
    "probe-cannot-pass",
    ERROR,
    reason="KubeRay leaves an author's probe as it is. One that asks a port where Ray does not "
    "listen keeps the pod unready, or kills it. And KubeRay starts Serve only on a ready head.",
    fix="Remove the probe to get KubeRay's own, which follows rayStartParams.",
    failing="workerContainer: {readinessProbe: {httpGet: {path: /api/gcs_healthz, port: 8265}}}",
    passing="workerContainer: {readinessProbe: {tcpSocket: {port: 52365}}}",
    when=_PROBES,
)
def probe_cannot_pass(group: Group) -> Problems:
    if not start_call(group).complete or completed_spec(group).get("hostNetwork"):
        return
    is_alone = runs_only_ray(group)
    for field in filter(group.container.__contains__, _PROBES):
        port = _action(group.container[field]).get("port")
        if isinstance(port, str) and not _number(port, group):
            message = f"asks port {shown(port)}, but this container has no port of that name"
            hint = "Declare the port, or probe a number."
            yield Problem((*group.container_path, field), message, hint, _MAY_BE_ADDED)
        for target in _targets(group.container[field], group):
            problem = _for_serve(target, field, group) or _for_ray(target, group)
            if problem := problem or (_unanswered(target, group) if is_alone else None):
                certain = (
                    problem.certain
                    and target.certain
                    and (is_alone or OTHER_LISTENER)
                    and surely_fails(group)
                )
                yield problem._replace(path=(*group.container_path, field), certain=certain)
                break


def _action(probe: Obj) -> Obj:
    return probe.get("httpGet") or probe.get("tcpSocket") or probe.get("grpc") or {}


def _number(port: int | str | None, group: Group) -> int | None:
    if isinstance(port, str):
        return (named(ray_container(group).get("ports"), port) or {}).get("containerPort")
    return port


def _targets(probe: Obj, group: Group) -> Iterator[_Target]:
    action = _action(probe)
    if not action.get("host") and (port := _number(action.get("port"), group)):
        via = (action.get("scheme") or "HTTP") if "httpGet" in probe else "TCP"
        yield _Target(port, "/" + action.get("path", "").strip("/"), True, via)
    command = " ".join(dig(probe, "exec", "command") or ())
    if not _HAS_A_CHOICE.search(_STILL_FAILS.sub("", command)):
        for match in _LOCAL.finditer(command):
            yield _Target(
                int(match[1]),
                (match[2] or "").rstrip("/"),
                Doubt("raygate does not run the command"),
            )


def _for_ray(target: _Target, group: Group) -> Problem | None:
    ports = listening_ports(group)
    usual = next((name for name, port in USUAL_PORTS.items() if port == target.port), None)
    # People move the metrics to free so common a port for an application of their own.
    if usual == _METRICS and target.path != "/metrics":
        usual = None
    if target.port in _serve_ports(group) and target.path not in _SERVED_BY:
        return None
    is_open = any(
        port == target.port and (group.is_head or name not in HEAD_ONLY)
        for name, port in ports.items()
    )
    option = _SERVED_BY.get(target.path) or (None if is_open else usual)
    # On a port that is none of Ray's, so common a path may be an application's.
    is_foreign = target.path == "/api/healthz" and not (usual or is_open)
    if option is None or is_foreign or (len(completed_spec(group)["containers"]) > 1 and not usual):
        return None
    asks = f"asks port {target.port}"
    certain = (usual not in (None, _METRICS) and not is_open) or OTHER_LISTENER
    if option in HEAD_ONLY and not group.is_head:
        message = f"{asks} for {HEAD_ONLY[option]}, which only the head has"
        return Problem((), message, _ON_A_WORKER, certain)
    if option == "dashboard-port" and not has_dashboard(group):
        return Problem((), f"{asks} for the dashboard, which is turned off", certain=False)
    if (real := ports.get(option)) and real != target.port:
        return Problem((), f"{asks}, but Ray's {option} is {real}", f"Probe port {real}.", certain)
    return None


def _unanswered(target: _Target, group: Group) -> Problem | None:
    """Ray listens on the port, but not where or how the kubelet asks."""
    ports = listening_ports(group)
    option = next((name for name in USUAL_PORTS if ports.get(name) == target.port), None)
    if not (option and target.via) or (option in HEAD_ONLY and not group.is_head):
        return None
    if option == "dashboard-port" and has_local_dashboard(group):
        message = "comes from outside the pod, but dashboard-host keeps the dashboard on loopback"
        return Problem((), message, "Probe the agent, or remove dashboard-host.", certain=False)
    if option in _SPEAK_GRPC and target.via == "HTTP":
        message = f"asks port {target.port} in HTTP, but {HEAD_ONLY[option]} speaks gRPC"
        return Problem((), message, "Use tcpSocket.", certain=False)
    if option not in _SPEAK_GRPC and target.via == "HTTPS":
        message = f"asks port {target.port} in HTTPS, but Ray serves plain HTTP there"
        return Problem((), message, "Remove the scheme.", certain=False)
    return None


def _serve_ports(group: Group) -> tuple[int | None, ...]:
    resource = group.cluster.resource
    return (http_port(resource), grpc_port(resource)) if resource.kind == "RayService" else ()


def _for_serve(target: _Target, field: str, group: Group) -> Problem | None:
    resource = group.cluster.resource
    if resource.kind != "RayService" or not (port := http_port(resource)):
        return None
    is_serves = target.path in _SERVE_PATHS
    ports = (*_serve_ports(group), DEFAULT_PORT)
    if not is_serves and (target.port not in ports or len(completed_spec(group)["containers"]) > 1):
        return None
    if group.is_head and field != "livenessProbe":
        message = "waits for Serve, which KubeRay starts only once the head is ready"
        return Problem((), message, certain=Doubt("someone may deploy by hand"))
    if target.port != port and (is_serves or target.port != grpc_port(resource)):
        message = f"asks port {target.port}, but Serve listens on {port}"
        return Problem((), message, f"Probe port {port}.", certain=False)
    location = dig(serve_config(resource), "proxy_location")
    if location == "Disabled" or (location == "HeadOnly" and not group.is_head):
        message = f"asks for Serve's proxy, which this pod lacks under proxy_location: {location}"
        return Problem((), message, "Probe the agent, on port 52365.", certain=False)
    return None
