"""Dynamic Resource Allocation: devices that a driver offers by class, and that no node lists."""

from collections.abc import Iterator

from webhook.base.objects import Obj, as_list, dig
from webhook.k8s.kinds import DEVICE_CLASS, RESOURCE_CLAIM_TEMPLATE
from webhook.k8s.quantity import UNIT
from webhook.k8s.snapshot import Snapshot

DEVICE_CLASS_RESOURCE = "deviceclass.resource.kubernetes.io/"
"""A container that asks for this, with the name of a DeviceClass after it, gets a claim too."""

# A class picks its devices with expressions over what drivers publish, which we do not evaluate.
_ENOUGH = 2**20 * UNIT


def classes_asked_by(claim: Obj) -> Iterator[str]:
    """The DeviceClasses that a ResourceClaim or its template names, in any version of the API."""
    is_template = claim["kind"] == RESOURCE_CLAIM_TEMPLATE.name
    spec = dig(claim, "spec", "spec") if is_template else claim.get("spec")
    for request in as_list(dig(spec, "devices", "requests")):
        for each in (request, dig(request, "exactly"), *as_list(dig(request, "firstAvailable"))):
            if isinstance(name := dig(each, "deviceClassName"), str) and name:
                yield name


def offer_class_resources(snapshot: Snapshot) -> None:
    """Lets any node supply a resource that a DeviceClass stands for, unless it lists its own."""
    for each in snapshot.all(DEVICE_CLASS):
        own = dig(each, "spec", "extendedResourceName")
        for name in filter(None, (own, DEVICE_CLASS_RESOURCE + each["metadata"]["name"])):
            for node in snapshot.nodes or ():
                node.allocatable[name] = node.allocatable.get(name) or _ENOUGH
