"""`arena advantage`: first-move advantage, with the sentences that explain it."""

from typing import TYPE_CHECKING, Any

import click

from arena.cli.options import load, sources_argument, variant_option
from arena.cli.output import Column, explain, fitting, format_option, print_rows, say

if TYPE_CHECKING:
    from arena.records.loading.game_set import GameSet

_SPLIT = (
    Column("first_wins", "first", ","),
    Column("draws", spec=","),
    Column("second_wins", "second", ","),
)
_SCORE, _SWEPT, _COUNTED = (Column(key, spec="s") for key in ("score", "swept", "counted"))
_EQUAL = (Column("equal", spec="s"), Column("interval", "95% interval", "s"))
_COLUMNS = {
    "variant": (*_SPLIT, _SCORE, _SWEPT, *_EQUAL, Column("p_holm", "p", "s")),
    "strength": (
        Column("strength"),
        Column("ratings", spec="s"),
        _COUNTED,
        _SCORE,
        _SWEPT,
        *_EQUAL,
    ),
    "first-move": (Column("points"), _COUNTED, _SCORE, Column("expected", spec="s"), *_EQUAL),
}
_SPARE = {
    "variant": ("solved", "first_wins", "draws", "second_wins"),
    "strength": ("solved", "ratings", "counted"),
    "first-move": ("counted",),
}


@click.command("advantage")
@sources_argument
@variant_option
@click.option(
    "--by",
    type=click.Choice(("variant", "strength", "first-move"), case_sensitive=False),
    default="variant",
    show_default=True,
    help="Break each variant down by the strength of the pairing, or by the first move.",
)
@format_option
def advantage_command(
    sources: tuple[str, ...], variant: str | None, by: str, output_format: str
) -> None:
    """Measure whether moving first matters, per variant.

    SOURCE is a tournament's name or folder, or a file of games; the default is the latest
    tournament. The answer is what the first of two equal players would score, a draw counting
    half, so 50% is no advantage. The value with perfect play stands beside it where it is known.
    """

    print_advantage(load(sources, variant), by, output_format)


def print_advantage(games: "GameSet", by: str, output_format: str) -> None:
    from arena.stats.present import advantage as words
    from arena.stats.present.ratings import describe_size, describe_unfinished
    from arena.stats.present.tables import advantage_frame, measure

    found = measure(games)
    frame = advantage_frame(games, found, by)
    rows: list[dict[Any, Any]] = frame.to_dict("records")
    if output_format != "table":
        print_rows(rows, [Column(key) for key in frame.columns], output_format)
    elif rows:
        shown = [row | words.cells(row) for row in rows]
        columns = (Column("variant"), *_COLUMNS[by], Column("solved"))
        print_rows(shown, fitting(columns, shown, _SPARE[by]))
        say()
    for item, conditions in found:
        sentences = [
            f"{item.variant}: {describe_size(item.sample, item.basis.games)}",
            f"{words.describe_verdict(item, conditions)} {conditions.describe_solved()}".rstrip(),
            words.describe_play(item, conditions),
        ]
        explain(sentences + words.advantage_remarks(item, conditions), output_format)
    legend = words.LEGENDS[by] if rows else words.NO_ROWS[by] if found else ""
    explain([describe_unfinished(games), legend], output_format, gap=False)
