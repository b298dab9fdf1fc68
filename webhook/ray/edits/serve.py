"""What a running Serve does with a new `serveConfigV2`."""

from typing import Any

from webhook.base.objects import Obj, as_list, dig
from webhook.base.paths import FieldPath
from webhook.base.wording import shown, some_of
from webhook.ray.edits.effects import FORCE_UPGRADE, EditEffect, Effect, FieldChange
from webhook.ray.schema.diff import changed_paths
from webhook.ray.start.options import NEWEST
from webhook.ray.start.runtime import runtime_of
from webhook.ray.views import Resource
from webhook.ray.views.version import Version
from webhook.ray.workload.keys import keys_of
from webhook.ray.workload.serve import CONFIG_PATH, DEFAULT_PORT, serve_config

_SCALING, _TRACING = "autoscaling_config", "tracing_config"
_READ_AT_START = ("http_options", "grpc_options", "proxy_location", "controller_options", _TRACING)
_DEFAULT_HTTP = {"host": "0.0.0.0", "port": DEFAULT_PORT}
_APPLICATION_CODE = ("import_path", "runtime_env", "args", "autoscaling_policy")
# From these releases, it is new code too if a deployment gains or loses one of these keys.
_DEPLOYMENT_CODE = {
    _SCALING: (2, 51, 0),
    "request_router_config": (2, 52, 0),
    "deployment_actors": (2, 55, 0),
}
_ACTOR_OPTIONS = (
    "ray_actor_options",
    "placement_group_bundles",
    "placement_group_strategy",
    "placement_group_bundle_label_selector",
    "max_replicas_per_node",
    "gang_scheduling_config",
)

_APPLIED = EditEffect(Effect.IN_PLACE, "is applied by the running Serve")
_KEEPS_REPLICAS = EditEffect(Effect.IN_PLACE, "is applied without replacing any replica")
_NEW_CODE = EditEffect(Effect.IN_PLACE, "replaces the application's replicas, on the same cluster")
_NEW_ACTORS = EditEffect(Effect.IN_PLACE, "replaces the deployment's replicas, on the same cluster")
_REFUSED = EditEffect(
    Effect.IGNORED,
    "is not applied, as Serve refuses a whole config whose tracing_config has changed",
    FORCE_UPGRADE,
)


def serve_changes(old: Resource, new: Resource) -> list[FieldChange]:
    before, after = serve_config(old), serve_config(new)
    if not before or after is None:  # Serve has not started, or KubeRay sends it nothing.
        return [FieldChange(CONFIG_PATH, CONFIG_PATH, _APPLIED)]
    version = runtime_of(old.cluster.head).version if old.cluster else NEWEST
    paths = changed_paths(_with_defaults(before), _with_defaults(after))
    is_retraced = after.get(_TRACING) not in (None, before.get(_TRACING))
    if is_retraced and _TRACING in keys_of("config", version):
        return [FieldChange(CONFIG_PATH, CONFIG_PATH, _REFUSED, each) for each in paths]
    codes = {name: _code(each, version) for name, each in _applications(before)}
    later = _applications(after)
    rebuilt = {
        index
        for index, (name, each) in enumerate(later)
        if name in codes and codes[name] != _code(each, version)
    }
    kept = {name for name, _ in later}
    deleted = [name for name in codes if name not in kept] if "applications" in after else []
    return [
        FieldChange(CONFIG_PATH, CONFIG_PATH, _outcome(each, rebuilt, deleted), each)
        for each in paths
    ]


def _applications(config: Obj) -> list[tuple[str, Any]]:
    listed = as_list(config.get("applications"))
    return [(str(dig(each, "name") or "default"), each) for each in listed]


def _code(application: Any, version: Version) -> list[Any]:
    """What Serve hashes to tell whether it must build an application again."""
    code = [dig(application, key) or None for key in _APPLICATION_CODE]
    for key in (key for key, since in _DEPLOYMENT_CODE.items() if version >= since):
        values = (dig(each, key) for each in as_list(dig(application, "deployments")))
        stated = [each for each in values if isinstance(each, dict | list)]
        code.append([dig(each, "policy") for each in stated] if key == _SCALING else stated)
    return code


def _with_defaults(config: Obj) -> Obj:
    """To write down what already holds changes nothing."""
    http = config.get("http_options")
    stated = {"http_options": _DEFAULT_HTTP | (http if isinstance(http, dict) else {})}
    return {"proxy_location": "EveryNode"} | config | stated


def _outcome(inside: FieldPath, rebuilt: set[int], deleted: list[str]) -> EditEffect:
    """`rebuilt` are the indexes of the applications that have new code."""
    match inside:
        case (key, *_) if key in _READ_AT_START:
            return EditEffect(
                Effect.IGNORED,
                f"changes {key}, which Serve reads only when it starts",
                FORCE_UPGRADE,
            )
        case ("applications",) if deleted:
            return EditEffect(
                Effect.IN_PLACE, f"deletes {some_of([shown(each) for each in deleted])}"
            )
        case ("applications", index, *_) if index in rebuilt:
            return _NEW_CODE
        case ("applications", _, "deployments", _, key, *_) if key in _ACTOR_OPTIONS:
            return _NEW_ACTORS
        case ("applications", _, "deployments", _, _, *_):
            return _KEEPS_REPLICAS
    return _APPLIED
