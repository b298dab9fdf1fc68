"""What KubeRay demands of a cluster's spec, in whichever kind embeds it."""

from webhook.rules.cluster import (
    auth,
    autoscaler_options,
    fault_tolerance,
    feature_gates,
    group_fields,
    history_server,
    management,
    network_policy,
    operator,
    tls,
)
from webhook.rules.rule import family

FAMILY = family(
    "KubeRay's demands on a cluster",
    auth,
    autoscaler_options,
    fault_tolerance,
    feature_gates,
    group_fields,
    history_server,
    management,
    network_policy,
    operator,
    tls,
)
