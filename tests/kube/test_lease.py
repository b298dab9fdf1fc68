import secrets
import time
from contextlib import ExitStack

import pytest

from tests.support.eventually import eventually
from webhook.k8s.kinds import LEASE
from webhook.kube.client import Client
from webhook.kube.errors import UnreachableError
from webhook.kube.lease import Lease


class CanBeCutOff(Client):
    cut_off = False

    def get(self, *args, **kwargs):
        if self.cut_off:
            raise UnreachableError("cut off")
        return super().get(*args, **kwargs)


@pytest.fixture
def name():
    return f"lease-{secrets.token_hex(4)}"


@pytest.fixture
def compete(control_plane, name):
    def compete(duration=2):
        client = CanBeCutOff.connect(control_plane.kubeconfig)
        lease = Lease(client, name, duration)
        lease.start()
        stack.callback(lease.stop)
        return client, lease

    with ExitStack() as stack:
        yield compete


def test_a_holder_that_is_cut_off_steps_down_before_another_takes_over(compete, name):
    first_client, first = compete()
    eventually(lambda: first.held)
    client, second = compete()
    first_client.cut_off = True
    eventually(lambda: second.held)
    assert not first.held
    spec = client.get(LEASE, "default", name)["spec"]
    assert (spec["holderIdentity"], spec["leaseTransitions"]) == (second.identity, 1)


def test_a_renewed_lease_is_not_taken(compete):
    _, first = compete(duration=3)
    eventually(lambda: first.held)
    _, second = compete()
    time.sleep(3.5)
    assert (first.held, second.held) == (True, False)


def test_a_stopped_holder_hands_over_without_the_wait(compete):
    _, first = compete(duration=600)
    eventually(lambda: first.held)
    _, second = compete()
    first.stop()
    eventually(lambda: second.held)
    assert not first.held


def test_deleting_the_lease_does_not_make_two_holders(compete, name):
    client, first = compete(duration=600)
    eventually(lambda: first.held)
    _, second = compete()
    time.sleep(1)
    client.delete(client.get(LEASE, "default", name))
    time.sleep(1)
    assert (first.held, second.held) == (True, False)
