"""Keeps a default volume apart from an unrelated one of the author's that has its name.

Otherwise the author's Secret `certs` would be mounted wherever the default's `certs` should be.
"""

from webhook.base.objects import Obj, named
from webhook.k8s.containers import CONTAINER_LISTS, all_containers
from webhook.k8s.names import MAX_LABEL

_HOLDS_FILES = frozenset({"configMap", "downwardAPI", "image", "projected", "secret"})
_SUFFIX = "-default"


def with_own_volume_names(defaults: Obj, template: Obj) -> Obj:
    """The defaults, with each such volume and its mounts renamed. `template` is a pod's spec."""
    names = {
        each["name"]: each["name"][: MAX_LABEL - len(_SUFFIX)] + _SUFFIX
        for each in defaults.get("volumes", ())
        if _is_unrelated(each, template)
    }
    if not names:
        return defaults

    def renamed(holder: Obj, *fields: str) -> Obj:
        return holder | {
            field: [
                each | {"name": names.get(each["name"], each["name"])} for each in holder[field]
            ]
            for field in filter(holder.get, fields)
        }

    return renamed(defaults, "volumes", "volumeMounts") | {
        field: [renamed(each, "volumeMounts", "volumeDevices") for each in defaults[field]]
        for field in filter(defaults.get, CONTAINER_LISTS)
    }


def _is_unrelated(default: Obj, template: Obj) -> bool:
    """The author's stands in for the default if they only declare it, or both are room to write."""
    own = named(template.get("volumes"), default["name"])
    if own is None or own == default:
        return False

    def is_used(field: str) -> bool:
        return any(named(each.get(field), default["name"]) for each in all_containers(template))

    holds_files = not _HOLDS_FILES.isdisjoint([*own, *default])
    return is_used("volumeDevices") or (holds_files and is_used("volumeMounts"))
