"""Asks bots for their turns. Every game goes through here, so it is compiled."""

import math
from collections.abc import Callable

from arena.players.seat import TIME, Forfeit, GameStart, Seat
from arena.players.turn import Notes, TurnReply, TurnRequest
from arena.records.syntax import format_notes
from arena.records.time_control import TimeControl
from mill_common.errors import InputError
from mill_engine.color import Color, Outcome
from mill_engine.position import Position
from mill_engine.variant import packed


class Driver:
    """Keeps a seat's clock, asks it for turns and checks them. `begin` and `ask` raise Forfeit."""

    def __init__(self, seat: Seat, control: TimeControl) -> None:
        self.seat = seat
        self._control = control
        self._move_time = control.move_time or math.inf
        self._clock = self._clock_before = control.clock_base
        self.spent = 0.0  # in this game

    def begin(self, position: Position, seed: int, side: int) -> None:
        """Gets the bot ready for a game, off the clock. `side` is 0 for White."""
        self._clock, self.spent = self._control.clock_base, 0.0
        self._codec = packed(position.variant).codec
        self.seat.begin(GameStart(position, seed, side, self._control.clock_increment))

    def limit(self) -> float:
        """The seconds for the next turn."""
        return self._move_time if self._clock is None else min(self._move_time, self._clock)

    def ask(self, position: Position, moves: list[str]) -> TurnReply:
        """The reply after `moves`. It sets `move`, in our spelling, and the position `after`."""
        reply = self.seat.play(TurnRequest(position, moves, self.limit(), self._clock))
        self.spent += reply.spent
        if self._clock is not None:
            self._clock_before = self._clock
            self._clock = self._clock - reply.spent + self._control.clock_increment
        try:
            self.after = position.play(reply.move)
        except InputError as error:
            raise Forfeit("illegal-move", str(error)) from None
        self.move = self._codec.move(self._codec.code(reply.move))._text
        return reply

    def charge_instead(self, logged: float) -> None:
        """Puts the last turn's logged time on the clock, which did not run out in the log."""
        if self._clock_before is not None:
            self._clock = max(0.001, self._clock_before - logged) + self._control.clock_increment


class GameLoop:
    """One game between two drivers. When `play` raises a Forfeit, `side` is the one at fault."""

    def __init__(
        self,
        white: Driver,
        black: Driver,
        timed: bool = False,
        adjudicate: Callable[[Position, object], Outcome | None] | None = None,
    ) -> None:
        """If `timed`, each turn's time is among its notes.

        `adjudicate` may end the game after any turn, given the position and the mover's score.
        """
        self._white, self._black, self._timed = white, black, timed
        self._adjudicate = adjudicate
        self.moves: list[str] = []
        self.notes: dict[int, Notes] = {}  # by the index of the move
        self.side = 0

    def play(self, start: Position, opening: tuple[str, ...], seed: int) -> Outcome:
        self.position, self.moves = start, list(opening)
        for move in opening:
            self.position = self.position.play(move)
        self._white.begin(start, seed, 0)
        self.side = 1
        self._black.begin(start, seed, 1)
        self.side = int(self.position.turn is Color.BLACK)
        while (outcome := self.position.outcome) is None:
            driver = self._black if self.side else self._white
            reply = driver.ask(self.position, self.moves)
            if self._timed:
                self.notes[len(self.moves)] = {**(reply.notes or {}), TIME: round(reply.spent, 6)}
            elif reply.notes:
                self.notes[len(self.moves)] = reply.notes
            self.position = driver.after
            self.moves.append(driver.move)
            self.side = 1 - self.side
            if self._adjudicate is not None and self.position.outcome is None:
                verdict = self._adjudicate(self.position, (reply.notes or {}).get("score"))
                if verdict is not None:
                    return verdict
        return outcome

    def comments(self) -> tuple[str, ...]:
        """The notes as a game's `turn_comments`."""
        count = len(self.moves) if self.notes else 0
        return tuple([format_notes(self.notes.get(at, {})) for at in range(count)])
