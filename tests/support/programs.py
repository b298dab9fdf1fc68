"""Kubernetes programs for tests."""

import os

import pytest

from webhook.sandbox import binaries


def require(*names):
    """The programs' paths. Where one cannot be had the test skips, or fails under CI=true."""
    try:
        return binaries.ensure(*names)
    except binaries.BinariesUnavailableError as error:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(str(error))


def require_control_plane():
    require("etcd", "kube-apiserver", "kubectl")
