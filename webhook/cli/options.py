"""The options by which five commands are given a policy."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from webhook.policy.kuberay import NEWEST, version_fault
from webhook.schedulers import SCHEDULERS

Command = Callable[..., Any]


def policy_options(command: Command) -> Command:
    """Passes on `policy_file` and `batch_scheduler`."""

    @click.option(
        "--policy",
        "policy_file",
        type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
        help="The admin's policy.",
    )
    @click.option(
        "--batch-scheduler",
        type=click.Choice(list(SCHEDULERS)),
        help="The default scheduler, over the policy's.",
    )
    @click.option(
        "--enable-batch-scheduler",
        is_flag=True,
        help="Deprecated: the same as --batch-scheduler volcano.",
    )
    @wraps(command)
    def with_policy(enable_batch_scheduler: bool, batch_scheduler: str | None, **rest: Any) -> Any:
        if enable_batch_scheduler:
            if batch_scheduler:
                raise click.UsageError(
                    "--enable-batch-scheduler means --batch-scheduler volcano; pass only the latter"
                )
            batch_scheduler = "volcano"
        return command(batch_scheduler=batch_scheduler, **rest)

    return with_policy


def _known_version(_context: click.Context, _option: click.Parameter, text: str | None) -> str:
    if text and (fault := version_fault(text)):
        raise click.BadParameter(fault)
    return text or ""


kuberay_version_option = click.option(
    "--kuberay-version",
    metavar="VERSION",
    callback=_known_version,
    help=f"The KubeRay to judge by.  [default: the policy's, else the CRDs', else {NEWEST}]",
)
