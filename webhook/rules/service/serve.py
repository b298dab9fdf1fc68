"""`serveConfigV2`, and the port by which requests reach Serve."""

from collections.abc import Iterator
from typing import Any

from webhook.base.memo import once
from webhook.base.objects import Obj, dig
from webhook.base.wording import shown
from webhook.ray.pods.services import serve_ports
from webhook.ray.views import Cluster, Resource, labels
from webhook.rules.job.submission import mapping_fault
from webhook.rules.pod.checks import repeats
from webhook.rules.rule import ERROR, WARNING, Problem, Problems, cluster_rule, service_rule
from webhook.yamlreader import YamlError, read_value

_PATH = ("spec", "serveConfigV2")
_ON_DEPLOYMENT = (
    "max_ongoing_requests",
    "max_queued_requests",
    "num_replicas",
    "ray_actor_options",
)
_HOMES = {
    "autoscaling_config": (
        *("min_replicas", "max_replicas", "initial_replicas", "target_ongoing_requests"),
        *("upscale_delay_s", "downscale_delay_s"),
    ),
    "ray_actor_options": ("num_cpus", "num_gpus", "memory", "resources", "accelerator_type"),
}


def _deployed(deployment: str) -> str:
    application = (
        f"{{name: demo, import_path: 'demo:app', deployments: [{{name: A, {deployment}}}]}}"
    )
    return f'kind: RayService\nspec: {{serveConfigV2: "applications: [{application}]"}}'


@once
def _config(resource: Resource) -> Obj | None:
    try:
        config = read_value(resource.spec.get("serveConfigV2", ""))
    except YamlError:
        return None
    return config if isinstance(config, dict) else None


def _mappings(entries: Any) -> list[Obj]:
    return [each for each in entries if isinstance(each, dict)] if isinstance(entries, list) else []


@service_rule(
    "serve-config-invalid",
    ERROR,
    reason="KubeRay starts the whole cluster before it reads serveConfigV2. If that is not a YAML "
    "mapping, or Serve refuses it, the service never becomes ready.",
    fix="Start from what `serve build` writes.",
    failing="kind: RayService\nspec: {serveConfigV2: '- name: demo'}",
    passing="kind: RayService",
    when=["serveConfigV2"],
)
def serve_config_invalid(resource: Resource) -> Problems:
    if (config := _config(resource)) is None:
        if fault := mapping_fault(resource.spec["serveConfigV2"]):
            yield Problem(_PATH, fault)
        return
    # What Serve accepts changes with its release, so these only warn.
    for message in _refusals(config):
        yield Problem(_PATH, message, certain=False)


def _refusals(config: Obj) -> Iterator[str]:
    if not isinstance(config.get("applications"), list):
        yield "has no list of `applications`"
    applications = _mappings(config.get("applications"))
    for key, default in (("name", "default"), ("route_prefix", "/")):
        values = [each.get(key, default) for each in applications]
        for index in repeats(value if isinstance(value, str) else None for value in values):
            yield f"gives two applications the {key} {shown(values[index])}"
    for index, application in enumerate(applications):
        if not application.get("import_path"):
            yield f"has no import_path in applications[{index}]"
        for deployment in _mappings(application.get("deployments")):
            if deployment.get("autoscaling_config") and type(deployment.get("num_replicas")) is int:
                yield f"sets both num_replicas and autoscaling_config in applications[{index}]"


@service_rule(
    "serve-option-misplaced",
    WARNING,
    reason="Serve ignores an option that is at the wrong level, without a word.",
    fix="Move it to the level that the finding names.",
    failing=_deployed("autoscaling_config: {max_ongoing_requests: 20}"),
    passing=_deployed("max_ongoing_requests: 20"),
    when=["serveConfigV2"],
)
def serve_option_misplaced(resource: Resource) -> Problems:
    for application in _mappings(dig(_config(resource), "applications")):
        for deployment in _mappings(application.get("deployments")):
            name = shown(str(deployment.get("name")))
            for home, options in _HOMES.items():
                for key in filter(deployment.__contains__, options):
                    yield Problem(_PATH, f"has {key} on deployment {name}", f"Move it into {home}.")
                for key in _ON_DEPLOYMENT:
                    if dig(deployment, home, key) is not None:
                        message = f"has {key} inside the {home} of deployment {name}"
                        yield Problem(_PATH, message, "Move it up, onto the deployment.")


@cluster_rule(
    "serve-port-invalid",
    ERROR,
    reason="KubeRay makes the Serve Service from the head port named `serve`. Declaring any head "
    "port turns off the default list, and only serveConfigV2 moves Serve off port 8000.",
    fix="Declare a head port named serve, with the number of http_options.port (8000).",
    failing="kind: RayService\nheadContainer: {ports: [{name: dashboard, containerPort: 8265}]}",
    passing="kind: RayService\nheadContainer: {ports: [{name: dashboard, containerPort: 8265}, "
    "{name: serve, containerPort: 8000}]}",
)
def serve_port_invalid(cluster: Cluster) -> Problems:
    resource = cluster.resource
    is_service = resource.kind == "RayService"
    if not (is_service or cluster.annotations.get(labels.SERVE_SERVICE) == "true"):
        return
    if is_service and "serveService" in resource.spec:
        return
    ports, path = serve_ports(cluster), (*cluster.head.container_path, "ports")
    if not ports:
        yield Problem(path, "has no port named serve", certain=cluster.is_created)
    elif is_service and "serve" in ports and (config := _config(resource)):
        http = dig(config, "http_options", "port") or 8000
        if ports["serve"] not in (http, dig(config, "grpc_options", "port")):
            message = f"sends requests to port {ports['serve']}, but Serve listens on {shown(http)}"
            yield Problem(path, message, certain=False)  # A proxy beside it may listen there.
