"""What a job or a service asks of Ray's scheduler, as far as its manifest says."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from webhook.base.memo import once
from webhook.base.objects import Obj
from webhook.base.paths import FieldPath
from webhook.ray.pods.submitter import uses_job_fields
from webhook.ray.start.options import NEWEST
from webhook.ray.start.runtime import runtime_of
from webhook.ray.views import Group, Job, Resource
from webhook.ray.views.version import Version
from webhook.ray.workload import llm
from webhook.ray.workload.amounts import actor_amounts, amounts_in, on_accelerator
from webhook.ray.workload.capacity import node_capacity_of
from webhook.ray.workload.placement import MOST_SHAPES, STEP, Amounts, room_for, total
from webhook.ray.workload.serve import Section, as_number, replica_bounds, sections, serve_config

JOB_FIELDS = {"CPU": "entrypointNumCpus", "GPU": "entrypointNumGpus"}
_MOST_DEPLOYMENTS = 200
_MOST_DEPLOYMENTS_TIMES_GROUPS = 5_000


class ResourceDemand(NamedTuple):
    """A deployment, a model of `ray.serve.llm`, or a job's driver."""

    name: str
    path: FieldPath
    """Of a deployment, inside the Serve config."""
    parts: list[tuple[FieldPath, Amounts]]
    """What one replica takes. Each part must fit on one node, and has the place that sets it."""
    least: int | None
    """Replicas. None, here and below, where the application's code decides."""
    most: int | None
    per_node: float = math.inf
    strategy: str = "PACK"

    @property
    def bundles(self) -> list[Amounts]:
        return [amounts for _, amounts in self.parts]

    @property
    def total(self) -> Amounts:
        return total(self.bundles)


@once
def demands_of(resource: Resource) -> list[ResourceDemand]:
    if resource.job:
        return list(_driver(resource.job))
    config = serve_config(resource) if resource.kind == "RayService" else None
    share = as_number((config or {}).get("target_capacity"))
    version = runtime_of(resource.cluster.head).version if resource.cluster else NEWEST
    needs: list[ResourceDemand] = []
    models_left = llm.MOST_MODELS
    for application in (each for each in sections(config) if each.place == "applications"):
        models = list(islice(llm.models_of(application), models_left))
        models_left -= len(models)
        needs += _application(application, models, version, share)
    return needs


def checked_demands(resource: Resource) -> list[ResourceDemand]:
    """A rule tries each demand on every group, so of very many it takes only the first."""
    groups = len(resource.cluster.groups) if resource.cluster else 1
    most = max(1, min(_MOST_DEPLOYMENTS, _MOST_DEPLOYMENTS_TIMES_GROUPS // groups))
    return demands_of(resource)[:most]


@once
def pods_for_fewest_replicas(resource: Resource) -> dict[Group, int]:
    """The least that an autoscaler must grow each group to before the applications can run.

    Only bundles that fit in one group alone count, since Ray may put the others anywhere.
    """
    groups = [each for each in resource.cluster.groups if each.ceiling] if resource.cluster else []
    asked: dict[Group, list[Amounts]] = defaultdict(list)
    for need in checked_demands(resource):
        shapes = Counter(frozenset(bundle.items()) for bundle in need.bundles)
        for shape, count in shapes.most_common(MOST_SHAPES):
            homes = [each for each in groups if room_for(dict(shape), node_capacity_of(each))]
            if len(homes) == 1:
                copies = count * (need.least or 0)
                asked[homes[0]].append({name: amount * copies for name, amount in shape})
    return {group: _pods_holding(total(amounts), group) for group, amounts in asked.items()}


def _pods_holding(amounts: Amounts, group: Group) -> int:
    node = node_capacity_of(group)
    shares = (amount / node.amount(name) for name, amount in amounts.items() if node.amount(name))
    replicas = min(max(shares, default=0), group.ceiling) / max(1, group.num_of_hosts)
    return math.ceil(replicas - STEP) * group.num_of_hosts


def total_of(needs: list[ResourceDemand], counts: list[int]) -> Amounts:
    return total(
        [
            {name: amount * count for name, amount in need.total.items()}
            for need, count in zip(needs, counts, strict=True)
        ]
    )


def _driver(job: Job) -> Iterator[ResourceDemand]:
    try:
        custom = json.loads(job.spec.get("entrypointResources") or "{}")
    except (ValueError, RecursionError):
        custom = {}
    asked = {name: job.spec.get(field) for name, field in JOB_FIELDS.items()}
    if uses_job_fields(job) and (amounts := amounts_in(custom) | amounts_in(asked)):
        yield ResourceDemand("entrypoint", job.path, [(job.path, amounts)], 1, 1)


def _application(
    application: Section, models: list[Section], version: Version, share: float | None
) -> Iterator[ResourceDemand]:
    """An entry of `deployments` overrides what it states of a model's replicas and bundles."""
    prefix = f"{application.fields.get('name', 'default')}/"
    built = {
        each.path: _model(prefix + llm.model_id(each), each, version, share) for each in models
    }
    for place, path, fields in sections(application.fields, application.place, application.path):
        if place != "deployments":
            continue
        name = str(fields.get("name"))
        entry = _deployment(prefix + name, path, fields, share)
        meant = [model.path for model in models if llm.is_deployment_of(name, model)]
        if not meant:
            yield entry
        for key in meant:
            if replica_bounds(fields):
                built[key] = built[key]._replace(path=path, least=entry.least, most=entry.most)
            if "placement_group_bundles" in fields:
                built[key] = built[key]._replace(parts=entry.parts, strategy=entry.strategy)
    yield from built.values()


def _deployment(name: str, path: FieldPath, fields: Obj, share: float | None) -> ResourceDemand:
    least, most = (_count(each, share) for each in replica_bounds(fields) or (None, None))
    strategy, bundles = (
        fields.get("placement_group_strategy"),
        fields.get("placement_group_bundles"),
    )
    parts: list[tuple[FieldPath, Amounts]] = []
    if isinstance(bundles, list):
        place = (*path, "placement_group_bundles")
        parts = [((*place, i), amounts_in(each)) for i, each in enumerate(bundles)]
        if strategy == "STRICT_PACK":
            parts = [(place, total([amounts for _, amounts in parts]))]
    elif isinstance(options := fields.get("ray_actor_options"), dict):
        amounts = on_accelerator(actor_amounts(options), options.get("accelerator_type"))
        parts = [((*path, "ray_actor_options"), amounts)]
    per_node = _count(as_number(fields.get("max_replicas_per_node")), None) or math.inf
    return ResourceDemand(name, path, parts, least, most, per_node, str(strategy))


def _model(name: str, model: Section, version: Version, share: float | None) -> ResourceDemand:
    least, most = (_count(each, share) for each in llm.fewest_and_most(model, version))
    bundles, strategy, place = llm.bundles_of(model, version) or ([], "PACK", ())
    if strategy == "STRICT_PACK":
        bundles = [total(bundles)]
    parts = [(place, bundle) for bundle in bundles]
    return ResourceDemand(name, model.path, parts, least, most, strategy=strategy)


def _count(replicas: float | None, share: float | None) -> int | None:
    """`share` is `target_capacity`, a percentage."""
    if replicas is None or not 0 <= replicas < 2**31:
        return None
    if share is None or not 0 <= share < 100 or not replicas:
        return int(replicas)
    return max(1, int(replicas * share / 100 + 0.5)) if share else 0
