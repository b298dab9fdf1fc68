import ssl
import stat

import pytest
from click.testing import CliRunner
from cryptography import x509

from tests.support.eventually import eventually
from tests.support.served import connect, metric, mount, presented_certificate
from webhook.cli.commands.certs import certs
from webhook.server.tls import pki
from webhook.server.tls.folder import write_development_certificates


def development_files(folder):
    write_development_certificates(folder)
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_certificates_reload_live_and_a_half_written_pair_keeps_the_last(start_server, tmp_path):
    old, new = development_files(tmp_path / "old"), development_files(tmp_path / "new")
    mount(tmp_path / "tls", old)
    server = start_server(certs=tmp_path / "tls")
    first = presented_certificate(server)
    expiry = metric(server, "raygate_certificate_expiry_timestamp_seconds")
    assert expiry == first.not_valid_after_utc.timestamp()

    for damage in (
        {"tls.crt": new["tls.crt"]},
        {"tls.key": b""},
        {"tls.crt": old["tls.crt"][:200]},
    ):
        mount(tmp_path / "tls", old | damage)
        errors = metric(server, "raygate_certificate_errors_total")
        eventually(lambda n=errors: metric(server, "raygate_certificate_errors_total") > n + 1)
        assert presented_certificate(server) == first
        assert server.is_ready()

    with connect(server) as earlier:
        earlier.connect()
        mount(tmp_path / "tls", new)
        eventually(server.is_ready)  # to a client that trusts only the new CA
        earlier.request("GET", "/healthz")
        assert earlier.getresponse().status == 200
    with pytest.raises(ssl.SSLCertVerificationError):
        presented_certificate(server, old["ca.crt"].decode())


def test_certs_writes_a_private_key_and_no_key_of_the_ca(tmp_path):
    result = CliRunner().invoke(
        certs, [f"--cert-dir={tmp_path}", "--host=a.test", "--host=10.0.0.1"]
    )
    assert result.output.split() == [str(tmp_path / n) for n in ("ca.crt", "tls.crt", "tls.key")]
    assert len(list(tmp_path.iterdir())) == 3
    assert stat.S_IMODE((tmp_path / "tls.key").stat().st_mode) == 0o600
    leaf = x509.load_pem_x509_certificate((tmp_path / "tls.crt").read_bytes())
    assert pki.covers(leaf, ["a.test", "10.0.0.1", "localhost", "127.0.0.1", "::1"])


def test_certs_replaces_files_only_when_forced(tmp_path):
    (tmp_path / "tls.key").write_text("mine")
    refusal = CliRunner().invoke(certs, [f"--cert-dir={tmp_path}"])
    assert (refusal.exit_code, (tmp_path / "tls.key").read_text()) == (2, "mine")
    assert "--force" in refusal.output
    assert CliRunner().invoke(certs, [f"--cert-dir={tmp_path}", "--force"]).exit_code == 0
    assert "PRIVATE KEY" in (tmp_path / "tls.key").read_text()


@pytest.mark.parametrize("host", ["", "https://a.test", "a.test:9443", "a.test,b.test", "größe"])
def test_certs_refuses_what_is_not_a_host(tmp_path, host):
    result = CliRunner().invoke(certs, [f"--cert-dir={tmp_path}", f"--host={host}"])
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert "is not a DNS name or an IP address" in result.output
