"""What the API server would refuse in the pods, Services and Job that are made from a resource.

The rules read the author's template, not the finished pod, so that each path is the author's.
They follow Kubernetes 1.34, and leave alone what depends on one of its feature gates.
"""

from webhook.rules.pod import (
    containers,
    env,
    metadata,
    mounts,
    placement,
    ports,
    probes,
    resources,
    security,
    services,
    spec,
    volumes,
)
from webhook.rules.rule import family

FAMILY = family(
    "Pods and Services",
    containers,
    env,
    metadata,
    mounts,
    placement,
    ports,
    probes,
    resources,
    security,
    services,
    spec,
    volumes,
)
