"""How a cluster is scheduled, and the annotation that records it."""

from functools import lru_cache
from typing import NamedTuple

import orjson

VIA_POD_GROUP = "podGroup"
VIA_PODS = "annotations"
VIA_KUBERAY = "kuberay"

_KEYS = ("scheduler", "gang", "queue", "via", "mode", "waitingTime", "schedulerName")
_LONGEST_RECORD = 1024


class Choice(NamedTuple):
    """Everything that pods and PodGroups take from the policy, so that it can change safely."""

    scheduler: str = "default"
    gang: bool = False
    queue: str = ""
    via: str = ""
    """How the gang is declared: by our PodGroups, on pods alone, or by KubeRay."""
    mode: str = ""
    waiting_time: str = ""
    scheduler_name: str = ""

    def as_record(self) -> str:
        stated = {key: value for key, value in zip(_KEYS, self, strict=True) if value != ""}
        return orjson.dumps(stated).decode()


def read_record(record: str | None) -> Choice | None:
    """None if there is none, or it is not one of ours. Keys of a later release are ignored."""
    return _read(record) if record and len(record) <= _LONGEST_RECORD else None


@lru_cache(maxsize=256)
def _read(record: str) -> Choice | None:
    try:
        stated = orjson.loads(record)
    except orjson.JSONDecodeError:
        return None
    if not isinstance(stated, dict) or "scheduler" not in stated:
        return None
    values = [stated.get(key, unset) for key, unset in zip(_KEYS, Choice(), strict=True)]
    well_typed = all(type(a) is type(b) for a, b in zip(values, Choice(), strict=True))
    return Choice(*values) if well_typed else None
