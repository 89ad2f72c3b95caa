"""A table while it is being solved, at one bit an entry for each thing that is known of it.

Positions are settled a *waiting row* at a time: a row of the layout `waiting`, whose leader is the
side that is not to move, and whose columns are the mover's points.
"""

from array import array

from mill_engine import bits
from mill_engine.solving import packing
from mill_engine.solving.index import Indexer, Planes, TableLayout, zeros
from mill_engine.solving.plan import Material
from mill_engine.solving.rows import BitRows, column_sets

if bits.compiled():  # the compiler takes this import away; nothing needs Cython at run time
    import cython  # type: ignore[import-untyped, unused-ignore]

_BATCH = 128  # positions whose cache misses overlap

packing.prepare_sharing()


class Frontier:
    """Positions that were settled for one level, and wait to be worked on. Threads may share it.

    `marks` is in the table's own layout, and `flags` says which of its rows have any.
    """

    def __init__(self, layout: TableLayout, waiting: TableLayout) -> None:
        self.layout = layout
        self.waiting = waiting
        self.marks = BitRows(self.layout.rows, self.layout.words)
        self.kept = zeros(self.layout.rows)
        self.flags = bits.octets(self.kept)

    def add(self, row: int, columns: memoryview) -> None:
        """Adds a set of a waiting row's columns. It is the one step that goes by the position."""
        if not bits.compiled():
            listed = [0] * 192
        sets = self.waiting.columns.sets
        total = 0
        for index in range(self.waiting.words):
            word = columns[index]
            while word:
                listed[total] = sets[64 * index + bits.lowest(word)]
                word &= word - 1
                total += 1
            if total >= _BATCH:
                self._add(row, listed, total)
                total = 0
        if total:
            self._add(row, listed, total)

    def _add(self, row: int, listed: list[int], total: int) -> None:
        """Each loop asks for the memory that the next one reads."""
        if not bits.compiled():
            images = [0] * 256
            slots = [0] * 640
        instructions = self.layout.indexer.instructions
        opp = self.waiting.classes.leaders[row]
        for symmetry in range(self.layout.indexer.order):
            images[symmetry] = packing.image(self.layout.indexer.images, symmetry, opp)
        ranks, classes = self.layout.classes.every.ranks, self.layout.classes.found
        for index in range(total):
            own = packing.spread(listed[index], opp, instructions)
            listed[index] = classes[packing.rank(ranks, own)]
        ranks, leaders = self.layout.columns.ranks, self.layout.classes.leaders
        starts, flags, marks = self.layout.classes.starts, self.flags, self.marks.start
        length = 64 * self.layout.words
        held = 0
        for index in range(total):
            place, image = listed[index] >> 8, images[listed[index] & 255]
            packed = packing.squeeze(image, leaders[place], instructions)
            slots[held] = place * length + packing.rank(ranks, packed)
            packing.fetch(marks, slots[held])
            held += 1
            if not flags[place]:  # a needless write would take the line from the other threads
                flags[place] = 1
            if starts[place] != starts[place + 1]:
                end = self.layout.twins(place, image, slots, held)
                for at in range(held, end):
                    slots[at] += place * (length - self.layout.stride)
                    packing.fetch(marks, slots[at])
                held = end
                if held > _BATCH + 64:
                    packing.share(marks, slots, held)
                    held = 0
        packing.share(marks, slots, held)


class SettledSets:
    """The wins of a table, or its losses.

    `found` has those that have been worked on, `now` those of the present level, and `next` those
    of the one after.
    """

    def __init__(self, layout: TableLayout, waiting: TableLayout) -> None:
        self.found = BitRows(layout.rows, layout.words)
        self.now = Frontier(layout, waiting)
        self.next = Frontier(layout, waiting)


