"""What the study plays, and the figures that come of it."""

import io
import math
import zlib
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from arena.simulation.api import play_study
from arena.simulation.rows import Row, study_rows
from arena.simulation.study import Split, plan_study
from arena.stats.scores import SIGNIFICANCE, holm
from arena.tournament.request import Execution
from mill_engine.catalog import BUILTIN_VARIANTS, get_variant
from mill_engine.solving.api import known_value

SMALL: tuple[str, ...] = ("mlynek", "mlynek-diagonal", "three-mens-morris", "achi")
SMALL += ("mu-torere", "pong-hau-ki", "umul-gonu", "pat-gonu")
LARGE = ("nine-mens-morris", "twelve-mens-morris", "lasker-morris")
SOLVED = (*LARGE, "six-mens-morris", *SMALL)
VARIANTS = (*SOLVED, *(name for name in BUILTIN_VARIANTS if name not in SOLVED))

ERRORS = (1, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0)
SKILL = tuple(f"perfect:error={error}" for error in ERRORS)
SEARCHER = "alphabeta:nodes=3000"  # the one that plays every variant
SEARCHERS = {"alphabeta:depth=2": 3000, "alphabeta:depth=4": 800, SEARCHER: 300}
OPENING_TURNS = 2  # after which the searchers are measured a second time

# Here the two seats differ by a few hundredths of a percent under random play.
_CLOSE_CALLS = {"mlynek": 20_000_000, "mlynek-diagonal": 2_000_000}
_KEPT = ("variant", "bot", "opening_turns", "seed", *Split._fields)


class Command(NamedTuple):
    """The arguments of one `arena simulate`."""

    variant: str
    bots: tuple[str, ...]
    games: int | None = None
    precision: float | None = None
    opening_turns: int = 0

    def scaled(self, scale: float) -> "Command":
        return self._replace(
            games=self.games and max(4, round(self.games * scale)),
            precision=self.precision and min(0.4, self.precision / math.sqrt(scale)),
        )


def commands(name: str) -> Iterator[Command]:
    small = name in SMALL
    if name in SOLVED:
        yield Command(name, SKILL, precision=0.005 if small else 0.01)
    yield Command(name, ("random",), _CLOSE_CALLS.get(name, 500_000 if small else 200_000))
    yield Command(name, ("greedy",), 100_000 if small else 50_000)
    if small:  # beside the exact odds
        yield Command(f"{name}:repetitions=0", ("random",), 1_000_000)
    for bot in [SEARCHER] if small else SEARCHERS:
        for turns in (0, OPENING_TURNS):
            yield Command(name, (bot,), SEARCHERS[bot], opening_turns=turns)


def play(command: Command, seed: int, execution: Execution) -> Iterator[Row]:
    """The command's rows. The page shows the share of distinct games, in place of warnings."""
    name = f"{seed} {command.variant} {command.bots[0]} {command.opening_turns}"
    study = plan_study(
        command.variant,
        command.bots,
        games=command.games,
        precision=command.precision,
        opening_turns=command.opening_turns,
        seed=zlib.crc32(name.encode()),  # so that the commands are independent
    )
    [result] = deque(play_study(study, execution, None, lambda _: None), maxlen=1)
    known = known_value(get_variant(command.variant))
    for row in study_rows(result):
        wins, draws = row["exact_first_wins"], row["exact_draws"]
        yield {key: row[key] for key in _KEPT} | {
            "mean_turns": row["turns"] / row["games"],
            "distinct_share": row["distinct"] / row["sampled"],
            "exact_score": None if wins is None else wins + draws / 2,
            "exact_draws": draws,
            "solved": row["solved_value"],
            "solved_turns": known.turns if known else None,
            "solved_by": row["solved_by"],
        }


def tabulate(frame: pd.DataFrame) -> str:
    """The CSV. A side is `ahead` if that holds at 5% after Holm's correction for all the rows."""
    frame = frame.astype({"solved_turns": "Int64"})
    corrected = holm([None if pd.isna(p) else p for p in frame["p"]])
    frame["p_holm"] = pd.Series(corrected, frame.index, dtype=float)
    side = (frame["score"] > 0.5).map({True: "first", False: "second"})
    frame["ahead"] = side.where(frame["p_holm"] < SIGNIFICANCE, "neither")
    return frame.to_csv(index=False, float_format="%.8g", lineterminator="\n")


def read_table(text: str) -> pd.DataFrame:
    """The page and the chart are made from the CSV, so that the three cannot disagree."""
    frame = pd.read_csv(io.StringIO(text), dtype={"solved_turns": "Int64"})
    frame["error"] = frame["bot"].map(dict(zip(SKILL, ERRORS, strict=True)))
    frame["draw_share"] = frame["draws"] / frame["games"]
    return frame


def curves(frame: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each solved variant's rows on the scale of skill, from random to perfect play."""
    skill = frame[frame["error"].notna()]
    return {str(name): rows for name, rows in skill.groupby("variant", sort=False)}
