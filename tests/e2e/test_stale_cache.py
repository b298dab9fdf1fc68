"""A replica that has lost its watch gives no answer from what it last saw."""

import pytest

from tests.support.builders import manifest
from tests.support.eventually import eventually
from tests.support.gate import running_gate
from tests.support.reviews import pod_of
from tests.support.served import metric
from webhook.sandbox import webhooks
from webhook.sandbox.control_plane import RequestError
from webhook.sandbox.server import RAYGATE, Server

ROLE = "/apis/rbac.authorization.k8s.io/v1/clusterroles/reader"


def scheduled_by(name):
    return {"metadata": {"labels": {"ray.io/scheduler-name": name}}}


def test_without_a_watch_it_looks_up_live_and_without_that_it_fails_the_review():
    with running_gate() as gate:
        plane = gate.plane

        def grant(*verbs):
            rule = {"apiGroups": ["", "ray.io"], "resources": ["*"], "verbs": verbs}
            plane.request("PUT", ROLE, {"metadata": {"name": "reader"}, "rules": [rule]})

        def is_stale():
            return metric(server, "raygate_cache_stale", resource="rayclusters.ray.io")

        def scheduler_of_a_pod():
            return gate.create(pod_of(cluster, 0))["spec"]["schedulerName"]

        grant("get", "list", "watch")
        gate.kubectl(
            *"create clusterrolebinding reader --clusterrole=reader".split(),
            "--serviceaccount=default:default",
        )
        flags = [
            f"--kubeconfig={plane.kubeconfig_for('default', 'default')}",
            f"--cert-dir={plane.folder / 'raygate-certs'}",
        ]
        server = Server(plane.workspace, [*RAYGATE, "serve", *flags], gate.server.read_ca)
        server.wait_until_ready()
        gate.unregister()
        webhooks.register(plane, server)
        cluster = gate.create(manifest(**scheduled_by("yunikorn")))
        assert scheduler_of_a_pod() == "yunikorn"
        assert not is_stale()

        grant("get")
        plane.restart_api_server()
        webhooks.wait_until_in_force(plane)
        assert is_stale()
        gate.patch(cluster, {"spec": {"suspend": True}})
        gate.patch(cluster, scheduled_by("koordinator") | {"spec": {"suspend": False}})
        assert scheduler_of_a_pod() == "koord-scheduler"

        grant("create")
        with pytest.raises(RequestError, match="raygate cannot ask the API server"):
            eventually(lambda: not scheduler_of_a_pod())  # A live answer is reused for a second.
        assert server.is_ready()

        grant("get", "list", "watch")
        eventually(lambda: not is_stale())
        assert scheduler_of_a_pod() == "koord-scheduler"
