"""The solver's innermost steps: packed sets of points, and arrays of one or two bits an entry.

As with `bits`, compiled modules get these names from a C header, and the bodies below run when
nothing is compiled.
"""

from array import array
from threading import Lock

# A two-bit entry, for the side to move. 0 is a draw. SPOILED is a win or a loss that the quiet
# limit turns into a draw.
LOSS, WIN, SPOILED = 1, 2, 3
LONG_WIN = 3  # in the plane `spoiled`: it is not spoiled, and is so marked to have its level kept
LOWER_BITS = 0x5555555555555555  # of each entry in a word; LOSS and SPOILED have theirs set

# A table that does not count the turns to the end gives UNTIMED + LOSS or UNTIMED + WIN for them.
UNTIMED = 4000

_sharing = Lock()


def squeeze(points: int, gaps: int, instructions: bool) -> int:
    """The set as it is on a board from which the points in `gaps` are cut out."""
    points &= ~gaps
    while gaps:
        below = ~gaps & (gaps - 1)
        points = points & below | points >> 1 & ~below
        gaps = (gaps & (gaps - 1)) >> 1
    return points


def spread(points: int, gaps: int, instructions: bool) -> int:
    """Undoes `squeeze`."""
    while gaps:
        below = ~gaps & (gaps - 1)
        points = points & below | (points & ~below) << 1
        gaps &= gaps - 1
    return points


def rank(ranks: "array[int]", points: int) -> int:
    """The set's place in the `Subsets` whose `ranks` these are."""
    return ranks[points & 4095] + ranks[4096 + (points >> 12)]


def image(images: "array[int]", symmetry: int, points: int) -> int:
    """Where a symmetry takes the set, by the `images` of an `Indexer`."""
    start = 1024 * symmetry
    return (
        images[start + (points & 255)]
        | images[start + 256 + (points >> 8 & 255)]
        | images[start + 512 + (points >> 16 & 255)]
        | images[start + 768 + (points >> 24)]
    )


def carry(
    segments: "array[int]",
    start: int,
    end: int,
    source: memoryview,
    into: memoryview,
    instructions: bool,
) -> None:
    """Adds the bits of `source` to `into`, moved by some segments of `ColumnMaps`."""
    for index in range(start, end, 3):
        other, one = divmod(segments[index], 2**32)
        into[other] |= _rotated(source[one] & segments[index + 1], segments[index + 2])


def exchange(
    segments: "array[int]",
    start: int,
    end: int,
    ones: memoryview,
    others: memoryview,
    into: memoryview,
    instructions: bool,
) -> None:
    """`carry` both ways: the bits of `ones` go forth, and those of `others` back."""
    for index in range(start, end, 3):
        other, one = divmod(segments[index], 2**32)
        here, by = segments[index + 1], segments[index + 2]
        into[other] |= _rotated(ones[one] & here, by)
        into[one] |= _rotated(others[other], 64 - by) & here


def _rotated(word: int, by: int) -> int:
    return (word << by | word >> 64 - by) & 2**64 - 1


def evens(word: int, instructions: bool) -> int:
    """The word's bits 0, 2, 4 and so on, side by side."""
    return int(f"{word:064b}"[1::2], 2)


def spaced(word: int, instructions: bool) -> int:
    """Undoes `evens` for the word's lower half."""
    return int(f"{word & 2**32 - 1:b}", 4)


def at(words: memoryview, index: int) -> memoryview:
    """The words from that one on."""
    return words[index:]


def bit(index: int) -> int:
    """A one-bit entry's place in its word. There are 64 to a word, the first in the lowest bit."""
    return 1 << (index & 63)


def has(words: memoryview, index: int) -> int:
    return words[index >> 6] >> (index & 63) & 1


def put(words: memoryview, index: int) -> None:
    words[index >> 6] |= bit(index)


def drop(words: memoryview, index: int) -> None:
    words[index >> 6] &= ~bit(index)


def prepare_sharing() -> None:
    """A module calls this once before it calls `share`."""


def share(words: memoryview, listed: list[int], total: int) -> None:
    """`put` for the first `total` of these, while other threads may be doing the same."""
    with _sharing:
        for index in listed[:total]:
            put(words, index)


def fetch(words: memoryview, index: int) -> None:
    """Asks the processor to bring a bit into its cache."""


def clear(words: memoryview, total: int) -> None:
    words[:total] = array("Q", [0]) * total


def pair_at(words: memoryview, slot: int) -> int:
    """A two-bit entry. There are 32 to a word, the first in the lowest bits."""
    return words[slot >> 5] >> 2 * (slot & 31) & 3


def words(view: memoryview) -> memoryview:
    """A view of bytes as a pointer to 64-bit words. The caller must keep the view."""
    return view.cast("Q")


def numbers(view: memoryview) -> memoryview:
    """`words` for unsigned numbers of 32 bits."""
    return view.cast("I")
