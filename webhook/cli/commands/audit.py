"""`raygate audit`."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from webhook.base.wording import printable
from webhook.check.audit import Audit
from webhook.check.checker import as_sent
from webhook.check.cluster_facts import ClusterFacts
from webhook.check.run import labels_note
from webhook.cli.audit_output import as_json, as_text
from webhook.cli.cluster_options import ClusterAccess, cluster_options
from webhook.cli.config import use_config
from webhook.cli.formats.json import dump
from webhook.cli.options import kuberay_version_option, namespace_labels_option, policy_options
from webhook.cli.policy_file import read_policy
from webhook.cli.terminal import Screen
from webhook.k8s.kinds import Kind
from webhook.policyfile import Flags
from webhook.ray.views import API_GROUP, CLUSTER_PATHS
from webhook.rules.offline.source_document import meant_kind
from webhook.sources.files import Unreadable
from webhook.sources.inputs import gather

_FROM_CONFIG = "policy_files batch_scheduler kuberay_version namespace namespace_labels".split()


def _configure(context: click.Context, _: click.Parameter, paths: Sequence[str]) -> Sequence[str]:
    """Files are judged as `check` judges them. A cluster has a policy of its own."""
    if paths:
        use_config(context, None, _FROM_CONFIG)
    return paths


@click.command()
@click.argument("paths", metavar="[PATH...]", nargs=-1, is_eager=True, callback=_configure)
@policy_options
@kuberay_version_option
@namespace_labels_option
@click.option(
    "--against",
    metavar="OLD",
    type=click.Path(dir_okay=False, path_type=Path),
    help="An earlier policy: show only what changes.",
)
@cluster_options
@click.option(
    "-n",
    "--namespace",
    metavar="NAME",
    help="Only this namespace of the cluster, or that of files that name none.",
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["text", "json"]),
    default="text",
    show_default=True,
)
def audit(
    paths: Sequence[str],
    policy_files: Sequence[Path],
    batch_scheduler: str | None,
    kuberay_version: str,
    namespace_labels: dict[str, str],
    against: Path | None,
    access: ClusterAccess,
    namespace: str | None,
    format_name: str,
) -> None:
    """Show who breaks a policy, by namespace and rule.

    With no PATH it reads every namespace of the cluster, and the installed policy unless --policy
    is given. The policy's mode plays no part. The exit code is 0 if nothing breaks it, or nothing
    more than under --against, 1 if something does, and 2 if something could not be read.
    """
    begin = partial(_begin, Flags(batch_scheduler, kuberay_version), against)
    if paths:
        result = begin(ClusterFacts(read_policy(*policy_files)))
        complete = _add_files(result, paths, namespace or "default", namespace_labels)
    else:
        # The client would double the time of an audit of files.
        from webhook.cli.connection import cluster_facts, connected

        with connected(access) as reader:
            cluster = cluster_facts(reader, policy_files, instead=None)
            result, refusals = begin(cluster), len(reader.skipped)
            for kind in CLUSTER_PATHS:
                for obj in reader.each(Kind(f"{API_GROUP}/v1", kind), namespace or ""):
                    home = obj["metadata"]["namespace"]
                    labels = cluster.labels_of(home) if result.matches_labels else None
                    result.add(obj, home, namespace_labels | dict(labels or {}), accepted=True)
            complete = len(reader.skipped) == refusals
    screen = Screen(sys.stdout)
    screen.write(dump(as_json(result)) if format_name == "json" else as_text(result, screen))
    sys.exit(int(result.hurts) if complete else 2)


def _begin(flags: Flags, against: Path | None, cluster: ClusterFacts) -> Audit:
    earlier = cluster._replace(policy=read_policy(against)) if against else None
    return Audit(cluster.policy_in_force(flags), earlier and earlier.policy_in_force(flags))


def _add_files(
    result: Audit, paths: Sequence[str], namespace: str, assumed: dict[str, str]
) -> bool:
    """Whether all of them could be read."""
    inputs, complete = gather(paths), True
    labels = inputs.namespace_labels() if result.matches_labels else {}
    homes = set()
    for entry in inputs.entries():
        if isinstance(entry, Unreadable):
            Screen(sys.stderr).write(printable(str(entry)))
            complete = False
        elif meant_kind(entry.obj) and not entry.is_template:
            homes.add(home := entry.namespace or namespace)
            result.add(as_sent(entry, home), home, assumed | labels.get(home, {}), accepted=False)
    for note in () if assumed else labels_note(result.policy, homes - labels.keys()):
        Screen(sys.stderr).write(printable(note))
    return complete
