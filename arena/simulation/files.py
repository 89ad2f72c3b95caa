"""What a simulation writes: its log, and its chart."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from arena.records.workspace import RESULTS_FOLDER, dated_names
from arena.simulation.rows import Row
from arena.simulation.study import StudyResult
from arena.simulation.words import conditions
from mill_common.errors import UsageError
from mill_common.files import write_atomically

CHART_KINDS = ("png", "svg", "pdf")


@contextmanager
def new_log(wanted: Path | None, workspace: Path) -> Iterator[BinaryIO]:
    """Never an existing file. One that gets no game is removed again."""
    for name in dated_names():
        path = workspace / (wanted or Path(RESULTS_FOLDER, f"simulation-{name}.pgn"))
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            stream = path.open("xb")
            break
        except FileExistsError:
            if wanted:
                raise UsageError(f"{path} exists already; choose another --log-file") from None
    try:
        with stream:
            yield stream
    finally:
        if not path.stat().st_size:
            path.unlink()


def check_chart(path: Path) -> None:
    """Refuses, before any game is played, a name under which the chart cannot be saved."""
    if _kind(path) not in CHART_KINDS:
        raise UsageError(f"--chart takes a file that ends in .png, .svg or .pdf, not {path.name}")
    if path.is_dir():
        raise UsageError(f"--chart takes a file, and {path} is a folder")
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if not nearest.is_dir():
        raise UsageError(f"the chart cannot go into {nearest}, which is no folder")


def save_chart(path: Path, result: StudyResult, rows: list[Row]) -> None:
    from arena.simulation.chart import draw_chart  # matplotlib is slow to load

    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, draw_chart(rows, conditions(result), _kind(path)))


def _kind(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")
