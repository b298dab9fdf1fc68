"""Joins a demand that can never be met to the group that comes closest, and the field to change."""

import json
from collections import Counter
from math import ceil
from typing import Any, NamedTuple

from webhook.base.paths import FieldPath, render_path
from webhook.base.wording import closest, count
from webhook.diagnosis.why.evidence import Evidence, SuggestedEdit
from webhook.diagnosis.why.node_labels import ACCELERATOR, NODE_GROUP, TPU_PREFIX
from webhook.diagnosis.why.supply import HEAD_NODE, LABEL, NODE, Supply, pinned_node, selector_in
from webhook.k8s.quantity import UNIT, format_quantity
from webhook.ray.autoscaler.node_resources import STANDARD_PARAMS
from webhook.ray.start.call import command_path, start_call
from webhook.ray.start.command import ACCELERATORS, is_gpu_key
from webhook.ray.start.launch import Style, launch_of
from webhook.ray.views import Group
from webhook.ray.workload.capacity import ACCELERATOR_TYPE, node_capacity_of, spell_amount
from webhook.ray.workload.placement import Amounts, exceeds, room_for, total

_MOST_SHAPES_SHOWN = 3
_ASK_FOR_LESS = "Or ask for less in the code."
_DEVICES = {"GPU": "nvidia.com/gpu"} | {name: key for key, name in ACCELERATORS.items()}
_OF_A_GROUP = f"{LABEL}{NODE_GROUP}="
_OF_A_DEVICE = (ACCELERATOR_TYPE, f"{LABEL}{ACCELERATOR}=", f"{LABEL}{TPU_PREFIX}")


class Remedy(NamedTuple):
    shortfall: str
    step: str
    changes: tuple[SuggestedEdit, ...] = ()


def spell_demand(supply: Supply) -> str:
    """`a placement group needs 4 bundles of 1 GPU (SPREAD)`."""
    demand = supply.demand
    if not demand.strategies:
        return f"{demand.title} needs {_spell(supply.bundles[0])}"
    shapes = Counter(map(_spell, supply.bundles))
    parts = [f"{count(times, 'bundle')} of {shape}" for shape, times in shapes.items()]
    parts[_MOST_SHAPES_SHOWN:] = ["more"] * (len(parts) > _MOST_SHAPES_SHOWN)
    strategy = f" ({demand.strategies[0]})" if len(demand.strategies) == 1 else ""
    return f"{demand.title} needs {', '.join(parts)}{strategy}"


def remedy(evidence: Evidence, supply: Supply) -> Remedy:
    if pods := supply.pods_needed():
        return _more_pods(evidence, supply, pods)
    return _larger_pods(evidence, supply)


def _spell(amounts: Amounts) -> str:
    names = sorted(amounts, key=lambda name: (name not in STANDARD_PARAMS, name))
    return " and ".join(_spell_one(name, amounts[name]) for name in names) or "a node"


def _spell_one(name: str, amount: float) -> str:
    if name == HEAD_NODE:
        return "the head node"
    is_counted = not name.startswith((LABEL, NODE, ACCELERATOR_TYPE))
    return spell_amount(name, amount) if is_counted else name


def _title(group: Group) -> str:
    return "the head" if group.is_head else f"group {group.name}"


def _more_pods(evidence: Evidence, supply: Supply, pods: dict[Group, int]) -> Remedy:
    limit = "maxReplicas" if supply.cluster.autoscaling else "replicas"
    shortfalls, changes = [], list[SuggestedEdit]()
    for group, needed in pods.items():
        replicas = ceil(needed / max(1, group.num_of_hosts))
        now = {"replicas": group.desired_replicas, "maxReplicas": group.max_replicas}
        if group.suspended:
            shortfalls.append(f"{_title(group)} is suspended")
            changes.append(_change(evidence, group, ("suspend",), False))
        else:
            shortfalls.append(f"{_title(group)} {_gives(supply, group)} at {limit}: {now[limit]}")
        for field in dict.fromkeys((limit, "maxReplicas")):
            if min(now[field] or group.spec.get(field, 0), group.max_replicas) < replicas:
                changes.append(_change(evidence, group, (field,), replicas))
    # KubeRay copies no count from a RayJob or a RayService to a cluster that already runs.
    name = supply.cluster.name
    also = f" Do the same in the running RayCluster {name}." * _is_embedded(evidence)
    return Remedy(", and ".join(shortfalls), _step(changes, also), tuple(changes))


