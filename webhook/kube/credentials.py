"""Who we are to the API server. The `kubernetes` package is slow to import, so it waits."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

from webhook.kube.errors import CredentialsError

_POD_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")


def in_cluster() -> bool:
    """Whether this process is in a pod that has a service account's credentials."""
    return bool(os.environ.get("KUBERNETES_SERVICE_HOST")) and _POD_NAMESPACE.exists()


def load_credentials(kubeconfig: Path | None) -> tuple[Any, str]:
    """A `kubernetes` Configuration and our namespace, from the file or else from the pod."""
    config = import_module("kubernetes.config")
    configuration = import_module("kubernetes.client").Configuration()
    try:
        if kubeconfig is None:
            config.load_incluster_config(configuration)
            return configuration, _POD_NAMESPACE.read_text().strip()
        kubeconfig.stat()  # The loader would report a missing file as an empty one.
        config.load_kube_config(str(kubeconfig), None, configuration, persist_config=False)
        _, current = config.list_kube_config_contexts(str(kubeconfig))
        return configuration, current["context"].get("namespace") or "default"
    except Exception as error:  # The loader lets whatever a malformed file causes escape.
        source = kubeconfig or "the pod's service account"
        raise CredentialsError(f"cannot load credentials from {source}: {error}") from error
