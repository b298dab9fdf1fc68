"""Koordinator: one gang for each group, bundled so that they start together.

A listed gang that has no pod blocks its whole bundle, even at a minimum of 0, so a group that may
be empty stays outside. Pod annotations are read once for the life of a gang; a PodGroup is read
again on every update.
"""

import math

import orjson

from webhook.base.memo import once
from webhook.base.objects import Obj
from webhook.k8s.duration import parse_duration
from webhook.k8s.names import generated_name
from webhook.policy.model import Settings
from webhook.ray.views import Group
from webhook.schedulers.choice import VIA_POD_GROUP, VIA_PODS, Choice
from webhook.schedulers.protocol import Placement, PodMetadata, Scheduler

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


@once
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
