"""Stand-ins for the schedulers' PodGroup CRDs: the real names, with open schemas."""

from webhook.kube.kinds import Kind

KOORDINATOR = Kind("scheduling.sigs.k8s.io/v1alpha1", "PodGroup")
VOLCANO = Kind("scheduling.volcano.sh/v1beta1", "PodGroup")
COSCHEDULING = Kind("scheduling.x-k8s.io/v1alpha1", "PodGroup")


def open_crd(kind):
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    version = {"name": kind.api_version.split("/")[1], "served": True, "storage": True}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": str(kind),
            "annotations": {"api-approved.kubernetes.io": "unapproved, for tests"},
        },
        "spec": {
            "group": kind.group,
            "scope": "Namespaced",
            "names": {"kind": kind.name, "plural": kind.plural},
            "versions": [{**version, "schema": {"openAPIV3Schema": schema}}],
        },
    }
