"""Retrograde analysis: works back from the ends of games, a level at a time.

Level n takes the positions that were settled for it, and undoes each quiet turn that could have
led to one. Undoing a turn to a loss finds a win. Undoing one to a win counts that turn off, and
finds a loss if it was the last. Both go to level n + 1, and what no level reaches is a draw.

A quiet turn leaves the other side's pieces alone, so a row of a table and the waiting row of the
table with the sides swapped hold all the turns between them. The work stays in the cache, and needs
no symmetry.
"""

from array import array

from mill_engine import bits
from mill_engine.rules import Rules
from mill_engine.solving import packing
from mill_engine.solving.index import Indexer, Planes, TableLayout, zeros
from mill_engine.solving.plan import Material

if bits.compiled():  # the compiler takes this import away; nothing needs Cython at run time
    import cython  # type: ignore[import-untyped, unused-ignore]

_BATCH = 128  # slots whose cache misses overlap


class Frontier:
    """The positions of one table that were settled for one level, and wait to be worked on.

    It has two bits a slot, LOSS or WIN, and a flag for each row that has any. Threads may share it.

    Positions are settled a *waiting row* at a time: a row of the layout `waiting`, whose leader is
    the side that is not to move and whose columns are the mover's points. `add` finds their
    slots in the table's own layout, which is the one far access that a position costs.
    """

    def __init__(self, layout: TableLayout, waiting: TableLayout) -> None:
        self.layout = layout
        self.waiting = waiting
        self.kept = zeros(self.layout.slots // 4), zeros(self.layout.rows)
        self.marks = packing.words(self.kept[0])
        self.flags = bits.octets(self.kept[1])

    def add(self, row: int, columns: memoryview | list[int], total: int, value: int) -> None:
        """Reached the first `total` of these columns of a waiting row with the value."""
        if total == 0:
            return
        if not bits.compiled():
            images = [0] * 256
            slots = [0] * 384
        instructions = self.layout.indexer.instructions
        opp = self.waiting.classes.leaders[row]
        for symmetry in range(self.layout.indexer.order):
            images[symmetry] = packing.image(self.layout.indexer.images, symmetry, opp)
        sets = self.waiting.columns.sets
        own_ranks = self.layout.classes.every.ranks
        opp_ranks = self.layout.columns.ranks
        classes = self.layout.classes.found
        leaders = self.layout.classes.leaders
        starts = self.layout.classes.starts
        stride = self.layout.stride
        marks = self.marks
        flags = self.flags
        held = 0
        for index in range(total):
            own = packing.spread(sets[columns[index]], opp, instructions)
            found = classes[packing.rank(own_ranks, own)]
            place = found >> 8
            packed = packing.squeeze(images[found & 255], leaders[place], instructions)
            slots[held] = place * stride + packing.rank(opp_ranks, packed)
            packing.fetch_pair(marks, slots[held])
            held += 1
            if not flags[place]:  # a needless write would take the line from the other threads
                flags[place] = 1
            if starts[place] != starts[place + 1]:
                held = self.layout.twins(place, images[found & 255], slots, held)
            if held >= _BATCH or index == total - 1:
                for at in range(held):
                    packing.share_pair(marks, slots[at], value)
                held = 0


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
    """A table while it is being solved, which all threads share.

    `now` holds the positions of the present level, and `next` those of the one after. If the mover
    slides, `counts` has for each slot of `waiting` how many turns are not yet known to lose, with
    all conversions as one; it is 0 once the position is settled.
    """

    def __init__(self, indexer: Indexer, material: Material, slides: bool) -> None:
        self.layout = TableLayout(indexer, material.own, material.opp)
        self.waiting = TableLayout(indexer, material.opp, material.own)
        self.pieces = material.own + material.own_hand
        self.hand = material.own_hand
        self.slides = slides
        self.planes = Planes(self.layout)
        self.now = Frontier(self.layout, self.waiting)
        self.next = Frontier(self.layout, self.waiting)
        self.kept = zeros(self.waiting.slots if slides else 1)
        self.counts = bits.octets(self.kept)

    def advance(self) -> None:
        """Goes on to the next level. The work on a level leaves its frontier empty."""
        self.now, self.next = self.next, self.now

    def settle(self, due: DueConversions, level: int) -> None:
        """Acts on the conversions that are due at this level. There must be some."""
        if not bits.compiled():
            self._settle(due, level)
            return
        with cython.nogil:
            self._settle(due, level)

    def _settle(self, due: DueConversions, level: int) -> None:
        if not bits.compiled():
            columns = [0] * 256
        for value in range(packing.LOSS, packing.WIN + 1):
            key = 2 * level + value - 1
            row = -1
            total = 0
            for index in range(due.starts[key], due.starts[key + 1]):
                slot = due.first + due.offsets[index]
                if self.slides:
                    if self.counts[slot] == 0:
                        continue
                    self.counts[slot] = 0 if value == packing.WIN else self.counts[slot] - 1
                    if self.counts[slot]:
                        continue
                if total == 256 or slot >= (row + 1) * self.waiting.stride:
                    self.next.add(row, columns, total, value)
                    row = slot // self.waiting.stride
                    total = 0
                columns[total] = slot - row * self.waiting.stride
                total += 1
            self.next.add(row, columns, total, value)


class RowBoard:
    """The board that one row leaves to the side in its columns: all but the leader's points.

    Sets of points are squeezed here, as they are in the columns. Few mills and links are left, so
    asking about each in turn is quicker than asking the rules about each position.

    It is for one thread, and for the rows of `layout`, whose columns' side has `hand` in hand.
    `mills` has the mills that would remove a piece of the leader, and `ends` the two ends of each
    of the rules' links, or 0 if the leader holds one.
    """

    def __init__(self, rules: Rules, layout: TableLayout, hand: int) -> None:
        self.rules = rules
        self.layout = layout
        self.instructions = self.layout.indexer.instructions
        self.flies = self.rules.flies(self.layout.columns.sets[0], hand)
        self.links = 64 * self.rules.words
        self.every_mill = [0] * 128
        self.mills = [0] * 128
        self.ends = [0] * 256
        self._list_mills()

    def _list_mills(self) -> None:
        self.total_mills = 0
        for second in range(self.rules.size):
            for first in range(second):
                pair = bits.bit(first) | bits.bit(second)
                thirds = self.rules.completing(pair) & bits.bit(first) - 1
                while thirds:
                    self.every_mill[self.total_mills] = pair | bits.bit(bits.lowest(thirds))
                    self.total_mills += 1
                    thirds &= thirds - 1

    def look(self, row: int) -> None:
        """Turns to this row."""
        leader = self.leader = self.layout.classes.leaders[row]
        total = 0
        for index in range(self.total_mills if self.rules.can_take(leader) else 0):
            self.mills[total] = packing.squeeze(self.every_mill[index], leader, self.instructions)
            total += self.every_mill[index] & leader == 0
        self.open_mills = total
        for link in range(self.links):
            move = self.rules.codes[32 * bits.NOWHERE + 32 + link]
            ends = 0 if move == bits.NO_MOVE else bits.own_after(0, move)
            squeezed = packing.squeeze(ends, leader, self.instructions)
            self.ends[link] = 0 if ends & leader else squeezed

    def in_mills(self, points: int) -> int:
        found = 0
        for index in range(self.open_mills):
            mill = self.mills[index]
            found |= mill if points & mill == mill else 0
        return found

    def undo(self, column: int, closing: bool, out: list[int], at: int) -> int:
        """Lists the columns from which a slide or flight leads to this one, at most 128.

        It takes the steps that close a mill and remove, or else those that do not. They are
        written to `out` from index `at`, and the end is returned.
        """
        ranks = self.layout.columns.ranks
        points = self.layout.columns.sets[column]
        pieces = self.in_mills(points) ^ (0 if closing else points)
        empty = self.rules.board ^ self.leader
        empty ^= packing.spread(points, self.leader, self.instructions)
        if self.flies:
            empty = packing.squeeze(empty, self.leader, self.instructions)
            while pieces:
                rest = points ^ bits.bit(bits.lowest(pieces))
                pieces &= pieces - 1
                sources = empty
                while sources:
                    out[at] = packing.rank(ranks, rest | bits.bit(bits.lowest(sources)))
                    sources &= sources - 1
                    at += 1
            return at
        pieces = packing.spread(pieces, self.leader, self.instructions)
        for word in range(self.rules.words):
            links = self.rules.slides(word, pieces, empty)
            first = 64 * word
            while links:
                out[at] = packing.rank(ranks, points ^ self.ends[first + bits.lowest(links)])
                links &= links - 1
                at += 1
        return at


class Retrograde:
    """Works on rows of `table`, and on `swapped`, from which quiet turns lead to it, if any do.

    Each thread has its own, and takes other rows than the rest.
    """

    def __init__(self, rules: Rules, table: PartialTable, swapped: PartialTable) -> None:
        self.table = table
        self.swapped = swapped
        self.board = RowBoard(rules, self.table.layout, self.swapped.hand)
        self.kept = [zeros(4 * self.table.layout.width + 4) for _ in range(3)]
        self.lost, self.won = packing.numbers(self.kept[0]), packing.numbers(self.kept[1])
        self.found = packing.numbers(self.kept[2])

    def run(self, first: int, last: int, level: int, spoiled: bool) -> int:
        """Does a level for the rows in range(first, last). Returns how many entries it had."""
        if not bits.compiled():
            return self._run(first, last, level, spoiled)
        with cython.nogil:
            return self._run(first, last, level, spoiled)

    def _run(self, first: int, last: int, level: int, spoiled: bool) -> int:
        total = 0
        for row in range(first, last):
            if not self.table.now.flags[row]:
                continue
            self.table.now.flags[row] = 0
            total += self._collect(row, spoiled)
            self._write_level(row, self.lost, self.losses, level)
            self._write_level(row, self.won, self.wins, level)
            if self.swapped.slides:
                self.board.look(row)
                found = self._undo(row, self.lost, self.losses, 255)
                self.swapped.next.add(row, self.found, found, packing.WIN)
                found = self._undo(row, self.won, self.wins, 1)
                self.swapped.next.add(row, self.found, found, packing.LOSS)
        return total

    def _collect(self, row: int, spoiled: bool) -> int:
        """Moves a row's marks from the frontier to the table, and lists them if they are needed."""
        length = self.table.layout.stride >> 5
        marks = self.table.now.marks
        values = self.table.planes.values
        lost, won = self.lost, self.won
        listed = self.swapped.slides or self.table.planes.has_low
        total = losses = wins = 0
        for index in range(row * length, (row + 1) * length):
            word = marks[index]
            if word == 0:
                continue
            marks[index] = 0
            total += bits.count(word)
            settled = packing.low_bits(word) | packing.high_bits(word)
            values[index] |= 3 * settled if spoiled else word
            if spoiled:
                self.table.planes.spoiled[index] = self.table.planes.spoiled[index] | word
            while listed and word:
                bit = bits.lowest(word)
                word &= word - 1
                column = 32 * (index - row * length) + (bit >> 1)
                lost[losses] = column
                won[wins] = column
                losses += 1 - (bit & 1)
                wins += bit & 1
        self.losses = losses
        self.wins = wins
        return total

    def _write_level(self, row: int, columns: memoryview, total: int, level: int) -> None:
        start = row * self.table.layout.stride
        if self.table.planes.has_low:
            plane = self.table.planes.low
            for index in range(total):
                plane[start + columns[index]] = level & 255
        if self.table.planes.has_high:
            plane = self.table.planes.high
            for index in range(total):
                plane[start + columns[index]] = level >> 8

    def _undo(self, row: int, columns: memoryview, total: int, off: int) -> int:
        """Takes up to `off` from the count of each position that has a quiet turn to one of these.

        Lists in `found` those whose count ran out, and returns how many.
        """
        if not bits.compiled():
            before = [0] * 256
        counts, found = self.swapped.counts, self.found
        start = row * self.table.layout.stride
        settled = held = 0
        for index in range(total):
            held = self.board.undo(columns[index], False, before, held)
            if held < 128 and index < total - 1:
                continue
            for at in range(held):
                packing.fetch_octet(counts, start + before[at])
            for at in range(held):
                column = before[at]
                count = counts[start + column]
                counts[start + column] = count - min(count, off)
                found[settled] = column
                settled += (count - 1) & 255 < off
            held = 0
        return settled
