"""A resource, with what was read of the cluster that it is meant for."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from webhook.base.memo import once
from webhook.base.objects import Obj
from webhook.base.paths import FieldPath
from webhook.k8s.requests import pod_request
from webhook.k8s.snapshot import Snapshot
from webhook.ray.pods.build import real_pod
from webhook.ray.pods.submitter import submitter_job
from webhook.ray.views import Group, Resource
from webhook.ray.views.feature_gates import MULTIKUEUE
from webhook.rules.rule import Scope


class PlannedPods(NamedTuple):
    """The pods of one template: a group's or, with no `group`, the submitter's."""

    group: Group | None
    path: FieldPath
    """Of the template, which for a submitter need not be written."""
    pod: Obj
    floor: int
    ceiling: int

    @property
    def title(self) -> str:
        if self.group is None:
            return "the submitter"
        return "the head" if self.group.is_head else f"a pod of group {self.group.name}"


@once
def planned_pods(resource: Resource) -> list[PlannedPods]:
    if resource.spec.get("managedBy") == MULTIKUEUE:  # They run in another cluster.
        return []
    planned = [
        PlannedPods(group, group.template_path, real_pod(group), group.floor, group.ceiling)
        for group in (resource.cluster.groups if resource.cluster else ())
        if group.gets_pods and group.containers
    ]
    if resource.job and (job := submitter_job(resource.job)):
        path = (*resource.job.path, "submitterPodTemplate")
        planned.append(PlannedPods(None, path, job["spec"]["template"], 1, 1))
    return planned


class LiveResource:
    """`answers` are by a template's path: its pod as the API server stored or would store it, or
    the Status with which it refused. `own_pods` are those that the resource has already.
    `second_cluster` has the pods of each template that an upgrade would start beside those."""

    def __init__(
        self,
        resource: Resource,
        snapshot: Snapshot,
        answers: Mapping[FieldPath, Obj],
        own_pods: Sequence[Obj] = (),
        second_cluster: Sequence[tuple[Group, int]] = (),
    ) -> None:
        self.resource = resource
        self.namespace = resource.namespace
        self.snapshot = snapshot
        self.answers = answers
        self.own_pods = own_pods
        self.second_cluster = {group.template_path: pods for group, pods in second_cluster}
        self.planned = planned_pods(resource)

    def as_second_cluster(self) -> "LiveResource":
        """A service's second cluster as a new resource, which cannot reuse the first one's room."""
        second = LiveResource(self.resource, self.snapshot, self.answers)
        second.planned = [
            each._replace(floor=self.second_cluster.get(each.path, 0)) for each in self.planned
        ]
        return second

    def spec_of(self, planned: PlannedPods) -> Obj:
        """The pod spec with what LimitRanges, RuntimeClasses and webhooks add, where that is
        known."""
        answer = self.answers.get(planned.path, {})
        if answer.get("kind") == "Pod":
            admitted: Obj = answer["spec"]
            return admitted
        # Many API servers let a pod onto the nodes that are set aside for a device it asks for.
        spec: Obj = planned.pod["spec"]
        devices = [{"key": name, "operator": "Exists"} for name in pod_request(spec) if "/" in name]
        return with_tolerations(spec, devices)

    def written(self, path: FieldPath) -> FieldPath:
        """The longest part of the path that the author wrote."""
        value = self.resource.obj
        for end, step in enumerate(path):
            try:
                value = value[step]  # type: ignore[index]
            except (LookupError, TypeError):
                return path[:end]
        return path


def with_tolerations(pod_spec: Obj, more: list[Obj]) -> Obj:
    return pod_spec | {"tolerations": [*pod_spec.get("tolerations", ()), *more]}


live_rule = Scope[LiveResource]()
