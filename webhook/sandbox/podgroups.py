"""Stand-ins for the schedulers' PodGroup CRDs: the real names, with open schemas."""

from webhook.base.objects import Obj
from webhook.k8s.kinds import Kind
from webhook.schedulers import COMPANION_KINDS


def podgroup_crds() -> list[Obj]:
    return [open_crd(Kind(*kind)) for kind in COMPANION_KINDS]


def open_crd(kind: Kind) -> Obj:
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    version = {"name": kind.api_version.split("/")[1], "served": True, "storage": True}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": str(kind),
            "annotations": {"api-approved.kubernetes.io": "unapproved, a stand-in"},
        },
        "spec": {
            "group": kind.group,
            "scope": "Namespaced",
            "names": {"kind": kind.name, "plural": kind.plural},
            "versions": [{**version, "schema": {"openAPIV3Schema": schema}}],
        },
    }
