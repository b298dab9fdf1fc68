"""`raygate check`."""

import sys
from dataclasses import replace
from typing import Any

import click

from webhook.cli.files import STDIN
from webhook.cli.fix import fix_all, write_diffs
from webhook.cli.formats import FORMATS, write_report
from webhook.cli.offline import Options, offline_options, prepare, write_aside, write_unreadable
from webhook.cli.terminal import Screen


@click.command()
@offline_options
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--require-resources", is_flag=True, help="Fail if there is no Ray resource.")
@click.option("--fix", is_flag=True, help="Mend in place what has exactly one right repair.")
@click.option("--diff", is_flag=True, help="Print those repairs as a patch, and write nothing.")
@click.option(
    "--format", "format_name", type=click.Choice(FORMATS), default="text", show_default=True
)
def check(
    strict: bool, require_resources: bool, fix: bool, diff: bool, format_name: str, **inputs: Any
) -> None:
    """Give the webhook's verdict on manifests, offline.

    A PATH is a YAML or JSON file, a folder of them, or - for standard input. Options may also stand
    in a .raygate.yaml. The exit code is 0 if all is well, 1 for errors, and 2 if something could
    not be read.
    """
    options = Options(**inputs)
    if fix and not diff and STDIN in options.paths:
        raise click.UsageError("--fix cannot write to standard input; use --diff")
    run = prepare(options)
    if diff:
        write_diffs(run)
    elif fix:
        run = fix_all(run)
    report = replace(run.report(), strict=strict, requires_resources=require_resources)
    write_unreadable(report)
    if diff:
        write_aside(report)
    else:
        write_report(report, format_name, Screen(sys.stdout))
    sys.exit(report.exit_code)
