"""What a bot may know besides the position."""

import random
import sys
import time
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from arena.players.seat import GameStart, add_notes
from arena.players.turn import Notes
from mill_engine.move import Move
from mill_engine.position import Position


class Context:
    """The second parameter of `choose_move`. One is made for each game."""

    def __init__(self, options: Mapping[str, Any], start: GameStart, own_seed: int) -> None:
        self.options: Mapping[str, Any] = dict(options)
        """The values of the declared `OPTIONS`; or else the options after the colon, as text."""
        self.seed = start.seed
        """The game's seed, as its record shows it."""
        self.clock: float | None = None
        """Seconds on the bot's game clock when this turn began; None without `--clock`."""
        self.increment = start.increment
        """Seconds that the game clock gains after each turn."""
        self._start = start.position
        self._knows_start = self._follows_moves = False
        self._own_seed = own_seed
        self._moves: list[Move] = []
        self._deadline = 0.0
        self._notes: Notes = {}
        self._warned: set[str] = set()

    @property
    def seconds_left(self) -> float:
        """How long the bot may still think on this turn. It falls as the bot thinks."""
        return max(0.0, self._deadline - time.perf_counter())

    @cached_property
    def rng(self) -> random.Random:
        """A generator that is seeded for this game and this side."""
        return random.Random(self._own_seed)

    @property
    def start(self) -> Position:
        """Where `moves` begin: the variant's first position, or one that an opening sets."""
        self._knows_start = True
        return self._start

    @property
    def moves(self) -> list[Move]:
        """A new list of the game's turns so far, any opening included."""
        self._follows_moves = True
        return self._moves.copy()

    def _is_misled(self) -> bool:
        """Whether the bot may have played `moves` on the wrong board."""
        is_set = self._start != Position.start(self._start.variant)
        return is_set and self._follows_moves and not self._knows_start

    def note(self, /, **values: object) -> None:
        """Attaches values to this turn, as in `note(score=0.62, depth=7, pv=moves)`.

        They are logged with the move, and a replay shows them. A turn keeps ten numbers or short
        texts, and the last value of each name. A note beyond the limits is no fault.
        """
        for problem in add_notes(self._notes, values):
            if problem not in self._warned and len(self._warned) < 3:
                self._warned.add(problem)
                print(problem, file=sys.stderr)
