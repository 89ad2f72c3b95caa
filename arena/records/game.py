"""One game, as it is logged and read back."""

from dataclasses import dataclass
from typing import NamedTuple

from arena.records.pgn_writer import tags_of
from arena.records.syntax import Note, parse_notes
from mill_engine.color import Color
from mill_engine.endings import FORFEITS, HUMAN_ENDINGS
from mill_engine.position import Position, without_draw_history
from mill_engine.variant import Variant

WHITE_WINS = "1-0"
BLACK_WINS = "0-1"
DRAW = "1/2-1/2"
UNFINISHED = "*"
RESULTS = (WHITE_WINS, DRAW, BLACK_WINS, UNFINISHED)

UNNAMED = "?"  # every player whom a record does not name

UNKNOWN = "unknown"  # the termination of a result that came without its moves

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
    time_control: str = ""
    comment: str = ""
    turn_comments: tuple[str, ...] = ()  # none, or one for each move

    @property
    def opening(self) -> Opening:
        return Opening(self.start, self.moves[: self.opening_turns])

    @property
    def has_moves(self) -> bool:
        """False for a bare result. A game that was given up at its first turn is known in full."""
        ends_early = self.termination in FORFEITS + HUMAN_ENDINGS
        return bool(self.moves) or (ends_early and self.variant != UNSPECIFIED)

    @property
    def tags(self) -> dict[str, str]:
        """The game's PGN tags, as `arena games --format pgn` writes them."""
        return tags_of(self)

    @property
    def notes(self) -> list[dict[str, Note]]:
        """For each turn, the values that its comment holds."""
        return list(map(parse_notes, self.turn_comments or [""] * len(self.moves)))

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
