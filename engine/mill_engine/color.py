"""The two sides, and how a game between them ended."""

from enum import Enum
from typing import NamedTuple

from mill_engine import bits
from mill_engine.endings import BOARD_ENDINGS, ENDINGS


class Color(Enum):
    """White is whoever starts."""

    WHITE = "white"
    BLACK = "black"

    @property
    def opponent(self) -> "Color":
        return Color.BLACK if self is Color.WHITE else Color.WHITE

    def __str__(self) -> str:
        return self.value


class Outcome(NamedTuple):
    """`winner` is None for a draw. `reason` is what a record's Termination tag would hold."""

    winner: Color | None
    reason: str

    @property
    def result(self) -> str:
        """`1-0`, `0-1` or `1/2-1/2`."""
        if self.winner is None:
            return "1/2-1/2"
        return "1-0" if self.winner is Color.WHITE else "0-1"


# Both are indexed by the codes in `bits`; OUTCOMES first by the side to move, 0 for White.
REASONS = ("", *sorted(BOARD_ENDINGS, key=lambda tag: getattr(bits, ENDINGS[tag].name)))
OUTCOMES: tuple[tuple[Outcome | None, ...], ...] = tuple(
    (
        None,
        *(Outcome(mover.opponent if ENDINGS[tag].has_loser else None, tag) for tag in REASONS[1:]),
    )
    for mover in Color
)
