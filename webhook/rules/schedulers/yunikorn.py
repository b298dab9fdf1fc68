"""What goes wrong under YuniKorn alone."""

from webhook.rules.rule import (
    WARNING,
    Problem,
    Problems,
    gang_rule,
)
from webhook.schedulers.protocol import Placement, entries
from webhook.schedulers.yunikorn import (
    APP_ID,
    APP_ID_KEYS,
    TASK_GROUPS,
    authors_task_groups,
    unfit_for_placeholders,
    unreserved,
    yunikorn,
)

_CHOSEN = "policy: {scheduler: {default: yunikorn}}\n"


@gang_rule(
    "yunikorn-task-groups",
    WARNING,
    reason="YuniKorn ignores all task groups if one has no members or no resources, and a pod "
    "that is larger than its placeholder loses the reservation.",
    fix="Remove the annotation: raygate derives the task groups.",
    failing=_CHOSEN + f"metadata: {{annotations: {{{TASK_GROUPS}: '[]'}}}}",
    passing=_CHOSEN,
    when=[yunikorn.name],
)
def task_groups(gang: Placement) -> Problems:
    if TASK_GROUPS not in gang.cluster.annotations or not gang.record.gang:
        return
    path = ("metadata", "annotations", TASK_GROUPS)
    authors = authors_task_groups(gang.cluster)
    if authors is None:
        yield Problem(path, "is not a list of task groups that YuniKorn accepts, so it is not used")
        return
    for group in gang.members:
        if group.name not in authors:
            if group.floor:
                yield Problem(path, f'leaves group "{group.name}" out of the gang')
            continue
        for resource in unreserved(authors[group.name], group):
            yield Problem(path, f'reserves less {resource} than a pod of "{group.name}" needs')


@gang_rule(
    "yunikorn-shared-app-id",
    WARNING,
    reason="Only the first pod of an application is ganged, and a RayService runs two clusters "
    "during an upgrade.",
    fix="Remove it: raygate gives each cluster its own id.",
    failing=_CHOSEN + f"kind: RayService\nhead: {{labels: {{{APP_ID}: shop}}}}",
    passing=_CHOSEN + "kind: RayService",
    when=[yunikorn.name],
)
def shared_app_id(gang: Placement) -> Problems:
    head = gang.cluster.head
    if gang.cluster.resource.kind in ("RayService", "RayCronJob") and gang.record.gang:
        for key, _ in entries(head.own_metadata, APP_ID_KEYS):
            yield Problem(head.metadata_path(*key), "puts every cluster in the same application")


@gang_rule(
    "yunikorn-cannot-gang",
    WARNING,
    reason="YuniKorn's placeholder pods carry the queue in a label, and the application's id in a "
    "label and their name. If the API server refuses them, YuniKorn binds whichever pods fit.",
    fix="Use at most 63 characters for each. In the id, use lower case letters, digits and `-`.",
    failing=_CHOSEN + f"metadata: {{labels: {{{APP_ID}: My_App}}}}",
    passing=_CHOSEN + f"metadata: {{labels: {{{APP_ID}: my-app}}}}",
    when=[yunikorn.name],
)
def cannot_gang(gang: Placement) -> Problems:
    for path, what in unfit_for_placeholders(gang):
        yield Problem(
            path, f"leaves the cluster without a gang: no placeholder can have its {what}"
        )
