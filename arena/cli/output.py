"""Tables on standard output; notes, warnings and progress on standard error.

When a reader such as `head` has seen enough, a command must still finish its work and exit with
its own status, which may be a verdict. What it prints from then on is dropped.
"""

import io
import math
import os
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO, TypeVar

import click

from arena import system
from mill_common.words import csv_cell, describe_duration, escape_controls

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer
    from rich.console import Console
    from rich.text import Text

FORMATS = ("table", "csv", "json")
_ASCII = str.maketrans("─│╱╲┼╳·×", "-|/\\+X+x") | dict.fromkeys(range(0x2800, 0x2900), ".")
Row = Mapping[Any, Any]

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(FORMATS, case_sensitive=False),
    default="table",
    show_default=True,
    help="How to print the result.",
)
T = TypeVar("T")


class Column(NamedTuple):
    """A column of a terminal table. One with a `spec`, as for `format`, is aligned right."""

    key: str
    title: str = ""
    spec: str = ""


def say(text: str = "") -> None:
    """Prints data or a result on standard output."""
    click.echo(escape_controls(text, keep="\n"))


def note(text: str) -> None:
    """Prints a remark on standard error."""
    print(escape_controls(text, keep="\n"), file=sys.stderr)


def warn(text: str) -> None:
    note("Warning: " + text)


def explain(sentences: Iterable[str], output_format: str, gap: bool = True) -> None:
    """Prints sentences under a table, or on standard error beside CSV and JSON."""
    import shutil
    import textwrap

    width = min(shutil.get_terminal_size().columns, 100)
    for sentence in filter(None, sentences):
        if output_format != "table":
            note(sentence)
        elif sys.stdout.isatty():
            say(textwrap.fill(sentence, width, break_on_hyphens=False, break_long_words=False))
        else:
            say(sentence)
    if gap and output_format == "table":
        say()


def fitting(columns: Sequence[Column], rows: Sequence[Row], spare: Sequence[str]) -> list[Column]:
    """The columns, without as many of the spare ones as must go for the terminal's width."""

    def width(column: Column) -> int:
        values = (row[column.key] for row in rows)
        texts = (
            value if isinstance(value, str) else format(value, column.spec) for value in values
        )
        return 2 + max(len(column.title or column.key), min(max(map(len, texts)), 24))

    widths = {column.key: width(column) for column in columns}
    for key in spare:
        if sum(widths.values()) - 2 > console().width:
            widths.pop(key, None)
    return [column for column in columns if column.key in widths]


def console(stderr: bool = False) -> "Console":
    """A console that finds no markup in what it prints, and never wraps for a file or a pipe."""
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 10_000
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def print_lines(lines: Iterable["Text"]) -> None:
    from rich.text import Text

    screen = console()
    text = Text("\n").join(_trimmed(line) for line in lines)
    screen.print(for_encoding(text, screen.encoding), soft_wrap=True)


def _trimmed(line: "Text") -> "Text":
    """The line without its trailing spaces, but for one that is part of a piece."""
    coloured = max((span.end for span in line.spans if " on " in str(span.style)), default=0)
    return line[: max(coloured, len(line.plain.rstrip()))]


def for_encoding(text: "Text", encoding: str) -> "Text":
    """The text, with ASCII for the board's lines if the terminal has no box characters."""
    try:
        "".join(map(chr, _ASCII)).encode(encoding)
    except UnicodeEncodeError:
        return type(text)(text.plain.translate(_ASCII), spans=text.spans)
    return text


def print_rows(
    rows: Iterable[Row], columns: Sequence[Column], output_format: str = "table", title: str = ""
) -> None:
    """Prints the columns as a table, or every key of the rows as CSV or JSON, streamed."""
    cleaned = ({key: _builtin(value) for key, value in row.items()} for row in while_read(rows))
    if output_format == "json":
        _print_json(cleaned)
    elif output_format == "csv":
        _print_csv(cleaned, columns)
    else:
        _print_table(cleaned, columns, title)


