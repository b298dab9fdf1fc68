"""What was gathered about one resource, and the form of an answer."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from typing import Any, NamedTuple

from webhook.base.findings import Finding
from webhook.base.objects import Obj, dig
from webhook.base.paths import FieldPath
from webhook.diagnosis.operator import Operator
from webhook.diagnosis.why.events import still_holding
from webhook.diagnosis.why.ray_state import RayState
from webhook.k8s.snapshot import Snapshot
from webhook.k8s.status import (
    condition,
    created,
    has_condition,
    last_seen,
    last_written,
    seconds_since,
)
from webhook.ray.views import Cluster, Group, Resource, labels

PATIENCE = 60
"""The seconds for which silence or a failing probe is an ordinary part of starting."""
_EVENTS_SHOWN = 3
# KubeRay reads Serve's status before it sends a new config, and reads it again 2 seconds later.
_SERVE_STATUS_LAG = 10


class LogSource(NamedTuple):
    pod: Obj
    container: str
    previous: bool = False


class Rank(IntEnum):
    """A cause of one rank can bring about those of a later one."""

    FIRST = 0
    SURROUNDINGS = 1
    NO_NODE = 2
    """The scheduler says only that it has found none."""
    IN_RAY = 3
    WORKLOAD = 4
    PROBE = 5
    """A worker's readiness, which includes that of Serve's proxy."""


class SuggestedEdit(NamedTuple):
    path: FieldPath
    value: Any


class Cause(NamedTuple):
    name: str
    summary: str
    next_step: str
    evidence: tuple[str, ...] = ()
    log: LogSource | None = None
    about: str = ""
    """The group, application or demand, where several can have a cause of this name."""
    rank: Rank = Rank.FIRST
    final: bool = False
    """Whether it stays until someone edits or recreates the resource, so that waiting is no use."""
    changes: tuple[SuggestedEdit, ...] = ()


class LiveFinding(NamedTuple):
    finding: Finding
    cluster: Cluster | None
    """That of the resource into which the finding's path leads."""


@dataclass
class ClusterEvidence:
    """A RayCluster, and what has been made for it."""

    obj: Obj
    cluster: Cluster
    pods: list[Obj] | None
    """None if they may not be read, like `pod_groups`."""
    pod_groups: list[Obj] | None = None
    ray: RayState | None = None
    """None if Ray was not asked, or did not answer."""

    @property
    def heads(self) -> list[Obj]:
        return self.pods_of(self.cluster.head)

    @property
    def workers(self) -> list[Obj]:
        return [pod for group in self.cluster.workers for pod in self.pods_of(group)]

    def pods_of(self, group: Group) -> list[Obj]:
        if group.is_head:
            return [pod for pod in self.pods or () if is_head(pod)]
        named = (pod for pod in self.pods or () if label(pod, labels.GROUP) == group.name)
        return [pod for pod in named if not is_head(pod)]

    @property
    def lacks_pods(self) -> bool:
        groups = self.cluster.groups if self.pods is not None else ()
        return any(len(self.pods_of(group)) < group.desired_pods for group in groups)


@dataclass
class Evidence:
    obj: Obj
    resource: Resource
    runs: list[ClusterEvidence]
    snapshot: Snapshot
    now: datetime
    findings: list[Finding] = field(default_factory=list)
    workloads: list[Obj] | None = None
    """Kueue's. None if they may not be read, like `operators`."""
    submitter: Obj | None = None
    submitter_pods: list[Obj] = field(default_factory=list)
    operators: list[Operator] | None = None
    live_findings: list[LiveFinding] = field(default_factory=list)
    events_by_uid: dict[str, list[Obj]] = field(default_factory=dict)
    unasked: list[str] = field(default_factory=list)
    """Why Ray could not be asked."""

    @property
    def status(self) -> Obj:
        return self.obj.get("status") or {}

    @property
    def has_ended(self) -> bool:
        """A job's end is final: what is suspended or missing afterwards is no cause of it."""
        return self.status.get("jobDeploymentStatus") in ("Complete", "Failed")

    @property
    def serves(self) -> bool:
        """Whether it is a RayService that takes traffic."""
        is_ready = has_condition(self.obj, "Ready") or self.status.get("serviceStatus") == "Running"
        return self.obj["kind"] == "RayService" and is_ready

    @property
    def is_observed(self) -> bool:
        """If not, the status may be about the spec as it was before the last edit."""
        generation: int = self.obj["metadata"]["generation"]
        is_behind: bool = self.status.get("observedGeneration", generation) < generation
        if self.obj["kind"] != "RayService":
            return not is_behind
        edited = generation > 1 and last_written(self.obj, "spec")
        if edited and abs(self.age(edited)) < _SERVE_STATUS_LAG:
            return False
        # Until 1.3, which brought conditions, KubeRay writes no status for a new generation alone.
        return not (is_behind and self.status.get("conditions"))

    def events(self, obj: Obj, *reasons: str) -> list[Obj]:
        """The Events that still hold, the newest first. Reasons are matched by their start."""
        about = still_holding(obj, self.events_by_uid.get(obj["metadata"]["uid"], []))
        return [each for each in about if each.get("reason", "").startswith(reasons or "")]

    def warnings(self, obj: Obj) -> tuple[str, ...]:
        events = [each for each in self.events(obj) if each.get("type") == "Warning"]
        return tuple(map(self.quote, events[:_EVENTS_SHOWN]))

    def quote(self, event: Obj) -> str:
        ago = spell_seconds(self.age(last_seen(event)))
        return f"Event {event.get('reason')}, {ago} ago: {event.get('message', '').strip()}"

    def age(self, timestamp: str) -> float:
        return seconds_since(timestamp, self.now)

    def kubectl(self, *words: str) -> str:
        return f"`kubectl -n {self.resource.namespace} {' '.join(words)}`"


def name_of(obj: Obj) -> str:
    name: str = obj["metadata"]["name"]
    return name


def label(obj: Obj, key: str) -> str:
    return dig(obj, "metadata", "labels", key) or ""


def is_head(pod: Obj) -> bool:
    return label(pod, labels.NODE_TYPE) == "head"


def pod_title(pod: Obj) -> str:
    return f"{label(pod, labels.NODE_TYPE) or 'submitter'} pod {name_of(pod)}"


def ready_since(pod: Obj) -> str:
    """When it last became ready, or ceased to be."""
    return condition(pod, "Ready").get("lastTransitionTime") or created(pod)


def spell_seconds(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds // size:.0f} {unit}"
    return f"{max(0, seconds):.0f} s"
