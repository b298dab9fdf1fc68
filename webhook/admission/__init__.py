"""The three decisions of admission. The server, the command line and the loop all ask here."""

from webhook.admission.clusters import mutate
from webhook.admission.pods import cluster_of_pod, mutate_pod, mutate_pod_of, stored_cluster
from webhook.admission.request import Request
from webhook.admission.verdict import audit, validate

__all__ = [
    "Request",
    "audit",
    "cluster_of_pod",
    "mutate",
    "mutate_pod",
    "mutate_pod_of",
    "stored_cluster",
    "validate",
]
