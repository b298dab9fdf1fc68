"""Running a program where it can reach nothing, and can leave no process behind."""

import subprocess

import pytest

_UNSHARE = [
    "unshare",
    "--map-root-user",
    "--net",
    "--mount-proc",
    "--pid",
    "--fork",
    "--kill-child",
]
_TRIAL = (
    "ip link add name b0 type bridge && ip link add name v0 type veth peer name v1"
    " && mount -t tmpfs tmpfs /run && nsenter --net=/proc/self/ns/net true"
)


def isolated(*command):
    """The command line that does so. Skips the test where that is not possible."""
    try:
        trial = subprocess.run([*_UNSHARE, "sh", "-c", _TRIAL], capture_output=True, text=True)
    except FileNotFoundError:
        pytest.skip("cannot make a network namespace: there is no `unshare`")
    if trial.returncode:
        pytest.skip(f"cannot make a network namespace: {trial.stderr.strip()}")
    return [*_UNSHARE, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *command]