class DueConversions:
    """Waiting slots from `first` on whose best conversion counts only from a later level.

    They come with a key each, 2 × that level + 1 for a win, and are sorted by it.
    """

    def __init__(self, first: int, offsets: memoryview, keys: memoryview, total: int) -> None:
        self.first = first
        self._sort(packing.numbers(offsets), packing.numbers(keys), total)

    def _sort(self, offsets: memoryview, keys: memoryview, total: int) -> None:
        highest = 0
        for index in range(total):
            highest = max(highest, keys[index])
        self.last = highest >> 1
        self.kept = array("I", [0]) * (total + 1), array("i", [0]) * (highest + 4)
        self.offsets = bits.sets(self.kept[0])
        self.starts = bits.ints(self.kept[1])
        for index in range(total):
            self.starts[keys[index] + 2] += 1
        for key in range(1, highest + 4):
            self.starts[key] += self.starts[key - 1]
        for index in range(total):
            self.offsets[self.starts[keys[index] + 1]] = offsets[index]
            self.starts[keys[index] + 1] += 1

    def has(self, level: int) -> bool:
        return level <= self.last and self.starts[2 * level] < self.starts[2 * level + 2]


class PartialTable:
    """All threads share it, and each works on other rows.

    A position of a waiting row is `open` until it is settled, and `safe` while it has a conversion
    that is not known to lose. So after the seeding, one that is not open has won if it is safe.
    `spoiled` has the results that were found too late for the quiet limit. Wins up to the level
    `omitted` are stored without it, and `long_wins` has the others if any are omitted.
    """

    def __init__(self, indexer: Indexer, material: Material, slides: bool, omitted: int) -> None:
        self.layout = TableLayout(indexer, material.own, material.opp)
        self.waiting = TableLayout(indexer, material.opp, material.own)
        self.hand = material.own_hand
        self.slides = slides
        self.omitted = omitted
        self.planes = Planes(self.layout)
        self.won = SettledSets(self.layout, self.waiting)
        self.lost = SettledSets(self.layout, self.waiting)
        self.spoiled = BitRows(self.layout.rows, self.layout.words)
        self.long_wins = BitRows(self.layout.rows, self.layout.words)
        self.open = BitRows(self.waiting.rows, self.waiting.words)
        self.safe = BitRows(self.waiting.rows, self.waiting.words)
        self.sets = column_sets(self.layout.columns)
        self.waiting_sets = column_sets(self.waiting.columns)

    def leave_open(self, row: int) -> None:
        """Makes draws of a waiting row from which no turn leads."""
        for index in range(self.waiting.words):
            self.open.row(row)[index] = self.safe.row(row)[index] = self.waiting_sets.every[index]

    def advance(self) -> None:
        """Goes on to the next level. The work on a level leaves its frontiers empty."""
        self.won.now, self.won.next = self.won.next, self.won.now
        self.lost.now, self.lost.next = self.lost.next, self.lost.now

    def count_seeded(self, first: int, last: int) -> tuple[int, int]:
        """How many positions of these waiting rows the seeding has settled as wins and losses."""
        wins = left = 0
        is_open, safe = self.open.start, self.safe.start
        for index in range(first * self.waiting.words, last * self.waiting.words):
            wins += bits.count(safe[index] & ~is_open[index])
            left += bits.count(is_open[index])
        return wins, (last - first) * self.waiting.width - left - wins

    def add_seeded(self, first: int, last: int, commonest: int) -> None:
        """Puts those positions into the next level.

        If most of the table is WIN or LOSS, it is quicker to add all other positions in their
        place, and then to `invert`.
        """
        spare = BitRows(1, self.waiting.words)
        if not bits.compiled():
            self._add_seeded(first, last, commonest, spare.start)
            return
        with cython.nogil:
            self._add_seeded(first, last, commonest, spare.start)

    def _add_seeded(self, first: int, last: int, commonest: int, spare: memoryview) -> None:
        every = self.waiting_sets.every
        for row in range(first, last):
            is_open, safe = self.open.row(row), self.safe.row(row)
            for index in range(self.waiting.words):
                word = safe[index] & ~is_open[index]
                spare[index] = word ^ every[index] if commonest == packing.WIN else word
            self.won.next.add(row, spare)
            for index in range(self.waiting.words):
                word = safe[index] | is_open[index]
                spare[index] = word if commonest == packing.LOSS else word ^ every[index]
            self.lost.next.add(row, spare)

    def invert(self, first: int, last: int, commonest: int) -> None:
        frontier = self.won.next if commonest == packing.WIN else self.lost.next
        if not bits.compiled():
            self._invert(frontier, first, last)
            return
        with cython.nogil:
            self._invert(frontier, first, last)

    def _invert(self, frontier: Frontier, first: int, last: int) -> None:
        words, every = self.layout.words, self.sets.every
        for row in range(first, last):
            frontier.flags[row] = 1
            marks = frontier.marks.row(row)
            for index in range(words):
                marks[index] ^= every[index]

    def end_levels(self) -> None:
        """Frees what only the levels need."""
        self.won.now = self.won.next = self.lost.now = self.lost.next = None  # type: ignore[assignment]
        self.open = self.safe = None  # type: ignore[assignment]

    def finish(self, first: int, last: int) -> tuple[int, int, int, int, int]:
        """Writes these rows' values into `planes`, and counts them with no symmetry.

        Returns the wins, draws and losses, the spoiled among them, and the long wins.
        """
        counts = [0, 0, 0, 0, 0]
        if not bits.compiled():
            self._finish(first, last, counts)
        else:
            with cython.nogil:
                self._finish(first, last, counts)
        return counts[0], counts[1] - counts[0] - counts[2], counts[2], counts[3], counts[4]

    def _finish(self, first: int, last: int, counts: list[int]) -> None:
        length, instructions = self.layout.stride >> 5, self.layout.indexer.instructions
        for row in range(first, last):
            won, lost = self.won.found.row(row), self.lost.found.row(row)
            spoiled, orbit = self.spoiled.row(row), self.layout.classes.orbits[row]
            values = packing.at(self.planes.values, row * length)
            long_wins = self.long_wins.row(row)
            wins = losses = 0
            for index in range(self.layout.words):
                wins += bits.count(won[index])
                losses += bits.count(lost[index])
            counts[0] += orbit * wins
            counts[1] += orbit * self.layout.width
            counts[2] += orbit * losses
            for half in range(length):
                index, shift = half >> 1, 32 * (half & 1)
                word = packing.spaced(lost[index] >> shift, instructions)
                word |= packing.spaced(won[index] >> shift, instructions) << 1
                values[half] = word
                if self.planes.has_spoiled and spoiled[index] | long_wins[index]:
                    late = packing.spaced(spoiled[index] >> shift, instructions)
                    slow = packing.spaced(long_wins[index] >> shift, instructions)
                    counts[3] += orbit * bits.count(late)
                    counts[4] += orbit * bits.count(slow)
                    values[half] = word | 3 * (late | slow)
                    self.planes.spoiled[row * length + half] = word & 3 * late | 3 * slow

    def close_up(self, size: int, first: int, last: int) -> list[int]:
        """Moves the levels that are kept to the front of these blocks, and counts each block's."""
        counts = array("i", [0]) * (last - first)
        found = bits.ints(counts)
        if not bits.compiled():
            self._close_up(size, first, last, found)
        else:
            with cython.nogil:
                self._close_up(size, first, last, found)
        return counts.tolist()

    def _close_up(self, size: int, first: int, last: int, counts: "array[int]") -> None:
        values, low, has_high = self.planes.values, self.planes.low, self.planes.has_high
        for block in range(first, last):
            end = block * size
            for index in range(end >> 5, min(end + size, self.layout.slots) >> 5):
                word = values[index] & packing.LOWER_BITS
                while word:
                    slot = 32 * index + (bits.lowest(word) >> 1)
                    word &= word - 1
                    low[end] = low[slot]
                    if has_high:
                        self.planes.high[end] = self.planes.high[slot]
                    end += 1
            counts[block - first] = end - block * size
