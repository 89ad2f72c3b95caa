"""The turns of one game between two seats. Compiled, as every turn pays for it."""

import math

from arena.players.notes import TIME, Notes
from arena.players.seat import Forfeit, GameStart, Seat
from arena.players.turn import TurnRequest
from arena.records.comments import format_notes
from arena.records.manifest import Settings
from mill_common.errors import InputError
from mill_engine.color import Color, Outcome
from mill_engine.position import Position
from mill_engine.variant import packed


class Turns:
    """When `play` raises a Forfeit, `side` is the one at fault: 0 for White."""

    def __init__(self, start: Position, opening: tuple[str, ...], settings: Settings) -> None:
        self.position = start
        for move in opening:
            self.position = self.position.play(move)
        self.moves = list(opening)
        self.notes: dict[int, Notes] = {}  # by the index of the move
        self.side = 0
        self.times = [0.0, 0.0]
        self._settings = settings
        self._codec = packed(start.variant).codec

    def play_from(self, start: GameStart, white: Seat, black: Seat) -> Outcome:
        """Gets both seats ready, each for its side, and plays."""
        white.begin(start)
        self.side = 1
        black.begin(start._replace(side=1))
        return self.play(white, black)

    def play(self, white: Seat, black: Seat) -> Outcome:
        move_time = self._settings.move_time or math.inf
        increment = self._settings.clock_increment
        timed = self._settings.record_turns
        clocks = [self._settings.clock_base] * 2
        self.side = int(self.position.turn is Color.BLACK)
        while (outcome := self.position.outcome) is None:
            seat = black if self.side else white
            clock = clocks[self.side]
            limit = move_time if clock is None else min(move_time, clock)
            reply = seat.play(TurnRequest(self.position, self.moves, limit, clock))
            self.times[self.side] += reply.spent
            if clock is not None:
                clocks[self.side] = clock - reply.spent + increment
            try:
                self.position = self.position.play(reply.move)
            except InputError as error:
                raise Forfeit("illegal-move", str(error)) from None
            if timed:
                self.notes[len(self.moves)] = {**(reply.notes or {}), TIME: round(reply.spent, 6)}
            elif reply.notes:
                self.notes[len(self.moves)] = reply.notes
            self.moves.append(self._codec.move(self._codec.code(reply.move))._text)
            self.side = 1 - self.side
        return outcome

    def comments(self) -> tuple[str, ...]:
        """The notes as a game's `turn_comments`."""
        count = len(self.moves) if self.notes else 0
        return tuple([format_notes(self.notes.get(at, {})) for at in range(count)])

    def charge(self, spent: float) -> None:
        """For the turn of a forfeit."""
        self.times[self.side] += spent
