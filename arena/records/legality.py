"""Replays a game's moves, and holds its result and termination against the board."""

from collections.abc import Sequence
from functools import lru_cache

from arena.records.game import BLACK_WINS, DRAW, UNFINISHED, WHITE_WINS, Game, Opening, loser_of
from mill_common.errors import InputError
from mill_engine.endings import ENDINGS, FORFEITS, HUMAN_ENDINGS
from mill_engine.position import Position, without_draw_history
from mill_engine.variant import Variant

_RESULTS = {True: (WHITE_WINS, BLACK_WINS), False: (DRAW,), None: (UNFINISHED,)}  # by `has_loser`


class RecordError(Exception):
    """What is wrong with a game. Whoever catches it knows the file and the game's number."""

    def __init__(self, cause: str, turn: int = 0, reached: Position | None = None) -> None:
        super().__init__(cause)
        self.turn = turn  # counted from 1; 0 if the fault is in no one turn
        self.line = 0  # of the file, where the reader knows it
        self.reached = reached  # the position before an illegal turn

    def in_line(self, line: int) -> "RecordError":
        self.line = line
        return self

    def at(self, place: str) -> str:
        return f"{place}, turn {self.turn}: {self}" if self.turn else f"{place}: {self}"


def first_position(variant: Variant, start: str) -> Position:
    """The set position, or for "" the variant's own start."""
    try:
        return _start(variant, variant.name, start)
    except InputError as error:
        raise RecordError(str(error)) from None


def replay(position: Position, moves: Sequence[str], draw_rules: bool = True) -> Position:
    """The position after the moves. Without `draw_rules`, play may go on past our two."""
    for turn, move in enumerate(moves, 1):
        try:
            after = position if draw_rules else without_draw_history(position)
            position = after.play(move)
        except InputError as error:
            raise RecordError(str(error), turn, position) from None
    return position


def check_logged(game: Game, person: bool = False) -> None:
    """Raises RecordError unless the referee could have logged this game.

    A `person` may also resign, agree to a draw, or leave the game unfinished.
    """
    position = replay(first_position(game.variant, game.start), game.moves)
    outcome = position.outcome
    logged = f"the log says {game.result} ({game.termination})"
    if outcome is not None:
        if (game.result, game.termination) != (outcome.result, outcome.reason):
            raise RecordError(f"{logged}, but the board says {outcome.result} ({outcome.reason})")
    elif person and game.termination in HUMAN_ENDINGS:
        if game.result not in _RESULTS[ENDINGS[game.termination].has_loser]:
            raise RecordError(f"{logged}, which do not go together")
    elif game.termination not in FORFEITS:
        raise RecordError(f"{logged}, but the game is not over")
    elif game.result not in (WHITE_WINS, BLACK_WINS):
        raise RecordError(f"{logged}, but a forfeit is a loss")
    elif game.termination == "illegal-move" and loser_of(game) is not position.turn:
        raise RecordError(f"{logged}, but it was the winner's turn")


@lru_cache(maxsize=64)
def _start(variant: Variant, name: str, start: str) -> Position:
    """The name is in the key for the sake of messages: variants with the same rules are equal."""
    return Opening(start).first_position(variant)
