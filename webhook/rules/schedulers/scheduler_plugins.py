"""What goes wrong under coscheduling alone."""

from webhook.rules.rule import (
    WARNING,
    Problem,
    Problems,
    gang_rule,
)
from webhook.schedulers.protocol import Placement
from webhook.schedulers.scheduler_plugins import scheduler_plugins

_AUTOSCALED = (
    "policy: {scheduler: {default: scheduler-plugins}}\ncluster: {enableInTreeAutoscaling: true}\n"
)


@gang_rule(
    "coscheduling-surplus-pods",
    WARNING,
    reason="Coscheduling counts pods without telling groups apart, so workers above the minimum "
    "can start the gang in place of the head or of another group.",
    fix="Leave replicas out, or set it to minReplicas: the autoscaler adds the rest.",
    failing=_AUTOSCALED + "worker: {replicas: 3}",
    passing=_AUTOSCALED + "worker: {replicas: null}",
    when=[scheduler_plugins.name],
)
def surplus_pods(gang: Placement) -> Problems:
    for group in gang.groups_with_surplus:
        message = "is above minReplicas, so the gang can start without its head"
        yield Problem((*group.path, "replicas"), message)
