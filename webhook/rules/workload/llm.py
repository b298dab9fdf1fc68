"""What the builders of `ray.serve.llm` refuse in an application's `args`."""

from collections.abc import Callable
from itertools import islice

from webhook.base.objects import dig
from webhook.base.wording import clipped, closest, one_of, shown
from webhook.ray.start.option_table import RELEASES
from webhook.ray.start.options import NEWEST
from webhook.ray.views import Resource
from webhook.ray.views.version import Version
from webhook.ray.workload.keys import ANY_OTHER_KEY, keys_of, span_of
from webhook.ray.workload.llm import (
    FIRST_RELEASE,
    MODEL_KEYS,
    MODULE,
    MOST_MODELS,
    builder_of,
    known_accelerator,
    model_id,
    models_of,
)
from webhook.ray.workload.placement import STRATEGIES
from webhook.ray.workload.serve import CONFIG_PATH, Section, sections, serve_config
from webhook.rules.pod.checks import repeats
from webhook.rules.rule import ERROR, Problem, Problems, service_rule
from webhook.rules.workload.embedded import in_text, ray_of, release
from webhook.rules.workload.examples import serving_model
from webhook.rules.workload.runtime_env import env_refusals
from webhook.rules.workload.serve_config import choice_of, replica_count, shape_fault

_NESTED = ("model_loading_config", "lora_config", "placement_group_config", "deployment_config")
_HOMES = ("llm_config", *_NESTED, "autoscaling_config")
_SUCCESSORS = {"resources_per_bundle": "placement_group_config", "use_cpu": "accelerator_config"}
# vLLM has hundreds of arguments, which change with each release. These are often misplaced.
_ENGINE_ARGUMENTS = frozenset(
    """tensor_parallel_size pipeline_parallel_size data_parallel_size max_model_len dtype
    gpu_memory_utilization trust_remote_code quantization enforce_eager""".split()
)
# Another `server_cls`, such as SGLang's, gives these a meaning of its own.
_READ_BY_SERVER = ("engine_kwargs", "placement_group_config", "deployment_config")
_METRICS_BY_DEFAULT_SINCE = (2, 51, 0)
_NEEDS_A_MODEL_SINCE = (2, 51, 0)
_STATS_CHECKED_SINCE = (2, 49, 0)
_MOST_PROBLEMS = 100


@service_rule(
    "llm-config-invalid",
    ERROR,
    reason=f"The builders of {MODULE} check their `args` only once the cluster has started. They "
    "refuse unknown keys and accelerator types, and the service then never becomes ready.",
    fix="Follow the LLMConfig of the Ray release in your image; its keys change often.",
    failing=serving_model("accelerator_type: l4"),
    passing=serving_model("accelerator_type: L4"),
    when=["serveConfigV2"],
)
def llm_config_invalid(resource: Resource) -> Problems:
    if MODULE not in resource.spec["serveConfigV2"]:
        return
    config, ray = serve_config(resource), ray_of(resource)
    applications = [each for each in sections(config) if each.place == "applications"]

    def refused_by(version: Version) -> list[Problem]:
        found = (problem for each in applications for problem in llm_refusals(each, version))
        return list(islice(found, _MOST_PROBLEMS))

    problems = refused_by(ray.version)
    # Where nothing shows the release, only what every release refuses is reported.
    for other in (each for each in RELEASES if each >= FIRST_RELEASE and not ray.stated):
        if problems:
            agreed = {problem.path for problem in refused_by(other)}
            problems = [problem for problem in problems if problem.path in agreed]
    certain = ray.known and ray.exact
    hedged = (problem._replace(certain=problem.certain and certain) for problem in problems)
    yield from in_text(CONFIG_PATH, config, hedged)


