"""`arena variants`, `perft` and `solve`: the rules described, counted and solved."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from arena.cli.options import complete_variant
from arena.cli.output import Column, console, format_option, note, print_rows, progress, say, warn
from arena.records.tournament import find_variant
from mill_common.words import escape_controls, plural
from mill_engine.position import Position
from mill_engine.variant import Variant

if TYPE_CHECKING:
    from arena.analysis.solving import Row
    from mill_engine.variant import Variant

_COLUMNS = (
    Column("name", "Variant"),
    Column("points", "Points", "d"),
    Column("pieces", "Pieces", "d"),
    Column("description", "Game"),
)
_BEFORE_DESCRIPTION = 8  # switches; a new column goes last, so that the others keep their places
_MOVE_COLUMNS = (Column("move"), Column("value"), Column("turns_to_end", "turns to the end", ","))


@click.command("variants")
@click.argument("variant", required=False, shell_complete=complete_variant)
@format_option
def variants_command(variant: str | None, output_format: str) -> None:
    """List the variants, or draw one with its rules.

    VARIANT is a name or the path of a TOML file. Switches go after a colon, as in
    nine-mens-morris:flying=false. With --format csv or json, it is printed as one row.
    """
    from mill_engine.catalog import BUILTIN_VARIANTS

    if variant is not None and output_format == "table":
        _describe(find_variant(variant))
        return
    names = BUILTIN_VARIANTS if variant is None else [variant]
    print_rows((_row(find_variant(name)) for name in names), _COLUMNS, output_format)
    if output_format == "table":
        note("\nFor a board and its rules: arena variants NAME")


def _switches(variant: "Variant") -> dict[str, object]:
    from mill_engine.variant_keys import SWITCHES

    return {key: getattr(variant, key) for key in SWITCHES}


def _row(variant: "Variant") -> dict[str, object]:
    from mill_engine.catalog import CORE_VARIANTS

    switches = list(_switches(variant).items())
    return {
        "name": variant.name,
        "title": variant.title,
        "core": variant.name in CORE_VARIANTS,
        "points": len(variant.points),
        **dict(switches[:_BEFORE_DESCRIPTION]),
        "description": variant.description,
        **dict(switches),
    }


def _describe(variant: "Variant") -> None:
    import textwrap

    from arena.cli.output import print_lines
    from arena.replay.rule_words import rules_in_words
    from arena.replay.text import draw_board
    from mill_engine.drawing import hidden_links
    from mill_engine.position import Position

    screen = console()
    width = min(screen.width, 88)
    screen.print(escape_controls(variant.title), style="bold")
    # A variant's own description may not hold once its switches are overridden.
    if variant.description and ":" not in variant.name:
        say(textwrap.fill(variant.description, width))
    say()
    start = Position.start(variant)
    print_lines(draw_board(start))
    say()
    for rule in filter(None, [hidden_links(variant), *rules_in_words(variant)]):
        say(textwrap.fill(rule, width, initial_indent="- ", subsequent_indent="  "))
    say()
    say("Names: " + ", ".join([variant.name, *(() if ":" in variant.name else variant.aliases)]))
    switches = (f"{key}={str(value).lower()}" for key, value in _switches(variant).items())
    say(textwrap.fill("Switches: " + " ".join(switches), width, subsequent_indent="  "))


@click.command("perft")
@click.argument("variant", shell_complete=complete_variant)
@click.argument("depth", type=click.IntRange(0, 64))
@click.option("--position", "text", metavar="TEXT", help="Count from here, not from the start.")
@click.option("--divide", is_flag=True, help="First print the count after each move.")
def perft_command(variant: str, depth: int, text: str | None, divide: bool) -> None:
    """Count the sequences of DEPTH turns, to check a move generator.

    Draw rules are ignored, and a finished game has no turns.
    """
    from mill_engine.position import Position, perft, without_draw_history

    rules = find_variant(variant)
    position = without_draw_history(
        Position.start(rules) if text is None else Position.parse(rules, text)
    )
    if not divide or depth == 0:
        say(str(perft(position, depth)))
        return
    total = 0
    for move in position.legal_moves():
        count = perft(position.play(move), depth - 1)
        say(f"{move} {count}")
        total += count
    say(str(total))


@click.command("solve")
@click.argument(
    "variants", metavar="VARIANT...", nargs=-1, required=True, shell_complete=complete_variant
)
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
    "--after-turns",
    type=int,
    metavar="N",
    help="Also give the share of random openings of N turns that each side wins by force.",
)
@click.option(
    "--turns-to-end",
    is_flag=True,
    help="Count the turns to the end in large tables too, which takes more time and disk.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Threads to build with.  [default: the usable cores]",
)
@format_option
def solve_command(variants: tuple[str, ...], output_format: str, **flags: Any) -> None:
    """Find the exact value of a variant and of each move.

    VARIANT is a name or a .toml file, with any overrides. Several are set side by side. Small
    variants are solved on the spot. The tables of larger ones are kept in your cache folder (or
    $MILL_ARENA_CACHE), where the perfect bot, alphabeta:tables=true, analyze and the reports find
    them. A long build states its time and size first, and after an interruption goes on from the
    last finished table.

    \b
    Examples:
      arena solve mlynek
      arena solve mlynek achi mu-torere --after-turns 2
      arena solve achi --position "W../.B./... w 3 3 0"
      arena solve nine-mens-morris --endgames 4
      arena solve nine-mens-morris
    """
    from arena.analysis.solving import solve_rows
    from mill_engine.position import Position
    from mill_engine.rules import describe_engine, is_compiled
    from mill_engine.solving.api import is_small

    found = [find_variant(variant) for variant in variants]
    if not is_compiled() and not all(map(is_small, found)):
        warn(describe_engine())
    with progress("Solving", 100) as update:
        rows = solve_rows(
            found,
            **flags,
            progress=lambda share, status: update(int(100 * share), status),
            warn=warn,
            note=note,
        )
    if flags["endgames"] is not None:
        show_endgames(found[0], rows, output_format)
    elif len(found) > 1 or flags["after_turns"] is not None:
        show_side_by_side(rows, output_format)
    else:
        show_position(Position.parse(found[0], rows[0]["position"]), rows[0], output_format)


def show_side_by_side(rows: "list[Row]", output_format: str) -> None:
    from arena.analysis.solving import SHARES

    if output_format != "table":
        print_rows(rows if output_format == "json" else map(_own_figures, rows), (), output_format)
        return
    columns = [Column("variant"), Column("best", "with best play")]
    turns = rows[0].get("after_turns")
    if turns is None:
        columns.append(Column("positions", spec=","))
    else:
        titles = "White wins", "drawn", "Black wins", "White's score"
        columns += map(Column, (*SHARES.values(), "score"), titles, [".1%"] * 4)
    print_rows((row | {"best": _with_best_play(row)} for row in rows), columns)
    if turns is not None:
        say(
            f"\nThe shares are of the openings of {plural(turns, 'random turn')} that leave the "
            "game open, with best play from there."
        )
        if any(row["score"] is None for row in rows):
            note("Some openings are so near a draw by rule that the search could not settle them.")


def _with_best_play(row: "Row") -> str:
    words = {"win": "White wins", "draw": "a draw", "loss": "Black wins", None: "not known"}
    turns = row["turns_to_end"]
    return words[row["value"]] + (f" in {plural(turns, 'turn')}" if turns else "")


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


def _own_figures(row: "Row") -> "Row":
    nested = "moves", "random_play_without_repetition"
    return {key: value for key, value in row.items() if key not in nested}


def _flattened(row: "Row") -> "Iterator[Row]":
    """A line per move, each with the position's own figures."""
    shared = _own_figures(row)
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
