"""What `check`, `render` and `plan` share: their options, and the run from paths to a report."""

import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import click

from webhook.cli.checker import Admitted, Checker, check_policy
from webhook.cli.files import STDIN
from webhook.cli.formats import text
from webhook.cli.manifests import Manifest, load
from webhook.cli.options import Command, policy_options
from webhook.cli.policy_file import PolicyFileError, load_policy
from webhook.cli.report import Report
from webhook.cli.terminal import Screen, printable, with_progress
from webhook.policy import Policy
from webhook.ray.views import API_GROUP

_OPTIONS = (
    click.argument("paths", metavar="PATH...", nargs=-1, required=True),
    policy_options,
    click.option(
        "-n",
        "--namespace",
        default="default",
        show_default=True,
        metavar="NAME",
        help="The namespace of manifests that name none.",
    ),
    click.option(
        "--old",
        multiple=True,
        metavar="PATH",
        help="What is in the cluster now: a resource found there is judged as an update.",
    ),
    click.option(
        "--crd",
        multiple=True,
        metavar="FILE",
        help="Your cluster's ray.io CRDs, to tell unknown fields by.",
    ),
)


class Run(NamedTuple):
    report: Report
    admitted: list[Admitted]


def offline_options(command: Command) -> Command:
    """Adds the arguments of `run`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def run(
    paths: Sequence[str],
    policy_file: Path | None,
    batch_scheduler: str | None,
    namespace: str,
    old: Sequence[str],
    crd: Sequence[str],
) -> Run:
    """Judges everything under the paths, and says on stderr what could not be read."""
    if sum(STDIN in each for each in (paths, old, crd, [str(policy_file)])) > 1:
        raise click.UsageError("standard input can be read only once")
    policy = _policy(policy_file).overridden(scheduler=batch_scheduler)
    crds = [each for path in crd for each in _ray_crds(path)]
    with _no_collections():
        inputs, before = load(paths), load(old)
    checker = Checker(policy, namespace or "default", inputs, before, crds)
    admitted = [checker.admit(each) for each in with_progress(inputs.resources, "Checking")]
    report = Report(
        verdicts=[*map(check_policy, inputs.policies), *(each.verdict for each in admitted)],
        unreadable=before.unreadable + inputs.unreadable,
        files=inputs.files,
        resources=len(inputs.resources),
        policies=len(inputs.policies),
        skipped=inputs.skipped,
    )
    for each in report.unreadable:
        Screen(sys.stderr).write(printable(str(each)))
    return Run(report, admitted)


def write_aside(report: Report) -> None:
    """For a command whose standard output is something else. A clean run says nothing."""
    if any(report.findings()) or not report.resources:
        screen = Screen(sys.stderr)
        screen.write("\n" * bool(report.resources) + text.render(report, screen))


@contextmanager
def _no_collections() -> Iterator[None]:
    """The documents live to the end, so the collector need never visit them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _policy(file: Path | None) -> Policy:
    try:
        return load_policy(file) if file else Policy()
    except PolicyFileError as error:
        Screen(sys.stderr).write(str(error))
        sys.exit(2)


def _ray_crds(path: str) -> list[Manifest]:
    inputs = load([path])
    crds = [each for each in inputs.crds if each.text("spec", "group") == API_GROUP]
    if inputs.unreadable or not crds:
        cause = inputs.unreadable[0] if inputs.unreadable else f"{path} holds no {API_GROUP} CRD"
        raise click.BadParameter(printable(str(cause)), param_hint="--crd")
    return crds
