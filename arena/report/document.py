"""A report's content, and its writing as HTML, Markdown and CSV.

Every string here is plain text; each writer escapes it in its own way.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import jinja2
import pandas as pd
from markupsafe import Markup, escape

from arena import system
from arena.stats.present.numbers import absent
from arena.version import __version__
from mill_common import checks
from mill_common.errors import ArenaError, UsageError
from mill_common.words import csv_cell, escape_controls

# Near the top of each page, so that we know our own.
SIGNATURE = "mill-arena report"
PSEUDONYMOUS = f"{SIGNATURE} with pseudonyms"
FEEDBACK = "mill-arena feedback"
_TRADEMARK = (
    "TrueSkill is Microsoft's trademark, which the trueskill package's licence allows only for "
    "non-commercial projects; a report written with --method elo is free of it."
)
_COMMAND = re.compile("`(arena [^`]*)`")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_MARKUP = re.compile(r"[\\`*_\[\]|$~#<>&{}]|^[-+=]|(?<=^\d)[.)](?= |$)|:(?=//)|(?<=www)\.")


class Bar(NamedTuple):
    """An estimate on a table's scale, in percent of its width; an open end gets an arrow."""

    point: float
    low: float
    high: float
    open_end: str = ""  # "low", "high" or ""


class Scale(NamedTuple):
    low: float
    high: float
    reference: float

    @staticmethod
    def around(reference: float, values: Iterable[float], least: float) -> "Scale":
        """Symmetric, and wide enough for all the values that are there."""
        reach = max([least, *(abs(value - reference) for value in values if not absent(value))])
        return Scale(reference - reach, reference + reach, reference)

    def bar(self, point: float, low: float, high: float, open_end: str = "") -> Bar | None:
        if absent(point):
            return None
        low = self.low if open_end == "low" else point if absent(low) else low
        high = self.high if open_end == "high" else point if absent(high) else high
        point, low, high = (
            round(100 * min(max((at - self.low) / (self.high - self.low), 0), 1), 1)
            for at in (point, low, high)
        )
        return Bar(point, low, high, open_end)


class Spark(NamedTuple):
    """A small line, as points in percent of its box, with y downwards."""

    points: Sequence[tuple[float, float]]

    @staticmethod
    def of(steps: Sequence[float], values: Sequence[float], least: float) -> "Spark":
        """The box spans the values that are there, and at least so much."""
        known = [(x, y) for x, y in zip(steps, values, strict=True) if not absent(y)]
        low, high = min(y for _, y in known), max(y for _, y in known)
        middle, height = (low + high) / 2, max(high - low, least) or 1
        width = (steps[-1] - steps[0]) or 1
        return Spark(
            [
                (round(100 * (x - steps[0]) / width, 1), round(50 - 100 * (y - middle) / height, 1))
                for x, y in known
            ]
        )


class Cell(NamedTuple):
    text: str = ""
    link: str = ""  # within the page
    hint: str = ""
    bar: Bar | None = None
    heat: float | None = None  # from -1 (orange) to 1 (blue)
    short: str = ""  # what the page shows of a long name
    anchor: str = ""  # for links to its row
    spark: Spark | None = None


class Head(NamedTuple):
    """A column. Its kind is "name", "text", "message", "number" or "plot".

    The first column of names stays in view when the table scrolls. Markdown leaves plots out.
    """

    title: str
    kind: str = "number"
    hint: str = ""
    ends: tuple[str, ...] = ()  # a plot's labels: left, middle, right


class Table(NamedTuple):
    heads: Sequence[Head]
    rows: Sequence[Sequence[Cell | str]]
    style: str = ""
    markdown: bool = True


class Chart(NamedTuple):
    """Markdown shows the PNG. The page shows the SVG, if no table draws the same thing there."""

    file: str
    description: str
    png: bytes
    svg: Markup | None = None


class Gallery(NamedTuple):
    charts: Sequence[Chart]
    style: str = ""


class Heading(NamedTuple):
    text: str
    remark: str = ""


class Text(NamedTuple):
    text: str
    style: str = ""  # "answer", "aside" or ""


class Code(NamedTuple):
    text: str
    style: str = ""  # "output" keeps its lines, and scrolls


class Fold(NamedTuple):
    """What the page shows on a click."""

    summary: str
    blocks: Sequence["Block"]


class Viewer(NamedTuple):
    markup: Markup
    remark: str


class TileSide(NamedTuple):
    name: str  # or with no seed, what stands in a player's place
    short: str = ""
    seed: int = 0
    points: str = ""
    fate: str = ""  # "through", "out" or ""


class Tile(NamedTuple):
    """A match in a bracket."""

    one: TileSide
    other: TileSide
    link: str
    remark: str


class Bracket(NamedTuple):
    rounds: Mapping[str, Sequence[Tile]]  # by their titles; each has half the matches of the last


Block = Bracket | Table | Gallery | Heading | Text | Code | Fold | Viewer | Spark


