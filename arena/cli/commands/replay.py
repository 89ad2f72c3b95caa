"""`arena replay`: a game stepped through by key, printed whole, or saved."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from arena.cli.options import load, source_argument, variant_option
from arena.cli.output import console, for_encoding, note, print_lines, say
from arena.cli.terminal import key_presses, unwinding_on_signals
from arena.records.game import Game
from mill_common.errors import UsageError
from mill_engine.drawing import hidden_links

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

    from arena.records.loading.game_set import GameSet
    from arena.replay.frames import Frame, Replay

_STEPS = {
    **dict.fromkeys(("right", "down", "l", "j", "space", "enter"), 1),
    **dict.fromkeys(("left", "up", "h", "k", "backspace"), -1),
    "page-down": 10,
    "page-up": -10,
}
_KEYS = "Right/Left: step   Home/End   b: blunder   o: output   n/p: game   q: quit"
_LISTED_ROWS = 9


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
def replay_command(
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
    from arena.replay.saving import page_remark, save

    row = games.row_of(game)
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
    from arena.cli.terminal import on_terminal
    from arena.replay.frames import shown_turn, unroll

    turn = None if turn is None else shown_turn(games.game(row), turn)
    if on_terminal():
        step_through(games, row, turn or 0, estimate)
    else:
        print_game(unroll(games, row, estimate), turn)


def print_game(replay: "Replay", turn: int | None = None) -> None:
    """Prints every position, or only the one after that turn."""
    from rich.text import Text

    from arena.replay import text as replay_text

    game, frames = replay.game, replay.frames
    print_lines(_preamble(game, frames[0]))
    for frame in frames if turn is None else [frames[turn]]:
        first, *rest = replay_text.remarks(game, frames, frame.turn)
        board = replay_text.board_and_players(frame, (game.white, game.black))
        print_lines([Text(), first, *board, *replay_text.details(replay, frame.turn), *rest])
    if turn in (None, len(game.moves)) and (reason := replay_text.forfeit(replay)):
        print_lines(reason)


def _preamble(game: Game, frame: "Frame") -> "list[Text]":
    from rich.text import Text

    from arena.replay import text as replay_text

    lines = [
        replay_text.heading(game),
        replay_text.legend(game.variant),
        hidden_links(frame.position.variant),
    ]
    return [Text(line) for line in lines if line]


def step_through(games: "GameSet", row: int, turn: int, estimate: bool) -> None:
    """Lets a person move through the games by key, from this game and turn."""
    from rich.text import Text

    from arena.replay import text as replay_text
    from arena.replay.frames import unroll

    screen = console()
    replay = unroll(games, row, estimate)
    shown, with_board = None, True
    with unwinding_on_signals(), key_presses() as keys, screen.screen():
        key = ""
        while key not in ("q", "Q", "escape"):
            others = {"n": range(row + 1, len(games.frame)), "p": range(row - 1, -1, -1)}.get(
                key, ()
            )
            if (other := next((at for at in others if games.game(at).has_moves), None)) is not None:
                row, turn, replay = other, 0, unroll(games, other, estimate)
            turn = _turn_after(key, turn, replay.frames)
            with_board ^= key == "o"
            if shown != (row, turn, with_board, screen.size):
                shown = row, turn, with_board, screen.size
                _draw(screen, _screenful(screen, replay, turn, with_board))
            key = next(keys, "q")
    ending = [replay_text.heading(replay.game), replay_text.verdict(replay.game)]
    print_lines([*map(Text, ending), *replay_text.forfeit(replay)])


def _turn_after(key: str, turn: int, frames: "Sequence[Frame]") -> int:
    last = len(frames) - 1
    if key == "b":
        return next((at.turn for at in (*frames[turn + 1 :], *frames) if at.mark), turn)
    if key in ("home", "g", "s"):
        return 0
    if key in ("end", "G", "e"):
        return last
    return max(0, min(last, turn + _STEPS.get(key, 0)))


def _screenful(screen: "Console", replay: "Replay", turn: int, with_board: bool) -> "list[Text]":
    """The board keeps its place from turn to turn. Without it, there is room for long output."""
    from rich.text import Text

    from arena.replay import text as replay_text

    game, frames = replay.game, replay.frames
    title, *legend = _preamble(game, frames[turn])
    lines = [title, *[*replay_text.remarks(game, frames, turn), Text(), Text()][:3]]
    if with_board:
        moves = replay_text.move_list(frames, turn, _LISTED_ROWS)
        lines += replay_text.board_and_players(frames[turn], (game.white, game.black), moves)
    reason = replay_text.forfeit(replay) if turn == len(game.moves) else []
    for line in (*reason, *replay_text.details(replay, turn)):
        lines += line.wrap(screen, screen.width - 1)
    room = screen.height - 1
    if len(lines) > room:
        way = (
            "o shows them in place of the board"
            if with_board
            else f"--turn {turn} into a pipe prints all"
        )
        return [*lines[: room - 1], Text(f"({len(lines) - room + 1} more lines: {way})", "dim")]
    return [*lines, Text(), *legend * with_board]


def _draw(screen: "Console", lines: "list[Text]") -> None:
    from rich.control import Control
    from rich.text import Text

    room = screen.height - 1
    lines = [*(lines + [Text()] * room)[:room], Text(_KEYS, "dim")]
    with screen:  # one write, so that nothing flickers
        for row, line in enumerate(lines):
            line = for_encoding(line.copy(), screen.encoding)
            line.truncate(screen.width - 1, overflow="crop", pad=True)
            screen.control(Control.move_to(0, row))
            screen.print(line, end="", soft_wrap=True)
