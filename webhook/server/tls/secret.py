"""Certificates that raygate makes itself, shared through one Secret.

Every replica does all of this, with no leader: each write carries a resourceVersion, and whoever
loses a race takes the winner's certificates on its next round.
"""

import logging
import time
from base64 import b64decode, b64encode
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import urlsplit

from webhook.base.objects import Obj
from webhook.k8s.kinds import SECRET, Kind
from webhook.kube.client import Client
from webhook.kube.errors import ConflictError
from webhook.server import NAME
from webhook.server.tls.rotation import Certificates, advance
from webhook.server.tls.serving import ServingCertificate

log = logging.getLogger(__name__)

CONFIGURATION_KINDS = tuple(
    Kind("admissionregistration.k8s.io/v1", f"{phase}WebhookConfiguration")
    for phase in ("Mutating", "Validating")
)


class SecretSource:
    """`settle_seconds` is how long each step of a change of authority waits for the last."""

    def __init__(
        self,
        client: Client,
        secret_name: str,
        certificate: ServingCertificate,
        settle_seconds: float,
    ) -> None:
        self.trusted = False
        self._client = client
        self._secret_name = secret_name
        self._certificate = certificate
        self._settle_seconds = settle_seconds
        self._last: Certificates | None = None
        self._published_at: float | None = None

    def refresh(self) -> None:
        with suppress(ConflictError):
            # Configurations before the Secret: then the bundle we publish is never older than
            # the one it replaces.
            configurations = self._read_configurations()
            certificates = self._update_secret(self._hosts(configurations))
            if certificates != self._last:
                self._last, self._published_at = certificates, None
            serving = certificates.serving
            self._certificate.load(serving.certificate_pem, serving.key_pem)
            # This stands if publishing fails: during a change the old bundle still serves.
            self.trusted = all(
                certificates.is_trusted_by(b64decode(target.get("caBundle", "")))
                for target in _client_configs(*configurations)
            )
            for configuration in configurations:
                self._publish(configuration, certificates.bundle)
            self._published_at = self._published_at or time.monotonic()
            self.trusted = True

    def _read_configurations(self) -> list[Obj]:
        # Deleting one is the administrator's emergency exit, so a missing one stays missing.
        found = (self._client.find(kind, "", NAME) for kind in CONFIGURATION_KINDS)
        return [configuration for configuration in found if configuration]

    def _hosts(self, configurations: list[Obj]) -> set[str]:
        service = f"{NAME}.{self._client.namespace}.svc"
        return {service, *map(_host_of, _client_configs(*configurations))}

    def _update_secret(self, hosts: set[str]) -> Certificates:
        secret = self._client.find(SECRET, self._client.namespace, self._secret_name)
        data = secret.get("data", {}) if secret else {}
        stored = Certificates.from_files({name: b64decode(text) for name, text in data.items()})
        wanted = self._next(stored, hosts, datetime.now(UTC))
        if wanted != stored:
            self._write(secret, wanted)
        return wanted

    def _next(self, stored: Certificates | None, hosts: set[str], now: datetime) -> Certificates:
        if stored:
            return advance(stored, hosts, now, settled=stored == self._last and self._settled())
        if self._last:  # the Secret was deleted or damaged: an orderly change of authority
            return advance(self._last.with_new_authority(now), hosts, now, settled=False)
        return Certificates.create(hosts, now)

    def _settled(self) -> bool:
        since = self._published_at
        return since is not None and time.monotonic() - since >= self._settle_seconds

    def _write(self, secret: Obj | None, certificates: Certificates) -> None:
        data = {name: b64encode(pem).decode() for name, pem in certificates.files().items()}
        if secret:
            self._client.replace({**secret, "data": data})
        else:
            metadata = {
                "name": self._secret_name,
                "namespace": self._client.namespace,
                "labels": {"app.kubernetes.io/managed-by": "raygate"},
            }
            self._client.create(
                {"apiVersion": "v1", "kind": "Secret", "type": "kubernetes.io/tls"}
                | {"metadata": metadata, "data": data}
            )
        fields = {"secret": self._secret_name, "authorities": len(certificates.trusted)}
        log.info("wrote new certificates", extra=fields)

    def _publish(self, configuration: Obj, bundle: bytes) -> None:
        encoded = b64encode(bundle).decode()
        targets = _client_configs(configuration)
        if all(target.get("caBundle") == encoded for target in targets):
            return
        self._published_at = None
        for target in targets:
            target["caBundle"] = encoded
        self._client.replace(configuration)
        log.info("published the CA bundle", extra={"kind": configuration["kind"]})


def _client_configs(*configurations: Obj) -> list[Obj]:
    return [hook["clientConfig"] for each in configurations for hook in each.get("webhooks", ())]


def _host_of(client_config: Obj) -> str:
    if service := client_config.get("service"):
        return f"{service['name']}.{service['namespace']}.svc"
    return urlsplit(client_config["url"]).hostname or ""
