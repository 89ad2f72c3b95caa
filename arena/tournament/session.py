"""Opens a tournament for writing, new or stored, and plays the games that it lacks."""

import math
import os
import shutil
import time
from array import array
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from arena.players.entrants import bundles, snapshot_folder
from arena.records.game import Game, points_of
from arena.records.log.reader import IdSet
from arena.records.log.writer import Log, open_log, refuse_if_running
from arena.records.manifest import LOG_FILE, Manifest, Night, write_manifest
from arena.records.pgn_writer import format_game
from arena.records.tournament import RESULTS_FOLDER, Tournament, find_tournament
from arena.tournament.amend import amend
from arena.tournament.bot_logs import BotLogs
from arena.tournament.in_rounds import CupRounds, InRounds
from arena.tournament.plan import Plan, plan_tournament
from arena.tournament.preflight import Preflight
from arena.tournament.referee import GamesJob, PlayedGames, work_numbers
from arena.tournament.request import Change, Execution, TournamentOptions, Warn
from arena.tournament.round_robin import RoundRobin
from arena.workers.jobs import MAX_LOSSES, WorkLost
from arena.workers.pool import run_job
from mill_common.errors import ArenaError, UsageError
from mill_common.files import rename, temporary_for
from mill_engine.color import Color
from mill_engine.endings import FORFEITS

if TYPE_CHECKING:
    from arena.stats.match import MatchTally

OnProgress = Callable[[int, str], None]  # the games done, and a word on how things stand
_HOW_TO_DROP = " `arena resume --drop BOT` retires a bot that is in the tournament."
_UNENDED = ".unended"  # in the folder from a sitting's start until it ends in order
_SAME_NIGHT = 12 * 3600  # seconds after its last game in which a night that broke off can go on
_AT_ONCE = 10_000  # logged games that a resumed match reads before it counts them