def llm_refusals(application: Section, version: Version) -> Problems:
    _, path, fields = application
    if not (builder := builder_of(fields)):
        return
    if builder not in (builders := keys_of(MODULE, version)):
        span = span_of(MODULE, builder)
        hint = f"Use Ray {release(span[0])} or newer." if span else one_of(builder, MODEL_KEYS)
        message = f"names a builder that Ray {release(version)} does not have"
        yield Problem((*path, "import_path"), message, hint)
    if builder not in builders or builder not in MODEL_KEYS:
        return
    args, path = fields.get("args", {}), (*path, "args")
    if not isinstance(args, dict):  # Serve's own schema refuses that.
        return
    yield from _keys(Section(builder, path, args), version, MODEL_KEYS[builder])
    if args.get("llm_configs") == []:
        is_refused = version >= _NEEDS_A_MODEL_SINCE
        yield Problem((*path, "llm_configs"), "is empty", "List a model.", is_refused)
    models = list(islice(models_of(application), MOST_MODELS))
    for model in models:
        yield from _model(model, version)
    if builder == "build_openai_app":
        ids = [dig(each.fields, "model_loading_config", "model_id") for each in models]
        for index in repeats(each if isinstance(each, str) else None for each in ids):
            place = (*models[index].path, "model_loading_config", "model_id")
            message = f"is {shown(model_id(models[index]))}, as for an earlier model"
            hint = "Give each its own, and name the weights in model_source."
            yield Problem(place, message, hint)


def _keys(section: Section, version: Version, required: tuple[str, ...] = ()) -> Problems:
    place, path, fields = section
    keys = keys_of(place, version)
    strays = [key for key in fields if key not in keys]
    for key in required:
        if key not in fields:
            meant = closest(key, strays)
            hint = f"Rename {clipped(meant, 60)} to {key}." if meant else "Add it."
            yield Problem((*path, key), "is required", hint)
            strays = [each for each in strays if each != meant]
    for key in strays if ANY_OTHER_KEY not in keys else ():
        message = f"is not a key that Ray {release(version)} takes here"
        yield Problem((*path, key), message, _instead_of(key, place, version))
    for key, value in fields.items():
        # These classes have always been pydantic 2's, as Serve's own are in the newest release.
        if fault := shape_fault(value, keys.get(key, []), NEWEST):
            yield Problem((*path, key), fault, "Correct the value, or remove the key.")


def _instead_of(key: str, place: str, version: Version) -> str:
    if span := span_of(place, key):
        if version < span[0]:
            return f"Use Ray {release(span[0])} or newer, or remove it."
        return f"Use {_SUCCESSORS[key]}." if key in _SUCCESSORS else "Remove it."
    if key in _ENGINE_ARGUMENTS:
        return "Move it into the model's engine_kwargs."
    if home := next((each for each in _HOMES if key in keys_of(each, version)), None):
        return "Move it onto the model." if home == "llm_config" else f"Move it into {home}."
    meant = closest(key, keys_of(place, version))
    return f"Did you mean {meant}?" if meant else "Remove it."


def _model(model: Section, version: Version) -> Problems:
    _, path, fields = model
    yield from _keys(model, version, ("model_loading_config",))
    yield from choice_of(model, "llm_engine", ("vLLM",))
    kind = fields.get("accelerator_type")
    if isinstance(kind, str) and not known_accelerator(fields, version):
        message = f"is {shown(kind)}, which Ray {release(version)} does not know"
        yield Problem((*path, "accelerator_type"), message, _accelerator_hint(kind, version))
    for key, check in _CHECKS.items():
        if key in _READ_BY_SERVER and fields.get("server_cls"):
            continue
        if isinstance(inner := fields.get(key), dict) and key in keys_of("llm_config", version):
            yield from check(Section(key, (*path, key), inner), version)
    if not fields.get("server_cls"):
        yield from _quoted_sizes(model)
        yield from _replicas_per_node(model)
    has_metrics = fields.get("log_engine_metrics", version >= _METRICS_BY_DEFAULT_SINCE) is True
    is_off = dig(fields, "engine_kwargs", "disable_log_stats")
    if has_metrics and is_off and version >= _STATS_CHECKED_SINCE:
        message = "is on while Ray logs the engine's metrics"
        hint = "Set log_engine_metrics: false."
        yield Problem((*path, "engine_kwargs", "disable_log_stats"), message, hint)


