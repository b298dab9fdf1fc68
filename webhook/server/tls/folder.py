"""Certificates in a folder: a mounted Secret, or development ones."""

import os
from collections.abc import Collection
from datetime import UTC, datetime
from pathlib import Path

from webhook.server.tls.rotation import Certificates
from webhook.server.tls.serving import ServingCertificate

LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")
DEVELOPMENT_FILES = ("ca.crt", "tls.crt", "tls.key")


class FolderSource:
    """Serves `tls.crt` and `tls.key`. Whoever wrote them sees to it that they are trusted."""

    trusted = True

    def __init__(self, folder: Path, certificate: ServingCertificate) -> None:
        self._folder = folder
        self._certificate = certificate

    def refresh(self) -> None:
        self._certificate.load(
            (self._folder / "tls.crt").read_bytes(), (self._folder / "tls.key").read_bytes()
        )


def write_development_certificates(folder: Path, hosts: Collection[str] = ()) -> None:
    """The authority's key is thrown away, so trusting `ca.crt` trusts this one certificate."""
    files = Certificates.create({*LOCAL_HOSTS, *hosts}, datetime.now(UTC)).files()
    folder.mkdir(parents=True, exist_ok=True)
    for name in DEVELOPMENT_FILES:
        path = folder / name
        path.unlink(missing_ok=True)
        mode = 0o600 if path.suffix == ".key" else 0o644
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(files[name])
