"""KubeRay's feature gates, as far as the policy and KubeRay 1.7's defaults tell them."""

from typing import NamedTuple

from webhook.ray.views import Resource

KUBERAY = "ray.io/kuberay-operator"
MULTIKUEUE = "kueue.x-k8s.io/multikueue"

_ON_BY_DEFAULT = frozenset(
    {
        "RayClusterStatusConditions",
        "RayJobDeletionPolicy",
        "RayMultiHostIndexing",
        "RayServiceIncrementalUpgrade",
    }
)


class Gate(NamedTuple):
    enabled: bool
    certain: bool


def feature_gate(resource: Resource, name: str) -> Gate:
    stated = resource.settings.kuberay.feature_gates.get(name)
    if stated is None:
        return Gate(name in _ON_BY_DEFAULT, certain=False)
    # MultiKueue hands the object to the operator of another cluster, whose gates may differ.
    return Gate(stated, certain=resource.spec.get("managedBy") != MULTIKUEUE)
