"""Where a position's entry lies in its table, and the arrays that hold a table in memory.

A table has a row for each set of the mover's points that differs from the others by more than
symmetry, and a column for each way to put the opponent on the points that remain. So every turn
that removes nothing leads from one position into a single row of the next table.
"""

import mmap
from array import array
from contextlib import suppress
from functools import lru_cache
from math import comb

from mill_engine import bits
from mill_engine.rules import union_table
from mill_engine.solving import packing
from mill_engine.symmetry import Symmetries

LEVELS = ("low", "high")
PLANES = ("values", "spoiled", *LEVELS)
_HUGE_PAGE = 2**21


class Subsets:
    """Every set of `count` of the first `size` points, in rising order."""

    def __init__(self, size: int, count: int) -> None:
        self.size = size
        self.count = count
        self.total = comb(size, count)
        halves = 4096 + bits.bit(max(0, size - 12))
        self.kept = array("I", [0]) * (self.total + 1), array("I", [0]) * halves
        self.sets = bits.sets(self.kept[0])
        self.ranks = bits.sets(self.kept[1])
        if count:
            self._list()

    def _list(self) -> None:
        """A rank is that of the first set with the same high points, plus a place among those."""
        points = int("1" * self.count, 2)
        for index in range(self.total):
            self.sets[index] = points
            if index == 0 or points >> 12 != self.sets[index - 1] >> 12:
                self.ranks[4096 + (points >> 12)] = index
            self.ranks[points & 4095] = index - self.ranks[4096 + (points >> 12)]
            carried = points + (points & ~(points - 1))  # Gosper's step to the next larger set
            points = carried | (carried ^ points) >> 2 >> bits.lowest(points)


class SymmetryClasses:
    """The sets of one size, sorted into rows of those that are equal but for symmetry.

    `found` has, by a set's rank, 256 × its row + the symmetry that takes it to the row's leader.
    `orbits` has how many sets a row stands for. The symmetries other than the identity that keep
    a row's leader are `keepers[starts[row] : starts[row + 1]]`.
    """

    def __init__(self, indexer: "Indexer", count: int) -> None:
        self.every = indexer.subsets(indexer.size, count)
        self._sort(indexer)

    def _sort(self, indexer: "Indexer") -> None:
        found = array("I", [0]) * self.every.total
        seen = bytearray(self.every.total)
        self.found = bits.sets(found)
        leaders, orbits, keepers = array("I"), array("i"), array("i", [0])
        starts = array("i", [1])
        for rank in range(self.every.total):
            if seen[rank]:
                continue
            leader = self.every.sets[rank]
            row = len(leaders)
            orbit = 0
            for symmetry in range(indexer.order):
                image = packing.image(indexer.images, symmetry, leader)
                other = packing.rank(self.every.ranks, image)
                if not seen[other]:
                    seen[other] = 1
                    self.found[other] = 256 * row + indexer.inverses[symmetry]
                    orbit += 1
                elif other == rank:
                    keepers.append(symmetry)
            leaders.append(leader)
            orbits.append(orbit)
            starts.append(len(keepers))
        self.rows = len(leaders)
        self.kept = found, leaders, orbits, keepers, starts
        self.leaders = bits.sets(leaders)
        self.orbits = bits.ints(orbits)
        self.keepers = bits.ints(keepers)
        self.starts = bits.ints(starts)


class Indexer:
    """Ranks the sets of points of one board, and sorts them by its rotations and reflections.

    `instructions=False` does without the processor's own `squeeze` and `spread`.
    """

    def __init__(self, symmetries: Symmetries, instructions: bool = True) -> None:
        self.size = len(symmetries[0])
        self.order = len(symmetries)
        self.instructions = instructions and bits.has_instructions()
        self.inverses = [0] * 256
        self.known_subsets: dict[tuple[int, int], Subsets] = {}
        self.known_classes: dict[int, SymmetryClasses] = {}
        images = []
        for number, symmetry in enumerate(symmetries):
            inverse = tuple(map(symmetry.index, range(len(symmetry))))
            self.inverses[number] = symmetries.index(inverse)
            images += union_table(enumerate(symmetry))
        self.kept = array("I", images)
        self.images = bits.sets(self.kept)

    def subsets(self, size: int, count: int) -> Subsets:
        if (size, count) not in self.known_subsets:
            self.known_subsets[size, count] = Subsets(size, count)
        return self.known_subsets[size, count]

    def classes(self, count: int) -> SymmetryClasses:
        if count not in self.known_classes:
            self.known_classes[count] = SymmetryClasses(self, count)
        return self.known_classes[count]


