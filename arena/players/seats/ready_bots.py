"""Decides which of a worker's bots keep their processes between games."""

import os

from arena.players.seat import Seat
from arena.system import open_files_limit, usable_cores, usable_memory
from mill_common.errors import UsageError
from mill_common.words import shorten

BUDGET_SETTING = "MILL_ARENA_READY_MB"
PLAYING = 3  # the latest bots count for nothing: two play, and one of them may have come early
_FILES_EACH = 5  # the open files that a ready bot costs its worker
_SPARE_FILES = 64
_ROUNDS_UNTIL_STALE = 4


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