def _gives(supply: Supply, group: Group) -> str:
    first, *others = supply.bundles
    if any(other != first for other in others) or "STRICT_PACK" in supply.demand.strategies:
        return f"has {count(group.ceiling, 'pod')}"
    if not supply.demand.strategies:
        return "has that, but gets no pods"
    most = 1 if supply.demand.strategies == ("STRICT_SPREAD",) else len(supply.bundles)

    def held(group: Group) -> float:
        nodes = supply.nodes_of(group, group.ceiling)
        return sum(pods * min(room_for(first, node), most) for pods, node in nodes)

    elsewhere = sum(held(other) for other in supply.cluster.groups if other is not group)
    return f"gives {held(group):g}" + f", beside {elsewhere:g} elsewhere," * bool(elsewhere)


def _larger_pods(evidence: Evidence, supply: Supply) -> Remedy:
    """No number of pods would do, so some bundle fits on no worker."""
    cluster = supply.cluster
    is_packed = "STRICT_PACK" in supply.demand.strategies
    bundles = [total(supply.bundles)] if is_packed else supply.bundles

    def rooms(bundle: Amounts, groups: list[Group]) -> float:
        return sum(room_for(bundle, supply.new_pod[group]) for group in groups)

    bundle = min(bundles, key=lambda it: (rooms(it, cluster.groups), rooms(it, cluster.workers)))
    if pinned := next(filter(None, map(pinned_node, bundle)), None):
        return Remedy(f"{pinned} is gone, or too small", "Do not tie the work to that node.")

    def lacking(group: Group) -> Amounts:
        has = supply.new_pod[group].amount
        return {name: has(name) for name in bundle if exceeds(bundle[name], has(name))}

    def distance(group: Group) -> tuple[object, ...]:
        gaps = lacking(group)
        share = sum(1 - amount / bundle[name] for name, amount in gaps.items())
        # A device cannot be had by changing a number, so a group that has one is always closer.
        return (
            HEAD_NODE in gaps,
            any(name.startswith(_OF_A_GROUP) for name in gaps),
            any(gaps.get(name) == 0 for name in _DEVICES),
            group.is_head,
            share,
            supply.preference(group),
        )

    group = min(cluster.groups, key=distance)
    if not (gaps := lacking(group)):
        step = f"Add a worker group whose pods have {_spell(bundle)}. {_ASK_FOR_LESS}"
        return Remedy("only the head has that, and not enough of it", step)
    if named := next((name for name in gaps if name.startswith(_OF_A_GROUP)), None):
        step = (
            f"Select a group that the cluster has, or add one. Ray sets {NODE_GROUP} to its name."
        )
        return Remedy(f"no group has {named}", step)
    has = " and ".join(
        spell_amount(name, amount) if amount else f"no {name}" for name, amount in gaps.items()
    )
    if kind := next((name for name in gaps if name.startswith(_OF_A_DEVICE)), None):
        step = f"Run a group on nodes with that accelerator, or leave {kind} out of the code."
        return Remedy(f"{_title(group)} comes closest, but its pods have no {kind}", step)
    passed = _command_edits(group, {name: bundle[name] for name in gaps})
    rest = {name: bundle[name] for name in gaps if name not in passed}
    changes = _resource_changes(evidence, group, rest)
    command = render_path(_path(evidence, group, command_path(group)[len(group.path) :]))
    in_command = f"Give `ray start` {' and '.join(passed.values())}, in {command}." * bool(passed)
    known = {name for each in cluster.groups for name in node_capacity_of(each).stated}
    meant = next(filter(None, (closest(name, known) for name in gaps.keys() - known)), None)
    then = f" Ray's names are exact: did the code mean {meant}?" if meant else ""
    one = " on one pod" * (is_packed and len(supply.bundles) > 1)
    subject = "it has" if group.is_head else "its pods have"
    shortfall = f"{_title(group)} comes closest{one}, but {subject} {has}"
    step = _step(changes, _how_pods_change(evidence, group) + then, in_command)
    return Remedy(shortfall, step, tuple(changes))


def _command_edits(group: Group, wanted: Amounts) -> dict[str, str]:
    """For each resource that the author's own command decides, what to pass to `ray start`."""
    settings, is_own = start_call(group).settings, launch_of(group).style is Style.OWN
    edits = {}
    for name, amount in wanted.items():
        selector = selector_in(name)
        option = "labels" if selector else STANDARD_PARAMS.get(name, "resources")
        given = settings.get(option)
        if (
            option == "resources"
            and name in _DEVICES
            and not (given and name in (given.value or ()))
        ):
            continue
        # Where no option gives a standard resource, Ray reads the container's limit.
        is_in_command = given.source is None if given else is_own and name not in STANDARD_PARAMS
        if not is_in_command or (selector and selector.is_negated):
            continue
        if selector:
            edits[name] = f"`{selector.key}={selector.values[0]}` in `--labels`"
        elif option == "resources":
            edits[name] = f"`{json.dumps(name)}: {ceil(amount)}` in `--resources`"
        else:
            edits[name] = f"`--{option}={ceil(amount)}`"
    return edits


