"""One turn, as the referee asks for it and as a bot answers. Compiled: every turn pays for it."""

from mill_engine.position import Position

Note = bool | int | float | str
Notes = dict[str, Note]


class TurnRequest:
    def __init__(
        self, position: Position, moves: list[str], limit: float, clock: float | None = None
    ) -> None:
        self.position = position
        self.moves = moves  # those that led to the position, any opening included
        self.limit = limit  # seconds for this turn
        self.clock = clock  # seconds for the rest of the game, if there is a game clock


class TurnReply:
    def __init__(self, move: str, spent: float, notes: Notes | None = None) -> None:
        self.move = move  # not yet checked
        self.spent = spent  # the seconds to charge
        self.notes = notes
