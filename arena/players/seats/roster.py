"""The seats of one worker, and which of its bots keep their processes between games."""

import atexit
import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from time import sleep

from arena.players.process.bot_process import BotLimits
from arena.players.process.sandbox import Sandbox
from arena.players.process.working_copy import LargeFiles, WorkingCopy, disk_is_full
from arena.players.seat import Seat
from arena.players.seats.builtin import BuiltinSeat, make_policy
from arena.players.seats.in_process import InProcessSeat
from arena.players.seats.line import LineSeat
from arena.players.seats.remote import RemoteSeat, ScriptSeat
from arena.players.seats.uci import UciSeat, rule_options
from arena.records.manifest import Player, Settings
from arena.system import open_files_limit, usable_cores, usable_memory
from mill_common.errors import ArenaError, UsageError
from mill_common.words import shorten
from mill_engine.variant import Variant

_BUILTINS_KEPT = 8  # with their search tables; another is quickly made again
_REMOTE: dict[str, type[RemoteSeat]] = {"script": ScriptSeat, "line": LineSeat, "uci": UciSeat}
BUDGET_SETTING = "MILL_ARENA_READY_MB"
PLAYING = 3  # the latest bots count for nothing: two play, and one of them may have come early
_FILES_EACH = 5  # the open files that a ready bot costs its worker
_SPARE_FILES = 64
_ROUNDS_UNTIL_STALE = 4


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
            record_scores=settings.adjudication.reads_scores,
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


def memory_budget() -> int:
    """The bytes that one worker's waiting bots may hold: its core's share of half the memory."""
    text = os.environ.get(BUDGET_SETTING, "").strip()
    if not text:
        return usable_memory() // 2 // usable_cores()
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise UsageError(f'{BUDGET_SETTING} must be a whole number of MB, not "{shorten(text)}"')
    return int(text) << 20


class ReadyBots:
    """A bot that has played stays ready if there is room, and is closed if not.

    Bots play in rounds, so the one that has waited longest is the next to be needed, and to close
    it would mean closing them all in turn. It gives way only when it has missed several rounds.
    """

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._most = (open_files_limit() - _SPARE_FILES) // _FILES_EACH - PLAYING
        self._playing: list[Seat] = []
        self._waiting: dict[Seat, tuple[int, int]] = {}  # its bytes, and the count when it left
        self._held = 0
        self._count = 0  # of the bots that have come to play
        self._known: set[Seat] = set()

    def use(self, seat: Seat) -> None:
        if seat in self._playing:
            self._playing.remove(seat)
        else:
            self._count += 1
            self._known.add(seat)
            self._held -= self._waiting.pop(seat, (0, 0))[0]
        self._playing.append(seat)
        if len(self._playing) > PLAYING:
            self._keep_or_close(self._playing.pop(0))

    def _keep_or_close(self, seat: Seat) -> None:
        size = seat.held_bytes()
        while self._held + size > self._budget or len(self._waiting) >= self._most:
            stale = self._stale()
            if stale is None:
                seat.close()
                return
            self._held -= self._waiting.pop(stale)[0]
            stale.close()
        self._waiting[seat] = size, self._count
        self._held += size

    def _stale(self) -> Seat | None:
        for seat, (_, left) in self._waiting.items():  # only the first: it has waited longest
            return seat if self._count - left > _ROUNDS_UNTIL_STALE * len(self._known) else None
        return None