def _resource_changes(evidence: Evidence, group: Group, wanted: Amounts) -> list[SuggestedEdit]:
    """The changes that give the group these resources, each in the field that now decides it."""
    fields: dict[FieldPath, Any] = {}
    # KubeRay passes neither of these to a `ray start` that the author wrote out.
    is_own = launch_of(group).style is Style.OWN
    declared = {} if is_own else group.spec.get("resources") or {}
    params = {} if is_own else group.params
    keys = {_ray_name(key): key for key in declared}
    in_params = params.get("resources", "").replace("\\", "")
    by_limit = {*STANDARD_PARAMS, *(name for name in _DEVICES if f'"{name}"' not in in_params)}
    stated = node_capacity_of(group).stated
    custom = {name: n for name, n in stated.items() if name not in by_limit}
    for name, amount in wanted.items():
        whole = ceil(amount)
        quantity = format_quantity(whole * UNIT, name)
        if selector := selector_in(name):
            if not selector.is_negated:
                fields["labels", selector.key] = selector.values[0]
        elif name in keys or (declared and name not in by_limit):
            fields["resources", keys.get(name, name)] = quantity
        elif name not in by_limit:
            custom[name] = whole
            plain = {key: int(n) if n % 1 == 0 else n for key, n in custom.items()}
            text = json.dumps(plain)
            # The shell takes off one layer of quotes, and Ray's autoscaler expects them. KubeRay
            # adds the container's devices only if it can read the text, which escapes prevent.
            has_device = any(key in ACCELERATORS for key in group.limits)
            fields["rayStartParams", "resources"] = f"'{text}'" if has_device else json.dumps(text)
        elif STANDARD_PARAMS.get(name) in params:
            fields["rayStartParams", STANDARD_PARAMS[name]] = str(whole)
        else:
            gpu = next(filter(is_gpu_key, group.limits), _DEVICES["GPU"])
            key = gpu if name == "GPU" else _DEVICES.get(name, name.lower())
            resources = (*group.container_path[len(group.path) :], "resources")
            fields[*resources, "limits", key] = quantity
            if name in _DEVICES and key in group.requests:  # Kubernetes wants the two equal.
                fields[*resources, "requests", key] = quantity
    return [_change(evidence, group, field, value) for field, value in fields.items()]


def _ray_name(key: str) -> str:
    """The resource that KubeRay makes of a key of a group's `resources`."""
    lowered = key.lower()
    return "GPU" if is_gpu_key(lowered) else {"cpu": "CPU", "memory": "memory"}.get(lowered, key)


def _is_embedded(evidence: Evidence) -> bool:
    cluster = evidence.resource.cluster
    return bool(cluster and cluster.embedded and cluster.is_created)


def _change(evidence: Evidence, group: Group, field: FieldPath, value: Any) -> SuggestedEdit:
    return SuggestedEdit(_path(evidence, group, field), value)


def _path(evidence: Evidence, group: Group, field: FieldPath) -> FieldPath:
    """A group's field, in the RayJob or RayService if the cluster is made from one."""
    own = evidence.resource.cluster if _is_embedded(evidence) else None
    written = own and (own.head if group.is_head else own.worker(group.name))
    return (*(written or group).path, *field)


def _how_pods_change(evidence: Evidence, group: Group) -> str:
    if not _is_embedded(evidence):
        where = f" That is in RayCluster {group.cluster.name}." * bool(evidence.resource.job)
        return where + " Then delete its pods: only new ones get that." * bool(group.desired_pods)
    return " Then create the job again." * bool(evidence.resource.job)


def _step(changes: list[SuggestedEdit], then: str, in_command: str = "") -> str:
    edits = " and ".join(f"{render_path(path)} to {_as_yaml(value)}" for path, value in changes)
    todo = " ".join(filter(None, (f"Set {edits}." * bool(changes), in_command)))
    return f"{todo}{then} {_ASK_FOR_LESS}" if todo else "Change what the code selects."


def _as_yaml(value: Any) -> str:
    is_quoted = isinstance(value, str) and '"' in value
    return "'" + value.replace("'", "''") + "'" if is_quoted else json.dumps(value)
