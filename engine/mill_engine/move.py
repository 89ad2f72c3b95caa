"""A turn, and its translation to and from a variant's packed moves."""

import itertools
import re
import warnings
from typing import Any

from mill_common.errors import WrongTypeError
from mill_common.words import shorten
from mill_engine import bits
from mill_engine.errors import MalformedMoveError

_SERIALS = itertools.count(1)
_POINT = "[a-z][1-9][0-9]?"
_TURN = re.compile(f"(?:({_POINT})-)?({_POINT})(?:x({_POINT}))?")
_NEVER_TEXT = (
    'a Move never equals text, so `"a1" in moves` is always False; '
    'write Move.parse("a1") or str(move)'
)


def _spell(source: object, target: object, removed: object) -> str:
    text = f"{target}" if source is None else f"{source}-{target}"
    return text if removed is None else f"{text}x{removed}"


class Move:
    """All that one player does before the other plays: `d2`, `d2-d3`, `d2xa7` or `d2-d3xa7`.

    Immutable. Moves with the same points are equal, whichever position they came from.
    """

    def __init__(
        self, source: str | None = None, target: str | None = None, removed: str | None = None
    ) -> None:
        if self._text is not None if bits.compiled() else hasattr(self, "_text"):
            raise WrongTypeError("a Move cannot be changed; make a new one")
        text = _spell(source, target, removed)
        found = _TURN.fullmatch(text)
        if not found or found.groups() != (source, target, removed):
            raise MalformedMoveError(
                f"source {source!r}, target {target!r} and removed {removed!r} make no move; "
                'each is a point such as "d2", and only the target is required'
            )
        self._points: tuple[str | None, str, str | None] = (found[1], found[2], found[3])
        self._text: str = text
        self._maker = 0  # the serial number of the Codec that knows this move as `_code`
        self._code = bits.NO_MOVE

    @staticmethod
    def parse(text: str) -> "Move":
        """Reads a move in any letter case. Raises MalformedMoveError for anything else."""
        if not isinstance(text, str):
            raise WrongTypeError.of("a move is read from text", text)
        found = _TURN.fullmatch(text.strip().lower())
        if not found:
            raise MalformedMoveError(
                f'"{shorten(text)}" is no move; moves look like d2, d2-d3, d2xa7 or d2-d3xa7'
            )
        return Move(found[1], found[2], found[3])

    @property
    def source(self) -> str | None:
        """The point that the piece leaves, or None for a placement."""
        return self._points[0]

    @property
    def target(self) -> str:
        """The point where the piece lands."""
        return self._points[1]

    @property
    def removed(self) -> str | None:
        """The point of the opposing piece that is taken, if any."""
        return self._points[2]

    def __str__(self) -> str:
        return self._text

    def __format__(self, spec: str) -> str:
        return format(self._text, spec)

    def __repr__(self) -> str:
        return f"Move.parse({self._text!r})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Move):
            if isinstance(other, str):  # compiled, this method has no frame of its own
                warnings.warn(_NEVER_TEXT, RuntimeWarning, stacklevel=1 if bits.compiled() else 2)
            return NotImplemented
        return self is other or self._text == str(other)

    def __lt__(self, other: "Move") -> bool:
        if not isinstance(other, Move):
            return NotImplemented
        return self._text < str(other)

    def __hash__(self) -> int:
        return hash(self._text)

    def __reduce__(self) -> tuple[Any, ...]:
        return Move, self._points


class Codec:
    """Translates between one board's packed moves and `Move`s, making each `Move` only once."""

    def __init__(self, points: tuple[str, ...]) -> None:
        self.points = points
        self._serial = next(_SERIALS)
        self._index = {point: index for index, point in enumerate(points)}
        self._codes: dict[str, int] = {}
        self._moves: list[Move | None] = [None] * (33 * 33 * 32)

    def move(self, code: int) -> Move:
        """The `Move` for a packed move, which must name points of this board."""
        move = self._moves[bits.slot(code)]
        if move is None:
            # Moves that are listed together are made together, so that they share cache lines.
            source, target, removed = bits.source(code), bits.target(code), bits.removed(code)
            for point in range(len(self.points)):
                if removed == bits.NOWHERE:
                    self._make(bits.pack(source, point, removed))
                else:
                    self._make(bits.pack(source, target, point))
            return self.move(code)
        return move

    def _make(self, code: int) -> None:
        source = None if bits.source(code) == bits.NOWHERE else self.points[bits.source(code)]
        target = self.points[bits.target(code)]
        removed = None if bits.removed(code) == bits.NOWHERE else self.points[bits.removed(code)]
        move = Move.__new__(Move)
        move._points = (source, target, removed)
        move._text = _spell(source, target, removed)
        move._maker = self._serial
        move._code = code
        self._moves[bits.slot(code)] = move
        self._codes[move._text] = code

    def moves(self, codes: list[int], total: int) -> list[Move]:
        """`move` for the first `total` codes."""
        found = bits.select(self._moves, codes, total)
        if found is None:
            found = [self.move(codes[index]) for index in range(total)]
        return found

    def code(self, move: "Move | str") -> int:
        """The packed form of a move or its text; NO_MOVE if it names a point that is not here."""
        if isinstance(move, Move):
            known = move
            if known._maker == self._serial:
                return known._code
        elif isinstance(move, str):
            if move in self._codes:
                return self._codes[move]
            known = Move.parse(move)
        else:
            raise WrongTypeError.of("a move is a Move or its text", move)
        parts = [
            bits.NOWHERE if point is None else self._index.get(point) for point in known._points
        ]
        if parts[0] is None or parts[1] is None or parts[2] is None:
            return bits.NO_MOVE
        return self.move(bits.pack(parts[0], parts[1], parts[2]))._code
