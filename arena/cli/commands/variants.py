"""`arena variants` and `arena perft`: the rules, described and counted."""

from typing import TYPE_CHECKING

import click

from arena.cli.options import complete_variant
from arena.cli.output import Column, console, format_option, note, print_rows, say
from arena.records.tournament import find_variant
from mill_common.words import escape_controls

if TYPE_CHECKING:
    from mill_engine.variant import Variant

_COLUMNS = (
    Column("name", "Variant"),
    Column("points", "Points", "d"),
    Column("pieces", "Pieces", "d"),
    Column("description", "Game"),
)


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
    from mill_engine.variant import SWITCHES

    return {key: getattr(variant, key) for key in SWITCHES}


def _row(variant: "Variant") -> dict[str, object]:
    from mill_engine.catalog import CORE_VARIANTS

    return {
        "name": variant.name,
        "title": variant.title,
        "core": variant.name in CORE_VARIANTS,
        "points": len(variant.points),
        **_switches(variant),
        "description": variant.description,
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
