"""The containers of a pod's spec, of either kind."""

from webhook.base.objects import Obj

CONTAINER_LISTS = ("containers", "initContainers")


def all_containers(spec: Obj) -> list[Obj]:
    return [each for field in CONTAINER_LISTS for each in spec.get(field) or ()]
