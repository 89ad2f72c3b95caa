"""Plays a simulation, and writes its log and its chart."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from arena.records.tournament import RESULTS_FOLDER, dated_names
from arena.simulation.rows import Row, conditions
from arena.simulation.study import Study, StudyResult, stream_study
from arena.tournament.request import Execution, Warn
from mill_common.errors import UsageError, WrongTypeError
from mill_common.files import write_atomically
from mill_engine.rules import describe_engine, is_compiled

CHART_KINDS = ("png", "svg", "pdf")
_TITLE = "What moving first is worth"
_LONGEST_TITLE = 300  # letters


def play_study(
    study: Study,
    execution: Execution,
    log_file: Path | None,
    warn: Warn,
    logged: Callable[[Path], None] = lambda _: None,
) -> Generator[StudyResult, None, None]:
    """Yields the result so far, and writes the log. `logged` gets its path once it has a game."""
    logs = bool(study.plays[0].log)
    if log_file and not logs:
        raise UsageError("--log-file needs --log N, the number of games to keep")
    if not is_compiled():
        warn(describe_engine())
    with ExitStack() as stack:
        log = stack.enter_context(new_log(log_file, execution.workspace)) if logs else None
        for result, pgn in stack.enter_context(closing(stream_study(study, execution))):
            if log and pgn:
                log.write(pgn)
                logged(Path(log.name))
            yield result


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


def check_chart(path: Path) -> Path:
    """Refuses, before any game is played, a name under which the chart cannot be saved."""
    if _kind(path) not in CHART_KINDS:
        raise UsageError(f"--chart takes a file that ends in .png, .svg or .pdf, not {path.name}")
    if path.is_dir():
        raise UsageError(f"--chart takes a file, and {path} is a folder")
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if not nearest.is_dir():
        raise UsageError(f"the chart cannot go into {nearest}, which is no folder")
    return path


def check_title(title: str | None, chart: Path | None) -> str:
    """The chart's title: the one given, which may be empty, or else the usual one."""
    if title is None:
        return _TITLE
    if not isinstance(title, str):
        raise WrongTypeError.of("--title takes a text", title)
    if chart is None:
        raise UsageError("--title needs --chart FILE, the chart that it goes on")
    if len(title) > _LONGEST_TITLE:
        raise UsageError(f"--title takes at most {_LONGEST_TITLE} letters, not {len(title):,}")
    return title


def save_chart(path: Path, title: str, result: StudyResult, rows: list[Row]) -> None:
    from arena.simulation.chart import draw_chart  # matplotlib is slow to load

    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, draw_chart(rows, title, conditions(result), _kind(path)))


def _kind(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")
