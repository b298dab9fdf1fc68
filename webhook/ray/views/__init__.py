"""Read-only views of a resource as its author wrote it."""

from webhook.ray.views.resource import (
    API_GROUP,
    CLUSTER_PATHS,
    HEAD_GROUP,
    RANDOM_SUFFIX,
    UNBOUNDED,
    Cluster,
    Group,
    Job,
    Resource,
)

__all__ = [
    "API_GROUP",
    "CLUSTER_PATHS",
    "HEAD_GROUP",
    "RANDOM_SUFFIX",
    "UNBOUNDED",
    "Cluster",
    "Group",
    "Job",
    "Resource",
]
