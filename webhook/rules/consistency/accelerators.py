"""GPUs and TPUs."""

from webhook.k8s.quantity import parse_quantity, whole_units
from webhook.ray.autoscaler import tpu
from webhook.ray.autoscaler.node_resources import node_resources
from webhook.ray.start.command import ACCELERATORS, custom_resources, is_gpu_key, start_params
from webhook.ray.views import Group
from webhook.rules.rule import WARNING, Problem, Problems, ray_rule, worker_rule

_SLICE = (
    f"workerPod: {{nodeSelector: {{{tpu.ACCELERATOR}: tpu-v4-podslice, {tpu.TOPOLOGY}: 2x2x4}}}}\n"
    f"workerContainer: {{resources: {{limits: {{{tpu.RESOURCE}: 4}}}}}}\n"
)
_SHARED = "workerContainer: {resources: {limits: {nvidia.com/gpu.shared: 1}}}\n"


@worker_rule(
    "tpu-topology",
    WARNING,
    reason="A TPU slice forms only when all of its hosts are there, and one replica is one slice.",
    fix="Set numOfHosts to the topology's chips divided by the chips of one pod.",
    failing=_SLICE + "worker: {numOfHosts: 2}",
    passing=_SLICE + "worker: {numOfHosts: 4}",
)
def tpu_topology(group: Group) -> Problems:
    if tpu.RESOURCE not in group.limits:
        return
    topology = group.pod_spec.get("nodeSelector", {}).get(tpu.TOPOLOGY, "")
    chips = tpu.count_chips(topology, any_case=True)
    per_host = whole_units(parse_quantity(group.limits[tpu.RESOURCE]) or 0)
    if chips and per_host > 0 and chips != per_host * group.num_of_hosts:
        hint = f"Set it to {chips // per_host}." if chips % per_host == 0 else ""
        message = f"is {group.num_of_hosts} at {per_host} chips each, but {topology} has {chips}"
        yield Problem((*group.path, "numOfHosts"), message, hint)


@ray_rule(
    "accelerator-unseen",
    WARNING,
    reason="KubeRay and the autoscaler each know an accelerator only by certain resource names. "
    "Tasks that need one of another name never scale the group up.",
    fix="State the amount in rayStartParams: num-gpus, or `resources` for another device.",
    failing=_SHARED,
    passing=_SHARED + 'worker: {rayStartParams: {num-gpus: "1"}}',
    when=["resources"],
)
def accelerator_unseen(group: Group) -> Problems:
    for name, amount in group.limits.items():
        if "/" not in name or not parse_quantity(amount):
            continue
        resource = ACCELERATORS.get(name) or ("GPU" if "gpu" in name or "/mig-" in name else None)
        if resource and (blind := _blind_to(resource, name, group)):
            path = (*group.container_path, "resources", "limits", name)
            yield Problem(path, f"is not counted as Ray's {resource} resource by {blind}")


def _blind_to(resource: str, name: str, group: Group) -> str | None:
    params = start_params(group)
    if resource == "GPU" and "num-gpus" not in params:
        return "KubeRay, since it cannot read `resources`" if is_gpu_key(name) else "KubeRay"
    if resource != "GPU" and custom_resources(params) is None:
        return (
            None if resource in params["resources"] else "KubeRay, since it cannot read `resources`"
        )
    scales = group.cluster.autoscaling and not group.is_head
    return "the autoscaler" if scales and resource not in node_resources(group).amounts else None
