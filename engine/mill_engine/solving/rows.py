"""The turns within one row, for 64 positions at a time.

A set of a row's columns is an array with a bit for each. Columns are in the order of their sets of
points, and putting a piece on one point, or moving it between two, keeps that order. So each such
turn takes one set of columns to another a word at a time.

Points are squeezed here, as they are in the columns: the leader's are cut out.
"""

from array import array
from collections.abc import Iterable
from functools import lru_cache

from mill_engine import bits
from mill_engine.rules import Rules
from mill_engine.solving import packing
from mill_engine.solving.index import Subsets, TableLayout, zeros

_FEW_TO_TURN = 3  # columns in a word, below which it is quicker to take them one by one


class BitRows:
    """Some sets of columns, each of `words` words. They start empty."""

    def __init__(self, rows: int, words: int) -> None:
        self.words = words
        self.kept = zeros(8 * rows * words + 8)
        self.start = packing.words(self.kept)

    def row(self, number: int) -> memoryview:
        return packing.at(self.start, number * self.words)


class ColumnSets:
    """`holding` has for each point the columns that hold it, and `every` has all columns."""

    def __init__(self, columns: Subsets) -> None:
        self.words = (columns.total + 63) >> 6
        self.holding = BitRows(columns.size + 1, self.words)
        self.every = self.holding.row(columns.size)
        self._list(columns)

    def _list(self, columns: Subsets) -> None:
        for column in range(columns.total):
            packing.put(self.every, column)
            points = columns.sets[column]
            while points:
                packing.put(self.holding.row(bits.lowest(points)), column)
                points &= points - 1

    def select(self, held: int = -1, lacking: int = -1) -> BitRows:
        """The columns that hold one point and lack another, where those are given."""
        found = BitRows(1, self.words)
        for index in range(self.words):
            word = self.every[index] if held < 0 else self.holding.row(held)[index]
            found.start[index] = word if lacking < 0 else word & ~self.holding.row(lacking)[index]
        return found


class ColumnMaps:
    """Numbered maps, each from some columns to as many others, in order.

    A map is a list of *segments* of three words. The first has the numbers of the source's word and
    the target's, and the second the source's bits. With the processor's `instructions` the third
    has the target's bits. Without them a segment's bits all move equally far, and it says how far.
    """

    def __init__(self, pairs: Iterable[tuple[BitRows, BitRows]], instructions: bool) -> None:
        self.instructions = instructions
        self.kept = array("Q", [0]) * 4, array("Q", [0])
        self.segments = bits.words(self.kept[0])
        end = 0
        for sources, targets in pairs:
            end = self._pair_up(sources, targets, end)
            self.kept[1].append(end)
        self.starts = bits.words(self.kept[1])

    def _pair_up(self, sources: BitRows, targets: BitRows, end: int) -> int:
        """Writes a map's segments from `end` on, and returns their end."""
        room = len(self.kept[0])
        other = 0
        free = targets.start[0]
        for one in range(sources.words):
            left = sources.start[one]
            fresh = end  # the segments from here on join the same two words
            while left:
                while free == 0:
                    other += 1
                    free = targets.start[other]
                    fresh = end
                source, target = bits.lowest(left), bits.lowest(free)
                left &= left - 1
                free &= free - 1
                goal = packing.bit(target) if self.instructions else (target + 64 - source) & 63
                at = fresh
                while at < end and not self.instructions and self.segments[at + 2] != goal:
                    at += 3
                end = max(end, at + 3)
                if end > room:
                    self.kept[0].frombytes(bytes(8 * 4096))
                    self.segments = bits.words(self.kept[0])
                    room += 4096
                self.segments[at] = bits.both(one, other)
                self.segments[at + 1] |= packing.bit(source)
                self.segments[at + 2] |= goal
        return end

    def carry(self, number: int, source: memoryview, into: memoryview) -> None:
        """Adds to `into` where a map takes the columns of `source`."""
        first, last = self.starts[number], self.starts[number + 1]
        packing.carry(self.segments, first, last, source, into, self.instructions)

    def exchange(
        self, one: int, other: int, ones: memoryview, others: memoryview, into: memoryview
    ) -> None:
        """For the maps of `steps`: moves the piece on `one` to the higher point `other` in the
        columns of `ones`, and the other way in those of `others`. Adds the results to `into`.
        """
        number = (other * (other - 1) >> 1) + one
        first, last = self.starts[number], self.starts[number + 1]
        packing.exchange(self.segments, first, last, ones, others, into, self.instructions)


