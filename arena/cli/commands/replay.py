"""`arena replay`"""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from arena.cli.options import source_argument, variant_option
from arena.cli.terminal.output import note, say
from arena.cli.views.loading import load
from mill_common.errors import UsageError

if TYPE_CHECKING:
    from arena.records.loading.game_set import GameSet


def _file_option(kind: str, suffixes: tuple[str, ...], help: str) -> Callable[[Any], Any]:
    """`--KIND [FILE]`, which is "" with no FILE. The suffix keeps a SOURCE from being replaced."""

    def check(_ctx: click.Context, _parameter: click.Parameter, file: str | None) -> str | None:
        if file and not file.lower().endswith(suffixes):
            raise click.BadParameter(
                f"its file must end in {suffixes[0]}; SOURCE and GAME go before --{kind}"
            )
        return file

    return click.option(
        f"--{kind}", is_flag=False, flag_value="", metavar="[FILE]", callback=check, help=help
    )


@click.command("replay")
@source_argument
@click.argument("game", required=False, type=int)
@variant_option
@click.option(
    "--turn",
    type=click.IntRange(min=0),
    metavar="N",
    help="Start after this turn. Away from a terminal, print only that position.",
)
@_file_option(
    "html",
    (".html", ".htm"),
    "Write a viewer for the browser; with no GAME it holds the first 1,000 games. "
    "FILE defaults to reports/NAME/game-GAME.html, or replay.html there.",
)
@_file_option("gif", (".gif",), "Write an animation. FILE defaults to reports/NAME/game-GAME.gif.")
@click.option(
    "--mat", is_flag=True, help="With --html or --gif, draw Nine Men's Morris as a mat of 48 tiles."
)
@click.option(
    "--estimate",
    is_flag=True,
    help="Where there are no tables: estimate each position with the search, and mark the game's "
    "largest swings with better moves.",
)
def command(
    source: str | None,
    game: int | None,
    variant: str | None,
    turn: int | None,
    html: str | None,
    gif: str | None,
    mat: bool,
    estimate: bool,
) -> None:
    """Step through a game, or save it as a web page or an animation.

    SOURCE is a tournament's name or folder, or a file of games; left out, it is the latest
    tournament. GAME is an id from `arena games`; left out, it is the first game.

    The arrow keys step, Home and End jump, b finds the next blunder, o gives the bots' output the
    whole screen, n and p change the game, and q quits.
    Away from a terminal, every position is printed.
    """
    saving = html is not None or gif is not None
    if mat and not saving:
        raise UsageError("--mat needs --html or --gif")
    if saving and turn is not None:
        raise UsageError("--html and --gif save whole games, so they do not take --turn")
    if game is None and source is not None and re.fullmatch("[0-9]{1,18}", source):
        game, source = int(source), None
    games = load(source, variant)
    from arena.replay.saving import page_remark, row_of, save

    row = row_of(games, game, variant)
    if game is None and len(games.frame) > 1 and (gif is not None or html is None):
        note(f"This is the first of {len(games.frame):,} games; `arena games` lists the others.")
    if not saving:
        _show(games, row, turn, estimate)
        return
    if game is None and html is not None and (remark := page_remark(games)):
        note(remark)
    chosen = None if game is None else row
    for path in save(games, chosen, html, gif, mat, variant is not None, estimate):
        say(str(path))


def _show(games: "GameSet", row: int, turn: int | None, estimate: bool) -> None:
    from arena.cli.terminal.keys import on_terminal
    from arena.cli.views.replay import print_game, step_through
    from arena.replay.frames import shown_turn
    from arena.replay.unrolled import unroll

    turn = None if turn is None else shown_turn(games.game(row), turn)
    if on_terminal():
        step_through(games, row, turn or 0, estimate)
    else:
        print_game(unroll(games, row, estimate), turn)
