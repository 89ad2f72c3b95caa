"""The report's ratings: a table with intervals and a cross-table, overall and for each variant."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from arena.replay.viewer import bot_link, pairing_link
from arena.report import charts
from arena.report.chart_style import short_names
from arena.report.document import (
    Block,
    Cell,
    Fold,
    Gallery,
    Head,
    Scale,
    Section,
    Table,
    Text,
    head_and_fold,
)
from arena.report.report_data import ReportData
from arena.report.section_play import forfeits_anchor
from arena.report.section_progress import history_fold
from arena.stats.fit import Floats
from arena.stats.present import ratings as words
from arena.stats.present.numbers import chance, percent, rating
from arena.stats.ratings import (
    AT_LEAST,
    AT_MOST,
    CROSS_COLUMNS,
    OVERALL,
    RATING_COLUMNS,
    RatingTable,
    stack,
)
from mill_common.words import plural

Link = Callable[[str], str]  # from a bot's name

_MOST_BOTS = 80  # in view, in a cross-table or in a chart
_MANY_BOTS = 12
OPPOSITION = Head("Opposition", hint="The mean rating of its opponents")
_OPEN_ENDS = {AT_LEAST: "high", AT_MOST: "low"}


def ratings_section(data: ReportData) -> Section:
    """With no blocks if no two bots met."""
    section, overall = Section("ratings", "Ratings"), data.overall
    several = len(data.variants) > 1
    tables = [*([overall] if several else []), *(item.ratings for item in data.variants)]
    section.sheets["ratings"] = stack((table.frame for table in tables), RATING_COLUMNS)
    section.sheets["cross-table"] = stack((table.cross_table() for table in tables), CROSS_COLUMNS)
    if not overall.frame["games"].any():
        return section
    title, slug = ("All variants", OVERALL) if several else (data.variants[0].title, "")
    remarks = words.scale_remarks(overall, data.games)
    section.add(*_standings(data, overall, title, slug or data.variants[0].slug))
    section.remark(remarks)
    section.add(*_cross_table(data, overall, title, slug or data.variants[0].slug))
    said = {*remarks, words.describe_surprises(overall)}
    for item in data.variants if several else ():
        if (table := item.ratings).frame["games"].any():
            own = [words.describe_surprises(table), *words.scale_remarks(table, data.games)]
            blocks = [
                *_standings(data, table, item.title, item.slug),
                *(Text(remark, "aside") for remark in own if remark and remark not in said),
                *_cross_table(data, table, item.title, item.slug),
            ]
            section.add(Fold(f"{item.title}, {plural(len(table.sample), 'game')}", blocks))
    reading = (
        f"{words.describe_scale(tables)} To compare two neighbours, read the chance that one is "
        "better than the next, not the overlap of their bars. A bot's name leads to its games."
    )
    section.add(*history_fold(data), Fold("How to read the ratings", [Text(reading)]))
    return section


def _standings(data: ReportData, table: RatingTable, title: str, slug: str) -> list[Block]:
    estimates = _estimates(table)[:_MOST_BOTS]
    axis, scale = "Rating, with its 95% interval", _scale(table, estimates)
    chart = charts.forest(f"ratings-{slug}", f"{title}: ratings", estimates, scale, axis)
    shown = rating_table(table, bot_link, lambda bot: "#" + forfeits_anchor(data, bot))
    return [*head_and_fold(shown, _MOST_BOTS, "bots"), Gallery([chart])]


def _estimates(table: RatingTable) -> list[charts.ForestRow]:
    short = short_names(table.frame["bot"])
    return [
        charts.ForestRow(
            short[row["bot"]] + ("" if row["active"] else " (retired)"),
            *(row["mu"], row["low"], row["high"]),
            words.describe_interval(row["low"], row["high"], row["note"], table.digits),
            _OPEN_ENDS.get(row["note"], ""),
        )
        for row in table.frame.to_dict("records")
    ]


def _scale(table: RatingTable, estimates: list[charts.ForestRow]) -> Scale:
    ends = [item.low if item.open_end != "low" else item.point for item in estimates]
    ends += [item.high if item.open_end != "high" else item.point for item in estimates]
    reach = Scale.around(table.centre, ends, 1).high - table.centre
    return Scale.around(table.centre, [], np.ceil(1.1 * reach))


def rating_table(
    table: RatingTable, link: Link | None = None, forfeits_link: Link | None = None
) -> Table:
    """Every bot's rank and rating, with a bar for its interval."""
    frame, estimates = table.frame, _estimates(table)
    scale, short = _scale(table, estimates), short_names(frame["bot"])
    marked, grouped = not frame["active"].all(), frame["group"].nunique() > 1
    forfeited = bool(frame["forfeits"].any())
    ends = tuple(f"{value:z.0f}" for value in (scale.low, scale.reference, scale.high))
    heads = [
        Head("Group, #" if grouped else "#"),
        Head("Bot", "name"),
        *([Head("Status", "text")] if marked else []),
        Head("Elo" if table.method == "elo" else "Rating"),
        Head("Rating and its interval", "plot", ends=ends),
        Head("95% interval"),
        Head("Better than next", hint="The chance that this bot is better than the one below it"),
        *map(Head, ("Games", "Wins", "Draws", "Losses", "Score")),
        *([OPPOSITION] if table.unequal_opposition else []),
        *([Head("Forfeits")] if forfeited else []),
    ]
    cells: list[list[Cell | str]] = []
    for row, item in zip(frame.to_dict("records"), estimates, strict=True):
        bot, lost = row["bot"], row["forfeits"]
        forfeits = Cell(f"{lost:,}", forfeits_link(bot) if forfeits_link and lost else "")
        cells.append(
            [
                f"{row['group']}, {row['rank']}" if grouped else str(row["rank"]),
                Cell(bot, link(bot) if link else "", short=short[bot]),
                *(["active" if row["active"] else "retired"] if marked else []),
                f"{row['mu']:z.{table.digits}f}",
                Cell(bar=scale.bar(item.point, item.low, item.high, item.open_end)),
                item.remark,
                chance(row["better_than_next"]),
                *(f"{row[key]:,}" for key in ("games", "wins", "draws", "losses")),
                percent(row["score"]),
                *([rating(row["opposition"], table.digits)] if table.unequal_opposition else []),
                *([forfeits] if forfeited else []),
            ]
        )
    return Table(heads, cells)


