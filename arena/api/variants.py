"""Questions about a variant itself."""

from collections import deque
from collections.abc import Iterable

import pandas as pd

from arena.analysis.solving import solve_rows
from arena.api.caller import path_of, warn
from arena.records.tournament import VariantLike, Variants, find_variant
from arena.simulation.api import check_chart, check_title, play_study, save_chart
from arena.simulation.rows import cautions, study_rows
from arena.simulation.study import plan_study
from arena.tournament.request import Execution
from mill_common import checks
from mill_common.checks import PathLike
from mill_common.errors import WrongTypeError
from mill_engine import position as counting
from mill_engine.position import Position, without_draw_history


def simulate(
    variant: Variants,
    *,
    bot: str | Iterable[str] = "random",
    games: int | None = None,
    precision: float | None = None,
    opening_turns: int = 0,
    seed: int | None = None,
    log: int = 0,
    log_file: PathLike | None = None,
    chart: PathLike | None = None,
    title: str | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    workspace: PathLike = ".",
) -> pd.DataFrame:
    """The rows of `arena simulate`: self-play, for one or several variants and built-in bots."""
    home = path_of("workspace", workspace)
    study = plan_study(variant, bot, games, precision, opening_turns, seed, log, home)
    chart_path = None if chart is None else check_chart(path_of("--chart", chart, home))
    title = check_title(title, chart_path)
    log_path = None if log_file is None else path_of("--log-file", log_file)
    execution = Execution(workspace=home, workers=workers, cluster=cluster)
    [result] = deque(play_study(study, execution, log_path, warn), maxlen=1)
    rows = study_rows(result)
    for caution in cautions(result, rows):
        warn(caution)
    if chart_path:
        save_chart(chart_path, title, result, rows)
    return pd.DataFrame(rows)


def solve(
    variant: VariantLike | Iterable[VariantLike],
    *,
    position: Position | str | None = None,
    endgames: int | None = None,
    after_turns: int | None = None,
    turns_to_end: bool = False,
    workers: int | None = None,
    workspace: PathLike = ".",
) -> pd.DataFrame:
    """The rows of `arena solve`. It builds the tables that are missing, however long that takes."""
    several = [variant] if variant is None else checks.listed(variant)
    rows = solve_rows(
        [find_variant(one, path_of("workspace", workspace)) for one in several],
        position=position,
        endgames=endgames,
        after_turns=after_turns,
        turns_to_end=turns_to_end,
        workers=workers,
        warn=warn,
    )
    return pd.DataFrame(rows)


def perft(position: Position, depth: int) -> int:
    """The number of sequences of `depth` turns from the position, with no draw rules."""
    if not isinstance(position, Position):
        raise WrongTypeError.of(
            'perft takes a Position, such as Position.start("morris")', position
        )
    return counting.perft(without_draw_history(position), checks.whole("depth", depth, 0, 64))
