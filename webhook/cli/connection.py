"""Connects a command to the cluster that kubectl would talk to."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from webhook.cli.policy_file import policy_or_exit
from webhook.cli.terminal import Screen, printable
from webhook.k8s.names import is_dns_label
from webhook.kube.client import Client
from webhook.kube.credentials import load_user_credentials
from webhook.kube.errors import ApiError, CredentialsError
from webhook.live.installed import find_installed, namespace_labels, ray_crds
from webhook.live.reader import Reader
from webhook.policy import Policy, Settings
from webhook.policy.kuberay import Versions
from webhook.ray.schema.installed import installed_version

_UNAUTHORISED = 401
_CLEAR_LINE = "\r\x1b[K"


class CannotTellError(click.ClickException):
    exit_code = 2

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


@contextmanager
def connected(
    kubeconfig: Path | None, context: str | None, namespace: str | None = None
) -> Iterator[Reader]:
    """Print results after the block: leaving it clears the progress line and names what was
    skipped. A cluster that cannot be asked ends the command with exit code 2."""
    if namespace and not is_dns_label(namespace):
        raise click.BadParameter("no namespace can have that name", param_hint="--namespace")
    try:
        configuration, own_namespace = load_user_credentials(kubeconfig, context)
    except CredentialsError as error:
        raise CannotTellError(str(error)) from error
    reader = Reader(Client(configuration, namespace or own_namespace), _show_progress)
    try:
        yield reader
    except ApiError as error:
        advice = "; log in again" if error.status == _UNAUTHORISED else ""
        raise CannotTellError(f"{configuration.host}: {error}{advice}") from error
    finally:
        reader.client.close()
        _show_progress("")
        if reader.skipped:
            note(f"Skipped, since you may not: {'; '.join(reader.skipped)}.")


def policy_in_force(reader: Reader, file: Path | None) -> Policy:
    """The file's, else the installed one, else the default; for this cluster's versions."""
    policy = policy_or_exit(file) if file else _installed_policy(reader)
    kuberay, kubernetes = installed_version(ray_crds(reader)), reader.client.kubernetes_version()
    return policy.overridden(versions=Versions(installed=kuberay, kubernetes=kubernetes))


def _installed_policy(reader: Reader) -> Policy:
    installed = find_installed(reader)
    if installed.policy is None:
        cause = f"is not valid ({installed.policy_fault})" if installed.policy_fault else ""
        note(f"Using the default policy: the installed one {cause or 'could not be read'}.")
    return installed.policy or Policy()


def settings_in(reader: Reader, policy: Policy, namespace: str) -> Settings:
    labels = namespace_labels(reader, namespace) if policy.matches_labels else None
    return policy.for_namespace(namespace, labels)


def note(text: str) -> None:
    _show_progress("")
    screen = Screen(sys.stderr)
    screen.write(screen.paragraph(text))


def _show_progress(text: str) -> None:
    if sys.stderr.isatty():
        click.echo(_CLEAR_LINE + text, err=True, nl=False)