column_sets = lru_cache(maxsize=16)(ColumnSets)


@lru_cache(maxsize=4)
def steps(columns: Subsets, instructions: bool) -> ColumnMaps:
    """For each two points, the map that moves a piece from one to the other."""
    select = column_sets(columns).select
    pairs = ((one, other) for other in range(columns.size) for one in range(other))
    return ColumnMaps(((select(a, b), select(b, a)) for a, b in pairs), instructions)


@lru_cache(maxsize=4)
def liftings(larger: Subsets, columns: Subsets, instructions: bool) -> ColumnMaps:
    """For each point, the map that takes the piece on it away."""
    source, target = column_sets(larger).select, column_sets(columns).select
    return ColumnMaps(((source(at), target(-1, at)) for at in range(larger.size)), instructions)


@lru_cache(maxsize=4)
def narrowings(wider: Subsets, columns: Subsets, instructions: bool) -> ColumnMaps:
    """For each point, the map that cuts it out of the board, in the columns that leave it empty."""
    source, target = column_sets(wider).select, column_sets(columns).select()
    return ColumnMaps(((source(-1, at), target) for at in range(wider.size)), instructions)


class RowBoard:
    """The board that one row leaves to the side in its columns: all but the leader's points.

    It is for one thread, and for the rows of `layout`, whose columns' side has `hand` in hand.
    `mills` has the mills that would remove a piece of the leader, and `links` the pairs of points
    that a piece can go between.
    """

    def __init__(self, rules: Rules, layout: TableLayout, hand: int) -> None:
        self.rules = rules
        self.layout = layout
        self.instructions = self.layout.indexer.instructions
        self.flies = self.rules.flies(self.layout.columns.sets[0], hand)
        self.size = self.layout.columns.size
        self.words = self.layout.words
        self.sets = column_sets(self.layout.columns)
        self.steps = steps(self.layout.columns, self.instructions)
        self.in_mill = BitRows(self.size, self.words)
        self.arrivals = BitRows(self.size, self.words)
        self.spare = BitRows(1, self.words)
        self.mills = [0] * 128
        self.links = [0] * 496

    def look(self, row: int) -> None:
        """Turns to this row."""
        leader = self.leader = self.layout.classes.leaders[row]
        self.has_marked = False
        total = 0
        for index in range(self.rules.total_mills if self.rules.can_take(leader) else 0):
            self.mills[total] = packing.squeeze(self.rules.mills[index], leader, self.instructions)
            total += self.rules.mills[index] & leader == 0
        self.open_mills = total
        total = 0
        free = self.rules.board ^ leader
        for point in range(self.size):
            near = self.rules.board if self.flies else self.rules.adjacent[bits.lowest(free)]
            free &= free - 1
            near = packing.squeeze(near & free, leader, self.instructions)
            while near:
                self.links[total] = bits.bit(point) | bits.bit(bits.lowest(near))
                near &= near - 1
                total += 1
        self.open_links = total

    def mark_mills(self) -> None:
        """Gives `in_mill`, for each point, the columns in which it is part of a mill."""
        if self.has_marked:
            return
        self.has_marked = True
        words = self.words
        packing.clear(self.in_mill.start, self.size * words)
        for number in range(self.open_mills):
            left = self.mills[number]
            rest = left & (left - 1)
            first = self.sets.holding.row(bits.lowest(left))
            second = self.sets.holding.row(bits.lowest(rest))
            third = self.sets.holding.row(bits.lowest(rest & (rest - 1)))
            while left:
                into = self.in_mill.row(bits.lowest(left))
                left &= left - 1
                for index in range(words):
                    into[index] |= first[index] & second[index] & third[index]

    def split(self, source: memoryview, closing: bool, into: memoryview) -> None:
        """Makes a set for each point: the columns of `source` in which a piece that has just
        arrived there has closed a mill that removes, or else those in which it has not.
        """
        self.mark_mills()
        words = self.words
        for point in range(self.size):
            milled, found = self.in_mill.row(point), packing.at(into, point * words)
            for index in range(words):
                found[index] = source[index] & (milled[index] if closing else ~milled[index])

    def step_back(self, link: int, arrivals: memoryview, into: memoryview) -> None:
        """Adds the columns from which a step along that link leads to one that `split` gave."""
        ends = self.links[link]
        one, other = bits.lowest(ends), bits.lowest(ends & (ends - 1))
        ones = packing.at(arrivals, one * self.words)
        self.steps.exchange(one, other, ones, packing.at(arrivals, other * self.words), into)

    def find_before(self, source: memoryview, into: memoryview) -> None:
        """Finds the columns from which a quiet turn leads to one of `source`."""
        self.split(source, False, self.arrivals.start)
        packing.clear(into, self.words)
        for link in range(self.open_links):
            self.step_back(link, self.arrivals.start, into)

    def find_before_few(self, source: memoryview, into: memoryview) -> None:
        """The same a column at a time, which is quicker if `source` has few."""
        if not bits.compiled():
            before = [0] * 129
        sets, ranks = self.layout.columns.sets, self.layout.columns.ranks
        packing.clear(into, self.words)
        for index in range(self.words):
            word = source[index]
            while word:
                points = sets[64 * index + bits.lowest(word)]
                word &= word - 1
                for at in range(self._list_steps(points, points ^ self._in_mills(points), before)):
                    column = packing.rank(ranks, before[at])
                    packing.put(into, column)

    def avoids(self, column: int, avoided: memoryview) -> bool:
        """Whether a quiet turn leads from this column to one that is not of these."""
        if not bits.compiled():
            after = [0] * 129
        points = self.layout.columns.sets[column]
        for index in range(self._list_steps(points, points, after)):
            reached = packing.rank(self.layout.columns.ranks, after[index])
            if not packing.has(avoided, reached) and not self._in_mills(after[index]) & ~points:
                return True
        return False

    def turn_back(self, symmetry: int, source: memoryview, into: memoryview) -> None:
        """Adds the columns that a symmetry takes to those of `source`, a set that it may change.

        That is a set for the row which the leader's image would have.
        """
        if not bits.compiled():
            goals = [0] * 32
        images, words = self.layout.indexer.images, self.words
        gaps = packing.image(images, symmetry, self.leader)
        total = 0
        for index in range(words):
            total += bits.count(source[index])
        rarer = min(total, self.layout.width - total)
        if symmetry and rarer < _FEW_TO_TURN * words:
            self._turn_few(symmetry, gaps, source, rarer < total, self.spare.start)
            source = self.spare.start
        elif symmetry:
            free = self.rules.board ^ self.leader
            for point in range(self.size):
                image = packing.image(images, symmetry, bits.bit(bits.lowest(free)))
                goals[bits.lowest(packing.squeeze(image, gaps, self.instructions))] = point
                free &= free - 1
            spare = self.spare.start
            for point in range(self.size):
                while goals[point] != point:
                    goal = goals[point]
                    goals[point] = goals[goal]
                    goals[goal] = goal
                    self._swap(point, goal, source, spare)
                    source, spare = spare, source
        for index in range(words):
            into[index] |= source[index]

    def _turn_few(
        self, symmetry: int, gaps: int, source: memoryview, inverts: bool, into: memoryview
    ) -> None:
        """Goes by the columns of `source`, or if it `inverts` by those that it lacks."""
        sets, ranks = self.layout.columns.sets, self.layout.columns.ranks
        images, back = self.layout.indexer.images, self.layout.indexer.inverses[symmetry]
        every, leader, instructions = self.sets.every, self.leader, self.instructions
        for index in range(self.words):
            into[index] = every[index] if inverts else 0
        for index in range(self.words):
            word = source[index] ^ every[index] if inverts else source[index]
            while word:
                points = packing.spread(sets[64 * index + bits.lowest(word)], gaps, instructions)
                word &= word - 1
                points = packing.squeeze(packing.image(images, back, points), leader, instructions)
                column = packing.rank(ranks, points)
                into[column >> 6] ^= packing.bit(column)

    def _swap(self, one: int, other: int, source: memoryview, into: memoryview) -> None:
        ones, others = self.sets.holding.row(one), self.sets.holding.row(other)
        for index in range(self.words):
            into[index] = source[index] & ~(ones[index] ^ others[index])
        self.steps.exchange(one, other, source, source, into)

    def _list_steps(self, points: int, pieces: int, out: list[int]) -> int:
        """Lists the points after each step of one of these pieces."""
        total = 0
        for link in range(self.open_links):
            ends = self.links[link]
            out[total] = points ^ ends
            total += (ends & pieces != 0) & (ends & ~points != 0)
        return total

    def _in_mills(self, points: int) -> int:
        found = 0
        for index in range(self.open_mills):
            mill = self.mills[index]
            found |= mill if points & mill == mill else 0
        return found
