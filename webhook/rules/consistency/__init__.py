"""Fields that are each valid, and do not fit together."""

from webhook.rules.consistency import (
    accelerators,
    credentials,
    dashboard,
    memory,
    network,
    probes,
    versions,
)
from webhook.rules.rule import family

FAMILY = family(
    "Consistency", accelerators, credentials, dashboard, memory, network, probes, versions
)