def _builtin(value: Any) -> Any:
    """A NumPy scalar as Python's own, and None for a number that is not there."""
    if hasattr(value, "item"):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _print_json(rows: Iterable[Row]) -> None:
    import json

    separator = "\n  "
    sys.stdout.write("[")
    for row in rows:
        sys.stdout.write(separator + json.dumps(row))
        separator = ",\n  "
    sys.stdout.write("\n]\n")


def _print_csv(rows: Iterator[Row], columns: Sequence[Column]) -> None:
    import csv
    import itertools

    writer = csv.writer(sys.stdout, lineterminator="\n")
    first = next(rows, None)
    if first is None:
        writer.writerow(column.key for column in columns)
        return
    writer.writerow(first)
    for row in itertools.chain([first], rows):
        writer.writerow(csv_cell(row.get(key)) for key in first)


def _print_table(rows: Iterable[Row], columns: Sequence[Column], title: str) -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        table.add_column(
            escape_controls(column.title or column.key),
            justify="right" if column.spec else "left",
            overflow="fold",
            no_wrap=bool(column.spec),
        )
    for row in rows:
        table.add_row(*(_cell(row.get(column.key), column.spec) for column in columns))
    screen = console()
    if title:
        screen.print(escape_controls(title), style="bold")
    screen.print(table)


def _cell(value: object, spec: str) -> str:
    if value is None:
        return "-"
    return escape_controls(value if isinstance(value, str) else format(value, spec))


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[..., None]]:
    """A progress bar with the time remaining. Yields `update(done, status="", total=None)`.

    Away from a terminal it prints a line every ten seconds instead.
    """
    if not sys.stderr.isatty():
        yield _progress_lines(label, total)
        return
    from rich import progress as bars

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        bars.TextColumn("{task.fields[status]}", markup=False),
        console=console(stderr=True),
        refresh_per_second=4,
        redirect_stdout=False,
        transient=True,
    ) as display:
        task = display.add_task(escape_controls(label), total=total, status="")

        def update(done: int, status: str = "", total: int | None = None) -> None:
            display.update(task, completed=done, total=total, status=escape_controls(status))

        yield update


def _progress_lines(label: str, expected: int | None) -> Callable[..., None]:
    started = shown = time.monotonic()
    first: int | None = None

    def update(done: int, status: str = "", total: int | None = None) -> None:
        nonlocal shown, first, expected
        now = time.monotonic()
        expected = total or expected
        first = done if first is None else first
        if now - shown < 10:
            return
        shown = now
        line = f"{label}: {done:,}"
        if expected and done > first:
            left = (now - started) * (expected - done) / (done - first)
            line += f" of {expected:,}, about {describe_duration(left)} left"
        note(f"{line}; {status}" if status else line)

    return update


class _Outlet(io.FileIO):
    unread = False

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if not system.is_broken_pipe(error):
                raise
            self.unread = True
            return memoryview(data).nbytes


def prepare_streams() -> None:
    system.prepare_terminal()
    sys.stdout, sys.stderr = _prepared(sys.stdout), _prepared(sys.stderr)


def _prepared(stream: TextIO) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    stream.reconfigure(errors="backslashreplace")  # a name that the locale cannot spell
    try:
        mode = os.fstat(stream.fileno()).st_mode
    except OSError:
        return stream
    if not (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)):
        return stream
    return io.TextIOWrapper(
        io.BufferedWriter(_Outlet(stream.fileno(), "w", closefd=False)),
        encoding=stream.encoding,
        errors=stream.errors,
        newline="\n",
        line_buffering=stream.line_buffering or stream.write_through,
    )


def while_read(items: Iterable[T]) -> Iterator[T]:
    """Cuts a long listing short once nobody reads standard output."""
    outlet = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    if not isinstance(outlet, _Outlet):
        return iter(items)
    return takewhile(lambda _: not outlet.unread, items)
