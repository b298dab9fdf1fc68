"""Koordinator: one gang for each group, bundled so that they start together.

A listed gang that has no pod blocks its whole bundle, even at a minimum of 0, so a group that may
be empty stays outside. Pod annotations are read once for the life of a gang; a PodGroup is read
again on every update.
"""

import math

import orjson

from webhook.objects import Obj
from webhook.policy.model import Settings
from webhook.ray.duration import parse_duration
from webhook.ray.group import Group
from webhook.ray.memo import once_per_view
from webhook.ray.names import generated_name
from webhook.rules.registry import ERROR, WARNING, Problem, Problems
from webhook.schedulers.choice import VIA_POD_GROUP, VIA_PODS, Choice
from webhook.schedulers.protocol import Placement, PodMetadata, Resize, Scheduler

POD_GROUP = "pod-group.scheduling.sigs.k8s.io"
_GANG = "gang.scheduling.koordinator.sh"
_QUOTA = "quota.scheduling.koordinator.sh/name"


class Koordinator(Scheduler):
    name = "koordinator"
    scheduler_name = "koord-scheduler"
    queue_label = _QUOTA
    queue_keys = (("labels", _QUOTA),)
    default_queue = "koordinator-default-quota"
    gang_keys = (
        ("labels", POD_GROUP),
        ("labels", f"{POD_GROUP}/name"),
        ("annotations", f"{_GANG}/name"),
    )
    pod_group_version = "scheduling.sigs.k8s.io/v1alpha1"

    def complete(self, choice: Choice, settings: Settings) -> Choice:
        if not choice.gang:
            return choice
        own = settings.scheduler.koordinator
        automatic = VIA_PODS if settings.reconcile == "off" else VIA_POD_GROUP
        via = automatic if own.via == "auto" else own.via
        return choice._replace(via=via, mode=own.mode, waiting_time=own.waiting_time)

    def pod_metadata(self, placement: Placement, group: Group) -> PodMetadata:
        choice, name = placement.choice, _gang_name(group)
        if not choice.gang:
            return PodMetadata({}, {})
        if choice.via == VIA_POD_GROUP:
            return PodMetadata({POD_GROUP: name}, {})
        annotations = {
            f"{_GANG}/name": name,
            f"{_GANG}/min-available": str(group.floor),
            f"{_GANG}/total-number": str(max(group.floor, group.desired_pods)),
            **_bundle_annotations(placement, group),
        }
        if choice.waiting_time:
            annotations[f"{_GANG}/waiting-time"] = choice.waiting_time
        labels = {f"{POD_GROUP}/name": name, f"{POD_GROUP}/min-available": str(group.floor)}
        return PodMetadata(labels, annotations)

    def pod_groups(self, gang: Placement) -> list[Obj]:
        # A bundle is ganged once in its PodGroups' life, so a resumed cluster needs new ones.
        if gang.cluster.suspended:
            return []
        seconds = parse_duration(gang.choice.waiting_time)
        timeout = {"scheduleTimeoutSeconds": math.ceil(seconds)} if seconds else {}
        return [
            gang.pod_group(
                _gang_name(group),
                {"minMember": group.floor, **timeout},
                _bundle_annotations(gang, group),
            )
            for group in gang.members
        ]


def _gang_name(group: Group) -> str:
    return generated_name("ray", group.cluster.name, group.name)


@once_per_view
def _bundle(gang: Placement) -> str:
    namespace = gang.cluster.namespace
    ids = [f"{namespace}/{_gang_name(group)}" for group in gang.members if group.floor]
    return orjson.dumps(ids).decode()


def _bundle_annotations(gang: Placement, group: Group) -> dict[str, str]:
    # Under any other match policy, a lone replacement pod could wait for a gang that has started.
    annotations = {f"{_GANG}/mode": gang.choice.mode, f"{_GANG}/match-policy": "once-satisfied"}
    if group.floor:
        annotations[f"{_GANG}/groups"] = _bundle(gang)
    return annotations


koordinator = Koordinator()

_VIA_PODS = "policy: {scheduler: {default: koordinator, koordinator: {via: annotations}}}\n"


@koordinator.rule(
    "koordinator-surplus-pods",
    WARNING,
    reason="Until a gang has started, any of its pods that cannot be placed fails the whole round, "
    "even one above the minimum.",
    fix="Leave replicas out, or set it to minReplicas: the autoscaler adds the rest.",
    failing="policy: {scheduler: {default: koordinator}}\n"
    "cluster: {enableInTreeAutoscaling: true}\nworker: {replicas: 3}",
    passing="policy: {scheduler: {default: koordinator}}\n"
    "cluster: {enableInTreeAutoscaling: true}\nworker: {replicas: null}",
)
def surplus_pods(gang: Placement) -> Problems:
    if gang.cluster.settings.reconcile == "standalone":
        return  # Our own loop holds surplus pods back.
    for group in gang.groups_with_surplus:
        message = f"makes the gang wait for {group.desired_pods} pods, not {group.floor}"
        yield Problem((*group.path, "replicas"), message)


@koordinator.resize_rule(
    "koordinator-group-emptied",
    ERROR,
    reason="A gang declared in pod annotations exists only while it has pods, and the gangs that "
    "list it go on waiting for it. No later pod of the cluster would be scheduled.",
    fix="Keep one replica, or suspend the cluster for this change.",
    failing=_VIA_PODS + "old: {}\nworker: {replicas: 0, minReplicas: 0}",
    passing=_VIA_PODS + "old: {}\nworker: {replicas: 2}",
)
def group_emptied(resize: Resize) -> Problems:
    cluster = resize.new.cluster
    # This is how a finished RayJob deletes its workers; it will need no more pods.
    cleaning_up = cluster.origin == "RayJob" and all(each.suspended for each in cluster.workers)
    if resize.old.choice.via != VIA_PODS or cleaning_up:
        return
    for name in resize.old.floors:
        if name not in resize.new.floors:
            group = cluster.worker(name)
            path = group.floor_path if group else (*cluster.path, "workerGroupSpecs")
            yield Problem(path, f'leaves group "{name}" without the pods that its gang waits for')


@koordinator.resize_rule(
    "koordinator-minimum-lowered",
    WARNING,
    reason="Koordinator reads a gang's minimum from its first pod only. If the gang has not "
    "started, it goes on waiting for the old number.",
    fix="If its pods are pending, suspend and resume the cluster.",
    failing=_VIA_PODS + "old: {worker: {replicas: 3}}\nworker: {replicas: 2}",
    passing=_VIA_PODS + "old: {worker: {replicas: 2}}\nworker: {replicas: 3}",
)
def minimum_lowered(resize: Resize) -> Problems:
    if resize.old.choice.via != VIA_PODS:
        return
    for group in resize.new.members:
        before = resize.old.floors.get(group.name, 0)
        if 0 < group.floor < before:
            yield Problem(group.floor_path, f"is lowered, but a pending gang still needs {before}")
