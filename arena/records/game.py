"""One game, as it is logged and read back, and the check of its moves and result."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from arena.records.pgn_writer import tags_of
from arena.records.syntax import Note, parse_notes
from mill_common.errors import InputError
from mill_engine.color import Color
from mill_engine.endings import ADJUDICATED, BOARD_ENDINGS, ENDINGS, FORFEITS, HUMAN_ENDINGS
from mill_engine.position import Position, without_draw_history
from mill_engine.variant import Variant

WHITE_WINS = "1-0"
BLACK_WINS = "0-1"
DRAW = "1/2-1/2"
UNFINISHED = "*"
RESULTS = (WHITE_WINS, DRAW, BLACK_WINS, UNFINISHED)

UNNAMED = "?"  # every player whom a record does not name

UNKNOWN = "unknown"  # the termination of a result whose record does not say how it came about

# Stands in where a result names no variant and has no moves. It has no board to play on.
UNSPECIFIED = Variant(
    name="unspecified",
    title="Unspecified variant",
    description="",
    aliases=(),
    points=(),
    lines=(),
    mills=(),
    pieces=0,
    mill="none",
    flying=False,
    slide_while_placing=False,
    full_board_draws=False,
    repetitions=0,
    quiet_limit=0,
    start="",
)
_RESULTS = {True: (WHITE_WINS, BLACK_WINS), False: (DRAW,), None: (UNFINISHED,)}  # by `has_loser`


class Opening(NamedTuple):
    """What is prescribed for a game. As text it is `d2 d6`, or `POSITION | d2 d6`."""

    start: str = ""  # a set position as text, or "" for the variant's own start
    moves: tuple[str, ...] = ()

    @staticmethod
    def parse(text: str) -> "Opening":
        start, _, moves = text.rpartition("|")
        return Opening(start.strip(), tuple(moves.split()))

    def first_position(self, variant: Variant) -> Position:
        """The position before the moves."""
        return Position.parse(variant, self.start) if self.start else Position.start(variant)

    def position(self, variant: Variant) -> Position:
        """The position after the moves."""
        position = self.first_position(variant)
        for move in self.moves:
            position = position.play(move)
        return position

    def __str__(self) -> str:
        return " ".join((self.start, "|", *self.moves) if self.start else self.moves)


# Never changed once made, but not frozen: that would make each one four times as slow to build.
@dataclass(slots=True, kw_only=True, unsafe_hash=True)
class Game:
    """The moves are always legal, and are in our own spelling. A forfeit's reason is `comment`."""

    id: int
    variant: Variant
    white: str
    black: str
    result: str
    termination: str
    moves: tuple[str, ...]
    start: str = ""  # a set position as text, or "" for the variant's own start
    event: str = "?"
    date: str = "????.??.??"
    round: int | None = None
    pair: int | None = None  # shared by the two games with colours swapped
    seed: int | None = None
    opening_turns: int = 0  # how many of the moves were prescribed
    white_time: float | None = None  # seconds of thinking in the whole game
    black_time: float | None = None
    time_control: str = ""  # White's, and Black's too unless that has its own
    black_time_control: str = ""
    comment: str = ""
    turn_comments: tuple[str, ...] = ()  # none, or one for each move

    @property
    def opening(self) -> Opening:
        return Opening(self.start, self.moves[: self.opening_turns])

    @property
    def has_moves(self) -> bool:
        """False for a bare result. A game that ended before its first turn is known in full."""
        ends_early = self.termination in FORFEITS + HUMAN_ENDINGS
        ends_early |= bool(self.start) and self.termination in BOARD_ENDINGS
        return bool(self.moves) or (ends_early and self.variant != UNSPECIFIED)

    @property
    def tags(self) -> dict[str, str]:
        """The game's PGN tags, as `arena games --format pgn` writes them."""
        return tags_of(self)

    @property
    def notes(self) -> list[dict[str, Note]]:
        """For each turn, the values that its comment holds."""
        return list(map(parse_notes, self.turn_comments)) or [{} for _ in self.moves]

    def first_position(self) -> Position:
        return Opening(self.start).first_position(self.variant)

    def positions(self) -> list[Position]:
        """The first position, and the one after each turn."""
        positions = [self.first_position()]
        for move in self.moves:
            positions.append(without_draw_history(positions[-1]).play(move))
        return positions


def loser_of(game: Game) -> Color | None:
    return {WHITE_WINS: Color.BLACK, BLACK_WINS: Color.WHITE}.get(game.result)


def name_of(game: Game, color: Color) -> str:
    return game.white if color is Color.WHITE else game.black


def points_of(game: Game, color: Color) -> float | None:
    """That side's points, or None for an unfinished game."""
    return 0.5 if game.result == DRAW else (loser := loser_of(game)) and float(loser is not color)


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

    A `person` may also resign, agree to a draw, or leave the game unfinished. Whether an
    adjudication was due, only `verify` asks.
    """
    position = replay(first_position(game.variant, game.start), game.moves)
    outcome = position.outcome
    logged = f"the log says {game.result} ({game.termination})"
    if outcome is not None:
        if (game.result, game.termination) != (outcome.result, outcome.reason):
            raise RecordError(f"{logged}, but the board says {outcome.result} ({outcome.reason})")
    elif game.termination in ADJUDICATED + HUMAN_ENDINGS * person:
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
