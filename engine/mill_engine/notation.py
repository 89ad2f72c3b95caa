"""Positions as text: our own form, and Sanmill's FEN for the board of three squares.

This knows the board's points, and nothing of the rules.
"""

import re
from functools import lru_cache

from mill_common.words import shorten
from mill_engine.errors import PositionError

# own, opp, own hand, opp hand, side to move (0 for White), quiet turns
State = tuple[int, int, int, int, int, int]

# A FEN lists the inner, middle and outer squares, each clockwise from the top.
_RINGS = (
    ("d5", "e5", "e4", "e3", "d3", "c3", "c4", "c5"),
    ("d6", "f6", "f4", "f2", "d2", "b2", "b4", "b6"),
    ("d7", "g7", "g4", "g1", "d1", "a1", "a4", "a7"),
)
_FEN_ORDER = _RINGS[0] + _RINGS[1] + _RINGS[2]
_FEN_FIELDS = 17
_OLDER_FEN_FIELDS = (11, 12, 16)
_PENDING = ("c:", "i:", "l:", "s:")  # extensions that stand for a removal still to be made


def coordinates(point: str) -> tuple[int, int]:
    """A point's file and rank, counted from 0: `a1` is (0, 0), at the bottom left."""
    return ord(point[0]) - ord("a"), int(point[1:]) - 1


@lru_cache(maxsize=64)
def ranks(points: tuple[str, ...]) -> tuple[tuple[int, ...], ...]:
    """The indices of each rank's points, from the top rank down and from left to right."""
    rank_of = [coordinates(point)[1] for point in points]
    return tuple(
        tuple(at for at, rank in enumerate(rank_of) if rank == wanted)
        for wanted in sorted(set(rank_of), reverse=True)
    )


def names(points: tuple[str, ...], held: int) -> tuple[str, ...]:
    """The names of the points in a set."""
    found = []
    while held:
        low = held & -held
        found.append(points[low.bit_length() - 1])
        held ^= low
    return tuple(found)


def swap_for_black(state: State) -> State:
    """Turns a state that has the side to move first into one that has White first, and back."""
    one, other, one_hand, other_hand, side, quiet = state
    return (other, one, other_hand, one_hand, side, quiet) if side else state


def write_state(points: tuple[str, ...], state: State) -> str:
    """The points of each rank from the top, the side to move, both hands and the quiet count."""
    white, black, white_hand, black_hand, side, quiet = swap_for_black(state)
    board = "/".join(
        "".join("W" if white >> at & 1 else "B" if black >> at & 1 else "." for at in rank)
        for rank in ranks(points)
    )
    return f"{board} {'wb'[side]} {white_hand} {black_hand} {quiet}"


def read_state(points: tuple[str, ...], pieces: int, text: str) -> State:
    """The inverse of `write_state`. `pieces` is a full hand, for the example in a message."""
    parts = text.upper().split(maxsplit=5)
    if len(parts) != 5:
        example = write_state(points, (0, 0, pieces, pieces, 0, 0))
        raise PositionError(
            f'it needs the board, the side to move, both hands and the quiet count: "{example}"'
        )
    white, black = _read_board(ranks(points), parts[0])
    if parts[1] not in ("W", "B"):
        raise PositionError("the side to move is w or b")
    if not all(re.fullmatch("[0-9]{1,4}", part) for part in parts[2:]):
        raise PositionError("the hands and the quiet count are whole numbers")
    white_hand, black_hand, quiet = map(int, parts[2:])
    return swap_for_black((white, black, white_hand, black_hand, "WB".index(parts[1]), quiet))


def _read_board(shape: tuple[tuple[int, ...], ...], board: str) -> list[int]:
    rows = board.split("/", len(shape))
    if [len(row) for row in rows] != [len(rank) for rank in shape]:
        empty = "/".join("." * len(rank) for rank in shape)
        raise PositionError(f"the board has one sign per point, in the shape {empty}")
    held = [0, 0]
    for row, rank in zip(rows, shape, strict=True):
        for sign, at in zip(row, rank, strict=True):
            if sign in "WB":
                held["WB".index(sign)] |= 1 << at
            elif sign != ".":
                raise PositionError(f'a point holds W, B or a dot, not "{sign}"')
    return held


def is_fen(text: str) -> bool:
    """Whether the text is meant as a FEN, be it right or wrong."""
    signs = set("".join(text.lower().split()[:1]))
    return bool(signs & set("*@o")) and not signs & set(".wb")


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
    """The fields are the board, the side to move, the phase and the action; White's pieces on the
    board and in hand, then Black's; the removals that each side owes; five fields on past mills,
    for rules that no variant here has; the quiet count; and the number of the move. Extensions may
    follow. Older versions have fewer fields on past mills or none, and the oldest have one count
    of removals.
    """
    _check_points(points)
    fields = text.lower().split()
    size = min(len(fields), _FEN_FIELDS)
    if size not in (*_OLDER_FEN_FIELDS, _FEN_FIELDS):
        raise PositionError(
            f"a FEN has {_FEN_FIELDS} fields or more, and this has {size}; "
            "that of an older Sanmill has 11, 12 or 16"
        )
    board, side, phase, action = fields[:4]
    white, black = _read_rings(points, board)
    if side not in ("w", "b"):
        raise PositionError("a FEN's second field, the side to move, is w or b")
    if phase not in ("p", "m", "o", "r", "n") or action not in ("p", "s", "r", "?"):
        raise PositionError('a FEN\'s phase and action are two letters such as "p p" or "m s"')
    for place, field in enumerate(fields[4:_FEN_FIELDS], 5):
        signed = 9 <= place <= min(14, size - 2)
        if not re.fullmatch("-?[0-9]{1,3}" if signed else "[0-9]{1,20}", field):
            raise PositionError(f'field {place} of a FEN is a whole number, not "{shorten(field)}"')
    white_count, white_hand, black_count, black_hand, *rest = map(int, fields[4:size])
    owed, quiet = rest[:-2][:2], rest[-2]
    if (white_count, black_count) != (white.bit_count(), black.bit_count()):
        raise PositionError(
            f"it counts {white_count} white and {black_count} black pieces on the board, "
            f"which shows {white.bit_count()} and {black.bit_count()}"
        )
    if (
        action == "r"
        or any(owed)
        or any(field.startswith(_PENDING) for field in fields[_FEN_FIELDS:])
    ):
        raise PositionError(
            "a piece is about to be removed, which is the middle of a turn; "
            "copy the FEN before the mill is closed or after the removal"
        )
    for field in fields[_FEN_FIELDS:]:
        if ":" not in field:
            raise PositionError(f'"{shorten(field)}" comes after the end of the FEN')
    return swap_for_black((white, black, white_hand, black_hand, "wb".index(side), quiet))


def _check_points(points: tuple[str, ...]) -> None:
    if set(points) != set(_FEN_ORDER):
        raise PositionError("a FEN is only for the board of three squares, with its 24 points")


def _read_rings(points: tuple[str, ...], board: str) -> list[int]:
    if "x" in board:
        raise PositionError("X marks a point by a rule of Sanmill's that no variant here has")
    if not re.fullmatch("[o@*]{8}/[o@*]{8}/[o@*]{8}", board):
        raise PositionError("a FEN's board is three rings of eight signs, each O, @ or *")
    signs = dict(zip(_FEN_ORDER, board.replace("/", ""), strict=True))
    return [sum(1 << at for at, point in enumerate(points) if signs[point] == it) for it in "o@"]
