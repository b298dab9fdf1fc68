"""A real API server that calls a real `raygate serve` over TLS on loopback.

    with running_gate(policy={"scheduler": {"default": "volcano"}}, reconcile="companion") as gate:
        gate.kubectl("create", "-f", "-", stdin=cluster, check=False).stderr
        gate.create(cluster, namespace, dry_run=True)  # quicker; raises RequestError on a denial
        gate.set_policy({"mode": "warn"})              # in force on return
        gate.metric("raygate_reviews_total", route="/validate", outcome="denied")

tests/e2e/conftest.py has the usual ones as fixtures. `gate.plane` is the ControlPlane.
"""

from contextlib import contextmanager

from tests.support.eventually import eventually
from tests.support.programs import require_control_plane
from tests.support.served import MountedPolicy, keep_alive, log_entries, metric
from webhook.k8s.kinds import Kind
from webhook.ray.schema.crds import build_crds
from webhook.sandbox import webhooks
from webhook.sandbox.control_plane import ControlPlane
from webhook.sandbox.server import start_raygate


@contextmanager
def running_gate(policy=None, reconcile="off", crds=None, flags=(), api_server_flags=()):
    """`policy` is a Policy's spec. `crds` defaults to ours: see also `kuberay_crds()` and
    `webhook.sandbox.podgroups.podgroup_crds()`. `flags` go to `raygate serve`."""
    require_control_plane()
    with ControlPlane(api_server_flags) as plane:
        plane.install_crds(build_crds() if crds is None else crds)
        with keep_alive(plane) as api:
            yield Gate(plane, api, policy, [f"--reconcile={reconcile}", *flags])


class Gate:
    def __init__(self, plane, api, policy, flags):
        self.api = api
        self.plane = plane
        self.kubectl = plane.kubectl
        self.policy = MountedPolicy(plane.folder / "policy", policy)
        self._flags = [f"--policy={self.policy.file}", *flags]
        self.server = start_raygate(plane, self._flags)
        webhooks.register(plane, self.server)

    def unregister(self):
        kinds = "mutatingwebhookconfiguration,validatingwebhookconfiguration"
        self.kubectl("delete", kinds, "raygate")

    @contextmanager
    def bypassed(self):
        """As it was before raygate was installed."""
        self.unregister()
        webhooks.wait_until_in_force(self.plane)
        yield
        webhooks.register(self.plane, self.server)

    @contextmanager
    def stopped(self):
        """Bypassed, and with no server: a new one starts afterwards."""
        with self.bypassed():
            self.server.process.popen.terminate()
            self.server.process.popen.wait()
            yield
            self.server = start_raygate(self.plane, self._flags)

    def create(self, obj, namespace="default", dry_run=False):
        """The object as the API server stores it."""
        query = "?dryRun=All" if dry_run else ""
        return self.plane.request("POST", Kind.of(obj).path(namespace) + query, obj)

    def get(self, obj):
        return self.plane.request("GET", _path(obj))

    def list(self, kind, namespace):
        return self.plane.request("GET", kind.path(namespace))["items"]

    def delete(self, obj):
        return self.plane.request("DELETE", _path(obj))

    def patch(self, obj, changes):
        """A JSON merge patch."""
        return self.plane.request("PATCH", _path(obj), changes, "application/merge-patch+json")

    def set_policy(self, spec):
        if (spec or {}) == self.policy.spec:
            return
        before = self._reloads()
        self.policy.write(spec)
        eventually(lambda: self._reloads() > before)
        assert self.metric("raygate_policy_last_reload_successful"), self.log()[-1]

    def metric(self, name, **labels):
        return metric(self.server, name, **labels)

    def log(self):
        return log_entries(self.server)

    def _reloads(self):
        return self.metric("raygate_policy_reloads_total")


def _path(obj):
    return Kind.of(obj).path(obj["metadata"]["namespace"], obj["metadata"]["name"])
