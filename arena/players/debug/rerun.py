"""Asks a seat for a logged game's turns again."""

import math

from arena.players.debug.case import Case, Turn
from arena.players.notes import TIME
from arena.players.seat import Forfeit, GameStart, Seat
from arena.players.turn import TurnReply, TurnRequest
from mill_common.errors import InputError
from mill_engine.color import Color
from mill_engine.move import Move


class Rerun:
    """The game follows the log whatever the bot replies. `begin` and `ask` raise Forfeit."""

    def __init__(self, case: Case, seat: Seat) -> None:
        self._case = case
        self._seat = seat
        self._clock = case.settings.clock_base
        self._notes = case.game.notes
        self.departures: list[int] = []  # the turns whose replies were not the logged ones

    @property
    def limit(self) -> float:
        """The seconds that the bot had for the next turn."""
        return min(self._case.settings.move_time or math.inf, self._clock or math.inf)

    def begin(self) -> None:
        game, side = self._case.game, int(self._case.color is Color.BLACK)
        increment = self._case.settings.clock_increment
        self._seat.begin(GameStart(game.first_position(), game.seed or 0, side, increment))

    def ask(self, turn: Turn) -> TurnReply:
        """A legal reply, in our own spelling."""
        before = list(self._case.game.moves[: turn.number - 1])
        reply = self._seat.play(TurnRequest(turn.position, before, self.limit, self._clock))
        try:
            turn.position.play(reply.move)
        except InputError as error:
            raise Forfeit("illegal-move", str(error)) from None
        move = str(Move.parse(reply.move))
        if turn.logged is not None:
            self._charge(self._notes[turn.number - 1].get(TIME, reply.spent))
            self.departures += [turn.number] * (move != turn.logged)
        return TurnReply(move, reply.spent, reply.notes)

    def _charge(self, spent: float | str) -> None:
        """The clock never runs out here, since it did not in the logged turns."""
        if self._clock is not None:
            left = max(0.001, self._clock - float(spent))
            self._clock = left + self._case.settings.clock_increment
