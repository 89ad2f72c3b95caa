"""What all charts share: style, users' text, and saving as PNG and as SVG for the page."""

import io
import re
import unicodedata
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import chain, groupby
from typing import Any
from xml.etree import ElementTree

import matplotlib
from markupsafe import Markup
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from PIL import Image

from arena.replay.lettering import FONT, font_with, spelled_out
from arena.report.document import Chart
from mill_common.words import escape_controls

INK, SOFT, EDGE, PAPER = "#1c2026", "#59616c", "#d5d9df", "#ffffff"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, SKY = "#0072b2", "#d55e00", "#56b4e9"
SERIES = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", SKY, INK, SOFT)
LABEL_WIDTH = 30  # in narrow letters

_PAGE_COLOURS = {
    INK: "ink",
    SOFT: "soft",
    EDGE: "edge",
    PAPER: "paper",
    BLUE: "blue",
    ORANGE: "orange",
}
_FONT_SIZE = 9
_STYLE: dict[Any, Any] = {
    "font.family": FONT,
    "font.size": _FONT_SIZE,
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": EDGE,
    "axes.labelcolor": SOFT,
    "axes.facecolor": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": EDGE,
    "grid.linewidth": 0.5,
    "xtick.color": SOFT,
    "ytick.color": SOFT,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # TrueType; publishers refuse the default, Type 3
}
ROOM = 26  # in narrow letters


@contextmanager
def chart_style() -> Iterator[None]:
    """Our style, whatever the user's own matplotlib settings are; those are restored after."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        # An SVG's text is only measured here. The browser draws it, with fonts of its own.
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        yield


def new_axes(
    title: str, size: tuple[float, float], margins: tuple[float, float, float, float]
) -> Axes:
    """A plot of this size with margins left, bottom, right and top, all in inches."""
    left, bottom, right, top = margins
    width, height = left + size[0] + right, bottom + size[1] + top
    figure = Figure((width, height), dpi=130)
    FigureCanvasAgg(figure)
    title = label(title, int((width - 0.2) / 0.095))
    figure.text(0.12 / width, 1 - 0.12 / height, title, size=10.5, weight="bold", va="top")
    return figure.add_axes((left / width, bottom / height, size[0] / width, size[1] / height))


def plain_axes(axes: Axes) -> None:
    for axis, most in ((axes.xaxis, 4), (axes.yaxis, 5)):
        axis.set_major_locator(MaxNLocator(most, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        axis.set_major_formatter(StrMethodFormatter("{x:z,.0f}"))
    axes.grid(axis="y")


def label(text: str, room: int = LABEL_WIDTH) -> str:
    """Cut in the middle, as long names tend to differ at one end."""
    text = escape_controls(text)
    keep = min(len(text), room)
    short = text
    while columns(short) > room:
        keep -= 1
        short = text[: keep - keep // 3] + "…" + text[len(text) - keep // 3 :]
    return short


def columns(text: str) -> int:
    """The width in narrow letters."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def margin_for(labels: list[str]) -> float:
    """Inches that the widest label needs, also if it must be spelled out."""
    return 0.3 + max((sum(map(_inches, _drawable(text)[0])) for text in labels), default=0)


@cache
def _inches(letter: str) -> float:
    """A letter's width, with a little to spare. One from another font is taken to be square."""
    font = FT2Font(font_manager.findfont(FONT))
    font.set_size(_FONT_SIZE, 72)
    known = (found := font_with(letter)) and found.name == FONT
    return (font.load_char(ord(letter)).linearHoriAdvance / 65536 if known else _FONT_SIZE) / 70


def finish(axes: Axes, file: str, description: str, inline: bool = False) -> Chart:
    figure = axes.figure
    assert isinstance(figure, Figure)
    svg = _inline_svg(figure, file, description) if inline else None
    choose_fonts(figure)
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    image, png = Image.frombytes("RGBA", size, pixels).convert("RGB"), io.BytesIO()
    image.quantize(method=Image.Quantize.MAXCOVERAGE).save(png, "PNG")  # a third of the size
    return Chart(f"{file}.png", description, png.getvalue(), svg)


def choose_fonts(figure: Figure) -> None:
    """Gives each text the fonts that have its letters, for a picture that no browser draws."""
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            lines, fonts = zip(*map(_drawable, text.get_text().split("\n")), strict=True)
            text.set(text="\n".join(lines), fontfamily=list(dict.fromkeys(chain(*fonts))))


def _drawable(text: str) -> tuple[str, list[str]]:
    """The text, spelled out within about its own width, and the fonts that it needs."""
    fonts = dict.fromkeys([FONT, *(font.name for font in map(font_with, text) if font)])
    return label(spelled_out(text), max(LABEL_WIDTH, columns(text))), list(fonts)


def _inline_svg(figure: Figure, file: str, description: str) -> Markup:
    """The figure as an element that takes its colours and its font from the page."""
    drawn = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": file}):
        figure.savefig(drawn, format="svg", facecolor="none")
    root = ElementTree.fromstring(re.sub("[\ufffe\uffff]", "\ufffd", drawn.getvalue()))
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
        element[:] = [child for child in element if not child.tag.endswith(("metadata", "style"))]
        element.tail = None
        if element.tag == "g":
            element.attrib.pop("id", None)
        if style := element.get("style"):
            for colour, name in _PAGE_COLOURS.items():
                style = style.replace(colour, f"var(--{name})")
            element.set("style", style.replace(f"'{FONT}'", "system-ui, sans-serif"))
    root.attrib = {
        "viewBox": root.attrib["viewBox"],
        "role": "img",
        "aria-label": escape_controls(description),
    }
    return Markup(ElementTree.tostring(root, encoding="unicode"))


def short_names(names: Iterable[str], room: int = ROOM) -> dict[str, str]:
    """Each name within the room. Names that cannot be told apart in so little stay whole."""
    everyone = list(dict.fromkeys(names))
    next_letters = defaultdict(set)
    for name in everyone:
        for at in range(len(name) + 1):
            next_letters[name[:at]].add(name[at : at + 1])
    short = {}
    for name in everyone:
        forks = [at for at in range(len(name) + 1) if len(next_letters[name[:at]]) > 1]
        short[name] = name if columns(name) <= room else _cut(name, (0, *forks), room)
    uses = Counter(short.values())
    return {name: cut if uses[cut] == 1 else name for name, cut in short.items()}


@lru_cache(maxsize=4096)
def _cut(name: str, forks: tuple[int, ...], room: int) -> str:
    """Keeps the letters nearest to the places where the name parts from others."""

    def distance(at: int) -> int:
        return min(at - fork if at >= fork else 2 * (fork - at) for fork in forks)

    kept, best = set(), "…"
    for at in sorted(range(len(name)), key=distance)[:room]:
        kept.add(at)
        runs = groupby(range(len(name)), key=kept.__contains__)
        text = "".join("".join(name[i] for i in run) if keep else "…" for keep, run in runs)
        best = text if columns(text) <= room else best
    return best
