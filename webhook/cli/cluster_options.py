"""The options that choose a cluster. Offline commands import these, so the client is elsewhere."""

from pathlib import Path

import click

from webhook.cli.options import Command

namespace_option = click.option(
    "-n", "--namespace", metavar="NAME", help="The namespace, over the context's."
)


def cluster_options(command: Command) -> Command:
    """Passes on `kubeconfig` and `context`."""
    context = click.option("--context", metavar="NAME", help="The context, over the current one.")
    kubeconfig = click.option(
        "--kubeconfig",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="The kubeconfig, over $KUBECONFIG and ~/.kube/config.",
    )
    return kubeconfig(context(command))


def answer_options(command: Command) -> Command:
    """For `why` and `doctor`: the above, `namespace`, `policy_file` and `format_name`."""
    policy = click.option(
        "--policy",
        "policy_file",
        type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
        help="The policy, over the installed one.",
    )
    formats = click.option(
        "--format",
        "format_name",
        type=click.Choice(["text", "json"]),
        default="text",
        show_default=True,
    )
    return cluster_options(namespace_option(policy(formats(command))))
