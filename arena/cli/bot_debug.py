"""`arena bot debug`"""

import re
from pathlib import Path

import click

from arena.cli.options import complete_bot, complete_source
from arena.cli.terminal.signals import unwinding_on_signals
from arena.cli.views.loading import load
from mill_common.errors import UsageError


@click.command()
@click.argument("source", shell_complete=complete_source)
@click.argument("game", required=False, type=int)
@click.option(
    "--bot",
    metavar="NAME",
    shell_complete=complete_bot,
    help="Which of the two.  [default: the one that forfeited, or the only one that is yours]",
)
@click.option("--turn", type=int, metavar="N", help="Stop before this turn of the bot's.")
@click.option("--current", is_flag=True, help="Run the bot as it is now, and not its snapshot.")
@click.option(
    "--no-sandbox", is_flag=True, help="Run a sandboxed tournament's bot with all your rights."
)
def debug(
    source: str | None,
    game: int | None,
    bot: str | None,
    turn: int | None,
    current: bool,
    no_sandbox: bool,
) -> None:
    """Play a logged game again for one bot, and stop in the debugger.

    SOURCE is a tournament, and GAME an id from `arena games`; a number alone is a game of the
    latest tournament. The bot gets the same seeds and is asked for all its turns again, with no
    deadline. It stops at an exception, at breakpoint(), or before --turn.

    Away from a terminal, the position and the traceback are printed. For a program, the protocol's
    lines are. The exit status is 1 if the bot makes a fault.
    """
    from arena.cli.views.debug import debug_bot
    from arena.players.debug.case import find_case
    from arena.replay.saving import row_of

    if game is None:
        if not re.fullmatch("[0-9]{1,18}", source or ""):
            raise UsageError(f"name the game too; `arena games {source}` lists their ids")
        game, source = int(source or ""), None
    games = load(source)
    if not games.manifests:
        raise UsageError(f"{source} holds games but no bots; name a tournament")
    case = find_case(games.manifests[0], games.game(row_of(games, game)), bot, turn)
    if case.settings.sandbox and not no_sandbox:
        raise UsageError(
            f"{case.player.label} played in a sandbox, and would run here with all your rights; "
            "if you trust its code, add --no-sandbox"
        )
    with unwinding_on_signals():
        status = debug_bot(case, games.paths[0].parent, Path(), current)
    click.get_current_context().exit(status)
