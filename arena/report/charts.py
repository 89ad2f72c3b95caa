"""The report's charts. Draw them inside `chart_style()`."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Circle, Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator, PercentFormatter
from numpy.typing import ArrayLike

from arena.records.manifest import SHORT_HASH
from arena.replay.lettering import spelled_out
from arena.report.chart_style import (
    BLUE,
    EDGE,
    INK,
    ORANGE,
    PAPER,
    SERIES,
    SKY,
    SOFT,
    finish,
    label,
    margin_for,
    new_axes,
    plain_axes,
    short_names,
)
from arena.report.document import Chart, Scale
from arena.stats.fit import Floats
from arena.stats.present.numbers import absent
from arena.stats.ratings import AT_LEAST, AT_MOST
from arena.stats.sample import Codes, Mask
from mill_common.words import escape_controls
from mill_engine.drawing import layout
from mill_engine.endings import ENDINGS, Decider
from mill_engine.variant import Variant

_SCORES = LinearSegmentedColormap.from_list("scores", ["#e8894a", "#f3f4f6", "#4a9fd4"])
_HATCHES = {Decider.REFEREE: "//", Decider.PLAYERS: "..", Decider.ADJUDICATOR: "xx"}
_ENDING_COLOURS = dict(zip(ENDINGS, cycle((*SERIES, EDGE)), strict=False))
_LABELLED_CELLS = 14  # bots
_DASHES = ("-", "--", "-.", ":")
_NAME_ROOM = 18
_FEW_POINTS = 12
_MOST_STEPS = 600  # of a tuning that are drawn

LineEnd = tuple[str, float, str]  # a line's name, last height and colour


class ForestRow(NamedTuple):
    """A row of a forest plot, with a remark to its right."""

    name: str
    point: float
    low: float
    high: float
    remark: str = ""
    open_end: str = ""


def forest(
    file: str,
    title: str,
    rows: Sequence[ForestRow],
    scale: Scale,
    axis: str,
    shares: bool = False,
    note: str = "",
) -> Chart:
    """Points with their intervals, beside a line at the scale's reference."""
    names = [label(row.name, 40) for row in rows]
    remarks = [label(row.remark, 60) for row in rows]
    height = (0.3 if len(rows) < 16 else 0.2) * len(rows) + 0.1
    left, right = margin_for(names), margin_for(remarks)
    lines = textwrap.wrap(spelled_out(escape_controls(note)), int((left + 4.2 + right) / 0.085))
    axes = new_axes(title, (4.2, height), (left, 0.6 + 0.16 * len(lines), right, 0.45))
    corner = axes.figure.dpi_scale_trans
    axes.text(0.12, 0.08, "\n".join(lines), transform=corner, va="bottom", size=8, color=SOFT)
    points, lows, highs = np.array([row[1:4] for row in rows], float).T
    places = np.arange(len(rows))
    for side, ends, edge, marker in (
        ("low", lows, scale.low, "<"),
        ("high", highs, scale.high, ">"),
    ):
        unbounded = np.array([row.open_end == side for row in rows])
        ends[unbounded] = edge
        axes.plot(ends[unbounded], places[unbounded], marker, color=BLUE, markersize=5)
    axes.axvline(scale.reference, color=SOFT, linewidth=0.8, linestyle="--")
    axes.hlines(places, lows, highs, color=BLUE, linewidth=2)
    axes.plot(points, places, "o", color=BLUE, markeredgecolor=PAPER, markersize=7)
    _label_rows(axes, names, -0.02, "right", INK)
    _label_rows(axes, remarks, 1.02, "left", SOFT)
    spare = (scale.high - scale.low) / 30
    axes.set(xlim=(scale.low - spare, scale.high + spare), ylim=(len(rows) - 0.4, -0.6))
    axes.set(yticks=[], xlabel=axis)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if shares:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    return finish(axes, file, title)


