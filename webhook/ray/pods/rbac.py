"""The identity and rights of a cluster's autoscaler.

KubeRay's Role is wider: it covers every RayCluster in the namespace, and always allows resizing.
"""

from webhook.base.objects import Obj
from webhook.ray.views import Cluster, labels

_RBAC = "rbac.authorization.k8s.io"
RESIZE_IN_PLACE = "ray.io/ippr"


def build_rbac(cluster: Cluster) -> list[Obj]:
    """ServiceAccount (unless the head names its own), Role and RoleBinding, under autoscaling."""
    if not cluster.autoscaling:
        return []

    def new(api_version: str, kind: str, **fields: object) -> Obj:
        metadata = {
            "name": cluster.rbac_name,
            "namespace": cluster.namespace,
            "labels": {labels.CLUSTER: cluster.name, **labels.KUBERAY_IDENTITY},
        }
        return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}

    rules = [
        {"apiGroups": [""], "resources": ["pods"], "verbs": ["get", "list", "watch", "patch"]},
        {
            "apiGroups": ["ray.io"],
            "resources": ["rayclusters"],
            "resourceNames": [cluster.name],
            "verbs": ["get", "patch"],
        },
    ]
    if RESIZE_IN_PLACE in cluster.annotations:
        rules.append({"apiGroups": [""], "resources": ["pods/resize"], "verbs": ["patch"]})
    account = {"name": cluster.autoscaler_service_account, "namespace": cluster.namespace}
    grant = [
        new(f"{_RBAC}/v1", "Role", rules=rules),
        new(
            f"{_RBAC}/v1",
            "RoleBinding",
            roleRef={"apiGroup": _RBAC, "kind": "Role", "name": cluster.rbac_name},
            subjects=[{"kind": "ServiceAccount", **account}],
        ),
    ]
    if cluster.head.pod_spec.get("serviceAccountName"):
        return grant
    return [new("v1", "ServiceAccount"), *grant]
