"""Runs `raygate` in this process."""

import json

from click.testing import CliRunner

from webhook.cli.main import main


def raygate(*args, stdin=None):
    return CliRunner().invoke(main, list(map(str, args)), input=stdin, catch_exceptions=False)


def stream(*objects):
    return "\n".join(json.dumps(each, indent=1) for each in objects)


def checked(*args, stdin=None):
    """The JSON report of `raygate check`."""
    return json.loads(raygate("check", "--format=json", *args, stdin=stdin).stdout)


def rendered(*args, stdin=None):
    return json.loads(raygate("render", "-o", "json", *args, stdin=stdin).stdout)["items"]