def heat_map(file: str, title: str, bots: Sequence[str], scores: Floats) -> Chart:
    """Each row's score against each column, which is known by its number."""
    names = [f"{label(bot)}  {at}" for at, bot in enumerate(bots, 1)]
    small = len(bots) <= _LABELLED_CELLS
    side = max(0.42 * len(bots), 1.6) if small else max(0.19 * len(bots), 4)
    left = margin_for(names)
    axes = new_axes(title, (side, side), (left, 0.75, max(0.3, 4.6 - left - side), 0.7))
    edges = np.arange(len(bots) + 1) - 0.5
    axes.pcolormesh(
        edges, edges, scores, cmap=_SCORES, vmin=0, vmax=1, edgecolor=PAPER, linewidth=0.5
    )
    axes.set(ylim=(edges[-1], edges[0]))
    axes.set_axis_off()
    _label_rows(axes, names, -0.06 / side, "right", INK)
    above = axes.get_xaxis_transform()
    for at in range(len(bots)):
        number = str(at + 1)
        axes.text(at, 1 + 0.05 / side, number, transform=above, ha="center", size=9 if small else 7)
    for row, column in np.argwhere(~np.isnan(scores)) if small else ():
        axes.text(column, row, f"{100 * scores[row, column]:.0f}", ha="center", va="center")
    key = [Patch(color=_SCORES(at / 4), label=f"{25 * at}%") for at in range(5)]
    axes.figure.legend(
        handles=key, loc="lower left", ncols=5, title="The row's score against the column",
        alignment="left", handlelength=1, columnspacing=1,
    )  # fmt: skip
    return finish(axes, file, title)


def first_moves(file: str, title: str, variant: Variant, gains: Mapping[str, float]) -> Chart:
    """On each point, how far a first turn there scored above what the ratings predict."""
    board = layout(variant)
    axes = new_axes(title, (2.9, 2.9), (0.3, 0.3, 0.15, 0.75))
    caption = "Score after each first move, less what the\nratings predict, in percentage points"
    axes.text(-0.062, 1.04, caption, transform=axes.transAxes, color=SOFT, linespacing=1.3)
    for link in board.links:
        axes.plot(*zip(*link.path, strict=True), color=SOFT, linewidth=1, zorder=1)
    left, bottom, right, top = board.bounds
    extent = max(right - left, top - bottom) + 0.2
    radius = min(0.44, extent / 10)
    reach = max([0.1, *map(abs, gains.values())])
    for point, spot in board.points.items():
        if absent(gain := gains.get(point, np.nan)):
            axes.add_patch(Circle(spot, radius / 4, color=SOFT))
            continue
        shade = _SCORES(0.5 + gain / (2 * reach))
        axes.add_patch(Circle(spot, radius, facecolor=shade, edgecolor=SOFT, linewidth=0.6))
        size = min(11, 140 * radius / extent)
        axes.text(
            *spot, f"{100 * gain:+z.0f}", ha="center", va="center", size=size, color="#000001"
        )
    for name, x in board.files.items():
        axes.text(
            x, -0.02, name, transform=axes.get_xaxis_transform(), ha="center", va="top", color=SOFT
        )
    for name, y in board.ranks.items():
        axes.text(
            -0.02,
            y,
            name,
            transform=axes.get_yaxis_transform(),
            ha="right",
            va="center",
            color=SOFT,
        )
    axes.set(xlim=(left - 0.1, right + 0.1), ylim=(bottom - 0.1, top + 0.1), aspect="equal")
    axes.set_axis_off()
    return finish(
        axes,
        file,
        f"{title}: score less the expected, by first move",
        inline=True,
    )


def game_lengths(file: str, title: str, turns: Codes, drawn: Mask) -> Chart:
    """A histogram, with the draws stacked on the other games."""
    axes = new_axes(title, (2.4, 1.6), (0.8, 0.5, 0.15, 0.65))
    width = 2 * (int(turns.max()) // 60 + 1)  # even, as the two colours win on alternate turns
    edges = np.arange(0, turns.max() + width + 1, width)
    everything, decided = np.histogram(turns, edges)[0], np.histogram(turns[~drawn], edges)[0]
    axes.stairs(everything, edges, fill=True, color=SKY, alpha=0.55, linewidth=0, label="drawn")
    axes.stairs(decided, edges, fill=True, color=BLUE, linewidth=0, label="not drawn")
    axes.set(xlabel="Turns in a game", ylabel="Games", xlim=(0, edges[-1]))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, handlelength=1, borderaxespad=0)
    plain_axes(axes)
    return finish(axes, file, f"{title}: the number of games by their length", inline=True)


