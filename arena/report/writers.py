"""Writes a document as HTML and as Markdown, and a frame as CSV."""

import re
from functools import cache

import jinja2
import pandas as pd
from markupsafe import Markup, escape

from arena.report.document import Cell, Document
from arena.version import __version__
from mill_common.words import csv_cell, escape_controls

_TRADEMARK = (
    "TrueSkill is Microsoft's trademark, which the trueskill package's licence allows only for "
    "non-commercial projects; a report written with --method elo is free of it."
)
_COMMAND = re.compile("`(arena [^`]*)`")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_MARKUP = re.compile(r"[\\`*_\[\]|$~#<>&{}]|^[-+=]|(?<=^\d)[.)](?= |$)|:(?=//)|(?<=www)\.")


def notice_for(method: str) -> str:
    """What the foot of a page with such ratings must say."""
    return "" if method == "elo" else _TRADEMARK


def html(document: Document) -> bytes:
    return _render("report.html", document)


def markdown(document: Document) -> bytes:
    return re.sub(rb"\n{3,}", b"\n\n", _render("report.md", document))


def csv(frame: pd.DataFrame) -> bytes:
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
