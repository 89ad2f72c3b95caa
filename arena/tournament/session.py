"""Opens a tournament for writing, new or stored, and plays the games that it lacks."""

import math
import os
import shutil
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from arena.players.entry.entrants import bundles, snapshot_folder
from arena.records.log.ids import IdSet
from arena.records.log.writer import Log, open_log, refuse_if_running
from arena.records.manifest import LOG_FILE, Manifest, Night, read_manifest, write_manifest
from arena.records.workspace import RESULTS_FOLDER, find_tournament
from arena.tournament.bot_logs import BotLogs
from arena.tournament.games_job import GamesJob, PlayedGames, numbering_of
from arena.tournament.plan.amend import amend
from arena.tournament.plan.new import Plan, plan_tournament
from arena.tournament.plan.request import Change, Execution, TournamentOptions, Warn
from arena.tournament.readiness import Readiness
from arena.tournament.round_robin import RoundRobin
from arena.workers.jobs import MAX_LOSSES, WorkLost
from arena.workers.pool import run_job
from mill_common.errors import ArenaError, UsageError
from mill_common.files import rename, temporary_for

if TYPE_CHECKING:
    from arena.tournament.league import League

Progress = Callable[[int, str], None]  # the games done, and a word on how things stand
_HOW_TO_DROP = " `arena resume --drop BOT` retires a bot that is in the tournament."


class Session:
    """A tournament whose writer's lock is held.

    `done` counts towards `total`. With adaptive pairing, up to `extra` more games may go to
    newcomers; and if the league is `endless`, it plays on until the budget is spent.
    """

    def __init__(self, folder: Path, plan: Plan, log: Log, execution: Execution) -> None:
        self.folder = folder
        self.manifest = plan.manifest
        self.notes = plan.notes
        self.log = log
        self.budget = execution.time_limit
        self.endless = bool(self.budget) and plan.manifest.is_open_ended
        self.dealer = dealer_of(folder, plan.manifest, log.done)
        self.schedule = self.dealer.schedule
        self.done = self.dealer.done
        left, self.extra = self.dealer.games_left()
        self.total = self.done + left
        self.out_of_time = False
        self._entrants = plan.entrants
        self._execution = execution

    @property
    def logged(self) -> int:
        """All the games in the log, with those of retired bots."""
        return len(self.log.done) + self.done - self.dealer.done

    @property
    def has_games_left(self) -> bool:
        if self.manifest.settings.adaptive:
            return self.endless or any(self.dealer.games_left())
        return self.done < self.total

    def play(self, progress: Progress) -> None:
        with closing(self.batches(keep=False)) as batches:
            for count, batch in batches:
                self.log.append(batch.pgn)
                self.done += count
                self.dealer.record(batch.results)
                progress(self.done, self.dealer.status)

    def batches(self, keep: bool) -> Generator[tuple[int, PlayedGames], None, None]:
        """The missing games as they finish, and how many each batch has. The caller logs them."""
        execution = self._execution
        job = GamesJob(self.manifest, (*execution.private, self.folder.resolve()), keep)
        bot_logs = BotLogs(self.folder, self.manifest)
        run = run_job(
            job,
            self.dealer.numbers(self.endless),
            execution.worker_count,
            execution.cluster,
            bundles(self._entrants, self.folder),
            self.time_left,
        )
        try:
            with closing(run):
                for numbers, batch in run:
                    bot_logs.write(batch.printed)
                    yield len(numbers), batch
        except WorkLost as lost:
            [game] = numbering_of(self.manifest).fixtures(range(lost.number, lost.number + 1))
            raise ArenaError(
                f"{MAX_LOSSES} workers died on game {game.id}, {game.white.label} against "
                f"{game.black.label}: {lost.cause}"
            ) from None

    def time_left(self) -> float:
        """The seconds that the budget still has for games."""
        if self.budget is None:
            return math.inf
        left = self.budget.left_to_play(len(self.manifest.players), self.logged)
        self.out_of_time = left <= 0
        return left


