"""The report's account of the play itself: endings, lengths, thinking times and accuracy."""

import pandas as pd

from arena.report import charts
from arena.report.document import Cell, Gallery, Head, Heading, Section, Table, Text
from arena.report.report_data import ReportData
from arena.stats import summary
from arena.stats.present.numbers import MISSING, absent, percent
from mill_common.words import plural
from mill_engine.endings import ENDINGS
from mill_engine.solving.api import damaged_tables, how_to_build

_BLUNDERS = {
    "win_to_draw": "Win to draw",
    "win_to_loss": "Win to loss",
    "draw_to_loss": "Draw to loss",
}
_TIMES = {
    "seconds_per_turn": "Time a turn",
    "most_seconds_in_a_game": "Most in a game",
    "seconds": "In all",
}


def endings_section(data: ReportData) -> Section:
    frame = data.games.frame
    endings, lengths = summary.endings(frame), summary.lengths(frame)
    sheets = {"endings": endings, "lengths": lengths}
    section = Section("endings", "How games ended", sheets=sheets, folded=True)
    if len(endings):
        _add_endings(section, data, endings)
    if len(lengths):
        _add_lengths(section, data, lengths)
    if section.blocks and (bare := int((~summary.with_moves(frame)).sum())):
        section.remark(
            [
                f"{plural(bare, 'result')} came without moves. Such a result has no length, and "
                "no ending unless its record names one."
            ]
        )
    return section


def _add_endings(section: Section, data: ReportData, endings: pd.DataFrame) -> None:
    totals = endings.groupby("variant", observed=True)["games"].sum()
    shares = endings.pivot_table("share", "variant", "termination", fill_value=0, observed=True)
    shares = shares.loc[list(totals.index), [end for end in ENDINGS if end in shares]]
    shares.index = pd.Index([data.title(name) for name in shares.index])
    rows: list[list[Cell | str]] = [
        [ENDINGS[end].title, *map(_share, shares[end])] for end in shares.columns
    ]
    rows.append(["Games", *(f"{games:,}" for games in totals)])
    section.add(
        Table([Head("Ending", "name"), *map(Head, shares.index)], rows),
        Gallery([charts.endings("endings", "How games ended", shares)]),
    )


def _add_lengths(section: Section, data: ReportData, lengths: pd.DataFrame) -> None:
    frame, histograms = data.games.frame, []
    for item in data.variants:
        if sample := item.ratings.sample.where(summary.with_moves(frame)[item.ratings.sample.row]):
            turns, file = frame["turns"].to_numpy()[sample.row], f"lengths-{item.slug}"
            histograms.append(charts.game_lengths(file, item.title, turns, sample.score == 0.5))
    specs = {"shortest": ",", "median": ",g", "mean": ",.1f", "longest": ","}
    heads = [Head("Variant", "name"), *(Head(key.capitalize()) for key in specs)]
    rows = [
        [data.title(row["variant"]), *(format(row[key], spec) for key, spec in specs.items())]
        for row in lengths.to_dict("records")
    ]
    section.add(Heading("How long they took", "in turns"), Table(heads, rows), Gallery(histograms))


def times_section(data: ReportData) -> Section:
    bots = summary.conduct(data.games.frame)
    bots = bots[bots["bot"].isin(data.listed)]
    section = Section("times", "Thinking time", sheets={"forfeits-and-times": bots}, folded=True)
    timed = bots.dropna(subset="seconds")
    timed = timed.sort_values("seconds_per_turn", ascending=False, kind="stable")
    rows: list[list[Cell | str]] = [
        [data.name_cell(row["bot"]), *(_duration(row[key]) for key in _TIMES)]
        for row in timed.to_dict("records")
    ]
    if rows:
        section.add(Table([Head("Bot", "name"), *map(Head, _TIMES.values())], rows))
    return section


def accuracy_section(data: ReportData) -> Section:
    section = Section("accuracy", "Accuracy", folded=True)
    if data.gradings:
        section.add(
            Text("Accuracy is the share of graded moves that kept the position's exact value.")
        )
        frames = [grading.bots for grading in data.gradings.values()]
        sheet = pd.concat(frames, ignore_index=True).astype(dict.fromkeys(_BLUNDERS, "Int64"))
        sheet.loc[sheet["graded"] == 0, list(_BLUNDERS)] = pd.NA
        section.sheets["accuracy"] = sheet
    for name, grading in data.gradings.items():
        basis = plural(grading.total, "game")
        if grading.games < grading.total:
            basis = f"a random sample of {grading.games:,} of {basis}"
        section.add(Heading(data.title(name), basis), _accuracy_table(data, grading.bots))
    if data.for_class:  # the rest is advice for whoever has the tables
        return section
    for item in (item for item in data.variants if item.ratings.sample.played.any()):
        variant = item.conditions.variant
        if item.name not in data.gradings:
            reason = f"it has no tables on this computer ({how_to_build(variant)})"
            section.remark([f"No move of {item.title} could be graded: {reason}."])
        section.remark(
            f"The table {path.name} is damaged, and was not used; arena solve builds it again."
            for path in damaged_tables(variant)
        )
    return section


def describe_accuracy(share: float) -> str:
    """Only a bot with no blunder gets 100%."""
    return percent(share if share == 1 else min(share, 0.9999), 2)


def _accuracy_table(data: ReportData, frame: pd.DataFrame) -> Table:
    heads = [
        Head("Bot", "name"),
        *map(Head, ("Accuracy", *_BLUNDERS.values(), "Moves graded", "Share graded")),
    ]
    rows: list[list[Cell | str]] = [
        [
            data.name_cell(row["bot"]),
            describe_accuracy(row["accuracy"]),
            *(f"{row[key]:,.0f}" if row["graded"] else MISSING for key in _BLUNDERS),
            f"{row['graded']:,}",
            percent(row["graded_share"]),
        ]
        for row in frame.to_dict("records")
    ]
    return Table(heads, rows)


def _share(share: float) -> Cell:
    if not share:
        return Cell(MISSING)
    return Cell(percent(share) if share >= 0.001 else "<0.1%", heat=round(share, 2))


def _duration(seconds: float) -> str:
    if absent(seconds):
        return MISSING
    if seconds >= 100:
        return f"{seconds:,.0f} s"
    unit, size = next(
        pair for pair in (("s", 1), ("ms", 1e-3), ("µs", 0)) if seconds >= 0.9995 * pair[1]
    )
    return f"{seconds / (size or 1e-6):.3g} {unit}"
