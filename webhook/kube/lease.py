"""Leader election on a Lease, by the same rules as client-go's."""

import logging
import secrets
import socket
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime

from webhook.base.objects import Obj
from webhook.k8s.kinds import LEASE
from webhook.kube.client import Client
from webhook.kube.errors import ApiError, ConflictError

log = logging.getLogger(__name__)


class Lease:
    """Competes for the Lease `name` in the client's namespace.

    The holder stops calling itself that two thirds of `duration` after its last renewal began.
    The others wait a whole `duration` from when they saw that renewal. Each uses its own
    monotonic clock, so clocks need not agree.
    """

    def __init__(self, client: Client, name: str, duration: int = 15) -> None:
        self.identity = f"{socket.gethostname()}_{secrets.token_hex(4)}"
        self._client = client
        self._name = name
        self._duration = duration
        self._timeout = duration / 3
        self._held_until = 0.0
        self._seen: Obj | None = None
        self._seen_at = 0.0
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="lease", daemon=True)

    @property
    def held(self) -> bool:
        """Ask before each write: this turns false by itself, even if our thread is stuck."""
        return time.monotonic() < self._held_until

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Gives the Lease up, so that another replica need not wait for it to run out."""
        self._stopping.set()
        self._thread.join(self._timeout)

    def _run(self) -> None:
        failing = False
        while not self._stopping.is_set():
            try:
                self._compete()
                failing = False
            except ConflictError:
                pass  # Someone wrote first; the next round shows who.
            except Exception as error:  # If this thread ended, we could never lead again.
                if not failing:
                    log.warning("cannot take or renew Lease %s: %r", self._name, str(error))
                failing = True
            self._stopping.wait(self._duration / 7.5)
        self._release()

    def _compete(self) -> None:
        started = time.monotonic()
        lease = self._read()
        if not self._is_available(lease):
            self._held_until = 0.0
            return
        if lease:
            spec = self._claim(lease["spec"])
            self._client.replace({**lease, "spec": spec}, timeout=self._timeout)
        else:
            metadata = {"name": self._name, "namespace": self._client.namespace}
            lease = {"apiVersion": LEASE.api_version, "kind": LEASE.name, "metadata": metadata}
            self._client.create({**lease, "spec": self._claim({})}, timeout=self._timeout)
        self._held_until = started + self._duration * 2 / 3

    def _read(self) -> Obj | None:
        return self._client.find(LEASE, self._client.namespace, self._name, timeout=self._timeout)

    def _is_available(self, lease: Obj | None) -> bool:
        # Deleting the Lease does not stop its holder, so the last record seen still counts.
        if lease and lease["spec"] != self._seen:
            self._seen, self._seen_at = lease["spec"], time.monotonic()
        if not self._seen or self._seen.get("holderIdentity") in (None, "", self.identity):
            return True
        duration: int = self._seen.get("leaseDurationSeconds", self._duration)
        return time.monotonic() > self._seen_at + duration

    def _claim(self, spec: Obj) -> Obj:
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        claim = {**spec, "renewTime": now, "leaseDurationSeconds": self._duration}
        if spec.get("holderIdentity") != self.identity:
            transitions = spec.get("leaseTransitions", -1) + 1
            claim.update(
                holderIdentity=self.identity, acquireTime=now, leaseTransitions=transitions
            )
        return claim

    def _release(self) -> None:
        was_held, self._held_until = self.held, 0.0
        with suppress(ApiError):  # It will run out instead.
            lease = self._read() if was_held else None
            if lease and lease["spec"].get("holderIdentity") == self.identity:
                lease["spec"]["holderIdentity"] = ""
                self._client.replace(lease, timeout=self._timeout)
