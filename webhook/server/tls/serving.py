"""The certificate that new connections get, replaceable while the server runs."""

import logging
import ssl
import tempfile
from datetime import UTC, datetime

from cryptography import x509

from webhook.server import metrics

log = logging.getLogger(__name__)


class ServingCertificate:
    def __init__(self) -> None:
        self._pem = b""
        self._expiry: datetime | None = None
        # Loading a bad pair into a live context breaks it, so each pair gets a context of its own
        # and the listener's hands every handshake over.
        self.listener_context = self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.listener_context.sni_callback = self._hand_over

    @property
    def valid(self) -> bool:
        return self._expiry is not None and datetime.now(UTC) < self._expiry

    def load(self, certificate_pem: bytes, key_pem: bytes) -> None:
        """Serve this pair from now on. Raises ValueError, and keeps the last, if it is unusable."""
        pem = certificate_pem + b"\n" + key_pem
        if pem == self._pem:
            return
        context = _context_for(pem)
        expiry = x509.load_pem_x509_certificate(certificate_pem).not_valid_after_utc
        self._pem, self._context, self._expiry = pem, context, expiry
        metrics.CERTIFICATE_EXPIRY.set(expiry.timestamp())
        log.info("loaded the serving certificate", extra={"expires": expiry.isoformat()})

    def _hand_over(self, connection: ssl.SSLObject | ssl.SSLSocket, *_: object) -> None:
        connection.context = self._context


def _context_for(pem: bytes) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.NamedTemporaryFile(buffering=0) as file:  # `ssl` reads keys only from files
        file.write(pem)
        try:
            context.load_cert_chain(file.name, password="")
        except ssl.SSLError as error:
            raise ValueError("tls.crt and tls.key are not a PEM certificate and its key") from error
    return context
