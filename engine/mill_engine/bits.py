"""Bit sets, packed moves, the state of a game, and random numbers.

Compiled modules get the same names from `bits.pxd` as C builtins, provided that they write
`from mill_engine import bits` and call `bits.name(...)`. These bodies run when nothing is compiled.

A set of points has bit i for the variant's point i. A packed move holds the target, the source
and the removed point in six bits each, with NOWHERE for a part that it lacks.
"""

import math
from array import array
from collections import defaultdict
from typing import TypeVar

_Item = TypeVar("_Item")

NOWHERE = 32
NO_MOVE = -1

# How a game stands. From BLOCKED to MILL the side to move has lost; the later ones are draws.
ONGOING, BLOCKED, TWO_PIECES, MILL, FULL_BOARD, REPETITION, QUIET_LIMIT = range(7)

# The words of a state's `memory`. White's comes before Black's where there are two.
MARKED = 0  # the points that removed pieces have left marked
FIRST = 1  # 1 until the game's first turn is made, where some first turns are barred
LAST = 2  # two: that side's last step if it removed a piece, where the way back is barred
SPENT = 4  # two: a bit for each mill that has removed a piece, where it may only once
MEMORY = 6

# Which limit forbids a step.
FREE, FIRST_TURN, INTO_HOME, OUT_OF_HOME, NOT_BESIDE, MILL_RETURN = range(6)

# The scores of a search: a win in n turns is WIN - n, and no estimate comes near DECIDED.
WIN = 30000
DECIDED = 25000

sqrt = math.sqrt  # correctly rounded, and so the same on every machine

_MASK32 = (1 << 32) - 1
_MASK64 = (1 << 64) - 1


def compiled() -> bool:
    """Whether the calling module is compiled."""
    return False


def has_instructions() -> bool:
    """Whether this processor has quick instructions for `nth`, and for the solver's packing."""
    return False


def count(points: int) -> int:
    return points.bit_count()


def lowest(points: int) -> int:
    """The index of the lowest set bit. The set must not be empty."""
    return (points & -points).bit_length() - 1


def nth(points: int, n: int, instructions: bool) -> int:
    """The index of the set bit that has n set bits below it."""
    for _ in range(n):
        points &= points - 1
    return lowest(points)


def bit(point: int) -> int:
    """The set of that one point; the empty set for NOWHERE."""
    return (1 << point) & _MASK32


def both(low: int, high: int) -> int:
    """Two sets of points in one 64-bit word."""
    return low | high << 32


def mix(value: int) -> int:
    """A one-to-one scrambling of 64 bits (the output function of SplitMix64)."""
    value &= _MASK64
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 & _MASK64
    value = (value ^ value >> 27) * 0x94D049BB133111EB & _MASK64
    return value ^ value >> 31


def stream(seed: int, n: int) -> int:
    """The nth 64-bit random number of a seed. Any part of a stream can be had without the rest."""
    return mix(seed + (n + 1) * 0x9E3779B97F4A7C15)


def below(draw: int, limit: int) -> int:
    """A 64-bit random number brought into range(limit), for a limit under 65,536."""
    return (draw >> 16) * limit >> 48


def pack(source: int, target: int, removed: int) -> int:
    return target | source << 6 | removed << 12


def target(move: int) -> int:
    return move & 63


def source(move: int) -> int:
    return move >> 6 & 63


def removed(move: int) -> int:
    return move >> 12


def own_after(own: int, move: int) -> int:
    """The mover's points after a move."""
    return own ^ bit(source(move)) ^ bit(target(move))


def opp_after(opp: int, move: int) -> int:
    """The other side's points after a move."""
    return opp & ~bit(removed(move))


def hand_after(hand: int, move: int) -> int:
    """The mover's hand after a move."""
    return hand - (source(move) == NOWHERE)


def is_quiet(move: int) -> bool:
    """Whether a move neither places nor removes a piece."""
    return source(move) != NOWHERE and removed(move) == NOWHERE


def step(move: int) -> int:
    """A move's source and target, as a number below 4096."""
    return move & 4095


def removing(move: int, point: int) -> int:
    """The move with the same step that removes this point."""
    return step(move) | point << 12


def slot(move: int) -> int:
    """A packed move as an index below 33 × 33 × 32. Moves that are listed together lie close."""
    ends = source(move) * 32 + target(move)
    return ends if removed(move) == NOWHERE else (33 + ends) * 32 + removed(move)


def select(slots: "list[_Item | None]", moves: list[int], total: int) -> "list[_Item] | None":
    """What the slots hold for the first `total` moves, or None if one of them is empty."""
    found = [item for move in moves[:total] if (item := slots[slot(move)]) is not None]
    return found if len(found) == total else None


class State:
    """A position without its history. `Rules.apply` alone makes one from another.

    Compiled, it is a C structure. Functions take a pointer to it, and its owner declares an array
    of one, so the same attributes serve in both.
    """

    def __init__(self) -> None:
        self.own = 0  # the points of the side to move
        self.opp = 0
        self.own_hand = 0  # the pieces that it has yet to place
        self.opp_hand = 0
        self.side = 0  # 0 when White is to move
        self.quiet = 0  # turns in a row with no placement or removal
        self.memory = [0] * MEMORY  # all zeros unless a rule remembers something


def blank() -> State:
    return State()


def copy(state: State) -> State:
    found = State()
    vars(found).update(vars(state), memory=list(state.memory))
    return found


def empty(state: State, board: int) -> int:
    """The points of the board that a piece can land on."""
    return board & ~(state.own | state.opp | state.memory[MARKED])


def is_fleeting(state: State) -> bool:
    """Whether it remembers something that is gone within two turns. Then it never recurs."""
    return state.memory[FIRST] | state.memory[LAST] | state.memory[LAST + 1] != 0


def board(state: State) -> int:
    """What repetitions compare: quiet turns change nothing else. It is 0 for a fleeting state."""
    return 0 if is_fleeting(state) else both(state.own, state.opp)


def bucket(board: int) -> int:
    """A quick hash below 4096, whose high bits are the best."""
    return (board * 0x9E3779B97F4A7C15 & _MASK64) >> 52


class SearchEntry:
    """What a search knows of one position. Compiled, it is a C structure of 16 bytes."""

    key = 0
    move = 0  # the best one found
    score = 0
    depth = 0
    lower = False  # whether the true score is at least `score`
    upper = False  # whether it is at most `score`
    era = 0  # when this was stored; below 2**20


def entries(items: "array[int]") -> dict[int, SearchEntry]:
    """An array of zeros of type "Q", two to an entry, as a pointer to entries."""
    return defaultdict(SearchEntry)


def words(items: _Item) -> _Item:
    """An array of type "Q" as a pointer. The caller must keep the array, and not resize it.

    A typed memoryview would do, but takes five times as long to compile.
    """
    return items


# The same for arrays of types "i" and "I", for bytes in an array or a view, and for a view of type
# "H", which must not be written to if it is read-only.
ints = sets = octets = shorts = words
