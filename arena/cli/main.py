"""The `arena` command: finds the subcommands, and turns errors into messages and exit statuses."""

import atexit
import gc
import importlib
import sys
import warnings
from typing import Any, NoReturn

import click

from arena.cli.output import prepare_streams, warn
from arena.cli.terminal import INTERRUPTED
from arena.version import __version__
from mill_common.decoding import EncodingGuessed
from mill_common.errors import ArenaError, UsageError, describe_error
from mill_common.words import did_you_mean, escape_controls

# Each command's module in `commands/`, where it is the function NAME_command.
_MODULES = {
    "advantage": "ratings",
    "analyze": "analyze",
    "bot": "bot",
    "games": "games",
    "match": "run",
    "perft": "variants",
    "play": "play",
    "ratings": "ratings",
    "replay": "replay",
    "report": "ratings",
    "resume": "run",
    "run": "run",
    "serve": "serve",
    "simulate": "simulate",
    "solve": "variants",
    "tune": "run",
    "variants": "variants",
    "verify": "games",
}


def _fail(message: str, status: int) -> NoReturn:
    click.echo("Error: " + escape_controls(message, keep="\n"), err=True)
    sys.exit(status)


class Commands(click.Group):
    """Imports a command's module only when that command is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            if not ctx.resilient_parsing:
                ctx.fail(
                    f'no command named "{escape_controls(cmd_name)}"{did_you_mean(cmd_name, names)}'
                )
            return None
        module = importlib.import_module(f"arena.cli.commands.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except (ArenaError, OSError) as error:
            _fail(describe_error(error), 2 if isinstance(error, UsageError) else 1)
        except (KeyboardInterrupt, click.Abort):
            click.echo("Interrupted.", err=True)
            sys.exit(INTERRUPTED)


def _show_version(ctx: click.Context, _parameter: click.Parameter, wanted: bool) -> None:
    if wanted and not ctx.resilient_parsing:
        from mill_engine.rules import describe_engine

        click.echo(f"mill-arena {__version__} ({describe_engine()})")
        ctx.exit()


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version and whether the engine is compiled.",
)
def cli() -> None:
    """Tournaments, ratings and exact answers for bots that play mill games.

    The current folder is the workspace. Start with: arena bot new mybot
    """


def main() -> None:
    def show_warning(message: Warning | str, *more: Any, **named: Any) -> None:
        if isinstance(message, EncodingGuessed):
            warn(str(message))
        else:
            usual(message, *more, **named)

    # Looking for cycles among pandas' objects, and again at the exit, took a tenth of a command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    prepare_streams()
    usual, warnings.showwarning = warnings.showwarning, show_warning
    cli(prog_name="arena")
