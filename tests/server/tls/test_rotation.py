import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.x509.verification import PolicyBuilder, Store

from webhook.server.tls import pki
from webhook.server.tls.rotation import Certificates, advance

HOST = "raygate.raygate-system.svc"
HOSTS = {HOST, "127.0.0.1"}
START = datetime(2030, 1, 1, tzinfo=UTC)


def after(days):
    return START + timedelta(days=days)


def verify(served, published, now):
    """As a strict TLS client would, and without our own `serves`."""
    store = Store(x509.load_pem_x509_certificates(published.bundle))
    verifier = PolicyBuilder().store(store).time(now).build_server_verifier(x509.DNSName(HOST))
    verifier.verify(served.serving.certificate, [])


@pytest.fixture
def fresh():
    return Certificates.create(HOSTS, START)


def test_a_new_certificate_suits_a_client_whose_clock_is_behind(fresh):
    verify(fresh, fresh, START - timedelta(minutes=59))


def test_nothing_changes_before_the_last_third(fresh):
    assert advance(fresh, HOSTS, after(240), settled=True) == fresh


def test_the_serving_certificate_is_renewed_under_the_same_authority(fresh):
    renewed = advance(fresh, HOSTS, after(244), settled=False)
    assert renewed.bundle == fresh.bundle
    verify(renewed, fresh, after(600))


def test_a_new_host_gets_a_certificate_at_once(fresh):
    wider = advance(fresh, {*HOSTS, "::1"}, START, settled=False)
    assert pki.covers(wider.serving.certificate, ["::1", HOST])
    assert not pki.covers(fresh.serving.certificate, ["::1"])


def test_an_authority_changes_in_three_steps_that_each_wait(fresh):
    now = after(2500)
    state, seen = fresh.with_new_serving(HOSTS, now), []
    for _ in range(3):
        state = advance(state, HOSTS, now, settled=True)
        assert advance(state, HOSTS, now, settled=False) == state
        from_new = pki.is_issued_by(state.serving.certificate, state.authority.certificate)
        seen.append((len(state.trusted), from_new))
    assert seen == [(2, False), (2, True), (1, True)]
    assert state.authority != fresh.authority


@pytest.mark.parametrize("seed", range(3))
def test_for_thirty_years_a_replica_or_api_server_one_step_behind_still_connects(fresh, seed):
    chance, state, now, authorities = random.Random(seed), fresh, START, set()
    while now < after(30 * 365):
        now += timedelta(days=chance.uniform(0, 30))
        previous, state = state, advance(state, HOSTS, now, settled=chance.random() < 0.7)
        for served, published in [(state, state), (previous, state), (state, previous)]:
            verify(served, published, now)
        authorities.add(state.authority.certificate)
    assert len(authorities) == 5


@pytest.mark.parametrize("days", [400, 4000])
def test_after_a_long_sleep_one_step_restores_service(fresh, days):
    woken = advance(fresh, HOSTS, after(days), settled=False)
    verify(woken, woken, after(days))


def test_files_round_trip(fresh):
    changing = fresh.with_new_authority(START)
    assert Certificates.from_files(changing.files()) == changing


@pytest.mark.parametrize("name", ["ca.crt", "ca.key", "tls.crt", "tls.key"])
def test_a_missing_cut_or_foreign_file_makes_the_set_unusable(fresh, name):
    files, foreign = fresh.files(), Certificates.create(HOSTS, START).files()
    assert Certificates.from_files(files | {name: files[name][:100]}) is None
    assert Certificates.from_files(files | {name: foreign[name]}) is None
    del files[name]
    assert Certificates.from_files(files) is None


def test_a_serving_certificate_from_a_stranger_is_replaced(fresh):
    mixed = replace(fresh, serving=Certificates.create(HOSTS, START).serving)
    assert not mixed.is_trusted_by(fresh.bundle)
    verify(advance(mixed, HOSTS, START, settled=False), fresh, START)
