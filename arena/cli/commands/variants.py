"""`arena variants`"""

from typing import TYPE_CHECKING

import click

from arena.cli.options import complete_variant
from arena.cli.terminal.output import Column, console, format_option, note, print_rows, say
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
def command(variant: str | None, output_format: str) -> None:
    """List the variants, or draw one with its rules.

    VARIANT is a name or the path of a TOML file. Switches go after a colon, as in
    nine-mens-morris:flying=false. With --format csv or json, it is printed as one row.
    """
    from mill_engine.catalog import BUILTIN_VARIANTS, get_variant

    if variant is not None and output_format == "table":
        _describe(get_variant(variant))
        return
    names = BUILTIN_VARIANTS if variant is None else [variant]
    print_rows((_row(get_variant(name)) for name in names), _COLUMNS, output_format)
    if output_format == "table":
        note("\nFor a board and its rules: arena variants NAME")


def _switches(variant: "Variant") -> dict[str, object]:
    from mill_engine.variant_schema import SWITCHES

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

    from arena.cli.views.replay import print_lines
    from arena.replay.board_text import draw_board
    from arena.replay.rule_words import rules_in_words
    from mill_engine.drawing.characters import hidden_links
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
