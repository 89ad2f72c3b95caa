"""Positions as text: our own form, and Sanmill's FEN for the board of three squares.

This knows the board's points and mills, and nothing of the rules.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from mill_common.words import shorten
from mill_engine import bits
from mill_engine.errors import PositionError

# What may follow the quiet count in a position's text.
MEMORY_WORD = r"(?:first\b|[wb]-(?:last|spent)=[a-z0-9,-]*)"

# A FEN lists the inner, middle and outer squares, each clockwise from the top.
_RINGS = (
    ("d5", "e5", "e4", "e3", "d3", "c3", "c4", "c5"),
    ("d6", "f6", "f4", "f2", "d2", "b2", "b4", "b6"),
    ("d7", "g7", "g4", "g1", "d1", "a1", "a4", "a7"),
)
_FEN_ORDER = _RINGS[0] + _RINGS[1] + _RINGS[2]
_FIRST_SQUARE = 8  # Sanmill's number for the first of those points
_FEN_FIELDS = 17
_OLDER_FEN_FIELDS = (11, 12, 16)
_PENDING = ("c:", "i:", "l:", "s:")  # extensions that stand for a removal still to be made


class FrozenState(NamedTuple):
    """A `bits.State` as a value. `memory` is empty when all its words are 0."""

    own: int
    opp: int
    own_hand: int
    opp_hand: int
    side: int = 0
    quiet: int = 0
    memory: tuple[int, ...] = ()

    def word(self, index: int) -> int:
        return self.memory[index] if self.memory else 0

    def remembering(self, index: int, value: int) -> "FrozenState":
        memory = tuple(value if at == index else self.word(at) for at in range(bits.MEMORY))
        return self._replace(memory=memory if any(memory) else ())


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


def swap_for_black(state: FrozenState) -> FrozenState:
    """Turns a state that has the side to move first into one that has White first, and back."""
    one, other, one_hand, other_hand, side, quiet, memory = state
    return FrozenState(other, one, other_hand, one_hand, side, quiet, memory) if side else state


def write_state(points: tuple[str, ...], mills: tuple[int, ...], state: FrozenState) -> str:
    """The points of each rank from the top, the side to move, both hands and the quiet count.

    What else the rules remember follows, a word for each thing.
    """
    white, black, white_hand, black_hand, side, quiet, memory = swap_for_black(state)
    marked = state.word(bits.MARKED)
    board = "/".join(
        "".join(
            "W" if white >> at & 1 else "B" if black >> at & 1 else "X" if marked >> at & 1 else "."
            for at in rank
        )
        for rank in ranks(points)
    )
    text = f"{board} {'wb'[side]} {white_hand} {black_hand} {quiet}"
    if not memory:
        return text
    text += " first" * memory[bits.FIRST]
    for index, color in enumerate("wb"):
        if last := memory[bits.LAST + index]:
            text += f" {color}-last={points[bits.source(last)]}-{points[bits.target(last)]}"
        if spent := spent_mills(points, mills, memory[bits.SPENT + index]):
            text += f" {color}-spent=" + ",".join(map("-".join, spent))
    return text


def spent_mills(
    points: tuple[str, ...], mills: tuple[int, ...], spent: int
) -> tuple[tuple[str, ...], ...]:
    return tuple(names(points, mill) for index, mill in enumerate(mills) if spent >> index & 1)


def read_state(
    points: tuple[str, ...], mills: tuple[int, ...], pieces: int, text: str
) -> FrozenState:
    """The inverse of `write_state`. `pieces` is a full hand, for the example in a message."""
    parts = re.sub(r"\s*([=,])\s*", r"\1", text).upper().split(maxsplit=5 + bits.MEMORY)
    if len(parts) < 5:
        example = write_state(points, mills, FrozenState(0, 0, pieces, pieces))
        raise PositionError(
            f'it needs the board, the side to move, both hands and the quiet count: "{example}"'
        )
    white, black, marked = _read_board(ranks(points), parts[0])
    if parts[1] not in ("W", "B"):
        raise PositionError("the side to move is w or b")
    if not all(re.fullmatch("[0-9]{1,4}", part) for part in parts[2:5]):
        raise PositionError("the hands and the quiet count are whole numbers")
    white_hand, black_hand, quiet = map(int, parts[2:5])
    state = FrozenState(white, black, white_hand, black_hand, "WB".index(parts[1]), quiet)
    if marked:
        state = state.remembering(bits.MARKED, marked)
    for part in parts[5:]:
        index, value = _read_word(points, mills, part.lower())
        if state.word(index):
            raise PositionError(f'"{part.lower().partition("=")[0]}" is given twice')
        state = state.remembering(index, value)
    return swap_for_black(state)


def _read_word(points: tuple[str, ...], mills: tuple[int, ...], word: str) -> tuple[int, int]:
    """The index and the value of a word of the memory."""
    if word == "first":
        return bits.FIRST, 1
    if not re.fullmatch(MEMORY_WORD, word):
        raise PositionError(
            f'"{shorten(word)}" comes after the quiet count, where only first, w-last=, b-last=, '
            "w-spent= and b-spent= may"
        )
    key, _, listed = word.partition("=")
    groups = [
        [points.index(point) if point in points else bits.NOWHERE for point in group.split("-")]
        for group in listed.split(",")
    ]
    if key in ("w-last", "b-last"):
        ends = groups[0]
        if len(groups) > 1 or len(ends) != 2 or ends[0] == ends[1] or bits.NOWHERE in ends:
            raise PositionError(f'"{shorten(word)}" needs one step between two points of the board')
        return bits.LAST + "wb".index(key[0]), bits.pack(ends[0], ends[1], 0)
    held = {sum(1 << at for at in group) if len(group) == 3 else 0 for group in groups}
    if not held.issubset(mills):
        raise PositionError(
            f'"{shorten(word)}" needs mills of the board, with dashes between their points and '
            "commas between them"
        )
    return bits.SPENT + "wb".index(key[0]), sum(1 << mills.index(mill) for mill in held)


def _read_board(shape: tuple[tuple[int, ...], ...], board: str) -> list[int]:
    rows = board.split("/", len(shape))
    if [len(row) for row in rows] != [len(rank) for rank in shape]:
        empty = "/".join("." * len(rank) for rank in shape)
        raise PositionError(f"the board has one sign per point, in the shape {empty}")
    held = [0, 0, 0]
    for row, rank in zip(rows, shape, strict=True):
        for sign, at in zip(row, rank, strict=True):
            if sign in "WBX":
                held["WBX".index(sign)] |= 1 << at
            elif sign != ".":
                raise PositionError(f'a point holds W, B, a dot or, if marked, X; not "{sign}"')
    return held


def is_fen(text: str) -> bool:
    """Whether the text is meant as a FEN, be it right or wrong."""
    signs = set("".join(text.lower().split()[:1]))
    return bool(signs & set("*@o")) and not signs & set(".wb")


def write_fen(points: tuple[str, ...], state: FrozenState) -> str:
    """In the form of Sanmill 7.4.6, which later versions read too. The number of the move is 1."""
    _check_points(points)
    if state.word(bits.SPENT) or state.word(bits.SPENT + 1):
        raise PositionError("a FEN cannot say which mills are spent")
    white, black, white_hand, black_hand, side, quiet, _ = swap_for_black(state)
    signs = dict.fromkeys(names(points, state.word(bits.MARKED)), "X")
    signs |= dict.fromkeys(names(points, white), "O") | dict.fromkeys(names(points, black), "@")
    board = "/".join("".join(signs.get(point, "*") for point in ring) for ring in _RINGS)
    phase_and_action = "p p" if state.own_hand else "m s"
    counts = f"{white.bit_count()} {white_hand} {black.bit_count()} {black_hand}"
    steps = " ".join(
        str(_FIRST_SQUARE + _FEN_ORDER.index(points[end(last)]) if last else 0)
        for last in (state.word(bits.LAST), state.word(bits.LAST + 1))
        for end in (bits.source, bits.target)
    )
    return f"{board} {'wb'[side]} {phase_and_action} {counts} 0 0 {steps} 0 {quiet} 1"


def read_fen(points: tuple[str, ...], text: str, last_steps: bool, spent: bool) -> FrozenState:
    """The fields are the board, the side to move, the phase and the action; White's pieces on the
    board and in hand, then Black's; the removals that each side owes; the ends of each side's last
    step that closed a mill; the points that have been in mills; the quiet count; and the number of
    the move. Extensions may follow. Older versions have fewer fields on past mills or none, and
    the oldest have one count of removals.

    The fields on past mills are passed over, unless the rules need the `last_steps`, or need to
    know which mills are `spent`.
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
    white, black, marked = _read_rings(points, board)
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
    state = FrozenState(white, black, white_hand, black_hand, "wb".index(side), quiet)
    past = rest[2:-2]
    if spent and any(past[4:]):
        raise PositionError("a FEN does not say which mills are spent; give the position's text")
    first = 0 if "ids:nodes" in fields else _FIRST_SQUARE  # later versions count from 0, and say so
    squares = {first + at: points.index(point) for at, point in enumerate(_FEN_ORDER)}
    for index, (source, target) in enumerate(zip(past[0:4:2], past[1:4:2], strict=True)):
        if last_steps and source != target and source in squares and target in squares:
            step = bits.pack(squares[source], squares[target], 0)
            state = state.remembering(bits.LAST + index, step)
    return swap_for_black(state.remembering(bits.MARKED, marked))


def _check_points(points: tuple[str, ...]) -> None:
    if set(points) != set(_FEN_ORDER):
        raise PositionError("a FEN is only for the board of three squares, with its 24 points")


def _read_rings(points: tuple[str, ...], board: str) -> list[int]:
    if not re.fullmatch("[o@*x]{8}/[o@*x]{8}/[o@*x]{8}", board):
        raise PositionError("a FEN's board is three rings of eight signs, each O, @ or *")
    signs = dict(zip(_FEN_ORDER, board.replace("/", ""), strict=True))
    return [sum(1 << at for at, point in enumerate(points) if signs[point] == it) for it in "o@x"]
