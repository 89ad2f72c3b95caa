"""The solver's innermost steps: packed sets of points, and arrays of two-bit entries.

As with `bits`, compiled modules get these names from a C header, and the bodies below run when
nothing is compiled.
"""

from array import array
from threading import Lock

# A two-bit entry, for the side to move. 0 is a draw. SPOILED is a win or a loss that the quiet
# limit turns into a draw.
LOSS, WIN, SPOILED = 1, 2, 3

# A table that does not count the turns to the end gives UNTIMED + LOSS or UNTIMED + WIN for them.
UNTIMED = 4000

# The score of a placement or removal for its maker; higher is better, and 0 is no such turn.
# One that is known to lose from level n on scores n, and one that wins WIN_AT_ONCE + 1 - n.
LOSS_AT_ONCE, DRAWN, WIN_AT_ONCE = 1, 32768, 65534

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


def pair_at(words: memoryview, slot: int) -> int:
    """A two-bit entry. There are 32 to a word, the first in the lowest bits."""
    return words[slot >> 5] >> 2 * (slot & 31) & 3


def share_pair(words: memoryview, slot: int, pair: int) -> None:
    """Sets bits of an entry, while other threads may be setting others of the same word."""
    with _sharing:
        words[slot >> 5] |= pair << 2 * (slot & 31)


def fetch_pair(items: memoryview, index: int) -> None:
    """Asks the processor to bring an entry into its cache. `fetch_octet` does so for a byte."""


fetch_octet = fetch_pair


def low_bits(word: int) -> int:
    """A bit at 2n for each entry n of the word that has its lower bit set."""
    return word & 0x5555555555555555


def high_bits(word: int) -> int:
    """`low_bits` for the higher bit."""
    return word >> 1 & 0x5555555555555555


def words(view: memoryview) -> memoryview:
    """A view of bytes as a pointer to 64-bit words. The caller must keep the view."""
    return view.cast("Q")


def numbers(view: memoryview) -> memoryview:
    """`words` for unsigned numbers of 32 bits."""
    return view.cast("I")
