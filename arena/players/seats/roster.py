"""The seats of one worker."""

import atexit
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from time import sleep

from arena.players.process.limits import BotLimits
from arena.players.process.sandbox import Sandbox
from arena.players.process.working_copy import LargeFiles, WorkingCopy, disk_is_full
from arena.players.seat import Seat
from arena.players.seats.builtin import BuiltinSeat, make_policy
from arena.players.seats.in_process import InProcessSeat
from arena.players.seats.line import LineSeat
from arena.players.seats.ready_bots import ReadyBots, memory_budget
from arena.players.seats.remote import RemoteSeat, ScriptSeat
from arena.players.seats.uci import UciSeat
from arena.players.seats.uci_rules import rule_options
from arena.records.manifest import Player, Settings
from mill_common.errors import ArenaError, UsageError
from mill_engine.variant import Variant

_BUILTINS_KEPT = 8  # with their search tables; another is quickly made again
_REMOTE: dict[str, type[RemoteSeat]] = {"script": ScriptSeat, "line": LineSeat, "uci": UciSeat}


def check_can_play(player: Player, variants: Sequence[Variant]) -> None:
    """Refuses what can be known without starting the bot."""
    for variant in variants:
        if player.kind == "builtin":
            make_policy(player.base_name, player.options, variant)
        elif player.kind == "uci":
            try:
                rule_options(variant)
            except UsageError as error:
                raise UsageError(f"{player.label} cannot play {variant.name}: {error}") from None


@lru_cache(maxsize=1)
def _sandbox(private: tuple[Path, ...]) -> Sandbox:
    """A worker may make a roster for each bot, and proving the sandbox takes two processes."""
    return Sandbox(private)


class Roster:
    """`scratch` holds each bot's bundle under its version, and is ours to fill.

    A bot runs in a working copy, so that nothing it writes can change its snapshot.
    """

    def __init__(self, settings: Settings, scratch: Path, private: Sequence[Path] = ()) -> None:
        sandbox = _sandbox((*private, scratch)) if settings.sandbox else None
        self._limits = BotLimits(
            settings.memory_mb,
            settings.start_time,
            sandbox,
            output_bytes=(settings.log_mb << 20) // 16,
            record_turns=settings.record_turns,
        )
        self._in_process = settings.in_process
        self._scratch = scratch
        self._seats: dict[str, Seat] = {}
        self._builtins: dict[str, Seat] = {}  # the latest last
        self._ready = ReadyBots(memory_budget())

    def seat(self, player: Player) -> Seat:
        seat = self._seats.get(player.label)
        if seat is None:
            seat = self._seats[player.label] = self._make(player)
        if player.kind != "builtin":
            self._ready.use(seat)
            return seat
        self._builtins.pop(player.label, None)
        self._builtins[player.label] = seat
        if len(self._builtins) > _BUILTINS_KEPT:
            self._builtins.pop(next(iter(self._builtins))).close()
        return seat

    def _make(self, player: Player) -> Seat:
        if player.kind == "builtin":
            return BuiltinSeat(player.base_name, player.options, self._limits)
        large = LargeFiles.SHARED if player.kind == "script" else LargeFiles.COPIED
        large = LargeFiles.LINKED if self._limits.sandbox else large
        copy = WorkingCopy(self._scratch / player.version, large)
        if player.kind == "script" and self._in_process:
            return InProcessSeat(player, copy, self._limits)
        return _REMOTE[player.kind](player, copy, self._limits)

    def make_room(self, last_try: bool) -> bool:
        """Whether the disk was full, so that a bot may have failed by another's fault.

        All bots then start afresh, and are checked after every turn to find the one that fills it.
        """
        if not disk_is_full(self._scratch):
            return False
        self._limits.check_every = 0.0
        self.start_afresh()
        for _ in range(0 if last_try else 20):  # another worker may be about to end the culprit
            if not disk_is_full(self._scratch):
                return True
            sleep(0.1)
        raise ArenaError(
            f"the disk of the temporary folder {self._scratch.parent} is full, so bots fail "
            "through no fault of their own; make room there, or set TMPDIR to another folder"
        )

    def start_afresh(self) -> None:
        """Ends the bots' processes at once, and frees the disk of their working copies."""
        for seat in self._seats.values():
            if isinstance(seat, RemoteSeat):
                seat.start_afresh()

    def close(self) -> None:
        for seat in self._seats.values():
            seat.dismiss()
        for seat in self._seats.values():
            seat.close()
        if any(isinstance(seat, InProcessSeat) for seat in self._seats.values()):
            atexit._run_exitfuncs()  # the scripts' own: a worker ends without them
