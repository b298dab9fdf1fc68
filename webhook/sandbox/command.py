"""Running the user's command in the sandbox, and ending when asked to."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from types import FrameType

_STOP_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)
_KEYBOARD_SIGNALS = (signal.SIGINT, signal.SIGQUIT)


def unwind_on_signals() -> None:
    """From now on a signal runs every `finally`, and the exit code names it as a shell's would."""
    _on_stop_signals(lambda number, _: sys.exit(128 + number))


def run_command(command: Sequence[str], env: Mapping[str, str]) -> int:
    """The command's exit code. Signals go to it, so it can clean up while the cluster is up."""
    child = subprocess.Popen(command, env=env)

    def forward(number: int, _: FrameType | None) -> None:
        if number not in _KEYBOARD_SIGNALS or not _has_keyboard():  # else it has its own copy
            child.send_signal(number)

    _on_stop_signals(forward)
    code = child.wait()
    return code if code >= 0 else 128 - code


def _on_stop_signals(handler: Callable[[int, FrameType | None], None]) -> None:
    for number in _STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, handler)


def _has_keyboard() -> bool:
    try:
        with open(os.ctermid(), "rb", buffering=0) as terminal:  # noqa: PTH123
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
