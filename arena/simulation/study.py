"""Self-play by built-in bots inside the engine, to a number of games or to a precision.

The games are counted, not logged. There is a run for each combination of variant and bot.
"""

import math
import time
import zlib
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from arena.players.names import split_options, with_options
from arena.players.seats.builtin import builtin_policy
from arena.records.game import Game
from arena.records.pgn_writer import format_game
from arena.records.tournament import Variants, find_variant, refuse_namesakes
from arena.tournament.request import Execution
from arena.workers.pool import run_job
from mill_common import checks
from mill_common.errors import UsageError
from mill_common.words import shorten
from mill_engine.catalog import is_built_in
from mill_engine.color import Color
from mill_engine.move import Move
from mill_engine.position import Position
from mill_engine.search.policy import Policy
from mill_engine.selfplay import SAMPLE, Played, SelfPlayBatch, SelfPlayCounts
from mill_engine.symmetry import start_symmetries
from mill_engine.variant import Variant

_LOGGED_AT_ONCE = 2000  # games, which bounds the memory that a long log takes
GAMES = 1000
MAX_GAMES = 10**15
FINEST = 1e-7  # precision, which fewer than MAX_GAMES reach
_FIRST_PASS = 100  # games, from which the number that a precision needs is first estimated
_GROWTH = 16  # at most, from pass to pass, since an estimate from few games is rough


class Split(NamedTuple):
    """Some games by result, and the first player's mean score with its 95% interval."""

    games: int
    first_wins: int
    draws: int
    second_wins: int
    counted: int
    score: float | None
    low: float | None
    high: float | None
    p: float | None  # two-sided, against a score of one half


@dataclass(frozen=True, kw_only=True)
class SelfPlay:
    """One run: a bot against itself in a variant."""

    variant: Variant
    bot: str
    seed: int
    opening_turns: int = 0
    log: int = 0  # how many of the first games are written out
    first_id: int = 1  # in the log
    date: str = "????.??.??"

    @contextmanager
    def open(self, scratch: Path) -> Iterator[Callable[[range, float], tuple[int, "Part"]]]:
        white, black = (builtin_policy(self.bot, self.variant) for _ in Color)
        batch = SelfPlayBatch(
            white, black, Position.start(self.variant), self.opening_turns, self.log
        )

        def work(chunk: range, seconds: float) -> tuple[int, Part]:
            if chunk.start < self.log:
                chunk = chunk[:_LOGGED_AT_ONCE]
            tally = batch.play(self.seed, chunk, seconds)
            text = "".join(format_game(self._game(played)) for played in tally.kept)
            return tally.games, Part(replace(tally, kept=()), text.encode())

        yield work

    def _game(self, played: Played) -> Game:
        return Game(
            id=self.first_id + played.number,
            variant=self.variant,
            white=self.bot,
            black=self.bot,
            result=played.outcome.result,
            termination=played.outcome.reason,
            moves=played.moves,
            event="simulation",
            date=self.date,
            round=played.number + 1,
            seed=played.seed,
            opening_turns=self.opening_turns,
        )


class Part(NamedTuple):
    tally: SelfPlayCounts
    pgn: bytes


@dataclass(frozen=True)
class Simulation:
    """The games played so far, and the wall time that they took."""

    play: SelfPlay
    tally: SelfPlayCounts
    seconds: float

    @property
    def one_game(self) -> bool:
        """Whether the bot played one game over and over, give or take the board's symmetries."""
        tally = self.tally
        alike = len(tally.shapes) == len(tally.lengths) == len(tally.outcomes) == 1
        return alike and tally.games > 1

    def overall(self) -> Split:
        won_by = self.tally.won_by
        return self._split(won_by(Color.WHITE), won_by(None), won_by(Color.BLACK))

    def by_first_move(self) -> dict[tuple[str, ...], Split]:
        """For each sorted group of first moves that are alike by symmetry."""
        groups: dict[tuple[str, ...], Counter[int]] = {}
        for (move, result), games in self.tally.first_moves.items():
            groups.setdefault(_alike(self.play.variant, move), Counter())[result] += games
        return {
            moves: self._split(results[0], results[1], results[2])
            for moves, results in sorted(groups.items())
        }

    def endings(self) -> dict[str, Split]:
        """By the reason for which the games ended, the commonest first."""
        found = {}
        for reason in sorted({outcome.reason for outcome in self.tally.outcomes}):
            won = {o.winner: n for o, n in self.tally.outcomes.items() if o.reason == reason}
            found[reason] = self._split(
                *(won.get(by, 0) for by in (Color.WHITE, None, Color.BLACK))
            )
        return dict(sorted(found.items(), key=lambda item: -item[1].games))

    def length_at(self, share: float) -> int | None:
        """The fewest turns within which at least that share of the games ended."""
        ended, wanted = 0, share * self.tally.games
        for turns, games in sorted(self.tally.lengths.items()):
            ended += games
            if ended >= wanted:
                return turns
        return None

    def _split(self, *results: int) -> Split:
        from arena.stats.scores import score_interval  # no worker should wait for SciPy

        first_wins, draws, second_wins = results
        counted = [min(games, 1) for games in results] if self.one_game else results
        interval = score_interval((1, 0.5, 0), counted)
        return Split(sum(results), first_wins, draws, second_wins, sum(counted), *interval)


def _alike(variant: Variant, text: str) -> tuple[str, ...]:
    move, points = Move.parse(text), variant.points
    ends = [points.index(point) for point in (move.source, move.target) if point]
    images = {"-".join(points[turn[end]] for end in ends) for turn in start_symmetries(variant)}
    return tuple(sorted(images))


def plan_self_play(
    variant: str | Variant, bot: str, seed: int, opening_turns: int = 0, log: int = 0
) -> SelfPlay:
    """Finds what is wrong with the settings before any worker starts."""
    found = find_variant(variant)
    builtin_policy(bot, found)
    trial = SelfPlayBatch(Policy(found), Policy(found), Position.start(found), opening_turns, 0)
    trial.play(0, range(20), 1.0)
    name, options = split_options(bot)
    return SelfPlay(
        variant=found,
        bot=with_options(name.lower(), options),
        seed=seed,
        opening_turns=opening_turns,
        log=log,
        date=time.strftime("%Y.%m.%d"),
    )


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
    if log and len(found) > 1 and not all(map(is_built_in, found)):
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
    refuse_namesakes(variants)
    [(bot, times)] = Counter(bots).most_common(1)
    if times > 1:
        raise UsageError(f"--bot {bot} is given twice")