def head_and_fold(table: Table, shown: int, rows: str) -> list[Block]:
    """The table's first rows, and the rest on a click. `rows` says what they are, in the plural."""
    if len(table.rows) <= shown + shown // 4:
        return [table]
    head, rest = (table._replace(rows=part) for part in (table.rows[:shown], table.rows[shown:]))
    return [head, Fold(f"{len(rest.rows):,} more {rows}", [rest])]


@dataclass
class Section:
    """One with no blocks is not on the page. Of a `folded` one, only the title is in view."""

    anchor: str
    title: str
    blocks: list[Block] = field(default_factory=list)
    sheets: dict[str, pd.DataFrame] = field(default_factory=dict)  # CSV files by name
    folded: bool = False

    def add(self, *blocks: Block) -> None:
        self.blocks.extend(blocks)

    def remark(self, sentences: Iterable[str]) -> None:
        self.add(*(Text(sentence, "aside") for sentence in sentences if sentence))


class Finding(NamedTuple):
    """A question, its answer, and details as (subject, sentence)."""

    question: str
    answer: str
    details: Sequence[tuple[str, str]] = ()
    fold: str = ""  # if given, the details are folded away under these words


class Document(NamedTuple):
    title: str
    summary: str
    findings: Sequence[Finding]
    cautions: Sequence[str]
    sections: Sequence[Section]
    notice: str = ""  # for the foot
    signature: str = SIGNATURE

    def charts(self) -> list[Chart]:
        blocks = _unfolded(block for section in self.sections for block in section.blocks)
        return [chart for block in blocks if isinstance(block, Gallery) for chart in block.charts]

    def with_links(self, live: Set[str]) -> "Document":
        """Without the links to games that the viewer does not hold."""
        sections = [replace(it, blocks=_with_links(it.blocks, live)) for it in self.sections]
        return self._replace(sections=sections)


def _unfolded(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from _unfolded(block.blocks) if isinstance(block, Fold) else [block]


def _with_links(blocks: Iterable[Block], live: Set[str]) -> list[Block]:
    def checked(cell: Cell | str) -> Cell | str:
        if isinstance(cell, str) or "=" not in cell.link:
            return cell
        return cell if cell.link.partition("&turn=")[0] in live else cell._replace(link="")

    kept: list[Block] = []
    for block in blocks:
        if isinstance(block, Fold):
            kept.append(block._replace(blocks=_with_links(block.blocks, live)))
        elif isinstance(block, Table):
            kept.append(block._replace(rows=[list(map(checked, row)) for row in block.rows]))
        else:
            kept.append(block)
    return kept


def notice_for(method: str) -> str:
    """What the foot of a page with such ratings must say."""
    return "" if method == "elo" else _TRADEMARK


def as_html(document: Document) -> bytes:
    return _render("report.html", document)


def as_markdown(document: Document) -> bytes:
    return re.sub(rb"\n{3,}", b"\n\n", _render("report.md", document))


def as_csv(frame: pd.DataFrame) -> bytes:
    texts = {str(key): frame[key].map(csv_cell) for key in frame.select_dtypes(exclude="number")}
    return frame.assign(**texts).to_csv(index=False, lineterminator="\n").encode()


def _render(name: str, document: Document) -> bytes:
    template = environment(name.endswith(".html")).get_template(name)
    return template.render(
        report=document, signature=document.signature, version=__version__
    ).encode()


@cache
def environment(for_html: bool = True) -> jinja2.Environment:
    """Whatever a template prints is escaped, unless it is marked as safe."""
    made = jinja2.Environment(
        loader=jinja2.PackageLoader("arena.report"),
        autoescape=for_html,
        finalize=_as_plain if for_html else _as_markdown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    made.filters["kind"] = lambda block: type(block).__name__
    made.filters["cell"] = lambda cell: Cell(cell) if isinstance(cell, str) else cell
    made.filters["plain"] = escape_controls
    made.filters["lines"] = lambda text: escape(escape_controls(text, keep="\n\t"))
    made.filters["prose"] = _with_commands
    return made


def _with_commands(text: str) -> Markup:
    """For HTML. A command in backticks is set as code."""
    parts = _COMMAND.split(escape_controls(text))
    return Markup().join(
        Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in enumerate(parts)
    )


def _as_plain(value: object) -> object:
    return (
        escape_controls(value)
        if isinstance(value, str) and not isinstance(value, Markup)
        else value
    )


def _as_markdown(value: object) -> object:
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return _MARKUP.sub(
        lambda found: _ENTITIES.get(found[0], "\\" + found[0]), escape_controls(value).strip()
    )


@contextmanager
def taking_turns(folder: Path) -> Iterator[None]:
    """Makes the folder, and waits for any other report that is being written into it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ArenaError(f"cannot write the report into {folder}: {error.strerror}") from None
    with system.folder_turn(folder):
        yield


def checked_title(given: object) -> str:
    """A page's title as someone typed it, on one line."""
    if title := escape_controls(" ".join(checks.text("title", given).split())):
        return title
    raise UsageError("--title needs some text")
