"""The whole sandbox: a control plane, the CRDs, and raygate registered with it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from webhook.ray.schema.crds import build_crds
from webhook.sandbox import webhooks
from webhook.sandbox.control_plane import ControlPlane
from webhook.sandbox.podgroups import podgroup_crds
from webhook.sandbox.server import Server, start_raygate

# So that a new namespace takes pods, and deleting a cluster or a namespace deletes what is in it.
_CONTROLLERS = "--controllers=serviceaccount,garbagecollector,namespace"


class Sandbox(NamedTuple):
    plane: ControlPlane
    server: Server


@contextmanager
def running_sandbox(flags: Sequence[str]) -> Iterator[Sandbox]:
    """`flags` go to `raygate serve`."""
    with ControlPlane() as plane:
        plane.install_crds([*build_crds(), *podgroup_crds()])
        plane.start_component("kube-controller-manager", _CONTROLLERS)
        server = start_raygate(plane, flags)
        webhooks.register(plane, server)
        yield Sandbox(plane, server)
