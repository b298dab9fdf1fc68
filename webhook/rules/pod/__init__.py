"""What the API server would refuse in the pods and other objects that are made from a resource.

The rules read the author's template, not the finished pod, so that each path is the author's.
They follow Kubernetes 1.34, and `gated` lists the checks that other releases do not make.
"""

from webhook.rules.pod import (
    containers,
    env,
    ingress,
    metadata,
    mounts,
    placement,
    ports,
    probes,
    resources,
    security,
    services,
    spec,
    traffic,
    volumes,
)
from webhook.rules.rule import family

FAMILY = family(
    "Pods and Services",
    containers,
    env,
    ingress,
    metadata,
    mounts,
    placement,
    ports,
    probes,
    resources,
    security,
    services,
    spec,
    traffic,
    volumes,
)
