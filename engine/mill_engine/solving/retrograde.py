"""Retrograde analysis: works back from the ends of games, a level at a time.

Level n takes the positions that were settled for it. One that has a quiet turn to a loss is won.
One whose quiet turns now all lead to wins is lost, unless a conversion saves it. Both go to level
n + 1, and what no level reaches is a draw.

A quiet turn leaves the other side's pieces alone, so a row of a table and the waiting row of the
table with the sides swapped hold all the turns between them. The work stays in the cache, and needs
no symmetry. A row with much news is worked on whole, and one with little by the position.
"""

from mill_engine import bits
from mill_engine.rules import Rules
from mill_engine.solving import packing
from mill_engine.solving.partial import DueConversions, PartialTable, SettledSets
from mill_engine.solving.rows import BitRows, RowBoard

if bits.compiled():  # the compiler takes this import away; nothing needs Cython at run time
    import cython  # type: ignore[import-untyped, unused-ignore]

# What it costs to work back from one loss or win, and from a whole word of columns.
_LOSS_COST, _WIN_COST, _WORD_COST = 2, 6, 2


class Retrograde:
    """Works on rows of `table`, and on `swapped`, which quiet turns lead to and from, if any do.

    Each thread has its own, and takes other rows than the rest.
    """

    def __init__(self, rules: Rules, table: PartialTable, swapped: PartialTable | None) -> None:
        self.table = table
        self.swapped = swapped or table
        self.is_entered = swapped is not None and swapped.slides
        self.board = RowBoard(rules, self.table.layout, self.swapped.hand)
        self.waiting_board = RowBoard(rules, self.table.waiting, self.table.hand)
        self.words = self.board.words
        self.spare = BitRows(2, max(self.words, self.waiting_board.words))
        self.news, self.found = self.spare.row(0), self.spare.row(1)

    def run(self, first: int, last: int, level: int, spoiled: bool) -> int:
        """Does a level for the rows in range(first, last). Returns how many entries it had."""
        if not bits.compiled():
            return self._run(first, last, level, spoiled)
        with cython.nogil:
            return self._run(first, last, level, spoiled)

    def _run(self, first: int, last: int, level: int, spoiled: bool) -> int:
        total = 0
        for row in range(first, last):
            losses = self._collect(self.table.lost, row, level, spoiled)
            if losses and self.is_entered:
                self._find_wins(row, losses)
            wins = self._collect(self.table.won, row, level, spoiled)
            if wins and self.is_entered:
                self._find_losses(row, wins)
            total += losses + wins
        return total

    def _collect(self, results: SettledSets, row: int, level: int, spoiled: bool) -> int:
        """Moves a row's marks from the frontier to the table and to `news`, and counts them."""
        if not results.now.flags[row]:
            return 0
        results.now.flags[row] = 0
        marks, found, news = results.now.marks.row(row), results.found.row(row), self.news
        start = row * self.table.layout.stride
        is_kept = results is self.table.lost or level > self.table.omitted
        is_long = results is self.table.won and 0 < self.table.omitted < level
        has_low = is_kept and self.table.planes.has_low
        has_high = is_kept and self.table.planes.has_high
        total = 0
        for index in range(self.words):
            word = marks[index]
            if word:
                marks[index] = 0
                word &= ~found[index]  # a finished game is seeded for two levels
                found[index] |= word
                total += bits.count(word)
                if spoiled:
                    self.table.spoiled.row(row)[index] |= word
                elif is_long:
                    self.table.long_wins.row(row)[index] |= word
                if has_low:
                    _write(self.table.planes.low, start + 64 * index, word, level & 255)
                if has_high:
                    _write(self.table.planes.high, start + 64 * index, word, level >> 8)
            news[index] = word
        return total

    def _find_wins(self, row: int, losses: int) -> None:
        self.board.look(row)
        news, found, is_open = self.news, self.found, self.swapped.open.row(row)
        if _LOSS_COST * losses > _WORD_COST * self.words:
            self.board.find_before(news, found)
        else:
            self.board.find_before_few(news, found)
        for index in range(self.words):
            found[index] &= is_open[index]
            is_open[index] ^= found[index]
        self.swapped.won.next.add(row, found)

    def _find_losses(self, row: int, wins: int) -> None:
        self.board.look(row)
        news, found, won = self.news, self.found, self.table.won.found.row(row)
        is_open, safe = self.swapped.open.row(row), self.swapped.safe.row(row)
        if _WIN_COST * wins > _WORD_COST * self.words:
            every = self.board.sets.every
            for index in range(self.words):
                news[index] = every[index] ^ won[index]
            self.board.find_before(news, found)
            for index in range(self.words):
                found[index] = is_open[index] & ~(safe[index] | found[index])
                is_open[index] ^= found[index]
        else:
            self.board.find_before_few(news, found)
            for index in range(self.words):
                word = found[index] = found[index] & is_open[index] & ~safe[index]
                while word:
                    if self.board.avoids(64 * index + bits.lowest(word), won):
                        found[index] ^= packing.bit(bits.lowest(word))
                    word &= word - 1
                is_open[index] ^= found[index]
        self.swapped.lost.next.add(row, found)

    def settle(self, due: DueConversions, level: int) -> None:
        """Acts on the table's conversions that are due at this level, once its rows are done."""
        if not bits.compiled():
            self._settle(due, 2 * level, self.table.lost)
            self._settle(due, 2 * level + 1, self.table.won)
            return
        with cython.nogil:
            self._settle(due, 2 * level, self.table.lost)
            self._settle(due, 2 * level + 1, self.table.won)

    def _settle(self, due: DueConversions, key: int, results: SettledSets) -> None:
        length, found = 64 * self.waiting_board.words, self.found
        index, end = due.starts[key], due.starts[key + 1]
        while index < end:
            row = (due.first + due.offsets[index]) // length
            is_open = self.table.open.row(row)
            may_slide = self.table.slides and not key & 1
            if may_slide:
                self.waiting_board.look(row)
            packing.clear(found, self.waiting_board.words)
            while index < end and due.first + due.offsets[index] < (row + 1) * length:
                column = due.first + due.offsets[index] - row * length
                index += 1
                if not packing.has(is_open, column):
                    continue
                if may_slide and self.waiting_board.avoids(column, self.swapped.won.found.row(row)):
                    packing.drop(self.table.safe.row(row), column)
                else:
                    packing.drop(is_open, column)
                    packing.put(found, column)
            results.next.add(row, found)


def _write(plane: memoryview, start: int, word: int, octet: int) -> None:
    while word:
        plane[start + bits.lowest(word)] = octet
        word &= word - 1
