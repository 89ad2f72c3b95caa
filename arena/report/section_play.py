"""The report's account of the play itself: forfeits, endings, lengths, times and accuracy."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from arena.records.game import loser_of, name_of
from arena.records.loading.game_set import GameSet, debug_command
from arena.report import charts
from arena.report.document import (
    Block,
    Cell,
    Gallery,
    Head,
    Heading,
    Section,
    Table,
    Text,
    head_and_fold,
)
from arena.report.embedded_games import FORFEIT, GameNumbers
from arena.report.report_data import ReportData
from arena.stats import summary
from arena.stats.present.numbers import MISSING, absent, percent
from arena.stats.sample import codes
from mill_common.words import plural, shorten
from mill_engine.color import Color
from mill_engine.endings import ENDINGS, FORFEITS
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
_MOST_CAUSES = 5  # for a bot and a kind; the rest go together
_SHOWN = 8
_MESSAGE_ROOM = 1_000_000  # characters, for all the messages
_PREAMBLE = re.compile(r"^(White|Black) forfeits at turn \d+: ")
_VARYING = re.compile(r"0x[0-9a-f]+|\b[a-z]\d+(?:[-x][a-z]\d+)*|-?\d+(?:[.,]\d+)*")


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


class Cause(NamedTuple):
    """A bot's forfeits of one kind whose messages differ at most in numbers and moves."""

    bot: str
    kind: str
    games: int
    row: int  # of the first such game
    turns: int  # in that game
    message: str  # in that game
    mixed: bool = False  # whether it stands for all the bot's rarer messages of the kind


def find_causes(games: GameSet, bots: Iterable[str]) -> list[Cause]:
    """The bots that forfeited most come first, and of each the most frequent cause."""
    frame = games.frame
    loser = np.where(frame["score"] == 0, codes(frame["white"]), codes(frame["black"]))
    theirs = frame["white"].cat.categories.isin(list(bots))[loser]
    rows = np.flatnonzero(frame["termination"].isin(FORFEITS).to_numpy() & theirs).tolist()
    found: dict[tuple[str, str], dict[str, Cause]] = defaultdict(dict)
    totals: dict[str, int] = defaultdict(int)
    for row, game in zip(rows, games.games(rows), strict=True):
        bot = name_of(game, loser_of(game) or Color.WHITE)
        message = _PREAMBLE.sub("", game.comment).strip()
        alike, pattern = found[bot, game.termination], _VARYING.sub("#", message)
        first = alike.get(pattern, Cause(bot, game.termination, 0, row, len(game.moves), message))
        alike[pattern] = first._replace(games=first.games + 1)
        totals[bot] += 1
    causes = [cause for alike in found.values() for cause in _most_frequent(alike.values())]
    return sorted(causes, key=lambda it: (-totals[it.bot], it.bot, it.mixed, -it.games))


def _most_frequent(causes: Iterable[Cause]) -> list[Cause]:
    ranked = sorted(causes, key=lambda cause: -cause.games)
    if len(ranked) <= _MOST_CAUSES:
        return ranked
    kept, rest = ranked[: _MOST_CAUSES - 1], ranked[_MOST_CAUSES - 1 :]
    return [*kept, rest[0]._replace(games=sum(cause.games for cause in rest), mixed=True)]


def cause_cells(cause: Cause, numbers: GameNumbers, room: int = _MESSAGE_ROOM) -> list[Cell | str]:
    """For the columns of `CAUSE_HEADS`."""
    kind = ENDINGS[cause.kind].title + (", with other messages, such as" if cause.mixed else "")
    example = Cell(str(numbers.ids[cause.row]), numbers.link(cause.row, cause.turns))
    text = f"{kind}: {shorten(cause.message, room)}" if cause.message else kind
    return [f"{cause.games:,}", text, example]


CAUSE_HEADS = (Head("Games"), Head("Cause", "message"), Head("Example"))


def forfeits_section(data: ReportData, causes: Sequence[Cause], numbers: GameNumbers) -> Section:
    """With no blocks if there are no causes."""
    section = Section("forfeits", "Forfeits")
    if not causes:
        return section
    total, bots = sum(cause.games for cause in causes), len({cause.bot for cause in causes})
    section.add(
        Text(
            f"{plural(bots, 'bot')} forfeited {plural(total, 'game')}. A forfeit is a loss in the "
            "ratings, and its pair of games is left out of first-move advantage."
        )
    )
    rows: list[list[Cell | str]] = []
    for at, cause in enumerate(causes):
        name = data.name_cell(cause.bot, FORFEIT)
        if not at or causes[at - 1].bot != cause.bot:
            name = name._replace(anchor=forfeits_anchor(data, cause.bot))
        rows.append([name, *cause_cells(cause, numbers, max(200, _MESSAGE_ROOM // len(causes)))])
    table = Table([Head("Bot", "name"), *CAUSE_HEADS], rows, "messages")
    section.add(*head_and_fold(table, _SHOWN, "causes"), *_debug_hint(data, causes[0]))
    return section


def forfeits_anchor(data: ReportData, bot: str) -> str:
    return f"forfeits-{data.listed.index(bot) + 1}"


def _debug_hint(data: ReportData, cause: Cause) -> list[Block]:
    command = "" if data.pseudonymous else debug_command(data.games, cause.row)
    return [Text(f"To look into a game: `{command}`", "aside")] if command else []
