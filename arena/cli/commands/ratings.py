"""`arena ratings`, `advantage` and `report`: what the results say."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli.options import (
    anchor_option,
    load,
    method_option,
    pseudonyms_option,
    results_only_option,
    sources_argument,
    variant_option,
)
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
    warn,
)

if TYPE_CHECKING:
    from arena.records.loading.game_set import GameSet
    from arena.stats.present.cup import CupResult
    from arena.stats.ratings import RatingTable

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
_KNOCKOUT = [
    *map(Column, ("round", "bot")),
    Column("score", spec="s"),
    *map(Column, ("against", "decided")),
]
_SWISS = [
    Column("rank", "#", "d"),
    Column("bot"),
    Column("points", spec="g"),
    Column("buchholz", "Buchholz", "g"),
    Column("game_points", "in single games", "g"),
]
_SPARE = {
    "variant": ("solved", "first_wins", "draws", "second_wins"),
    "strength": ("solved", "ratings", "counted"),
    "first-move": ("counted",),
}


@click.command("ratings")
@sources_argument
@variant_option
@results_only_option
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
    sources: tuple[str, ...], variant: str | None, results_only: bool, **flags: Any
) -> None:
    """Rate the bots, per variant, with 95% intervals.

    SOURCE is a tournament's name or folder, or a file of games; the default is the latest
    tournament. Several are rated together. "> next" is the chance that a bot is better than the
    one below it.
    """
    print_standings(load(sources, variant, results_only=results_only), **flags)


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
    from arena.stats.present.cup import CupResult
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
    if cup := CupResult.of(games):
        _print_cup(cup, output_format)


def _print_cup(result: "CupResult", output_format: str) -> None:
    if output_format == "table":
        rows, columns = result.standing_rows(), _SWISS
        if result.cup.is_knockout:
            rows, columns = result.bracket_lines(), _KNOCKOUT
        say()
        print_rows(rows, columns)
        say()
    explain([result.describe_rules(), f"Who won? {result.answer()}"], output_format)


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
        *([Column("opposition", spec=f"z.{digits}f")] if table.unequal_opposition else []),
        Column("chance", "> next", "s"),
    ]
    rows = [_with_words(row, digits) for row in table.frame.to_dict("records")]
    spare = ["games", "score", "chance"]
    if table.unequal_opposition:  # the score and its opposition stay, and the record goes whole
        spare.remove("score")
        if len(fitting(columns, rows, ("games", "wins"))) < len(columns) - 1:
            columns = [item for item in columns if item.key not in ("wins", "draws", "losses")]
    print_rows(rows, fitting(columns, rows, spare), title=heading)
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


@click.command("advantage")
@sources_argument
@variant_option
@results_only_option
@click.option(
    "--by",
    type=click.Choice(("variant", "strength", "first-move"), case_sensitive=False),
    default="variant",
    show_default=True,
    help="Break each variant down by the strength of the pairing, or by the first move.",
)
@format_option
def advantage_command(
    sources: tuple[str, ...], variant: str | None, results_only: bool, by: str, output_format: str
) -> None:
    """Measure whether moving first matters, per variant.

    SOURCE is a tournament's name or folder, or a file of games; the default is the latest
    tournament. The answer is what the first of two equal players would score, a draw counting
    half, so 50% is no advantage. The value with perfect play stands beside it where it is known.
    """

    print_advantage(load(sources, variant, results_only=results_only), by, output_format)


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


@click.command("report")
@sources_argument
@variant_option
@results_only_option
@method_option
@anchor_option
@click.option(
    "--curve",
    metavar="OPTION",
    help="Chart rating and accuracy against this numeric option of the bots, such as step.",
)
@pseudonyms_option
@click.option(
    "--title",
    metavar="TEXT",
    help="The report's title.  [default: the tournament's name; with --pseudonyms, its date]",
)
@click.option(
    "--feedback",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Also write a private page for each submission, and marks.csv, into this folder.",
)
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Where to write the report.  [default: reports/NAME]",
)
def report_command(
    sources: tuple[str, ...], variant: str | None, method: str, output: Path | None, **options: Any
) -> None:
    """Write a report: an HTML page, Markdown, charts and CSV tables.

    SOURCE is a tournament's name or folder, or a file of games; the default is the latest
    tournament. Several make one report. The page needs no network and no other file, and its path
    is printed. An earlier report in the folder is replaced.
    """
    games = load(sources, variant, results_only=options.pop("results_only"))
    note("Writing the report...")
    from arena.report.build import other_files, usual_folder, write_report
    from arena.report.key import copy_of
    from mill_common.words import listing

    key = options["pseudonyms"]
    page = write_report(games, output or usual_folder(games, key is not None), method, **options)
    say(str(page))
    if key and (others := other_files(page.parent)):
        warn(f"{page.parent} also holds {listing(others, 4)}, where real names may still stand")
    if key:
        note(f"Who is who (keep it private): {key}, with a copy in {copy_of(key).name}")
    if folder := options["feedback"]:
        note(f"A private page for each submission, and marks.csv: {folder}")
