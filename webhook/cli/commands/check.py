"""`raygate check`."""

import sys
from dataclasses import replace
from typing import Any

import click

from webhook.cli.formats import FORMATS, write_report
from webhook.cli.offline import offline_options, run
from webhook.cli.terminal import Screen


@click.command()
@offline_options
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option(
    "--format", "format_name", type=click.Choice(FORMATS), default="text", show_default=True
)
def check(strict: bool, format_name: str, **inputs: Any) -> None:
    """Give the webhook's verdict on manifests, offline.

    A PATH is a YAML or JSON file, a folder of them, or - for standard input. The exit code is 0 if
    all is well, 1 for errors, and 2 if something could not be read.
    """
    report = replace(run(**inputs).report, strict=strict)
    write_report(report, format_name, Screen(sys.stdout))
    sys.exit(report.exit_code)
