"""`arena ratings`: the standings, with the sentences that explain them."""

from typing import TYPE_CHECKING, Any

import click

from arena.cli.options import anchor_option, load, method_option, sources_argument, variant_option
from arena.cli.output import (
    Column,
    Row,
    console,
    explain,
    fitting,
    format_option,
    note,
    print_rows,
    progress,
    say,
)

if TYPE_CHECKING:
    from arena.records.loading.game_set import GameSet
    from arena.stats.ratings import RatingTable


@click.command("ratings")
@sources_argument
@variant_option
@click.option(
    "--overall",
    is_flag=True,
    help="Fit one skill across the variants, each with its own draw margin and first-move term.",
)
@method_option
@anchor_option
@click.option("--current", is_flag=True, help="List the active bots only; all games still count.")
@click.option(
    "--cross-table",
    is_flag=True,
    help="Also show each bot's results against each other. As CSV or JSON, show only those.",
)
@format_option
def ratings_command(
    sources: tuple[str, ...],
    variant: str | None,
    overall: bool,
    method: str,
    anchor: str | None,
    current: bool,
    cross_table: bool,
    output_format: str,
) -> None:
    """Rate the bots, per variant, with 95% intervals.

    SOURCE is a tournament's name or folder, or a file of games; the default is the latest
    tournament. Several are rated together. "> next" is the chance that a bot is better than the
    one below it.
    """
    games = load(sources, variant)
    print_standings(
        games, output_format, method, overall, cross_table, current=current, anchor=anchor
    )


def print_standings(
    games: "GameSet",
    output_format: str = "table",
    method: str = "trueskill",
    overall: bool = False,
    cross_table: bool = False,
    *,
    current: bool = False,
    anchor: str | None = None,
) -> None:
    """As CSV or JSON, standard output holds only rows, and the sentences go to standard error."""
    from arena.stats.present import ratings as words
    from arena.stats.present.tables import rate
    from arena.stats.ratings import CROSS_COLUMNS, RATING_COLUMNS

    if method == "sequential":
        with progress("Rating", len(games.frame)) as update:
            tables = rate(games, method, overall, update, current=current, anchor=anchor)
    else:
        tables = rate(games, method, overall, current=current, anchor=anchor)
    if output_format != "table":
        frames = [table.cross_table() if cross_table else table.frame for table in tables]
        rows = (row for frame in frames for row in frame.to_dict("records"))
        keys = CROSS_COLUMNS if cross_table else RATING_COLUMNS
        print_rows(rows, [Column(key) for key in keys], output_format)
    for table in tables:
        heading = f"{table.variant}: {words.describe_size(table.sample, table.counted)}"
        if output_format == "table" and len(table.frame):
            _print_table(table, heading, cross_table)
        else:
            note(heading)
        best = words.describe_best(table, games)
        explain([best, *words.rating_remarks(table, games)], output_format)
    scale = words.describe_scale(tables) if tables else ""
    explain([words.describe_unfinished(games), scale], output_format, gap=False)


def _print_table(table: "RatingTable", heading: str, cross_table: bool) -> None:
    digits = table.digits
    columns = [
        *([Column("group", spec="d")] if table.frame["group"].max() > 1 else []),
        Column("rank", "#", "d"),
        Column("bot"),
        *([] if table.frame["active"].all() else [Column("status")]),
        Column("mu", "Elo" if table.method == "elo" else "rating", f".{digits}f"),
        Column("interval", "95% interval", "s"),
        *(Column(key, spec=",") for key in ("games", "wins", "draws", "losses")),
        Column("score", spec=".1%"),
        Column("chance", "> next", "s"),
    ]
    rows = [_with_words(row, digits) for row in table.frame.to_dict("records")]
    print_rows(rows, fitting(columns, rows, ("games", "score", "chance")), title=heading)
    say()
    if cross_table:
        _print_cross_table(table)


def _with_words(row: dict[Any, Any], digits: int) -> Row:
    from arena.stats.present.numbers import chance
    from arena.stats.present.ratings import describe_interval

    interval = describe_interval(row["low"], row["high"], row["note"], digits)
    status = "active" if row["active"] else "retired"
    return row | {"interval": interval, "chance": chance(row["better_than_next"]), "status": status}


def _print_cross_table(table: "RatingTable") -> None:
    """In blocks of columns that fit the terminal."""
    place = {bot: str(at) for at, bot in enumerate(table.frame["bot"], 1)}
    rows = {bot: {"place": at, "bot": bot} for bot, at in place.items()}
    widest = 1
    for cell in table.cross_table().to_dict("records"):
        record = f"{cell['wins']}-{cell['draws']}-{cell['losses']}"
        rows[cell["bot"]][place[cell["opponent"]]] = record
        widest = max(widest, len(record))
    room = console().width - min(max(map(len, place)), 30) - 8
    step, places = max(1, room // (widest + 2)), list(place.values())
    for start in range(0, len(places), step):
        opponents = [Column(at, spec="s") for at in places[start : start + step]]
        columns = [Column("place", "#", "s"), Column("bot", "wins-draws-losses"), *opponents]
        print_rows(rows.values(), columns)
        say()
