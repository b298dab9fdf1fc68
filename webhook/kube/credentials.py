"""Who we are to the API server. The `kubernetes` package is slow to import, so it waits."""

import os
from contextlib import suppress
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
    try:
        if kubeconfig is None:
            configuration = import_module("kubernetes.client").Configuration()
            import_module("kubernetes.config").load_incluster_config(configuration)
            return configuration, _POD_NAMESPACE.read_text().strip()
        kubeconfig.stat()  # The loader would report a missing file as an empty one.
        return _from_files(str(kubeconfig), None)
    except Exception as error:  # The loader lets whatever a malformed file causes escape.
        source = kubeconfig or "the pod's service account"
        raise CredentialsError(f"cannot load credentials from {source}: {error}") from error


def load_user_credentials(kubeconfig: Path | None, context: str | None) -> tuple[Any, str]:
    """The same, from where kubectl looks: the file, `$KUBECONFIG`, `~/.kube/config`, the pod."""
    listed = os.environ.get("KUBECONFIG") or str(Path.home() / ".kube" / "config")
    wanted = [kubeconfig] if kubeconfig else [Path(each) for each in listed.split(os.pathsep)]
    files = [file for file in wanted if file.is_file() and file.stat().st_size]
    if not files:
        if in_cluster() and not (kubeconfig or context):
            return load_credentials(None)
        raise CredentialsError(f"there is no kubeconfig at {kubeconfig or listed}")
    source = os.pathsep.join(map(str, files))
    try:
        return _from_files(source, context)
    except Exception as error:  # As above.
        raise CredentialsError(f"cannot load credentials from {source}: {error}") from error


def _from_files(source: str, context: str | None) -> tuple[Any, str]:
    kube_config = import_module("kubernetes.config.kube_config")
    merger = kube_config.KubeConfigMerger(source)
    # The package takes the last file's current context, and kubectl the first's.
    current = (each.get("current-context") for each in merger.config_files.values())
    context = context or next(filter(None, current), None)
    names = [each["name"] for each in merger.config["contexts"].value]
    if context not in names:
        fault = f"there is no context {context}" if context else "no context is current"
        raise CredentialsError(f"{fault}; it has {', '.join(names) or 'none'}")
    loader = kube_config.KubeConfigLoader(merger.config, context, config_base_path=None)
    configuration = import_module("kubernetes.client").Configuration()
    loader.load_and_set(configuration)
    chosen = loader.current_context["context"]
    user = merger.config["users"].get_with_name(chosen.get("user"), safe=True)
    # The package only logs a plugin's failure, and would go on as nobody.
    if user and "exec" in user["user"] and not (configuration.api_key or configuration.cert_file):
        raise CredentialsError(f"{user['user']['exec']['command']} gave no credentials")
    if user and "tokenFile" in user["user"]:
        _follow_token(configuration, Path(user.path).parent / user["user"]["tokenFile"])
    return configuration, chosen.get("namespace") or "default"


def _follow_token(configuration: Any, file: Path) -> None:
    """The package reads the file once, and the kubelet replaces it every hour."""

    def reread(each: Any) -> None:
        with suppress(OSError):  # The last token serves while the file is being replaced.
            if token := file.read_text().strip():
                each.api_key["BearerToken"] = f"Bearer {token}"

    configuration.refresh_api_key_hook = reread
