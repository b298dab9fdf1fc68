"""A real client whose watches can be made to fall behind."""

import threading
from contextlib import contextmanager

from webhook.kube.client import Client


class LaggingClient(Client):
    def __init__(self, *args):
        super().__init__(*args)
        self._flowing = {}

    @contextmanager
    def holding_back(self, kind):
        """Watch events of this kind are delivered only after the block."""
        self._flowing[kind] = threading.Event()
        try:
            yield
        finally:
            self._flowing.pop(kind).set()

    def watch(self, kind, since, query=None):
        return _HeldWatch(super().watch(kind, since, query), lambda: self._flowing.get(kind))


class _HeldWatch:
    def __init__(self, watch, gate):
        self._watch, self._gate = watch, gate
        self.interrupt = watch.interrupt

    def __iter__(self):
        for event in self._watch:
            if gate := self._gate():
                gate.wait()
            yield event