def dealer_of(folder: Path, manifest: Manifest, logged: IdSet) -> "RoundRobin | League":
    if not manifest.settings.adaptive:
        return RoundRobin(manifest, logged)
    from arena.tournament.league import League  # which needs SciPy

    return League(folder, manifest, logged)


def plan_new(
    request: TournamentOptions, execution: Execution, warn: Warn, readiness: Readiness
) -> tuple[Path, Plan]:
    """A league goes on without the bots that cannot start; any other run is refused."""
    has_budget = execution.budget is not None
    is_league = request.settings().adaptive or (has_budget and not request.bots)
    if request.name:
        _check_free(execution.workspace / RESULTS_FOLDER / request.name)
    sieve = readiness.sieve if is_league else None
    plan = plan_tournament(request, execution.workspace, warn, sieve, has_budget)
    readiness.check(plan)
    return execution.workspace / RESULTS_FOLDER / plan.manifest.name, plan


def plan_rest(
    folder: Path, old: Manifest, change: Change, execution: Execution, readiness: Readiness
) -> Plan:
    sieve = readiness.sieve if old.settings.adaptive or change.sync else None
    plan = amend(folder, old, change, execution.workspace, readiness.warn, sieve)
    readiness.check(plan, "" if old.settings.match else _HOW_TO_DROP)
    return plan


@contextmanager
def start(request: TournamentOptions, execution: Execution, warn: Warn) -> Iterator[Session]:
    """Checks everything, and only then makes the tournament's folder, whole or not at all."""
    folder, plan = plan_new(request, execution, warn, Readiness(execution, warn))
    temporary = temporary_for(folder)
    try:
        (temporary / "logs").mkdir(parents=True)
        (temporary / LOG_FILE).touch()
        _write_plan(temporary, plan)
        _check_free(folder)
        rename(temporary, folder)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)
    with open_log(folder, plan.manifest) as log:
        yield Session(folder, plan, log, execution)


@contextmanager
def resume(
    source: str | Path | None, change: Change, execution: Execution, warn: Warn
) -> Iterator[Session]:
    folder = find_tournament(source, execution.workspace)
    old = read_manifest(folder)
    refuse_if_running(folder)  # before any bot is started beside that run's
    plan = plan_rest(folder, old, change, execution, Readiness(execution, warn))
    with open_log(folder, old) as log:
        if read_manifest(folder) != old:
            raise ArenaError(f'"{folder.name}" was changed by another process just now; try again')
        if log.torn_tail:
            warn(f"the log ended in the middle of a game, which is set aside in {log.torn_tail}")
        session = Session(folder, plan, log, execution)
        new_rounds = old.settings.adaptive and plan.manifest.stages != old.stages
        if session.has_games_left and (change.sync or execution.budget or new_rounds):
            session.manifest = _with_night(plan.manifest, len(log.done))
        if session.manifest != old:
            _write_plan(folder, replace(plan, manifest=session.manifest), len(old.players))
        yield session


def _with_night(manifest: Manifest, logged: int) -> Manifest:
    """A night that logged no game gives way to the new one."""
    earlier = [night for night in manifest.later_nights if night.logged < logged]
    started = datetime.now(UTC).isoformat()
    night = Night(started=started, logged=logged, stage=len(manifest.stages) - 1)
    return replace(manifest, later_nights=(*earlier, night))


def _check_free(folder: Path) -> None:
    if os.path.lexists(folder):
        raise UsageError(
            f'a tournament named "{folder.name}" exists already; choose another --name, '
            "or go on with it through `arena resume`"
        )


def _write_plan(folder: Path, plan: Plan, stored: int = 0) -> None:
    """The snapshots first: a manifest never names one that is not there."""
    fresh = {player.label for player in plan.manifest.players[stored:]}
    for entrant in plan.entrants:
        if entrant.player.label in fresh and entrant.player.kind != "builtin":
            entrant.bundle.write(snapshot_folder(folder, entrant.player), durable=True)
    write_manifest(folder, plan.manifest)
