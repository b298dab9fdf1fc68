"""The built-in rules. To add a family, write its package and list it here."""

from webhook.rules import (
    autoscaler,
    basics,
    cluster,
    consistency,
    job,
    live,
    offline,
    pod,
    policy,
    schedulers,
    scheduling,
    service,
    standalone,
    start,
    updates,
    workload,
)
from webhook.rules.ruleset import RuleSet

BUILT_IN = RuleSet(
    basics.FAMILY,
    cluster.FAMILY,
    consistency.FAMILY,
    job.FAMILY,
    service.FAMILY,
    workload.FAMILY,
    pod.FAMILY,
    start.FAMILY,
    autoscaler.FAMILY,
    scheduling.FAMILY,
    schedulers.FAMILY,
    policy.FAMILY,
    standalone.FAMILY,
    updates.FAMILY,
    offline.FAMILY,
    live.FAMILY,
)
