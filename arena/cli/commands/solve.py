"""`arena solve`: the exact value of a variant or a position, and of each move."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from arena.cli.options import complete_variant
from arena.cli.output import Column, format_option, note, print_rows, progress, say, warn
from arena.records.tournament import find_variant
from mill_common.words import plural
from mill_engine.position import Position
from mill_engine.variant import Variant

if TYPE_CHECKING:
    from arena.analysis.solving import Row

_MOVE_COLUMNS = (Column("move"), Column("value"), Column("turns_to_end", "turns to the end", ","))


@click.command("solve")
@click.argument("variant", shell_complete=complete_variant)
@click.option(
    "--position",
    metavar="TEXT",
    help='Solve from this position, such as "W../.B./... w 2 2 0", instead of the start.',
)
@click.option(
    "--endgames",
    type=int,
    metavar="N",
    help="Build only the tables with empty hands and up to N pieces a side.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Threads to build with.  [default: the usable cores]",
)
@format_option
def solve_command(
    variant: str,
    position: str | None,
    endgames: int | None,
    workers: int | None,
    output_format: str,
) -> None:
    """Find the exact value of a variant and of each move.

    VARIANT is a name or a .toml file, with any overrides. Small variants are solved on the spot.
    The tables of larger ones are kept in your cache folder (or $MILL_ARENA_CACHE), where the
    perfect bot, alphabeta:tables=true, analyze and the reports find them. A long build states
    its time and size first, and after an interruption goes on from the last finished table.

    \b
    Examples:
      arena solve mlynek
      arena solve achi --position "W../.B./... w 3 3 0"
      arena solve nine-mens-morris --endgames 4
      arena solve nine-mens-morris
    """
    from arena.analysis.solving import solve_rows
    from mill_engine.position import Position
    from mill_engine.rules import describe_engine, is_compiled
    from mill_engine.solving.api import is_small

    rules = find_variant(variant)
    if not is_compiled() and not is_small(rules):
        warn(describe_engine())
    with progress("Solving", 100) as update:
        rows = solve_rows(
            rules,
            position=position,
            endgames=endgames,
            workers=workers,
            progress=lambda share, status: update(int(100 * share), status),
            warn=warn,
            note=note,
        )
    if endgames is None:
        show_position(Position.parse(rules, rows[0]["position"]), rows[0], output_format)
    else:
        show_endgames(rules, rows, output_format)


def show_endgames(variant: Variant, rows: "list[Row]", output_format: str) -> None:
    from arena.analysis.solving import COUNTS
    from mill_engine.solving.storage import TableCache

    columns = [Column("table"), *(Column(key, spec=",") for key in (*COUNTS, "longest"))]
    print_rows(rows, columns, output_format, f"{variant.title}: endgames, for the side to move")
    note(f"The tables are in {TableCache(variant).folder}")


def show_position(position: Position, row: "Row", output_format: str) -> None:
    if output_format == "json":
        print_rows([row], (), output_format)
    elif output_format == "csv":
        print_rows(_flattened(row), (), output_format)
    else:
        say(f"{position.variant.title}: {_headline(position, row['value'], row['turns_to_end'])}\n")
        if row["moves"]:
            counted = any(move["turns_to_end"] for move in row["moves"])
            title = f"{position.turn.name.title()}'s moves"
            print_rows(row["moves"], _MOVE_COLUMNS if counted else _MOVE_COLUMNS[:2], title=title)
        _show_counts(row)
    if any(move["value"] is None for move in row["moves"]):
        note("A move with no value is so near a draw by rule that the search could not settle it.")


def _show_counts(row: "Row") -> None:
    if row["positions"] is not None:
        say(
            f"\n{plural(row['positions'], 'position')} can be reached. The side to move wins "
            "{wins:,}, draws {draws:,} and loses {losses:,}.".format(**row)
        )
    if odds := row.get("random_play_without_repetition"):
        say(
            "Random play with repetitions=0: White wins {first_wins:.4%}, "
            "Black wins {second_wins:.4%}, and {draws:.4%} are drawn.".format(**odds)
        )


def _flattened(row: "Row") -> "Iterator[Row]":
    """A line per move, each with the position's own figures."""
    shared = {key: value for key, value in row.items() if not isinstance(value, list | dict)}
    shared.pop("random_play_without_repetition", None)
    for move in row["moves"] or [dict.fromkeys(("move", "value", "turns_to_end"))]:
        yield shared | {
            "move": move["move"],
            "move_value": move["value"],
            "move_turns_to_end": move["turns_to_end"],
        }


def _headline(position: Position, value: str | None, turns: int | None) -> str:
    if position.outcome is not None:
        return f"the game is over, {position.outcome.result} ({position.outcome.reason})."
    if value is None:
        return "the value is not known."
    if value == "draw":
        return "a draw with best play."
    winner = position.turn if value == "win" else position.turn.opponent
    length = "" if turns is None else f", in {plural(turns, 'turn')}"
    return f"{winner.name.title()} wins with best play{length}."
