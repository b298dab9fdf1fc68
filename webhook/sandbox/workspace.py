"""A temporary folder and the processes that work in it, gone however their owner ends."""

import random
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from webhook.sandbox import SandboxError

LOOPBACK = "127.0.0.1"

# Its input closes when the owner dies, even of SIGKILL. It leads the children's process group.
_JANITOR = 'read -r _; rm -rf -- "$1"; kill -s KILL 0'

# Below the kernel's ephemeral range, so no outgoing connection takes a port across a restart.
_PORTS = range(10_000, 32_000)


def free_port() -> int:
    while True:
        port = random.SystemRandom().choice(_PORTS)
        with socket.socket() as probe, suppress(OSError):
            probe.bind((LOOPBACK, port))
            return port


@dataclass(frozen=True)
class Process:
    name: str
    popen: subprocess.Popen[bytes]
    log_file: Path

    def log(self) -> str:
        return self.log_file.read_text(errors="replace")

    def wait_until(self, ready: Callable[[], object], timeout: float = 120) -> None:
        """Block until `ready()`; if the process exits or is too slow, fail with its last words."""
        deadline = time.monotonic() + timeout
        while not ready():
            exited = self.popen.poll() is not None
            if exited or time.monotonic() > deadline:
                raise self.failure("exited" if exited else f"was not ready after {timeout:g} s")
            time.sleep(0.05)

    def failure(self, what: str) -> SandboxError:
        last_words = "\n".join(self.log().splitlines()[-15:])
        return SandboxError(f"{self.name} {what}:\n{last_words}")

    def kill(self) -> None:
        self.popen.kill()
        self.popen.wait()


class Workspace:
    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="raygate-sandbox-"))
        self._processes: list[Process] = []
        self._janitor = subprocess.Popen(
            ["/bin/sh", "-c", _JANITOR, "janitor", self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )

    def start(
        self, name: str, command: Sequence[str | Path], env: Mapping[str, str] | None = None
    ) -> Process:
        log_file = self.folder / f"{name}-{len(self._processes)}.log"
        with log_file.open("wb") as log:
            popen = subprocess.Popen(
                command,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=self._janitor.pid,
            )
        process = Process(name, popen, log_file)
        self._processes.append(process)
        return process

    def supervise(self) -> NoReturn:
        """Block for as long as every process runs."""
        while True:
            for process in self._processes:
                if process.popen.poll() is not None:
                    raise process.failure("exited")
            time.sleep(0.2)

    def close(self) -> None:
        for process in reversed(self._processes):
            process.kill()
        shutil.rmtree(self.folder, ignore_errors=True)
        self._janitor.communicate()