class CrossGrid(NamedTuple):
    table: Table
    holds: str  # what a cell shows
    legend: str
    bots: list[str]
    scores: Floats


def cross_grid(
    table: RatingTable, name_cell: Callable[[str], Cell], link: Callable[[str, str], str]
) -> CrossGrid | None:
    """`link` leads to the games between two bots. None if no two have met."""
    shown = table.frame.head(_MOST_BOTS)
    bots, order = list(shown["bot"]), shown.index.to_numpy()
    record = table.sample.record()[np.ix_(order, order)]
    games = record.sum(axis=2)
    if not games.any():
        return None
    scores = (record @ [1, 0.5, 0]) / np.where(games > 0, games, np.nan)
    wide = len(bots) > _MANY_BOTS

    def cell(row: int, column: int) -> Cell:
        if not games[row, column]:
            return Cell()
        score, results = scores[row, column], "–".join(map(str, record[row, column]))
        text, hint = (f"{100 * score:.0f}", results) if wide else (results, percent(score))
        return Cell(text, link(bots[row], bots[column]), hint, heat=round(2 * score - 1, 2))

    places = range(len(bots))
    heads = [Head("#"), Head("Bot", "name"), *(Head(str(at + 1), hint=bots[at]) for at in places)]
    rows: list[list[Cell | str]] = [
        [str(row + 1), name_cell(bots[row]), *(cell(row, column) for column in places)]
        for row in places
    ]
    legend = (
        "The row's result against the column: blue if it is ahead, orange if behind. A cell leads "
        "to its games."
    )
    if len(table.frame) > len(bots):
        legend += (
            f" These are the first {len(bots)} bots; the report's cross-table.csv has them all."
        )
    grid = Table(heads, rows, "cross wide" if wide else "cross", markdown=not wide)
    return CrossGrid(
        grid, "score in percent" if wide else "wins–draws–losses", legend, bots, scores
    )


def _cross_table(data: ReportData, table: RatingTable, title: str, slug: str) -> list[Block]:
    link = partial(pairing_link, variant=table.variant if slug != OVERALL else None)
    if not (grid := cross_grid(table, data.name_cell, link)):
        return []
    names = [data.short[bot] for bot in grid.bots]
    chart = charts.heat_map(f"cross-table-{slug}", f"{title}: cross-table", names, grid.scores)
    said_once = [Text(grid.legend, "aside")] if table is data.overall else []
    return [Fold(f"Cross-table: {grid.holds}", [*said_once, grid.table, Gallery([chart])])]
