"""A simulation's rows as a picture: the scores, and beside them the differences."""

import io
import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from arena.replay.lettering import spelled_out
from arena.report import chart_style as style
from arena.simulation.rows import DIFFERENCE, Row
from mill_common.words import composed, escape_controls

_LINE = 0.27  # inches for a row
_PANEL = 3.6  # inches of width
_GAP = 0.5
_NAME_WIDTH = 50  # letters
_TITLE_LINE = 0.18  # inches
_TITLE_SCALE = 1.35  # how much wider its letters are than a label's


def draw_chart(rows: list[Row], title: str, subtitle: str, kind: str) -> bytes:
    """The content of a file of that kind: "png", "svg" or "pdf"."""
    title = escape_controls(composed(" ".join(title.split())))
    with style.chart_style():
        axes = _draw(rows, title if kind == "svg" else spelled_out(title), subtitle)
        if kind == "png":
            return style.finish(axes, "simulation", subtitle).png
        drawn = io.BytesIO()
        assert isinstance(axes.figure, Figure)
        if kind == "pdf":
            style.choose_fonts(axes.figure)
        axes.figure.savefig(drawn, format=kind, metadata={"Title": title} if title else None)
        return drawn.getvalue()


def _draw(rows: list[Row], title: str, subtitle: str) -> Axes:
    lines = _lines(rows)
    labels = [style.label(name, _NAME_WIDTH) for name, _ in lines]
    variants = list(dict.fromkeys(row["variant"] for row in rows))
    compared = len(variants) > 1
    left, height = style.margin_for(labels) * 1.1, _LINE * (len(lines) + 1)
    right = 0.3 + compared * (_GAP + _PANEL)
    size = (_PANEL if compared else 1.5 * _PANEL, height)
    heading = _wrapped(title, left + size[0] + right)
    above = _TITLE_LINE * len(heading)
    scores = style.new_axes("", size, (left, 0.6, right, 0.52 + above))
    figure = scores.figure
    assert isinstance(figure, Figure)
    figure.texts[0].set_text("\n".join(heading))  # whole, where `new_axes` would cut it
    width, tall = figure.get_size_inches()
    note = style.label(f"{subtitle}; 95% intervals", int(width / 0.07))
    figure.text(0.12 / width, 1 - (0.2 + above) / tall, note, color=style.SOFT, va="top")

    _panel(scores, lines, variants, ("score", "low", "high"), 0.5)
    scores.set_xlabel("First player's score")
    scores.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{round(100 * x, 6):.8g}%"))
    scores.set_yticks(range(len(lines)), labels)
    for tick, (_, row) in zip(scores.get_yticklabels(), lines, strict=True):
        tick.set(color=style.INK, weight="normal" if row else "bold")
    if compared:
        place = scores.get_position().translated((_PANEL + _GAP) / width, 0)
        differences = figure.add_axes(place.bounds)
        _panel(differences, lines, variants, DIFFERENCE[:3], 0)
        differences.set_xlabel(f"Difference from {style.label(variants[0])}, in points")
        signed = FuncFormatter(lambda x, _: f"{round(100 * x, 6):+.8g}" if round(x, 9) else "0")
        differences.xaxis.set_major_formatter(signed)
        differences.set_yticks([])
    return scores


def _wrapped(title: str, inches: float) -> list[str]:
    tries = (textwrap.wrap(title, letters) for letters in range(100, 0, -1))
    return next(lines for lines in tries if style.margin_for(lines) * _TITLE_SCALE < inches)


def _lines(rows: list[Row]) -> list[tuple[str, Row | None]]:
    """Each row under the name that tells it apart. A heading has no row."""
    if len({row["bot"] for row in rows}) == 1:
        return [(row["variant"], row) for row in rows]
    heading, name = "bot", "variant"
    if len({row["variant"] for row in rows}) == 1:
        heading, name = name, heading
    lines: list[tuple[str, Row | None]] = []
    for at, row in enumerate(rows):
        if at == 0 or row[heading] != rows[at - 1][heading]:
            lines.append((row[heading], None))
        lines.append((row[name], row))
    return lines


def _panel(
    axes: Axes,
    lines: list[tuple[str, Row | None]],
    variants: list[str],
    keys: tuple[str, ...],
    even: float,
) -> None:
    axes.axvline(even, color=style.SOFT, linewidth=0.8)
    for place, (_, row) in enumerate(lines):
        if row is None or row[keys[0]] is None:
            continue
        value, low, high = (row[key] for key in keys)
        colour = style.SERIES[variants.index(row["variant"]) % len(style.SERIES)]
        marker: dict[str, Any] = {"color": colour, "markersize": 5}
        if low is None:
            axes.plot(value, place, "o", markerfacecolor=style.PAPER, **marker)
            side, shift = ("right", -7) if value > even else ("left", 7)
            words: dict[str, Any] = {"ha": side, "va": "center", "color": style.SOFT, "size": 8}
            axes.annotate(
                "no interval", (value, place), (shift, 0), textcoords="offset points", **words
            )
        else:
            axes.hlines(place, low, high, color=colour, linewidth=1.8)
            axes.plot(value, place, "o", **marker)
    axes.set_ylim(len(lines) - 0.3, -0.7)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
