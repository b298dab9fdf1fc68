"""Ray's object store, against the memory and the /dev/shm that it must fit in."""

from webhook.base.doubt import Certainty
from webhook.base.objects import dig, named
from webhook.base.paths import FieldPath
from webhook.k8s.quantity import UNIT, format_quantity, parse_quantity
from webhook.ray.pods.build import SHARED_MEMORY_PATH, real_pod
from webhook.ray.pods.environment import surely_lacks
from webhook.ray.start.call import source_path, start_call
from webhook.ray.start.runtime import surely_fails
from webhook.ray.views import Group
from webhook.rules.rule import ERROR, Problem, Problems, start_rule

_SMALLEST = 75 * 2**20
_LARGEST_ON_DISK = 10**10
_ALLOW_SLOW = "RAY_OBJECT_STORE_ALLOW_SLOW_STORAGE"


@start_rule(
    "object-store-size",
    ERROR,
    reason="Ray exits if its object store is under 75Mi, larger than the container's memory, or "
    "over 10 GB and larger than /dev/shm. A smaller one that does not fit there goes to disk, "
    "slowly.",
    fix="Lower object-store-memory, or remove it: Ray then takes 30% of the memory.",
    failing='worker: {rayStartParams: {object-store-memory: "8000000000"}}',
    passing='worker: {rayStartParams: {object-store-memory: "1000000000"}}',
)
def object_store_size(group: Group) -> Problems:
    call = start_call(group)
    setting = call.settings.get("object-store-memory")
    if setting is None or setting.value is None:
        return
    size, path = setting.value, source_path(group, setting.source)
    certain = call.complete and surely_fails(group)
    if size < _SMALLEST:
        hint = f"It is in bytes; use at least {_SMALLEST}."
        yield Problem(path, f"asks for {size} bytes, below Ray's minimum of 75Mi", hint, certain)
    elif "plasma-directory" not in call.settings:
        yield from _too_large(group, size, path, certain)


def _too_large(group: Group, size: int, path: FieldPath, certain: Certainty) -> Problems:
    memory, shared = parse_quantity(group.limits.get("memory")), _shared_memory(group)
    if memory and size * UNIT > memory:
        message = f"is more than the container's memory limit, {format_quantity(memory, 'memory')}"
        yield Problem(path, message, certain=certain)
    elif shared and size * UNIT > shared:
        fatal = size > _LARGEST_ON_DISK and surely_lacks(group, _ALLOW_SLOW)
        message = f"does not fit in the {format_quantity(shared, 'memory')} of {SHARED_MEMORY_PATH}"
        hint = f"Lower it, or raise the memory limit and the sizeLimit of {SHARED_MEMORY_PATH}."
        yield Problem(path, message, hint, fatal and certain)


def _shared_memory(group: Group) -> int | None:
    spec = real_pod(group)["spec"]
    for mount in spec["containers"][0].get("volumeMounts", ()):
        source = dig(named(spec.get("volumes"), mount.get("name")), "emptyDir") or {}
        if mount.get("mountPath") == SHARED_MEMORY_PATH and source.get("medium") == "Memory":
            return parse_quantity(source.get("sizeLimit"))
    return None
