"""The `ray start` command that a group's pods run, derived as KubeRay derives it."""

import json
import re

from webhook.base.memo import once
from webhook.k8s.quantity import UNIT, parse_quantity, whole_units
from webhook.k8s.release import Release
from webhook.policy.kuberay import NEWEST
from webhook.ray.views import Group, labels

ACCELERATORS = {"aws.amazon.com/neuroncore": "neuron_cores", "google.com/tpu": "TPU"}
# For any other key, `true` becomes a bare flag and `false` drops it.
KEEP_BOOLEAN_VALUE = frozenset({"log-color", "include-dashboard", "include-log-monitor"})

_MIG_KEY = re.compile(r"nvidia\.com/mig-[0-9]+g\.[0-9]+gb")


def bash(release: Release) -> list[str]:
    return ["/bin/bash", "-lc" if release < (1, 4) else "-c", "--"]


def raise_file_limit(release: Release) -> str:
    return f"ulimit -n {'65536' if release < (1, 7) else '${RAY_START_ULIMIT_OPEN_FILES:-65536}'}"


def is_gpu_key(resource: str, release: Release = NEWEST) -> bool:
    return resource.endswith("gpu") or (release >= (1, 4) and bool(_MIG_KEY.fullmatch(resource)))


@once
def start_params(group: Group) -> dict[str, str]:
    """`rayStartParams` with everything that KubeRay derives or forces."""
    cluster = group.cluster
    params = {"metrics-export-port": "8080", "dashboard-agent-listen-port": "52365"}
    if group.is_head:
        params["dashboard-host"] = "0.0.0.0"
    else:
        params["address"] = f"{cluster.head_host}:{cluster.gcs_port}"
    params |= group.params
    if resources := group.spec.get("resources"):
        params |= _from_group_resources(resources)
    if node_labels := group.spec.get("labels"):
        params["labels"] = ",".join(f"{key}={value}" for key, value in sorted(node_labels.items()))
    params["block"] = "true"
    if group.is_head:
        if cluster.autoscaling:
            params["no-monitor"] = "true"
        fault_tolerance = cluster.spec.get("gcsFaultToleranceOptions") or {}
        if "redisUsername" in fault_tolerance:
            params["redis-username"] = "$REDIS_USERNAME"
        if "redisPassword" in fault_tolerance:
            params["redis-password"] = "$REDIS_PASSWORD"
    _add_container_resources(params, group)
    return params


def start_flag(key: str, value: str, release: Release = NEWEST) -> str:
    """One parameter as it goes on the command line, unquoted; empty if it is dropped."""
    keeps_value = key in KEEP_BOOLEAN_VALUE and (key != "include-log-monitor" or release >= (1, 7))
    if not keeps_value and (lowered := value.lower()) in ("true", "false"):
        return f"--{key}" if lowered == "true" else ""
    return f"--{key}={value}"


def start_command(group: Group) -> str:
    release = group.cluster.kuberay
    flags = [start_flag(*each, release) for each in sorted(start_params(group).items())]
    return " ".join(["ray start --head" if group.is_head else "ray start", *filter(None, flags)])


def own_command(group: Group) -> str:
    """The author's `command` and `args`, joined without quoting."""
    return "  ".join([*group.container.get("command", ()), *group.container.get("args", ())])


def keeps_own_command(group: Group) -> bool:
    """Whether the container runs as written, with no `ray start` appended."""
    return overwrites_command(group) or "ray start" in own_command(group)


def overwrites_command(group: Group) -> bool:
    on_cluster = group.cluster.annotations.get(labels.OVERWRITE_COMMAND, "")
    on_pod = group.pod_metadata.get("annotations", {}).get(labels.OVERWRITE_COMMAND, "")
    return "true" in (on_cluster.lower(), on_pod.lower())


def _from_group_resources(resources: dict[str, str]) -> dict[str, str]:
    params: dict[str, str] = {}
    custom: dict[str, float] = {}
    for name, text in resources.items():
        if (nanos := parse_quantity(text)) is None:
            continue
        lowered = name.lower()
        if lowered == "cpu":
            params["num-cpus"] = str(whole_units(nanos))
        elif lowered == "memory":
            params["memory"] = str(whole_units(nanos))
        elif is_gpu_key(lowered):
            params["num-gpus"] = str(whole_units(nanos))
        else:
            custom[name] = nanos / UNIT
    if custom:
        params["resources"] = _quoted_json(custom)
    return params


def _add_container_resources(params: dict[str, str], group: Group) -> None:
    limits, release = group.limits, group.cluster.kuberay
    requests = group.requests if release >= (1, 3) else {}
    if cpu := parse_quantity(limits.get("cpu")) or parse_quantity(requests.get("cpu")):
        params.setdefault("num-cpus", str(whole_units(cpu)))
    if memory := parse_quantity(limits.get("memory")):
        params.setdefault("memory", str(whole_units(memory)))
    devices = {
        name: amount
        for name in sorted(limits.keys() - {"cpu", "memory"})
        if (amount := parse_quantity(limits[name]))
    }
    # KubeRay gives up on every accelerator when it cannot read the `resources` parameter.
    if not devices or (custom := custom_resources(params if release >= (1, 3) else {})) is None:
        return
    if gpus := next((amount for name, amount in devices.items() if is_gpu_key(name, release)), 0):
        params.setdefault("num-gpus", str(whole_units(gpus)))
    accelerator = next((name for name in devices if name in ACCELERATORS), None)
    if accelerator and release >= (1, 3) and custom.keys().isdisjoint(ACCELERATORS.values()):
        custom[ACCELERATORS[accelerator]] = devices[accelerator] / UNIT
        params["resources"] = _quoted_json(custom)


def custom_resources(params: dict[str, str]) -> dict[str, float] | None:
    """The `resources` parameter as KubeRay reads it; None if it cannot."""
    try:
        custom = json.loads(params.get("resources", "{}").strip("'\"` "), parse_int=float)
    except (ValueError, RecursionError):
        return None
    if not isinstance(custom, dict):
        return None
    custom = {name: 0.0 if amount is None else amount for name, amount in custom.items()}
    return custom if all(isinstance(amount, float) for amount in custom.values()) else None


def _quoted_json(resources: dict[str, float]) -> str:
    # Whole numbers lose their `.0`, as in Go: the autoscaler accepts nothing else.
    plain = {name: int(n) if n.is_integer() else n for name, n in resources.items()}
    return f"'{json.dumps(plain, separators=(',', ':'), sort_keys=True)}'"
