"""`arena games` and `arena verify`: list, export and check stored games."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from arena.cli.options import load, results_only_option, source_argument, variant_option
from arena.cli.output import FORMATS, Column, note, print_rows, progress, say, warn, while_read
from mill_common.errors import ArenaError, UsageError
from mill_common.words import escape_controls, plural
from mill_engine.catalog import has_open_name, is_built_in

if TYPE_CHECKING:
    import pandas as pd

    from arena.records.game import Game

_NUMBERS = ("id", "turns")
_SHOWN = ("id", "variant", "white", "black", "result", "termination", "turns")
_KEYS = (*_SHOWN, "moves", "round", "comment", "pair", "opening_turns", "start")
_SHOWN_FAULTS = 50


@click.command("games")
@source_argument
@click.option(
    "--bot",
    metavar="NAME",
    multiple=True,
    help="Only this player's games. Given twice, the games between the two.",
)
@click.option("--white", metavar="NAME", help="Only games in which this player had White.")
@click.option("--black", metavar="NAME", help="Only games in which this player had Black.")
@variant_option
@results_only_option
@click.option(
    "--result",
    metavar="RESULT",
    multiple=True,
    help="1-0 (or white), 0-1 (or black), draw or unfinished; win or loss for the first --bot. "
    "Repeatable.",
)
@click.option(
    "--termination",
    metavar="REASON",
    multiple=True,
    help="How the game ended, such as blocked or timeout; forfeit for any forfeit. Repeatable.",
)
@click.option(
    "--game",
    metavar="ID",
    type=int,
    multiple=True,
    help="Only this game. Repeatable.",
)
@click.option(
    "--limit", metavar="N", type=click.IntRange(min=1), help="Only the first N that match."
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice((*FORMATS, "pgn"), case_sensitive=False),
    help="How to print the games. All but the table include the moves.  [default: table]",
)
@click.option("--sanmill", is_flag=True, help="Write PGN with Sanmill's names for the variants.")
def games_command(
    source: str | None,
    variant: str | None,
    output_format: str | None,
    sanmill: bool,
    results_only: bool,
    **filters: Any,
) -> None:
    """List, filter and export games.

    SOURCE is a tournament's name or folder, or a file of games; by default the latest tournament.

    \b
    arena games spring --bot mybot --result loss
    arena games spring --termination forfeit --format pgn
    """
    from arena.records.loading.sources import filter_games

    if sanmill and output_format not in (None, "pgn"):
        raise UsageError(f"--sanmill writes PGN, so it cannot go with --format {output_format}")
    games = load(source, variant, results_only=results_only)
    frame = filter_games(games, **filters)
    if frame.empty:
        note("No game matches." if len(games.frame) else "No game has been played yet.")
    for name in frame["variant"].unique() if output_format not in (None, "table") else ():
        if has_open_name(games.variants[name]) and not is_built_in(games.variants[name]):
            warn(
                f"an export does not hold the rules of your {name}, and a built-in variant has "
                "that name; read it with --variant and your file"
            )
    if sanmill:
        from arena.records.pgn_writer import format_for_sanmill, sanmill_name

        for name in frame["variant"].unique():
            sanmill_name(games.variants[name])  # refuses before anything is written
        if len(frame) > 1:
            note("Sanmill imports one game at a time; --game ID picks one.")
        _write(map(format_for_sanmill, games.games(frame.index)))
    elif output_format == "pgn":
        from arena.records.pgn_writer import format_game

        _write(map(format_game, games.games(frame.index)))
    elif output_format in ("csv", "json"):
        print_rows(map(_row, games.games(frame.index)), [*map(Column, _KEYS)], output_format)
    elif not frame.empty:
        _print_table(frame)


def _write(texts: Iterable[str]) -> None:
    """PGN is UTF-8 whatever the locale."""
    sys.stdout.buffer.writelines(map(str.encode, while_read(texts)))


def _row(game: "Game") -> dict[str, object]:
    made = {"variant": game.variant.name, "turns": len(game.moves), "moves": " ".join(game.moves)}
    return {key: made[key] if key in made else getattr(game, key) for key in _KEYS}


def _print_table(frame: "pd.DataFrame") -> None:
    """Line by line, which a table of `print_rows` is not: the frame gives the widths at once."""
    from rich.cells import cell_len

    titles, columns = [], []
    for key in _SHOWN:
        if key in _NUMBERS:
            width = max(len(key), len(str(frame[key].max())))
            titles.append(key.rjust(width))
            columns.append(map(f"{{:>{width}}}".format, frame[key]))
        else:
            texts = {value: escape_controls(value) for value in (key, *frame[key].unique())}
            width = max(map(cell_len, texts.values()))
            cells = {value: text + " " * (width - cell_len(text)) for value, text in texts.items()}
            titles.append(cells[key])
            columns.append(map(cells.__getitem__, frame[key]))
    heading = "  ".join(titles)
    rule = "─" if sys.stdout.encoding.lower().startswith("utf") else "-"
    sys.stdout.write(f"{heading}\n{rule * len(heading)}\n")
    sys.stdout.writelines("  ".join(row) + "\n" for row in while_read(zip(*columns, strict=True)))


@click.command("verify")
@source_argument
@variant_option
def verify_command(source: str | None, variant: str | None) -> None:
    """Replay every game against the rules.

    Checks each move, result and termination. In a tournament, also checks that each game is the
    one that tournament.json plans under its id. Exits with 1 if a game is wrong.

    SOURCE is a tournament's name or folder, or a file of games; by default the latest tournament.
    """
    from arena.tournament.verify import verify

    games = load(source, variant, indexed=False)
    with progress("Verifying", len(games.frame)) as update:
        found = verify(games, update)
    for row in found.faults[:_SHOWN_FAULTS]:
        note(row["fault"])
    total = plural(found.games, "game")
    if faults := len(found.faults):
        shown = f"; the first {_SHOWN_FAULTS} are listed" if faults > _SHOWN_FAULTS else ""
        raise ArenaError(f"{faults:,} of {total} failed the check{shown}")
    say(f"{games.name}: checked {total} and {plural(found.turns, 'turn')}, and found no fault.")
    for text in found.notes:
        note(text)
