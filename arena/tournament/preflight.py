"""Starts each bot once before anything depends on it, and says what a run should know first."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from arena import system
from arena.players.entrants import Entrant, bundles
from arena.players.inspection import find_forbidden
from arena.players.seat import Forfeit, GameStart, RetryableForfeit, with_last_lines
from arena.players.seats.roster import Roster, check_can_play
from arena.records.manifest import Manifest, Player, Settings
from arena.tournament.referee import TRIES
from arena.tournament.request import Execution, Warn
from arena.workers.pool import run_job
from mill_common.errors import ArenaError, UsageError
from mill_engine.position import Position
from mill_engine.rules import describe_engine, is_compiled
from mill_engine.variant import Variant


class Failure(NamedTuple):
    reason: str
    output: str

    def describe(self, name: str) -> str:
        return with_last_lines(f"{name} cannot start: {self.reason}", self.output)


@dataclass(frozen=True)
class _StartJob:
    players: tuple[Player, ...]
    settings: Settings
    variants: tuple[Variant, ...]
    private: tuple[Path, ...]

    @contextmanager
    def open(self, scratch: Path) -> Iterator[Callable[[range, float], tuple[int, Failure | None]]]:
        def work(chunk: range, _seconds: float) -> tuple[int, Failure | None]:
            with _roster(self.settings, scratch, self.private) as roster:
                player = self.players[chunk.start]
                seat = roster.seat(player)
                for attempt in range(1, TRIES + 1):
                    try:
                        # An engine may lack the options for one of the variants.
                        for variant in self.variants[: None if player.kind == "uci" else 1]:
                            seat.begin(GameStart(Position.start(variant), 0, 0))
                        return 1, None
                    except Forfeit as forfeit:
                        failure = Failure(str(forfeit), seat.take_output())
                        if not (
                            roster.make_room(attempt == TRIES)
                            or isinstance(forfeit, RetryableForfeit)
                        ):
                            break
                return 1, failure

        yield work


@contextmanager
def _roster(settings: Settings, scratch: Path, private: Sequence[Path]) -> Iterator[Roster]:
    roster = Roster(settings, scratch, private)
    try:
        yield roster
    finally:
        roster.close()
        roster.start_afresh()


def find_failures(
    entrants: Sequence[Entrant],
    settings: Settings,
    variants: Sequence[Variant],
    execution: Execution,
) -> dict[int, Failure]:
    """Why bots cannot start, by their index. Each is tried in a process of its own."""
    players = tuple(entrant.player for entrant in entrants)
    job = _StartJob(
        players, replace(settings, in_process=False), tuple(variants), execution.private
    )
    refused = {
        at: Failure(reason, "")
        for at, one in enumerate(entrants)
        if (reason := find_forbidden(one.bundle, one.player.entry, settings.forbidden))
    }
    tried = [at for at, one in enumerate(players) if one.kind != "builtin" and at not in refused]
    if not (tried or refused) and (execution.cluster or settings.sandbox):
        tried = [0]  # shows that the cluster or the sandbox can be had
    spans = [range(at, at + 1) for at in tried]
    run = run_job(job, spans, execution.worker_count, execution.cluster, bundles(entrants))
    with closing(run) as results:
        failed = {done.start: failure for done, failure in results if failure}
    return dict(sorted((refused | failed).items()))


class Preflight:
    """Starts each bot once at most, and none if `dry`."""

    def __init__(self, execution: Execution, warn: Warn, dry: bool = False) -> None:
        self.warn = warn
        self._execution = execution
        self._dry = dry
        self._tried: set[tuple[str, str]] = set()

    def unfit(
        self, entrants: Sequence[Entrant], settings: Settings, variants: Sequence[Variant]
    ) -> dict[int, str]:
        """Why bots cannot play, by their index. A built-in bot's fault is the user's own."""
        self._tried.update((one.player.name, one.player.version) for one in entrants)
        reasons = {}
        if entrants and not self._dry:
            failures = find_failures(entrants, settings, variants, self._execution)
            reasons = {at: failure.reason for at, failure in failures.items()}
        for at, entrant in enumerate(entrants):
            try:
                check_can_play(entrant.player, variants)
            except UsageError as error:
                if entrant.player.kind == "builtin":
                    raise
                reasons[at] = str(error)
        return reasons

    def check(self, manifest: Manifest, entrants: Sequence[Entrant], advice: str = "") -> None:
        """Refuses the plan if a bot cannot start, unless `unfit` has tried it."""
        if not is_compiled():
            self.warn(describe_engine())
        for text in self._execution.warnings():
            self.warn(text)
        for text in (text for entrant in entrants for text in entrant.warnings):
            self.warn(text)
        has_processes = any(one.player.kind != "builtin" for one in entrants)
        if system.WEAKER_GUARDS and has_processes and not manifest.settings.in_process:
            self.warn(system.WEAKER_GUARDS)
        rest = [one for one in entrants if (one.player.name, one.player.version) not in self._tried]
        for entrant in rest:
            check_can_play(entrant.player, manifest.variants)
        if rest and not self._dry:
            failures = find_failures(rest, manifest.settings, manifest.variants, self._execution)
            lines = [failure.describe(rest[at].player.label) for at, failure in failures.items()]
            if lines:
                raise ArenaError("\n".join([*lines, f"No game was played.{advice}"]))
