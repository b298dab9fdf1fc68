"""YuniKorn: the cluster is one application, whose pods all describe the whole gang.

It reserves room with placeholder pods, and a real pod may replace one only if it is no larger. It
reads an application's gang once, so a multi-host replica that comes later is an application too.
"""

from collections.abc import Iterator

import orjson

from webhook.base.memo import once
from webhook.base.objects import Obj, dig
from webhook.base.paths import FieldPath
from webhook.k8s.names import generated_name, is_dns_subdomain, is_label_value, name_with_digest
from webhook.k8s.quantity import parse_quantity
from webhook.k8s.requests import as_quantities
from webhook.policy.model import Settings
from webhook.ray.pods.build import real_pod
from webhook.ray.pods.containers import copied_fields
from webhook.ray.pods.size import group_request
from webhook.ray.views import Cluster, Group
from webhook.schedulers.protocol import Key, Placement, PodMetadata, Scheduler, entries
from webhook.schedulers.record import SchedulingRecord
from webhook.schedulers.roles import Role

PREFIX = "yunikorn.apache.org/"
TASK_GROUPS = f"{PREFIX}task-groups"
_TASK_GROUP_NAME = f"{PREFIX}task-group-name"
_PARAMETERS = f"{PREFIX}schedulingPolicyParameters"
_QUEUE = f"{PREFIX}queue"
APP_ID = f"{PREFIX}app-id"
APP_ID_KEYS = (("labels", APP_ID), ("annotations", APP_ID), ("labels", "applicationId"))
# A year. By default YuniKorn gives a gang up after 15 minutes, and binds whichever pods fit.
_KEEP_WAITING = f"placeholderTimeoutInSeconds={365 * 24 * 3600}"


class YuniKorn(Scheduler):
    name = "yunikorn"
    scheduler_name = "yunikorn"
    queue_label = _QUEUE
    queue_keys = (("labels", _QUEUE), ("annotations", _QUEUE), ("labels", "queue"))
    default_queue = "root.default"
    gang_keys = (("annotations", TASK_GROUPS), ("annotations", _TASK_GROUP_NAME))
    holds_surplus = True
    ignores_gated_pods = True
    reads_pods_once = True
    forgets_waiting_gangs = True  # The first pod owns the placeholders.

    def has_roles(self, record: SchedulingRecord, settings: Settings) -> bool:
        return settings.reconcile != "off"

    def reads_floors_once(self, record: SchedulingRecord) -> bool:
        return True

    def outside_reason(self, placement: Placement, group: Group) -> FieldPath | None:
        for key, app_id in entries(group.own_metadata, APP_ID_KEYS):
            if app_id != _app_id(placement):
                return group.metadata_path(*key)
        return None

    def gang_overrides(self, gang: Placement) -> Iterator[FieldPath]:
        cluster = gang.cluster
        authors = authors_task_groups(cluster) if gang.is_ours else None
        if authors and not all(_reserves_floor(authors, gang, group) for group in gang.members):
            yield ("metadata", "annotations", TASK_GROUPS)
        yield from (path for path, _ in unfit_for_placeholders(gang))
        if gang.is_ours and _gives_way(cluster.annotations):
            yield ("metadata", "annotations", _PARAMETERS)
        for group in gang.members:
            if _gives_way(group.own_metadata.get("annotations", {})):
                yield group.metadata_path("annotations", _PARAMETERS)

    def queue_metadata(self, queue: str) -> PodMetadata:
        # Releases before 1.6 know only the short labels.
        return PodMetadata({_QUEUE: queue, "queue": queue}, {})

    def pod_metadata(self, gang: Placement, group: Group, role: Role, replica: str) -> PodMetadata:
        app_id, task_groups, annotations = _app_id(gang), _task_groups(gang), {}
        if role is Role.REPLICA and group_request(group):
            app_id = name_with_digest(app_id, replica)
            task_groups = {group.name: _task_group(group, group.num_of_hosts)}
        # Only the first pod to arrive is read, and it may be of a group that is not in the gang.
        if gang.record.gang and task_groups:
            annotations = _parameters(gang)
            annotations[TASK_GROUPS] = orjson.dumps(list(task_groups.values())).decode()
            if group.name in task_groups:
                annotations[_TASK_GROUP_NAME] = task_groups[group.name]["name"]
        if not is_label_value(app_id):  # The author wrote it in an annotation of the head.
            return PodMetadata({}, annotations | {APP_ID: app_id})
        return PodMetadata({APP_ID: app_id, "applicationId": app_id}, annotations)


