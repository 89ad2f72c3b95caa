"""All that `arena simulate` does, short of printing: the games, their log and the chart."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from arena.records.tournament import RESULTS_FOLDER, Variants, dated_names
from arena.simulation.rows import Row, cautions, conditions, study_rows
from arena.simulation.study import Study, StudyResult, plan_study, stream_study
from arena.tournament.request import Execution, Warn
from mill_common import checks
from mill_common.checks import PathLike
from mill_common.errors import UsageError
from mill_common.files import write_atomically
from mill_engine.rules import describe_engine, is_compiled

CHART_KINDS = ("png", "svg", "pdf")


def simulation_rows(
    variants: Variants,
    *,
    bots: str | Iterable[str] = "random",
    games: int | None = None,
    precision: float | None = None,
    opening_turns: int = 0,
    seed: int | None = None,
    log: int = 0,
    log_file: PathLike | None = None,
    chart: PathLike | None = None,
    execution: Execution,
    warn: Warn,
) -> list[Row]:
    """What the command prints as JSON for the flags of the same names."""
    study = plan_study(
        variants,
        bots,
        games=games,
        precision=precision,
        opening_turns=opening_turns,
        seed=seed,
        log=log,
        workspace=execution.workspace,
    )
    chart_path = None if chart is None else execution.workspace / checks.text("--chart", chart)
    if chart_path:
        check_chart(chart_path)
    log_path = None if log_file is None else Path(checks.text("--log-file", log_file))
    for result in play_study(study, execution, log_path, warn):  # noqa: B007
        pass
    rows = study_rows(result)
    for caution in cautions(result, rows):
        warn(caution)
    if chart_path:
        save_chart(chart_path, result, rows)
    return rows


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
