"""The study's chart: a panel per solved variant, from random play to perfect play."""

import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from arena.report.chart_style import BLUE, SOFT, chart_style, finish
from benchmarks.first_move.measure import ERRORS, curves
from benchmarks.first_move.page import solved_text
from mill_engine.catalog import get_variant

_COLUMNS = 4
_LEAST_RANGE = 0.47, 0.58  # so that noise is not blown up to look like an effect
_TITLE = "How the worth of the first move changes as players get better"
_SUBTITLE = (
    "A perfect player against itself, making a share of its turns at random: "
    "from all of them (left) to none (right), in uneven steps.\n"
    "A draw counts half, so 50% is no advantage. The bands are 95% intervals. "
    "The panels differ in scale."
)


def draw(frame: pd.DataFrame) -> bytes:
    found = curves(frame)
    columns = min(_COLUMNS, len(found))
    lines = math.ceil(len(found) / columns)
    height = 1.3 + 2.95 * lines
    with chart_style():
        figure = Figure((13, height), dpi=110)
        FigureCanvasAgg(figure)
        grid = figure.subplots(lines, columns, squeeze=False)
        figure.subplots_adjust(0.06, 0.6 / height, 0.985, 1 - 1.5 / height, wspace=0.2, hspace=0.55)
        for axes, (name, rows) in zip(grid.flat, found.items(), strict=False):
            _panel(axes, name, rows)
        for axes in grid.flat[len(found) :]:
            axes.remove()
        for axes in grid[:, 0]:
            axes.set_ylabel("First player's score")
        for axes in grid.flat[len(found) - columns : len(found)]:
            axes.set_xlabel("Turns made at random, %")
        figure.text(0.012, 1 - 0.18 / height, _TITLE, size=14, weight="bold", va="top")
        figure.text(0.012, 1 - 0.52 / height, _SUBTITLE, color=SOFT, linespacing=1.5, va="top")
        return finish(grid[0, 0], "first-move", _TITLE).png


def _panel(axes: Axes, name: str, rows: pd.DataFrame) -> None:
    axes.set_title(get_variant(name).title, loc="left", weight="bold", size=10, pad=18)
    solved = solved_text(rows.to_dict("records")[0])
    axes.text(0, 1.04, f"Solved: {solved}", transform=axes.transAxes, color=SOFT)
    axes.axhline(0.5, color=SOFT, linewidth=0.8)
    places = range(len(rows))
    axes.fill_between(places, rows["low"], rows["high"], color=BLUE, alpha=0.2, linewidth=0)
    axes.plot(places, rows["score"], "o-", color=BLUE, markersize=4, linewidth=1.4)
    low = min(_LEAST_RANGE[0], rows["low"].min())
    high = max(_LEAST_RANGE[1], rows["high"].max())
    axes.set_ylim(low, high + (high - low) / 20)
    axes.set_xticks(places, [f"{100 * error:g}" for error in ERRORS])
    axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(axis="y")
