"""Self-play for each combination of variants and bots, to a number of games or to a precision."""

import math
import time
import zlib
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from arena.records.tournament import Variants, find_variant
from arena.simulation.self_play import Part, SelfPlay, Simulation, plan_self_play
from arena.tournament.request import Execution
from arena.workers.pool import run_job
from mill_common import checks
from mill_common.errors import UsageError
from mill_common.words import shorten
from mill_engine.catalog import BUILTIN_VARIANTS
from mill_engine.selfplay import SAMPLE, SelfPlayCounts
from mill_engine.variant import Variant

GAMES = 1000
MAX_GAMES = 10**15
FINEST = 1e-7  # precision, which fewer than MAX_GAMES reach
_FIRST_PASS = 100  # games, from which the number that a precision needs is first estimated
_GROWTH = 16  # at most, from pass to pass, since an estimate from few games is rough

Work = Callable[[range, float], tuple[int, Part]]


@dataclass(frozen=True, kw_only=True)
class Study:
    """What to play: a run for each bot and, within that, for each variant.

    It is the job that the workers get. Game g of run r has the number r × MAX_GAMES + g.
    """

    plays: tuple[SelfPlay, ...]
    variants: int  # how many
    games: int  # of each run; with a precision, the most
    precision: float | None
    seed: int

    def baseline(self, run: int) -> int:
        """The run of the same bot in the first variant."""
        return run - run % self.variants

    @contextmanager
    def open(self, scratch: Path) -> Iterator[Work]:
        with ExitStack() as stack:
            latest: dict[int, Work] = {}  # one run's bots at a time, as a search's table is large

            def work(chunk: range, seconds: float) -> tuple[int, Part]:
                run, first = divmod(chunk.start, MAX_GAMES)
                if run not in latest:
                    stack.close()
                    latest.clear()
                    latest[run] = stack.enter_context(self.plays[run].open(scratch))
                return latest[run](range(first, first + len(chunk)), seconds)

            yield work


@dataclass(frozen=True)
class StudyResult:
    """The games so far, and how many are planned. With a precision the plan grows."""

    study: Study
    runs: tuple[Simulation, ...]
    planned: int
    finished: bool = False

    @staticmethod
    def empty(study: Study) -> "StudyResult":
        runs = tuple(Simulation(play, SelfPlayCounts(), 0.0) for play in study.plays)
        return StudyResult(study, runs, 0)

    @property
    def games(self) -> int:
        return sum(run.tally.games for run in self.runs)


def plan_study(
    variants: Variants,
    bots: str | Iterable[str] = "random",
    *,
    games: int | None = None,
    precision: float | None = None,
    opening_turns: int = 0,
    seed: int | None = None,
    log: int = 0,
    workspace: Path = Path(),
) -> Study:
    """Finds what is wrong with the settings before any worker starts."""
    found = [find_variant(one, workspace) for one in checks.listed(variants)]
    names = checks.texts("--bot", bots)
    if not found or not names:
        raise UsageError("a simulation needs at least one variant and one bot")
    precision = None if precision is None else _read_precision(precision)
    usual = MAX_GAMES if precision else GAMES
    games = usual if games is None else checks.whole("--games", games, 1, MAX_GAMES)
    opening_turns = checks.whole("--opening-turns", opening_turns, 0, 1000)
    seed = checks.seed("--seed", seed)
    log = min(checks.whole("--log", log, 0, math.inf), games)
    names_suffice = all(one.name.partition(":")[0] in BUILTIN_VARIANTS for one in found)
    if log and len(found) > 1 and not names_suffice:
        raise UsageError(
            "a log does not hold the rules of a variant from a file, so with --log give that "
            "variant alone; a row's seed repeats its games"
        )

    plays: list[SelfPlay] = []
    for bot in names:
        for variant in found:
            its_seed = seed if variant is found[0] else _seed_for(variant, seed)
            play = plan_self_play(variant, bot, its_seed, opening_turns, log)
            plays.append(replace(play, first_id=len(plays) * log + 1))
    _refuse_twins(found, [play.bot for play in plays[:: len(found)]])
    return Study(
        plays=tuple(plays), variants=len(found), games=games, precision=precision, seed=seed
    )


def stream_study(
    study: Study, execution: Execution
) -> Generator[tuple[StudyResult, bytes], None, None]:
    """Yields the result so far, again and again, with the PGN of any newly logged games.

    A precision is checked only between passes, so where it stops does not depend on the workers.
    """
    runs = list(StudyResult.empty(study).runs)
    since = time.perf_counter()
    while True:
        targets = [_target(study, run) for run in runs]
        spans = [
            range(at * MAX_GAMES + run.tally.games, at * MAX_GAMES + target)
            for at, (run, target) in enumerate(zip(runs, targets, strict=True))
        ]
        if not any(spans):
            yield StudyResult(study, tuple(runs), sum(targets), finished=True), b""
            return
        with closing(run_job(study, spans, execution.worker_count, execution.cluster)) as parts:
            for done, part in parts:
                at, now = done.start // MAX_GAMES, time.perf_counter()
                run = runs[at]
                runs[at] = Simulation(run.play, run.tally + part.tally, run.seconds + now - since)
                since = now
                yield StudyResult(study, tuple(runs), sum(targets)), part.pgn


def reach(score: float | None, low: float | None, high: float | None) -> float:
    """How far an interval extends on its longer side. One that is not there has no bound."""
    if score is None or low is None or high is None:
        return math.inf
    return max(score - low, high - score)


def _target(study: Study, run: Simulation) -> int:
    """How many games the run is to have after the next pass."""
    played = run.tally.games
    if study.precision is None:
        return study.games
    if played == 0:
        return min(max(_FIRST_PASS, run.play.log), study.games)
    if run.one_game:  # if the whole sample shows no second game, more will not give an interval
        return min(max(played, SAMPLE), study.games)
    # Two runs make a difference, whose interval is then at most √2 times as wide as either's.
    wanted = study.precision / math.sqrt(min(study.variants, 2))
    split = run.overall()
    excess = reach(split.score, split.low, split.high) / wanted
    if excess <= 1:
        return played
    # A few games to spare make one more pass unlikely.
    return min(math.ceil(played * min(1.02 * excess**2, _GROWTH)), study.games)


def _seed_for(variant: Variant, seed: int) -> int:
    """A seed of its own, since the interval of a difference holds for independent games."""
    return zlib.crc32(f"{seed} {variant.fingerprint}".encode())


def _read_precision(given: object) -> float:
    if checks.is_number(given) and FINEST <= float(given) < 0.5:
        return float(given)
    raise UsageError(
        f"--precision is a share of the score from {FINEST:.7f} to below 0.5, "
        f"such as 0.01 for one percentage point, not {shorten(str(given))}"
    )


def _refuse_twins(variants: list[Variant], bots: list[str]) -> None:
    for at, variant in enumerate(variants):
        for earlier in variants[:at]:
            if earlier == variant:
                also = "" if earlier.name == variant.name else f", as {variant} has the same rules"
                raise UsageError(f"{earlier} is given twice{also}")
            if earlier.name == variant.name:
                raise UsageError(f'two variants are named {variant}; give one another "name"')
    [(bot, times)] = Counter(bots).most_common(1)
    if times > 1:
        raise UsageError(f"--bot {bot} is given twice")