class Session:
    """A tournament whose writer's lock is held.

    `done` counts towards `total`. Up to `extra` more games may go to a league's newcomers, or to
    a knockout's tie-breaks. A league that is `endless` plays on until the budget is spent.
    """

    def __init__(self, plan: Plan, log: Log, execution: Execution) -> None:
        self.folder = plan.folder
        self.manifest = plan.manifest
        self.notes = plan.notes
        self.log = log
        self.budget = execution.time_limit
        self.endless = bool(self.budget) and plan.manifest.is_open_ended
        self.matchmaker = matchmaker_for(plan, log.done)
        self.schedule = self.matchmaker.schedule
        self.done = self.matchmaker.done
        left, self.extra = self.matchmaker.games_left()
        self.total = self.done + left
        self.out_of_time = False
        self._entrants = plan.entrants
        self._execution = execution

    @property
    def logged(self) -> int:
        """All the games in the log, with those of retired bots."""
        return len(self.log.done) + self.done - self.matchmaker.done

    @property
    def has_games_left(self) -> bool:
        if self.manifest.settings.in_rounds:
            return self.endless or any(self.matchmaker.games_left())
        return self.done < self.total

    @property
    def budget_was_too_short(self) -> bool:
        """Whether the time ran out before any game was logged, as it would again."""
        return self.out_of_time and self.has_games_left and self.done == self.matchmaker.done

    def play(self, progress: OnProgress) -> None:
        with closing(self.batches(keep=False)) as batches:
            for count, batch in batches:
                self.log.append(batch.pgn)
                self.done += count
                self.matchmaker.record(batch.results)
                progress(self.done, self.matchmaker.status)

    def batches(self, keep: bool) -> Generator[tuple[int, PlayedGames], None, None]:
        """The missing games as they finish, and how many each batch has. The caller logs them."""
        execution = self._execution
        job = GamesJob(self.manifest, (*execution.private, self.folder.resolve()), keep)
        bot_logs = BotLogs(self.folder, self.manifest)
        run = run_job(
            job,
            self.matchmaker.numbers(self.endless),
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
            [game] = work_numbers(self.manifest).fixtures(range(lost.number, lost.number + 1))
            raise ArenaError(
                f"{MAX_LOSSES} workers died on game {game.id}, {game.white.label} against "
                f"{game.black.label}: {lost.cause}"
            ) from None

    def time_left(self) -> float:
        """The seconds that the budget still has for games."""
        if self.budget is None:
            return math.inf
        left = self.budget.left_to_play(
            len(self.manifest.players), self.logged, self._execution.report
        )
        self.out_of_time = left <= 0
        return left


def matchmaker_for(plan: Plan, logged: IdSet) -> RoundRobin | InRounds:
    """What hands out the games that the log lacks."""
    if plan.manifest.settings.cup:
        return CupRounds(plan.folder, plan.manifest, logged)
    if not plan.manifest.settings.adaptive:
        return RoundRobin(plan.manifest, logged)
    from arena.tournament.league import League  # which needs SciPy

    return League(plan.folder, plan.manifest, logged)


def plan_new(request: TournamentOptions, execution: Execution, preflight: Preflight) -> Plan:
    """A league goes on without the bots that cannot start; any other run is refused."""
    has_budget, workspace = execution.budget is not None, execution.workspace
    is_league = request.settings().adaptive or (has_budget and request.takes_registry)
    if request.name:
        _check_free(workspace / RESULTS_FOLDER / request.name)
    plan = plan_tournament(
        request, workspace, preflight.warn, preflight if is_league else None, has_budget
    )
    preflight.check(plan.manifest, plan.entrants)
    return plan


def plan_rest(old: Tournament, change: Change, execution: Execution, preflight: Preflight) -> Plan:
    settings = old.manifest.settings
    is_league = settings.adaptive or change.sync
    plan = amend(old, change, execution.workspace, preflight.warn, preflight if is_league else None)
    preflight.check(plan.manifest, plan.entrants, "" if settings.is_fixed else _HOW_TO_DROP)
    return plan


@contextmanager
def start(request: TournamentOptions, execution: Execution, warn: Warn) -> Iterator[Session]:
    """Checks everything, and only then makes the tournament's folder."""
    plan = plan_new(request, execution, Preflight(execution, warn))
    make_folder(plan)
    with open_log(plan.folder, plan.manifest) as log, _sitting(plan.folder):
        yield Session(plan, log, execution)


def make_folder(plan: Plan) -> None:
    """Whole or not at all."""
    folder = plan.folder
    temporary = temporary_for(folder)
    try:
        (temporary / "logs").mkdir(parents=True)
        (temporary / LOG_FILE).touch()
        write_plan(temporary, plan)
        _check_free(folder)
        rename(temporary, folder)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


@contextmanager
def resume(
    source: str | Path | None, change: Change, execution: Execution, warn: Warn
) -> Iterator[Session]:
    stored = find_tournament(source, execution.workspace)
    folder, old = stored.folder, stored.manifest
    refuse_if_running(folder)  # before any bot is started beside that run's
    plan = plan_rest(stored, change, execution, Preflight(execution, warn))
    goes_on = _broke_off_tonight(folder) and old.nights[-1].stage == len(plan.manifest.stages) - 1
    with open_log(folder, old) as log:
        stored.check_unchanged()
        if log.torn_tail:
            warn(f"the log ended in the middle of a game, which is set aside in {log.torn_tail}")
        session = Session(plan, log, execution)
        new_rounds = old.settings.adaptive and plan.manifest.stages != old.stages
        if (
            session.has_games_left
            and not goes_on
            and (change.sync or execution.budget or new_rounds)
        ):
            session.manifest = _with_night(plan.manifest, len(log.done))
        if session.manifest != old:
            write_plan(folder, replace(plan, manifest=session.manifest), len(old.players))
        with _sitting(folder):
            yield session


@contextmanager
def _sitting(folder: Path) -> Iterator[None]:
    """Leaves a mark if the block is interrupted, fails or is killed."""
    (folder / _UNENDED).touch()
    yield
    (folder / _UNENDED).unlink(missing_ok=True)


def _broke_off_tonight(folder: Path) -> bool:
    try:
        last = max((folder / name).stat().st_mtime for name in (_UNENDED, LOG_FILE))
    except FileNotFoundError:
        return False
    return time.time() - last < _SAME_NIGHT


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


def write_plan(folder: Path, plan: Plan, stored: int = 0) -> None:
    """The snapshots first: a manifest never names one that is not there."""
    fresh = {player.label for player in plan.manifest.players[stored:]}
    for entrant in plan.entrants:
        if entrant.player.label in fresh and entrant.player.kind != "builtin":
            entrant.bundle.write(snapshot_folder(folder, entrant.player), durable=True)
    write_manifest(folder, plan.manifest)


class Match:
    """Plays a session pair by pair. `tally` is from the side of the first player, A.

    The games are counted and logged in the schedule's order, so that a sequential test stops at
    the same pair with any number of workers.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._sprt = session.manifest.settings.sprt
        self._waiting: dict[int, Game] = {}
        self._taken = 0  # pairs
        self._failed = False  # a gate, by a forfeit of A's
        self._record = Counter[float]()  # A's games by their score
        self._columns = array("d"), array("q"), array("Q"), array("b")  # of `Pairs`, for a test
        self.tally: MatchTally | None = None  # of a test that has had a pair
        if session.log.done:
            from arena.records.loading.sources import load_games

            logged = load_games([session.folder.resolve()])
            games = logged.games(logged.frame.index)
            while some := list(islice(games, _AT_ONCE)):
                self._take(some)

    @property
    def verdict(self) -> str:
        """Of a sequential test. Any other match is "undecided" for as long as it is played."""
        return self.tally.verdict if self.tally else "undecided"

    @property
    def decided(self) -> bool:
        return self.verdict != "undecided" or self._failed or self._session.manifest.same_code

    def play(self, progress: OnProgress) -> None:
        if self.decided:
            return
        with closing(self._session.batches(keep=True)) as batches:
            for _, batch in batches:
                self._take(batch.games)
                record = "+{} ={} -{}".format(*(self._record[score] for score in (1, 0.5, 0)))
                ratio = f", LLR {self.tally.llr:+.2f}" if self.tally else ""
                progress(self._session.done, record + ratio)
                if self.decided:
                    return

    def _take(self, games: Iterable[Game]) -> None:
        """Logs the pairs that are now next in order, up to where a test stops."""
        session, waiting = self._session, self._waiting
        waiting |= {game.id: game for game in games}
        pairs, first = [], 2 * self._taken + 1
        while first in waiting and first + 1 in waiting and not self.decided:
            pairs.append((waiting.pop(first), waiting.pop(first + 1)))
            first += 2
            self._failed = session.manifest.settings.check and any(
                game.termination in FORFEITS and not self._score(game) for game in pairs[-1]
            )
        if self._sprt and pairs:
            self.tally = self._test(pairs)
            del pairs[self.tally.pairs - self._taken :]
        self._taken += len(pairs)
        self._record.update(self._score(game) for pair in pairs for game in pair)
        fresh = [
            format_game(game) for pair in pairs for game in pair if game.id not in session.log.done
        ]
        session.log.append("".join(fresh).encode())
        session.done += len(fresh)

    def _test(self, pairs: list[tuple[Game, Game]]) -> "MatchTally":
        import numpy as np

        from arena.stats.match import MatchTally, Pairs

        scores, settings, fingerprints, exempt = self._columns
        for one, other in pairs:
            scores.extend(map(self._score, (one, other)))
            settings.append(hash((one.variant.name, one.opening)))
            fingerprints.append(abs(hash((one.moves, other.moves))))
            exempt.append(one.termination in FORFEITS or other.termination in FORFEITS)
        columns = np.array(scores).reshape(-1, 2), np.array(settings), np.array(fingerprints)
        return MatchTally.of(Pairs(*columns, np.array(exempt, bool)), self._sprt, self._taken)

    def _score(self, game: Game) -> float:
        session = self._session
        a_is_white = session.schedule.fixture(game.id).white == session.manifest.players[0]
        return points_of(game, Color.WHITE if a_is_white else Color.BLACK) or 0.0


def play_quietly(opening: AbstractContextManager[Session], warn: Warn) -> Path:
    """Plays what `start` or `resume` opens to its end. Returns the tournament's folder."""
    with opening as session:
        runner = Match(session) if session.manifest.settings.match else session
        runner.play(lambda _done, _status: None)
    if session.budget_was_too_short:
        warn(f"no game was logged within the budget of {session.budget}; give a longer one")
    return session.folder.resolve()