@lru_cache(maxsize=16)
def indexer_for(group: Symmetries) -> Indexer:
    return Indexer(group)


class TableLayout:
    """The slots of a table with `own` pieces for the side to move and `opp` for the other.

    A row is padded to `stride` slots, so that it starts on a word of two-bit entries. At one bit
    an entry it takes `words` words.
    """

    def __init__(self, indexer: Indexer, own: int, opp: int) -> None:
        self.indexer = indexer
        self.classes = self.indexer.classes(own)
        self.columns = self.indexer.subsets(self.indexer.size - own, opp)
        self.rows = self.classes.rows
        self.width = self.columns.total
        self.stride = (self.width + 31) & ~31
        self.slots = self.rows * self.stride
        self.words = (self.width + 63) >> 6

    def slot(self, own: int, opp: int) -> int:
        found = self.classes.found[packing.rank(self.classes.every.ranks, own)]
        return self.slot_in(found >> 8, packing.image(self.indexer.images, found & 255, opp))

    def slot_in(self, row: int, opp: int) -> int:
        """The slot of the position in which the mover's points are the row's leader."""
        packed = packing.squeeze(opp, self.classes.leaders[row], self.indexer.instructions)
        return row * self.stride + packing.rank(self.columns.ranks, packed)

    def opponent(self, row: int, column: int) -> int:
        """The opponent's points in that entry."""
        return packing.spread(
            self.columns.sets[column], self.classes.leaders[row], self.indexer.instructions
        )

    def twins(self, row: int, opp: int, found: list[int], at: int) -> int:
        """Writes the other slots of the same position to `found` from `at`; returns the end.

        There are some where a symmetry keeps the mover's points but not the opponent's.
        """
        for index in range(self.classes.starts[row], self.classes.starts[row + 1]):
            image = packing.image(self.indexer.images, self.classes.keepers[index], opp)
            found[at] = self.slot_in(row, image)
            at += 1
        return at


def zeros(size: int) -> memoryview:
    """Memory that costs nothing until it is touched, in huge pages where the system has them."""
    if size < _HUGE_PAGE:
        return memoryview(bytearray(size))
    memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    if (advice := getattr(mmap, "MADV_HUGEPAGE", None)) is not None:
        with suppress(OSError):
            memory.madvise(advice)
    return memoryview(memory)


def plane_size(name: str, slots: int) -> int:
    """In bytes."""
    return slots if name in LEVELS else slots // 4


class Planes:
    """A whole table in memory, as it is while it is built or while another is built from it.

    It has up to four *planes*, each with an entry per slot:

    - `values`, of two bits: a draw, LOSS, WIN or SPOILED;
    - `spoiled`, of two bits: LOSS, WIN or LONG_WIN where `values` says SPOILED;
    - `low` and `high`, the two bytes of the *level* at which a win or loss was found.

    A plane that would hold only zeros is left out.
    """

    def __init__(self, layout: TableLayout) -> None:
        self.layout = layout
        self.views: dict[str, memoryview] = {}
        self.has_spoiled = self.has_low = self.has_high = False
        self.add("values")

    def add(self, name: str) -> memoryview:
        """The plane of that name, which is made if it is not there yet."""
        if name not in self.views:
            view = self.views[name] = zeros(plane_size(name, self.layout.slots))
            if name == "values":
                self.values = packing.words(view)
            elif name == "spoiled":
                self.spoiled = packing.words(view)
                self.has_spoiled = True
            elif name == "low":
                self.low = bits.octets(view)
                self.has_low = True
            else:
                self.high = bits.octets(view)
                self.has_high = True
        return self.views[name]