def unfit_for_placeholders(gang: Placement) -> Iterator[tuple[FieldPath, str]]:
    """Where the queue or the application's id is written, if no placeholder pod can carry it.

    YuniKorn puts both in a placeholder's labels, and the start of the id in its name too.
    """
    if not (gang.is_ours and gang.record.gang and _task_groups(gang)):
        return
    head, app_id = gang.cluster.head, _app_id(gang)

    def path_of(value: str, keys: tuple[Key, ...]) -> FieldPath:
        written = (key for key, each in entries(head.own_metadata, keys) if each == value)
        return next((head.metadata_path(*key) for key in written), ("metadata", *keys[0]))

    if not is_label_value(gang.record.queue):
        yield path_of(gang.record.queue, yunikorn.queue_keys), "queue"
    if not (is_label_value(app_id) and is_dns_subdomain(f"tg-{app_id[:28]}-group")):
        yield path_of(app_id, APP_ID_KEYS), "application id"


def _parameters(gang: Placement) -> dict[str, str]:
    """A gang may wait for ever only if the loop can replace it with one of another size."""
    cluster = gang.cluster
    authors_gang = _authors_app_id(cluster) or TASK_GROUPS in cluster.annotations
    ours = {_PARAMETERS: _KEEP_WAITING} if gang.holds_surplus and not authors_gang else {}
    return ours | copied_fields(cluster.annotations, _PARAMETERS)


def _gives_way(annotations: dict[str, str]) -> bool:
    """After a timeout of the author's choosing, a gang that is not Hard binds what fits."""
    written = annotations.get(_PARAMETERS, "")
    styles = [word for word in written.split(" ") if word.startswith("gangSchedulingStyle=")]
    return bool(written) and styles[-1:] != ["gangSchedulingStyle=Hard"]


def _reserves_floor(task_groups: dict[str, Obj], gang: Placement, group: Group) -> bool:
    floor, reserved = gang.floors.get(group.name, 0), task_groups.get(group.name)
    if not floor or not group_request(group):
        return True
    if not reserved or reserved["minMember"] < floor:
        return False
    return not unreserved(reserved, group)


def unreserved(task_group: Obj, group: Group) -> list[str]:
    """The resources of which the group's pods need more than their placeholders hold."""
    reserved, needed = task_group["minResource"], group_request(group)
    return [name for name in needed if (parse_quantity(reserved.get(name)) or 0) < needed[name]]


def _authors_app_id(cluster: Cluster) -> str:
    in_template = (app_id for _, app_id in entries(cluster.head.own_metadata, APP_ID_KEYS))
    # During an upgrade a RayService has two clusters, and only an application's first is ganged.
    labelled = cluster.origin != "RayService" and cluster.labels.get(APP_ID)
    return labelled or next(in_template, "")


@once
def _app_id(gang: Placement) -> str:
    cluster = gang.cluster
    identity = f"{cluster.namespace}/{cluster.name}/{cluster.uid}"
    if gang.progress.generation:  # An application outlives its last pod, and is ganged only once.
        identity += f"#{gang.progress.generation}"
    return _authors_app_id(cluster) or name_with_digest(cluster.name, identity)


@once
def _task_groups(gang: Placement) -> dict[str, Obj]:
    """The task groups, by group name. One with no members or no resources would void them all."""
    if (authors := authors_task_groups(gang.cluster)) is not None:
        return authors
    return {
        group.name: _task_group(group, gang.floors[group.name])
        for group in gang.members
        if group.name in gang.floors and group_request(group)
    }


def _task_group(group: Group, members: int) -> Obj:
    spec = real_pod(group)["spec"]
    task_group = {
        "name": _task_group_name(group),
        "minMember": members,
        "minResource": as_quantities(group_request(group)),
        **copied_fields(spec, "nodeSelector", "tolerations", "topologySpreadConstraints"),
    }
    # Affinity to other pods is left out: a placeholder would wait for, or repel, its own successor.
    if nodes := dig(spec, "affinity", "nodeAffinity"):
        task_group["affinity"] = {"nodeAffinity": nodes}
    return task_group


def _task_group_name(group: Group) -> str:
    """A legal name, since it becomes part of each placeholder's and a bad one drops the gang."""
    return generated_name(group.name)


def authors_task_groups(cluster: Cluster) -> dict[str, Obj] | None:
    """The cluster's own annotation, unless YuniKorn would ignore it."""
    try:
        task_groups = orjson.loads(cluster.annotations.get(TASK_GROUPS, ""))
    except orjson.JSONDecodeError:
        return None
    if isinstance(task_groups, list) and task_groups and all(map(_is_valid, task_groups)):
        return {task_group["name"]: task_group for task_group in task_groups}
    return None


def _is_valid(task_group: object) -> bool:
    name, members = dig(task_group, "name"), dig(task_group, "minMember")
    return (
        isinstance(name, str)
        and type(members) is int
        and bool(name and members > 0)
        and isinstance(dig(task_group, "minResource"), dict)
    )


yunikorn = YuniKorn()
