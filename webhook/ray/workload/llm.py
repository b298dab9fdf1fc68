"""Applications that `ray.serve.llm` builds from their `args`, and what their models ask for."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from webhook.base.objects import Obj, dig
from webhook.base.paths import FieldPath
from webhook.ray.views.version import Version
from webhook.ray.workload.amounts import actor_amounts, amounts_in, on_accelerator
from webhook.ray.workload.keys import keys_of
from webhook.ray.workload.placement import Amounts, total
from webhook.ray.workload.serve import MOST_AUTO_REPLICAS, Section, as_number, replica_bounds

MODULE = "ray.serve.llm"
FIRST_RELEASE = (2, 44, 0)
_PREFILL_DECODE = ("prefill_config", "decode_config")
MODEL_KEYS = {
    "build_openai_app": ("llm_configs",),
    "build_pd_openai_app": _PREFILL_DECODE,
    "build_dp_openai_app": ("llm_config",),
}
"""Where the `args` of each builder hold models."""
MOST_MODELS = 50
"""No more are read, since each may have hundreds of bundles."""

_ACCELERATOR_ALIASES = {"A10": "A10G"}
_IMPORT_PATH = re.compile(rf"{re.escape(MODULE)}[:.](\w+)")
_SHARES_FIRST_BUNDLE_SINCE = (2, 50, 0)
_READS_NUM_REPLICAS_SINCE = (2, 50, 0)
_PACKS_LOOSELY_SINCE = (2, 51, 0)
_BUNDLES_NAME_GPUS_SINCE = (2, 55, 0)
_RANKS_IN_GANGS_SINCE = (2, 55, 0)
_READS_TPUS_SINCE = (2, 56, 0)
_MOST_DEVICES = 512  # A larger model is not counted, so that one number cannot make a review slow.


class ModelBundles(NamedTuple):
    """The placement group of one replica of a model."""

    bundles: list[Amounts]
    strategy: str
    path: FieldPath
    """Of the key that has most to do with its size."""


def builder_of(application: Obj) -> str | None:
    """The name that the application imports from `ray.serve.llm`, if it does."""
    match = _IMPORT_PATH.fullmatch(str(application.get("import_path")))
    return match[1] if match else None


def models_of(application: Section) -> Iterator[Section]:
    """The models that are written out. A string in their place names a file that we cannot see."""
    for key in MODEL_KEYS.get(builder_of(application.fields) or "", ()):
        value, path = dig(application.fields, "args", key), (*application.path, "args", key)
        if key != "llm_configs":
            entries = [(path, value)]
        else:
            entries = [((*path, i), each) for i, each in enumerate(_as(list, value))]
        yield from (Section("llm_config", *entry) for entry in entries if type(entry[1]) is dict)


def model_id(model: Section) -> str:
    return str(dig(model.fields, "model_loading_config", "model_id"))


def is_deployment_of(name: str, model: Section) -> bool:
    """Whether an entry of `deployments` may mean the model. Each release has its own prefixes."""
    own = dig(model.fields, "deployment_config", "name")
    return name.endswith(str(own or model_id(model).replace("/", "--").replace(".", "_")))


def fewest_and_most(model: Section, version: Version) -> tuple[float | None, float | None]:
    """Replicas. Each rank of a data-parallel model is one."""
    options = _as(dict, model.fields.get("deployment_config"))
    always_scales = version < _READS_NUM_REPLICAS_SINCE
    if always_scales:
        options = {"autoscaling_config": options.get("autoscaling_config")}
    least, most = replica_bounds(options) or (1, None)
    if "num_replicas" not in options and dig(options, "autoscaling_config", "max_replicas") is None:
        most = None if always_scales else 1
    ranks = as_number(dig(model.fields, "engine_kwargs", "data_parallel_size")) or 1
    if ranks == 1:
        return least, most
    in_gangs = version >= _RANKS_IN_GANGS_SINCE
    if model.path[-1] != "llm_config" and not (in_gangs and model.path[-1] in _PREFILL_DECODE):
        return least, None  # Here its meaning depends on the release.
    scaling = options.get("autoscaling_config")
    if in_gangs and isinstance(scaling, dict) and "max_replicas" not in scaling:
        most = MOST_AUTO_REPLICAS
    return least and least * ranks, most and most * ranks


def bundles_of(model: Section, version: Version) -> ModelBundles | None:
    """A model's placement group.

    None where the author's class or a TPU topology decides it, or Ray refuses the values.
    """
    fields, path = model.fields, model.path
    engine = _as(dict, fields.get("engine_kwargs"))
    tensor, pipeline = (engine.get(f"{each}_parallel_size", 1) for each in ("tensor", "pipeline"))
    if type(tensor) is not int or type(pipeline) is not int or fields.get("server_cls"):
        return None
    devices = tensor * pipeline
    if not 0 < devices <= _MOST_DEVICES or dig(fields, "accelerator_config", "topology"):
        return None
    strategy = "PACK" if version >= _PACKS_LOOSELY_SINCE or pipeline > 1 else "STRICT_PACK"
    if group := _as(dict, fields.get("placement_group_config")):
        path, strategy = (*path, "placement_group_config"), str(group.get("strategy", "PACK"))
        written = _as(list, group.get("bundles")) or [group.get("bundle_per_worker")] * devices
        default = {"GPU": 1} if version < _BUNDLES_NAME_GPUS_SINCE else {}
        bundles = [amounts_in(default | _as(dict, each)) for each in written[:_MOST_DEVICES]]
    else:
        if devices > 1:
            key = "tensor_parallel_size" if tensor > 1 else "pipeline_parallel_size"
            path = (*path, "engine_kwargs", key)
        bundles = [_default_bundle(fields, version)] * devices
    if (kind := known_accelerator(fields, version)) and not _is_on_cpus(fields, bundles):
        bundles = [on_accelerator(bundle, kind) for bundle in bundles]
    replica = actor_amounts(_as(dict, dig(fields, "deployment_config", "ray_actor_options")))
    if version >= _SHARES_FIRST_BUNDLE_SINCE:
        return ModelBundles([total([bundles[0], replica]), *bundles[1:]], strategy, path)
    return ModelBundles([replica, *bundles], strategy, path)


def known_accelerator(model: Obj, version: Version) -> str | None:
    """Ray's own name for the model's `accelerator_type`, if it takes it."""
    written = str(model.get("accelerator_type"))
    kind = _ACCELERATOR_ALIASES.get(written, written)
    return kind if kind in keys_of("accelerator_type", version) else None


def _default_bundle(fields: Obj, version: Version) -> Amounts:
    kind = dig(fields, "accelerator_config", "kind")
    if fields.get("use_cpu") or kind == "cpu":
        return {"CPU": 1}
    names_tpu = str(fields.get("accelerator_type")).startswith("TPU")
    if kind == "tpu" or (names_tpu and version >= _READS_TPUS_SINCE):
        return {"TPU": 1}
    return amounts_in(fields.get("resources_per_bundle")) or {"GPU": 1}


def _is_on_cpus(fields: Obj, bundles: list[Amounts]) -> bool:
    on_own_terms = "placement_group_config" in fields or fields.get("use_cpu")
    return bool(on_own_terms) and not any("GPU" in each or "TPU" in each for each in bundles)


def _as(kind: type, value: Any) -> Any:
    """The value, or an empty one if it is of another type."""
    return value if isinstance(value, kind) else kind()
