"""Tunes a script's declared numbers, and then enters them in a match against the defaults.

Until then the folder is that of a match with one player, so it is found, locked and resumed as any
other. The tuning's own games are not logged.
"""

import itertools
import math
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from arena import system
from arena.players.entrants import Entrant, bundles, from_snapshot
from arena.players.names import MAX_NAME, AnyBot, split_options, with_options
from arena.players.script.options import Option, values_of
from arena.players.seat import Forfeit, GameStart
from arena.players.seats.remote import ScriptSeat
from arena.players.seats.roster import Roster
from arena.records.game import loser_of, name_of
from arena.records.log.writer import open_log
from arena.records.manifest import MAX_GAMES, Manifest, Parameter, Stage, Tuning
from arena.records.schedule import Schedule, derive_seed
from arena.records.tournament import Tournament
from arena.records.tuning import TuningStep, append_step, appending_steps, read_steps, tuned_values
from arena.tournament.plan import Plan, finish_plan
from arena.tournament.preflight import Preflight
from arena.tournament.referee import Referee
from arena.tournament.request import Change, Execution, TournamentOptions, Warn, even_games
from arena.tournament.session import OnProgress, make_folder, plan_new, write_plan
from arena.tournament.spsa import Spsa, steps_known_to
from arena.workers.jobs import MAX_LOSSES, WorkLost
from arena.workers.pool import run_job
from mill_common.errors import ArenaError, UsageError
from mill_engine.endings import FORFEITS
from mill_engine.position import Position
from mill_engine.search.policy_bot import COPY

GAMES = 4000  # without a budget
_TUNED = "-tuned"
_SIDES = ("up", "down")
_MATCH_SHARE = 0.25  # of the tuning's pairs
_MATCH_PAIRS = (10, 1000)  # at least in each variant, and at most in all
_MATCH_SLACK = 1.3  # for games that take longer with the tuned values
_MATCH_STARTS = 3  # how often the time until the first step is kept back for starting the bots
_HOPELESS_PAIRS = 32  # if the first so many are all forfeits
_HOW_TO_DECLARE = 'declare them as in OPTIONS = {"weight": arena.Option(0.5, low=0, high=2)}'


def create(
    bot: AnyBot, games: int | None, execution: Execution, warn: Warn, **options: Any
) -> Path:
    """Checks everything and makes the folder, which `resuming` then opens.

    `options` are those of a match. Those after the bot's colon are not tuned.
    """
    budget = execution.time_limit
    pairs = None if games is None and budget else even_games(GAMES if games is None else games) // 2
    request = TournamentOptions(bots=(bot, f"random:{COPY}=stand-in"), match=True, **options)
    plan = plan_new(request, execution, Preflight(execution, warn))
    entrant = plan.entrants[0]
    entrant = entrant.with_player(label=entrant.player.full_name)
    stage = Stage(players=(entrant.player.label,), games=2)
    manifest = replace(plan.manifest, players=(entrant.player,), stages=(stage,))
    parameters = _parameters(entrant, manifest, execution)
    seconds = None
    if budget and not pairs:
        seconds = max(0.001, budget.left_to_play(2, 2 * _MATCH_PAIRS[1], execution.report))
    manifest = replace(manifest, tuning=Tuning(parameters=parameters, pairs=pairs, seconds=seconds))
    make_folder(
        Plan(plan.folder, finish_plan(manifest, plan.folder, execution.workspace), [entrant])
    )
    return plan.folder


def _parameters(
    entrant: Entrant, manifest: Manifest, execution: Execution
) -> tuple[Parameter, ...]:
    player = entrant.player
    if player.kind != "script":
        raise UsageError(f"only a Python bot of your own has options to tune, not {player.name}")
    job, files = _DeclaredJob(manifest, execution.private), bundles([entrant])
    [(_, declared)] = run_job(job, [range(1)], 1, execution.cluster, files)
    numbers = {name: one for name, one in declared.items() if one.low is not None}
    if not numbers:
        raise UsageError(f"{player.name} declares no numbers to tune; {_HOW_TO_DECLARE}")
    if not (free := [name for name in numbers if name not in split_options(player.name)[1]]):
        raise UsageError(f"{player.name} has no number left to tune: those after the colon stay")
    values = values_of(declared, player.options)
    return tuple(
        Parameter(
            name=name,
            default=values[name],
            low=numbers[name].low,
            high=numbers[name].high,
            whole=isinstance(values[name], int),
        )
        for name in free
    )