def endings(file: str, title: str, shares: pd.DataFrame) -> Chart:
    """A stacked bar for each row; the columns are terminations."""
    names = [label(name) for name in shares.index]
    legend_rows = -(-len(shares.columns) // 2)
    margins = (margin_for(names), 0.25 + 0.22 * legend_rows, 0.25, 0.45)
    axes = new_axes(title, (5, 0.38 * len(names)), margins)
    left = np.zeros(len(names))
    for ending in shares.columns:
        widths, colour = shares[ending].to_numpy(), _ENDING_COLOURS[ending]
        hatch = _HATCHES.get(ENDINGS[ending].decider, "")
        axes.barh(
            range(len(names)),
            widths,
            left=left,
            color=colour,
            edgecolor=PAPER,
            hatch=hatch,
            label=ENDINGS[ending].title,
        )
        for row in np.flatnonzero(widths > 0.09):
            box = {"facecolor": PAPER, "linewidth": 0, "pad": 1.5, "alpha": 0.85}
            middle = left[row] + widths[row] / 2
            axes.text(
                middle, float(row), f"{widths[row]:.0%}", ha="center", va="center", size=8, bbox=box
            )
        left += widths
    axes.set(xlim=(0, 1), ylim=(len(names) - 0.5, -0.5))
    axes.set_axis_off()
    _label_rows(axes, names, -0.02, "right", INK)
    axes.legend(
        loc="upper left", bbox_to_anchor=(0, 0), ncols=2, handlelength=1.2, columnspacing=1.2
    )
    return finish(axes, file, title)


def _label_rows(axes: Axes, texts: Sequence[str], x: float, align: str, colour: str) -> None:
    beside = axes.get_yaxis_transform()
    for row, text in enumerate(texts):
        axes.text(x, row, text, transform=beside, ha=align, va="center", color=colour)


def ratings_along(
    file: str,
    title: str,
    steps: Sequence[int],
    ratings: Floats,
    bots: Sequence[str],
    labels: tuple[str, str],
) -> Chart:
    """A line for each column of `ratings`. The first few bots are named; the rest are grey."""
    named = bots[: len(SERIES)]
    axes, dots = _with_room_for(title, named, labels), 3 if len(steps) <= _FEW_POINTS else 0
    if len(bots) > len(named):
        axes.plot(steps, ratings[:, len(named) :], color=EDGE, linewidth=0.6)
    ends = [_draw_line(axes, at, bot, steps, ratings[:, at], dots) for at, bot in enumerate(named)]
    axes.margins(x=0.02)
    plain_axes(axes)
    _name_lines(axes, ends)
    return finish(axes, file, f"{title}: each bot's rating", inline=True)


def rating_curve(
    file: str, title: str, rows: pd.DataFrame, labels: tuple[str, str], marks: Mapping[str, float]
) -> Chart:
    """`marks` are other bots' ratings, drawn as level lines. An open interval ends in an arrow."""
    axes = _with_room_for(f"{title}: rating", [*rows["series"].unique(), *marks], labels)
    ends: list[LineEnd] = []
    for name, rating in marks.items():
        axes.axhline(rating, color=SOFT, linewidth=0.7, linestyle="--")
        ends.append((name, rating, SOFT))
    lines = _draw_series(axes, rows, "mu")
    for name, _, colour in lines:
        _draw_intervals(axes, rows[rows["series"] == name], colour)
    _name_lines(axes, lines + ends)
    return finish(axes, file, f"{title}: rating against {labels[0]}", inline=True)


def rating_by_version(file: str, title: str, rows: pd.DataFrame, axis: str) -> Chart:
    """The rows of `ratings_by_version` that have a rating, each marked with its hash."""
    axes = new_axes(title, (max(3.2, 0.2 * len(rows)), 2.2), (0.72, 0.85, 0.2, 0.45))
    rows = rows.assign(value=range(len(rows)))
    _draw_line(axes, 0, "", rows["value"], rows["mu"].to_numpy(), 4)
    _draw_intervals(axes, rows, SERIES[0])
    hashes = [version[:SHORT_HASH] for version in rows["version"]]
    axes.set_xticks(rows["value"], hashes, rotation=45, ha="right", rotation_mode="anchor")
    axes.set(xlim=(-0.5, len(rows) - 0.5), xlabel="Version, oldest first", ylabel=axis)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    return finish(axes, file, f"{title}: rating against version", inline=True)


def tuning_path(file: str, row: Mapping[str, Any], path: pd.DataFrame) -> Chart:
    """One option's value from step to step, within its range. `row` has that, and the result."""
    marks = {"default": SOFT, "tuned": ORANGE}
    axes = _with_room_for(row["option"], list(marks), ("Games", ""))
    shown = path[:: len(path) // _MOST_STEPS + 1]
    axes.plot(shown["games"], shown["value"], color=BLUE, linewidth=1)
    for name, colour in marks.items():
        axes.axhline(row[name], color=colour, linewidth=0.8, linestyle="--")
    spare = (row["high"] - row["low"]) / 30
    axes.set(ylim=(row["low"] - spare, row["high"] + spare), xlim=(0, max(2, path["games"].max())))
    plain_axes(axes)
    whole = isinstance(row["tuned"], int)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=whole, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:z,.8g}"))
    _name_lines(axes, [(name, row[name], colour) for name, colour in marks.items()])
    return finish(axes, file, f"{row['option']}: its value during the tuning", inline=True)


def _draw_intervals(axes: Axes, rows: pd.DataFrame, colour: str) -> None:
    axes.vlines(rows["value"], rows["low"], rows["high"], color=colour, linewidth=1)
    for note, end, arrow in ((AT_LEAST, "high", "^"), (AT_MOST, "low", "v")):
        perfect = rows[rows["note"] == note]
        axes.plot(perfect["value"], perfect[end], arrow, color=colour, markersize=4)


def accuracy_curve(file: str, title: str, rows: pd.DataFrame, option: str) -> Chart:
    axes = _with_room_for(f"{title}: accuracy", list(rows["series"].unique()), (option, ""))
    ends = _draw_series(axes, rows, "accuracy")
    low, high = axes.get_ylim()
    axes.set_ylim(low, min(high, 1 + (1 - low) / 25))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _name_lines(axes, ends)
    return finish(axes, file, f"{title}: accuracy against {option}", inline=True)


def _draw_line(
    axes: Axes, number: int, name: str, steps: ArrayLike, values: Floats, dots: int
) -> LineEnd:
    """Each line has a colour and a dash of its own. `dots` is the size of its points, or 0."""
    colour, style = SERIES[number % len(SERIES)], "o" * bool(dots) + _DASHES[number % len(_DASHES)]
    axes.plot(steps, values, style, color=colour, lw=1.3, markersize=dots)
    return name, values[~np.isnan(values)][-1], colour


def _draw_series(axes: Axes, rows: pd.DataFrame, column: str) -> list[LineEnd]:
    ends = []
    for at, (name, part) in enumerate(rows.groupby("series", sort=False)):
        if len(known := part.dropna(subset=column)):
            ends.append(
                _draw_line(axes, at, str(name), known["value"], known[column].to_numpy(), 4)
            )
    values = np.unique(rows["value"])
    if _grows_by_factors(values):
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
        axes.set_xticks(values[:: -(-len(values) // 5)])
    else:
        whole = bool((values == values.round()).all())
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=whole, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:z,.8g}"))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    return ends


def _grows_by_factors(values: Floats) -> bool:
    """Whether the values lie more evenly on a logarithmic axis, as 10, 100 and 1,000 do."""
    if len(values) < 3 or values[0] <= 0 or values[-1] < 10 * values[0]:
        return False
    plain, logarithmic = (np.diff(at).max() / np.ptp(at) for at in (values, np.log(values)))
    return bool(logarithmic < plain)


def _with_room_for(title: str, names: Sequence[str], labels: tuple[str, str]) -> Axes:
    right = margin_for([label(name, _NAME_ROOM) for name in names]) + 0.15
    axes = new_axes(title, (max(4.15 - right, 2), 2.2), (0.72, 0.5, right, 0.45))
    axes.set(xlabel=label(labels[0]), ylabel=labels[1])
    return axes


def _name_lines(axes: Axes, ends: list[LineEnd]) -> None:
    ends = ends[:_FEW_POINTS]
    low, high = axes.get_ylim()
    heights = np.array([(height - low) / (high - low) for _, height, _ in ends])
    short = short_names((name for name, _, _ in ends), _NAME_ROOM)
    for (name, _, colour), at, place in zip(ends, heights, _spread(heights, 0.075), strict=True):
        leader = {"arrowstyle": "-", "color": colour, "shrinkA": 2, "shrinkB": 1}
        axes.annotate(
            label(short[name], _NAME_ROOM),
            (1, at),
            (1.09, place),
            "axes fraction",
            va="center",
            arrowprops=leader | {"relpos": (0, 0.5)},
        )


def _spread(places: Floats, gap: float) -> Floats:
    """The places moved apart by at least the gap, in the same order and between 0 and 1."""
    order = np.argsort(places, kind="stable")
    steps = gap * np.arange(len(places))
    packed = np.maximum.accumulate(places[order] - steps)
    spread = np.empty(len(places))
    spread[order] = np.minimum(packed, 1 - steps[-1]) + steps
    return spread
