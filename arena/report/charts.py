"""The report's charts. Draw them inside `chart_style()`."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Circle, Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from arena.records.game import FORFEITS, TERMINATIONS
from arena.report.chart_style import (
    BLUE,
    EDGE,
    INK,
    PAPER,
    SERIES,
    SKY,
    SOFT,
    finish,
    label,
    margin_for,
    new_axes,
    plain_axes,
    spelled,
)
from arena.report.document import Chart, Scale
from arena.stats.model import Floats
from arena.stats.present.numbers import absent
from arena.stats.sample import Codes, Mask
from mill_common.words import escape_controls
from mill_engine.drawing.layout import layout
from mill_engine.variant import Variant

_SCORES = LinearSegmentedColormap.from_list("scores", ["#e8894a", "#f3f4f6", "#4a9fd4"])
_ENDING_COLOURS = dict(zip(TERMINATIONS, (*SERIES[:6], INK, SOFT, EDGE, *SERIES[:3]), strict=True))
_LABELLED_CELLS = 14  # bots


class Estimate(NamedTuple):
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
    rows: Sequence[Estimate],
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
    lines = textwrap.wrap(spelled(escape_controls(note)), int((left + 4.2 + right) / 0.085))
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


def endings(file: str, title: str, shares: pd.DataFrame, words: Mapping[str, str]) -> Chart:
    """A stacked bar for each row; the columns are terminations, which `words` explain."""
    names = [label(name) for name in shares.index]
    legend_rows = -(-len(shares.columns) // 2)
    margins = (margin_for(names), 0.25 + 0.22 * legend_rows, 0.25, 0.45)
    axes = new_axes(title, (5, 0.38 * len(names)), margins)
    left = np.zeros(len(names))
    for ending in shares.columns:
        widths, colour = shares[ending].to_numpy(), _ENDING_COLOURS[ending]
        hatch = "//" if ending in FORFEITS else ".." if ending in TERMINATIONS[-3:] else ""
        axes.barh(
            range(len(names)),
            widths,
            left=left,
            color=colour,
            edgecolor=PAPER,
            hatch=hatch,
            label=words[ending],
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