@dataclass(frozen=True)
class _DeclaredJob:
    """Asks the script, in a process of its own, which options it declares."""

    manifest: Manifest
    private: tuple[Path, ...]

    @contextmanager
    def open(
        self, scratch: Path
    ) -> Iterator[Callable[[range, float], tuple[int, dict[str, Option]]]]:
        def work(_chunk: range, _seconds: float) -> tuple[int, dict[str, Option]]:
            settings, [player] = self.manifest.settings, self.manifest.players
            with closing(
                Roster(replace(settings, in_process=False), scratch, self.private)
            ) as bots:
                seat = bots.seat(player)
                assert isinstance(seat, ScriptSeat)
                try:
                    seat.begin(GameStart(Position.start(self.manifest.variants[0]), 0, 0))
                    return 1, seat.declared()
                except Forfeit as forfeit:
                    raise ArenaError(f"{player.label} cannot start: {forfeit}") from None

        yield work


@contextmanager
def resuming(stored: Tournament, change: Change, execution: Execution) -> Iterator["Tuner"]:
    """Of a tournament that `is_tuning`. `--games` is then the new total of the tuning's games."""
    folder, manifest = stored.folder, stored.manifest
    if change.add or change.drop or change.sync or change.rounds:
        raise UsageError(f'"{folder.name}" is being tuned, so only its --games can change')
    with open_log(folder, manifest):
        stored.check_unchanged()
        tuner = Tuner(folder, manifest, execution)
        if change.games:
            tuner.set_length(change.games // 2)
        yield tuner


class Tuner:
    """A tuning whose writer's lock is held."""

    def __init__(self, folder: Path, manifest: Manifest, execution: Execution) -> None:
        assert manifest.tuning is not None
        self.folder, self.manifest, self.tuning = folder, manifest, manifest.tuning
        self.steps = read_steps(folder, self.tuning)
        self._execution = execution
        self._entrant = from_snapshot(folder, manifest.players[0])
        self._spsa = Spsa(self.tuning.parameters, manifest.seed)
        self._began = time.monotonic() - (self.steps[-1].elapsed if self.steps else 0)

    def set_length(self, pairs: int) -> None:
        if pairs < len(self.steps):
            played = 2 * len(self.steps)
            raise UsageError(f"--games is the new total, and cannot fall below {played:,}")
        self.tuning = replace(self.tuning, pairs=pairs, seconds=None)
        self._store(replace(self.manifest, tuning=self.tuning))

    def play(self, progress: OnProgress) -> None:
        """Unless the budget ends first, the manifest is then that of the match."""
        execution, waiting = self._execution, {}
        job = _PairsJob(self.manifest, (*execution.private, self.folder.resolve()))
        files = bundles([self._entrant], self.folder)
        run = run_job(
            job, self._numbers(), execution.worker_count, execution.cluster, files, self.time_left
        )
        try:
            with appending_steps(self.folder) as stream, closing(run):
                for _, pair in run:
                    waiting[pair.step] = pair
                    while len(self.steps) in waiting:
                        append_step(stream, self._take(waiting.pop(len(self.steps))))
                        self._check_it_plays()
                    progress(2 * len(self.steps), self._describe_values())
        except WorkLost as lost:
            raise ArenaError(f"{MAX_LOSSES} workers died on one pair: {lost.cause}") from None
        if self._planned_time_left() <= 0 or len(self.steps) >= (self.tuning.pairs or math.inf):
            self._enter_tuned()

    def time_left(self) -> float:
        """The seconds that the tuning's own length and the budget still give it."""
        budget, report = self._execution.time_limit, self._execution.report
        left = budget.left_to_play(2, 0, report) if budget else math.inf
        return min(left, self._planned_time_left())

    def _planned_time_left(self) -> float:
        """The match is to fit into the same time, and gets half of it at most."""
        if self.tuning.seconds is None or not self.steps:
            return math.inf
        start, pace = self.steps[0].elapsed, self.steps[-1].elapsed / len(self.steps)
        match = _MATCH_SLACK * pace * self._match_pairs() * len(self.manifest.variants)
        match = min(match + _MATCH_STARTS * start, self.tuning.seconds / 2)
        return self.tuning.seconds - (time.monotonic() - self._began) - match

    def _match_pairs(self) -> int:
        """In each variant."""
        least, most = _MATCH_PAIRS
        pairs = min(_MATCH_SHARE * len(self.steps), most) / len(self.manifest.variants)
        return max(least, math.ceil(pairs))

    def _values_after(self, steps: int) -> tuple[float, ...]:
        defaults = tuple(one.default for one in self.tuning.parameters)
        return self.steps[steps - 1].values if steps > 0 else defaults

    def _numbers(self) -> Iterator[range | None]:
        """Workers outlive the steps, so a pair's number holds its step and its values as bytes."""
        layout = _layout(self.tuning)
        for step in itertools.takewhile(
            lambda step: step < (self.tuning.pairs or math.inf), itertools.count(len(self.steps))
        ):
            while (known := steps_known_to(step)) > len(self.steps):
                yield None
            number = int.from_bytes(layout.pack(step, *self._values_after(known)))
            yield range(number, number + 1)

    def _take(self, pair: "_Pair") -> TuningStep:
        values = self._spsa.moved(pair.step, self._values_after(pair.step), pair.lead)
        step = TuningStep(
            lead=pair.lead,
            values=values,
            seconds=round(pair.seconds, 6),
            elapsed=round(time.monotonic() - self._began, 3),
            forfeits=len(pair.faults),
            fault=next(iter(pair.faults), ""),
        )
        self.steps.append(step)
        return step

    def _check_it_plays(self) -> None:
        if len(self.steps) >= _HOPELESS_PAIRS and all(step.forfeits == 2 for step in self.steps):
            raise ArenaError(
                f"all of the first {2 * len(self.steps)} games were forfeited, so there is nothing "
                f"to tune by; mend the bot and tune again. The first: {self.steps[0].fault}"
            )

    def _describe_values(self) -> str:
        values = zip(self.tuning.parameters[:4], self._values_after(len(self.steps)), strict=False)
        return " ".join(f"{one.name}={value:.3g}" for one, value in values)

    def _enter_tuned(self) -> None:
        """Under a name and a version of its own, as a name could not hold many options."""
        player = self._entrant.player
        base, fixed = split_options(player.name)
        name = with_options(base[: MAX_NAME - len(_TUNED)] + _TUNED, fixed)
        options = player.options | tuned_values(self.tuning, self.steps)
        version = self._entrant.bundle.digest(player.version, options)
        tuned = self._entrant.with_player(
            label=name, name=name, version=version, options=options
        ).with_player(origin="", commit="", taken=datetime.now(UTC).isoformat())
        manifest = replace(
            self.manifest,
            players=(tuned.player, player),
            stages=(Stage(players=(name, player.label), games=2 * self._match_pairs()),),
            tuning=replace(self.tuning, pairs=len(self.steps), seconds=None),
        )
        self._store(manifest, tuned)

    def _store(self, manifest: Manifest, *entrants: Entrant) -> None:
        self.manifest = finish_plan(manifest, self.folder, self._execution.workspace)
        write_plan(self.folder, Plan(self.folder, self.manifest, entrants))


def _layout(tuning: Tuning) -> struct.Struct:
    return struct.Struct(f">Q{len(tuning.parameters)}d")


class _Pair(NamedTuple):
    step: int
    lead: float
    seconds: float
    faults: list[str]


@dataclass(frozen=True)
class _PairsJob:
    """Each setting has a process, which is told new values before every pair."""

    manifest: Manifest
    private: tuple[Path, ...]

    @contextmanager
    def open(self, scratch: Path) -> Iterator[Callable[[range, float], tuple[int, _Pair]]]:
        tuning, [bot] = self.manifest.tuning, self.manifest.players
        assert tuning is not None
        spsa, layout = Spsa(tuning.parameters, self.manifest.seed), _layout(tuning)
        manifest = replace(
            self.manifest,
            seed=derive_seed(self.manifest.seed, "tuning"),  # so that the match has other openings
            players=tuple(replace(bot, label=side, name=side) for side in _SIDES),
            stages=(Stage(players=_SIDES, games=MAX_GAMES),),
        )
        schedule = Schedule(manifest)
        with (
            system.own_core(),
            closing(Roster(manifest.settings, scratch, self.private)) as roster,
        ):
            referee = Referee(manifest, roster)
            seats = [roster.seat(player) for player in manifest.players]

            def work(chunk: range, _seconds: float) -> tuple[int, _Pair]:
                step, *values = layout.unpack(chunk.start.to_bytes(layout.size))
                settings = dict(zip(_SIDES, spsa.settings(step, values), strict=True))
                for seat, options in zip(seats, settings.values(), strict=True):
                    seat.set_options(bot.options | options)
                began = time.perf_counter()
                games = [referee.play(schedule.fixture(2 * step + number)) for number in (1, 2)]
                seconds = time.perf_counter() - began
                for seat in seats:
                    seat.take_output()
                lost = [(name_of(one, side), one) for one in games if (side := loser_of(one))]
                faults = [
                    f"{with_options(bot.base_name, settings[loser])}: {game.comment}"
                    for loser, game in lost
                    if game.termination in FORFEITS
                ]
                lead = sum(-1 if loser == _SIDES[0] else 1 for loser, _ in lost)
                return 1, _Pair(step, lead, seconds, faults)

            yield work
