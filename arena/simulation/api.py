"""All that `arena simulate` does, short of printing."""

from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing
from pathlib import Path

from arena.simulation.files import check_chart, new_log, save_chart
from arena.simulation.rows import Row, study_rows
from arena.simulation.study import Study, StudyResult, Variants, plan_study, stream_study
from arena.simulation.words import cautions
from arena.tournament.plan.request import Execution, Text, Warn, text
from mill_common.errors import UsageError
from mill_engine.compiled import describe_engine, is_compiled


def simulation_rows(
    variants: Variants,
    *,
    bots: str | Iterable[str] = "random",
    games: int | None = None,
    precision: float | None = None,
    opening_turns: int = 0,
    seed: int | None = None,
    log: int = 0,
    log_file: Text | None = None,
    chart: Text | None = None,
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
    chart_path = None if chart is None else execution.workspace / text("--chart", chart)
    if chart_path:
        check_chart(chart_path)
    log_path = None if log_file is None else Path(text("--log-file", log_file))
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
