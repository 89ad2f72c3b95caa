"""The report's first-move advantage: across variants, by strength, and by the first move."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pandas as pd

from arena.report import charts
from arena.report.document import (
    Block,
    Cell,
    Chart,
    Fold,
    Gallery,
    Head,
    Scale,
    Section,
    Table,
    Text,
)
from arena.report.report_data import ReportData
from arena.stats.present import advantage as words
from arena.stats.present.tables import BREAKDOWNS, advantage_frame
from mill_common.words import listing

ShownRows = list[dict[Any, Any]]

_AXIS = "The score of the first of two equal players, with its 95% interval"
_ESTIMATE = ("equal_score", "equal_low", "equal_high")
_SPLIT = {"first_wins": "First wins", "draws": "Draws", "second_wins": "Second wins"}


def first_move_section(data: ReportData) -> Section:
    section = Section("first-move", "First-move advantage")
    found = [(item.advantage, item.conditions) for item in data.variants]
    tables = [item.all_ratings for item in data.variants]
    frames = [advantage_frame(data.games, found, by, tables) for by in BREAKDOWNS]
    names = ("advantage", "advantage-by-strength", "advantage-by-first-move")
    section.sheets = dict(zip(names, frames, strict=True))
    _add_variants(section, data, _rows(data, frames[0]))
    _add_strengths(section, data, _rows(data, frames[1]))
    _add_first_moves(section, data, _rows(data, frames[2]))
    _add_method(section, data)
    return section


def _rows(data: ReportData, frame: pd.DataFrame) -> ShownRows:
    """`shown` holds a row's cells as text."""
    return [
        row | {"title": data.title(row["variant"]), "shown": words.cells(row)}
        for row in frame.to_dict("records")
    ]


def _add_variants(section: Section, data: ReportData, rows: ShownRows) -> None:
    for row, item in zip(rows, data.variants, strict=True):
        starts = " (set positions)" if item.conditions.set_up else ""
        row["name"] = row["title"] + (" (balanced openings)" if row["balanced"] else starts)
    after = {"solved": "Perfect play", "score": "Score", "swept": "Swept", "p_holm": "p"} | _SPLIT
    section.add(
        Text("What the first of two equal players would score; 50% is no advantage.", "aside"),
        _table(rows, {"name": "Variant"}, after),
        Gallery([_forest(data, "first-move", "Does moving first matter?", rows)]),
    )


def _add_method(section: Section, data: ReportData) -> None:
    """A remark that holds for several variants is made once."""
    titles = defaultdict(list)
    for item in data.variants:
        for remark in words.advantage_remarks(item.advantage, item.conditions, brief=True):
            titles[remark].append(item.title)
    remarks = [
        Text(remark if len(where) == len(data.variants) else f"{listing(where)}: {remark}")
        for remark, where in titles.items()
    ]
    section.add(Fold("How it is measured", [Text(words.LEGENDS["variant"]), *remarks]))


def _add_strengths(section: Section, data: ReportData, rows: ShownRows) -> None:
    if all(row["strength"] == "all" for row in rows):
        return
    for row in rows:
        row["name"] = f"{row['title']}, {row['strength']}"
    after = {"solved": "Perfect play", "score": "Score", "swept": "Swept"}
    after |= {"ratings": "Mean rating", "counted": "Games"}
    title = "Moving first, by the strength of the pairing"
    blocks: list[Block] = [
        Text(words.LEGENDS["strength"], "aside"),
        _table(rows, {"name": "Variant and strength"}, after),
        Gallery([_forest(data, "first-move-by-strength", title, rows)]),
    ]
    section.add(Fold("By the strength of the pairing", blocks))


def _add_first_moves(section: Section, data: ReportData, rows: ShownRows) -> None:
    if not rows:
        return
    boards = []
    for item in data.variants:
        own = (row for row in rows if row["variant"] == item.name)
        gains = {at: row["score"] - row["expected"] for row in own for at in row["points"].split()}
        if gains:
            file, variant = f"first-move-on-{item.slug}", item.conditions.variant
            boards.append(charts.first_moves(file, item.title, variant, gains))
    after = {"solved": "Perfect play", "score": "Score", "expected": "Expected"}
    after["counted"] = "Games"
    table = _table(rows, {"title": "Variant", "points": "Points"}, after)
    legend = Text(words.LEGENDS["first-move"], "aside")
    section.add(Fold("By the first move", [Gallery(boards), legend, table]))


def _scale(rows: ShownRows) -> Scale:
    """Its ends are round numbers."""
    ends = (row[key] for row in rows for key in _ESTIMATE)
    needed = Scale.around(0.5, ends, 0).high - 0.5
    steps = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
    return Scale.around(0.5, [], next(step for step in steps if step >= needed))


def _table(rows: ShownRows, before: dict[str, str], after: dict[str, str]) -> Table:
    """The estimates as a forest plot, between other columns given by key and title."""
    scale = _scale(rows)
    ends = tuple(f"{100 * end:g}%" for end in (scale.low, scale.reference, scale.high))
    heads = [
        *(Head(title, "name") for title in before.values()),
        Head("Equal", hint="What the first of two equal players would score"),
        Head(_AXIS, "plot", ends=ends),
        Head("95% interval"),
        *(Head(title, "text" if key == "solved" else "number") for key, title in after.items()),
    ]
    cells: list[Sequence[Cell | str]] = []
    for row in rows:
        shown, bar = row["shown"], Cell(bar=scale.bar(*(row[key] for key in _ESTIMATE)))
        rest = (shown[key] if key in shown else f"{row[key]:,}" for key in after)
        cells.append([*map(row.__getitem__, before), shown["equal"], bar, shown["interval"], *rest])
    return Table(heads, cells)


def _forest(data: ReportData, file: str, title: str, rows: ShownRows) -> Chart:
    estimates = [
        charts.ForestRow(
            row["name"],
            *(row["equal_score"], row["equal_low"], row["equal_high"]),
            f"perfect play: {row['shown']['solved']}",
        )
        for row in rows
    ]
    return charts.forest(
        file, title, estimates, _scale(rows), _AXIS, shares=True, note=data.describe_play()
    )
