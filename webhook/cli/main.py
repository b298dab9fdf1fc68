"""The `raygate` command."""

import importlib
import pkgutil

import click

from webhook import __version__
from webhook.cli import commands

COMMANDS = [module.name for module in pkgutil.iter_modules(commands.__path__)]


class LazyCommands(click.Group):
    """Imports only the command that runs, so that `check` never pays for FastAPI."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"webhook.cli.commands.{cmd_name}")
        command: click.Command = getattr(module, cmd_name)
        return command


@click.group(cls=LazyCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="raygate")
def main() -> None:
    """The admission layer for Ray on Kubernetes."""