def _accelerator_hint(kind: str, version: Version) -> str:
    if span := span_of("accelerator_type", kind):
        return f"Ray has it from {release(span[0])}. Remove it, and use a nodeSelector."
    meant = closest(kind.upper().removeprefix("NVIDIA-"), keys_of("accelerator_type", version))
    return f"Did you mean {meant}?" if meant else "Remove it, and use a nodeSelector."


def _engine(section: Section, _: Version) -> Problems:
    for key in section.fields:
        if "-" in key:
            hint = f"Write {clipped(key.lstrip('-').replace('-', '_'), 60)}."
            yield Problem((*section.path, key), "is spelt as on vLLM's command line", hint)


def _quoted_sizes(model: Section) -> Problems:
    """The builder fails when it makes bundles from one. Given the bundles, it leaves it to vLLM."""
    makes_bundles = not dig(model.fields, "placement_group_config", "bundles")
    for key in ("tensor_parallel_size", "pipeline_parallel_size"):
        if isinstance(dig(model.fields, "engine_kwargs", key), str):
            place, hint = (*model.path, "engine_kwargs", key), "Write one, without quotes."
            yield Problem(place, "must be a whole number", hint, makes_bundles)


def _lora(section: Section, version: Version) -> Problems:
    yield from _keys(section, version)
    source = section.fields.get("dynamic_lora_loading_path")
    if isinstance(source, str) and "://" not in source and not source.startswith("pyarrow-"):
        place = (*section.path, "dynamic_lora_loading_path")
        yield Problem(place, "must be in cloud storage", "Use a URL such as s3://bucket/adapters.")


def _placement_group(section: Section, version: Version) -> Problems:
    _, path, fields = section
    yield from _keys(section, version)
    yield from choice_of(section, "strategy", STRATEGIES)
    ways = [
        key for key in ("bundles", "bundle_per_worker") if key in keys_of(section.place, version)
    ]
    given = [key for key in ways if fields.get(key) is not None]
    if len(given) > 1:
        yield Problem((*path, given[1]), f"cannot be combined with {given[0]}", "Keep one.")
    elif not given and "bundle_per_worker" not in fields:
        yield Problem(path, f"needs {' or '.join(ways)}", "Add it, or remove the mapping.")


def _replicas_per_node(model: Section) -> Problems:
    """A replica with a TPU topology makes its own placement group, of which Serve knows nothing."""
    place = ("deployment_config", "max_replicas_per_node")
    has_topology = dig(model.fields, "accelerator_config", "topology")
    if dig(model.fields, *place) is not None and not has_topology:
        message = "cannot be combined with the placement group that each replica of a model has"
        yield Problem((*model.path, *place), message, "Remove it.")


def _deployment(section: Section, version: Version) -> Problems:
    yield from _keys(section, version)
    yield from replica_count(section)
    if dig(section.fields, "autoscaling_config", "max_replicas") == 0:
        place = (*section.path, "autoscaling_config", "max_replicas")
        yield Problem(place, "is 0, but must be above 0", "To scale to zero, set min_replicas: 0.")
    for key in ("placement_group_bundles", "placement_group_strategy"):
        if key in section.fields:
            hint = "Remove it. From Ray 2.51, use the model's placement_group_config."
            yield Problem((*section.path, key), "is for the builder to set", hint)


_CHECKS: dict[str, Callable[[Section, Version], Problems]] = {
    "model_loading_config": lambda section, version: _keys(section, version, ("model_id",)),
    "lora_config": _lora,
    "engine_kwargs": _engine,
    "placement_group_config": _placement_group,
    "deployment_config": _deployment,
    "runtime_env": lambda each, version: env_refusals(
        each.fields, each.path, version, uploads=False
    ),
}
