"""The policy in force, following its file."""

import logging
from collections.abc import Callable
from pathlib import Path

from webhook.policy import Policy
from webhook.policy.model import ReconcileMode
from webhook.server import metrics

log = logging.getLogger(__name__)


class LivePolicy:
    """`read` raises on a bad file. `scheduler` and `reconcile` are flags, which outrank it."""

    def __init__(
        self,
        file: Path | None,
        read: Callable[[Path], Policy],
        scheduler: str | None = None,
        reconcile: ReconcileMode | None = None,
    ) -> None:
        self._file = file
        self._read = read
        self._scheduler = scheduler
        self._reconcile_is_flag = reconcile is not None
        self._seen = self._loaded = self._content()
        written = read(file) if file else Policy()
        # Fixed for the life of the process: reviews must assume the loop that really runs.
        self.reconcile: ReconcileMode = reconcile or written.reconcile or "off"
        self.current = self._with_flags(written)
        self.listeners: list[Callable[[], None]] = []
        self._successes = metrics.POLICY_RELOADS.labels("success")
        self._failures = metrics.POLICY_RELOADS.labels("failure")
        metrics.POLICY_CURRENT.set(1)

    def refresh(self) -> None:
        previous, self._seen = self._seen, self._content()
        # A file in the middle of being saved can be a valid, laxer policy: let it come to rest.
        if not self._file or self._seen != previous or self._seen == self._loaded:
            return
        try:
            written: Policy | Exception = self._read(self._file)
        except Exception as error:
            written = error
        if self._content() != self._seen:
            return
        self._loaded = self._seen
        if isinstance(written, Policy):
            self._adopt(written)
        else:
            log.error("keeping the last good policy: %s", written)
            metrics.POLICY_CURRENT.set(0)
            self._failures.inc()

    def _adopt(self, written: Policy) -> None:
        self.current = self._with_flags(written)
        log.info("reloaded the policy", extra={"file": self._file})
        if not self._reconcile_is_flag and (written.reconcile or "off") != self.reconcile:
            log.warning("the loop stays %s until raygate restarts", self.reconcile)
        metrics.POLICY_CURRENT.set(1)
        self._successes.inc()
        for listener in self.listeners:
            listener()

    def _with_flags(self, written: Policy) -> Policy:
        return written.overridden(scheduler=self._scheduler, reconcile=self.reconcile)

    def _content(self) -> bytes | None:
        # By content, not by time or inode: the kubelet swaps a symlink further up the path.
        try:
            return self._file.read_bytes() if self._file else None
        except OSError:
            return None
