"""Positions in Sanmill's FEN, which covers the board of three squares.

The fields are the board, the side to move, the phase and the action; White's pieces on the board
and in hand, then Black's; the removals that each side owes; five fields on past mills, for rules
that no variant here has; the quiet count; and the number of the move. Extensions may follow.
"""

import re

from mill_common.words import shorten
from mill_engine.errors import PositionError
from mill_engine.notation import State, swap_for_black

# The inner, middle and outer squares, each clockwise from the top.
_RINGS = (
    ("d5", "e5", "e4", "e3", "d3", "c3", "c4", "c5"),
    ("d6", "f6", "f4", "f2", "d2", "b2", "b4", "b6"),
    ("d7", "g7", "g4", "g1", "d1", "a1", "a4", "a7"),
)
_ORDER = _RINGS[0] + _RINGS[1] + _RINGS[2]
_FIELDS = 17
_PENDING = ("c:", "i:", "l:", "s:")  # extensions that stand for a removal still to be made


def is_fen(text: str) -> bool:
    """Whether the text is meant as a FEN, be it right or wrong."""
    signs = set("".join(text.lower().split()[:1]))
    return bool(signs & set("*@o")) and not signs & set(".wb")


def fits_fen(points: tuple[str, ...]) -> bool:
    """Whether positions on this board can be written as a FEN."""
    return set(points) == set(_ORDER)


def write_fen(points: tuple[str, ...], state: State) -> str:
    """In the form of Sanmill 7.4.6, which later versions read too. The number of the move is 1."""
    _check_points(points)
    white, black, white_hand, black_hand, side, quiet = swap_for_black(state)
    board = "/".join(
        "".join(
            "O" if white >> at & 1 else "@" if black >> at & 1 else "*"
            for at in map(points.index, ring)
        )
        for ring in _RINGS
    )
    phase_and_action = "p p" if state[2] else "m s"
    counts = f"{white.bit_count()} {white_hand} {black.bit_count()} {black_hand}"
    return f"{board} {'wb'[side]} {phase_and_action} {counts} 0 0 0 0 0 0 0 {quiet} 1"


def read_fen(points: tuple[str, ...], text: str) -> State:
    _check_points(points)
    fields = text.lower().split()
    if len(fields) < _FIELDS:
        raise PositionError(f"a FEN has {_FIELDS} fields or more, and this has {len(fields)}")
    board, side, phase, action = fields[:4]
    white, black = _read_board(points, board)
    if side not in ("w", "b"):
        raise PositionError("a FEN's second field, the side to move, is w or b")
    if phase not in ("p", "m", "o", "r", "n") or action not in ("p", "s", "r", "?"):
        raise PositionError('a FEN\'s phase and action are two letters such as "p p" or "m s"')
    for place, field in enumerate(fields[4:_FIELDS], 5):
        signed = 9 <= place <= 14
        if not re.fullmatch("-?[0-9]{1,3}" if signed else "[0-9]{1,20}", field):
            raise PositionError(f'field {place} of a FEN is a whole number, not "{shorten(field)}"')
    white_count, white_hand, black_count, black_hand, *owed = map(int, fields[4:10])
    if (white_count, black_count) != (white.bit_count(), black.bit_count()):
        raise PositionError(
            f"it counts {white_count} white and {black_count} black pieces on the board, "
            f"which shows {white.bit_count()} and {black.bit_count()}"
        )
    if action == "r" or any(owed) or any(field.startswith(_PENDING) for field in fields[_FIELDS:]):
        raise PositionError(
            "a piece is about to be removed, which is the middle of a turn; "
            "copy the FEN before the mill is closed or after the removal"
        )
    for field in fields[_FIELDS:]:
        if ":" not in field:
            raise PositionError(f'"{shorten(field)}" comes after the end of the FEN')
    return swap_for_black((white, black, white_hand, black_hand, "wb".index(side), int(fields[15])))


def _check_points(points: tuple[str, ...]) -> None:
    if not fits_fen(points):
        raise PositionError("a FEN is only for the board of three squares, with its 24 points")


def _read_board(points: tuple[str, ...], board: str) -> list[int]:
    if "x" in board:
        raise PositionError("X marks a point by a rule of Sanmill's that no variant here has")
    if not re.fullmatch("[o@*]{8}/[o@*]{8}/[o@*]{8}", board):
        raise PositionError("a FEN's board is three rings of eight signs, each O, @ or *")
    signs = dict(zip(_ORDER, board.replace("/", ""), strict=True))
    return [sum(1 << at for at, point in enumerate(points) if signs[point] == it) for it in "o@"]
