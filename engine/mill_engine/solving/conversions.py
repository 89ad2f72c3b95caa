"""What the turns that leave a table are worth, by the tables that are already built.

A *conversion* is a turn that leaves a table for good: a placement or a removal. Its *score* says
what it is worth to its maker. Scores are kept a bit at a time: a row has one set of columns for
each bit, so that 64 of them are moved or compared at once.
"""

from array import array

from mill_engine import bits
from mill_engine.rules import Rules
from mill_engine.solving import packing
from mill_engine.solving.index import Planes, TableLayout, zeros
from mill_engine.solving.rows import BitRows, RowBoard, column_sets, narrowings

if bits.compiled():  # the compiler takes this import away; nothing needs Cython at run time
    import cython  # type: ignore[import-untyped, unused-ignore]


class ScoreScale:
    """The scores of one pass, which have `depth` bits.

    0 loses at once, or is no turn at all; all ones win at once; `drawn` draws. Any other counts
    only from a later level, and has in `keys` 2 × that level + 1 for a win.

    To count the turns to the end, scores rise from the shortest loss to the shortest win, and the
    tables that are read have levels up to `level`. Otherwise that is the level from which a spoiled
    result counts, and the best score has every bit that any turn has: it does not lose, it wins in
    time, it loses too late, it wins too late. The last two are rare. In the end each of them also
    gets the bit two below it, so that one outcome has one score.
    """

    def __init__(self, counts_turns: bool, level: int) -> None:
        self.counts_turns = counts_turns
        self.depth = (level // 2 + 2).bit_length() + 1 if counts_turns else 4
        self.drawn = 1 << self.depth - 1 if counts_turns else 0b0101
        self.kept = array("I", [0]) * (1 << self.depth)
        self.keys = bits.sets(self.kept)
        if counts_turns:
            for later in range(2, level + 1):
                self.keys[self.after_level(later)] = 2 * later + later % 2
        else:
            self.keys[0b0100], self.keys[0b1101] = 2 * level, 2 * level + 1

    def after_level(self, level: int) -> int:
        """The score of a turn to a position of that level, when turns are counted."""
        if level == 0:
            return self.drawn
        return 2 * self.drawn - 1 - (level >> 1) if level & 1 else level >> 1


class ScoreTable:
    """The score of a turn to each position of a table. `used` has the bits that occur in a row."""

    def __init__(self, scale: ScoreScale, layout: TableLayout) -> None:
        self.scale = scale
        self.layout = layout
        self.sets = column_sets(self.layout.columns)
        self.scores = BitRows(self.scale.depth * self.layout.rows, self.layout.words)
        self.kept = zeros(4 * self.layout.rows)
        self.used = packing.numbers(self.kept)

    def bit(self, row: int, number: int) -> memoryview:
        """The columns whose score has that bit."""
        return self.scores.row(number * self.layout.rows + row)

    def read(self, planes: Planes, first: int, last: int) -> None:
        """Scores the rows in range(first, last)."""
        if not bits.compiled():
            self._read(planes, first, last)
            return
        with cython.nogil:
            self._read(planes, first, last)

    def _read(self, planes: Planes, first: int, last: int) -> None:
        for row in range(first, last):
            if self.scale.counts_turns:
                self._read_levels(planes, row)
            else:
                self._read_values(planes, row)

    def _read_levels(self, planes: Planes, row: int) -> None:
        if not bits.compiled():
            scores = [0] * 64
        for index in range(self.layout.words):
            start = row * self.layout.stride + 64 * index
            total = min(64, self.layout.width - 64 * index)
            for at in range(total):
                high = planes.high[start + at] if planes.has_high else 0
                scores[at] = self.scale.after_level(planes.low[start + at] + 256 * high)
                self.used[row] |= scores[at]
            for number in range(self.scale.depth):
                word = 0
                for at in range(total):
                    word |= (scores[at] >> number & 1) << at
                self.bit(row, number)[index] = word

    def _read_values(self, planes: Planes, row: int) -> None:
        length, instructions = self.layout.stride >> 5, self.layout.indexer.instructions
        values, every = packing.at(planes.values, row * length), self.sets.every
        holds, wins = self.bit(row, 0), self.bit(row, 1)
        any_holds = any_wins = 0
        for index in range(self.layout.words):
            first = values[2 * index]
            second = values[2 * index + 1] if 2 * index + 1 < length else 0
            lost = packing.evens(first, instructions) | packing.evens(second, instructions) << 32
            won = packing.evens(first >> 1, instructions)
            won |= packing.evens(second >> 1, instructions) << 32
            holds[index] = every[index] ^ won
            wins[index] = lost & ~won
            any_holds |= holds[index]
            any_wins |= wins[index]
            spoiled = lost & won
            while spoiled:
                column = 64 * index + bits.lowest(spoiled)
                spoiled &= spoiled - 1
                value = packing.pair_at(planes.spoiled, 32 * row * length + column)
                if value == packing.WIN:
                    packing.put(self.bit(row, 2), column)
                    self.used[row] |= 0b0100
                elif value == packing.LOSS:
                    packing.put(self.bit(row, 3), column)
                    packing.put(holds, column)
                    self.used[row] |= 0b1001
        self.used[row] |= (any_holds != 0) + 2 * (any_wins != 0)


class BestScores:
    """The best of the scores that are offered for each column of a row, in `best`."""

    def __init__(self, scale: ScoreScale, words: int) -> None:
        self.compares = scale.counts_turns
        self.depth = scale.depth
        self.words = words
        self.best = BitRows(self.depth, words)
        self.offered = BitRows(self.depth + 1, words)

    def reset(self) -> None:
        packing.clear(self.best.start, self.depth * self.words)

    def offer(self, number: int) -> memoryview:
        """The set to which the columns whose new score has that bit are added, before `take`."""
        return self.offered.row(number) if self.compares else self.best.row(number)

    def take(self) -> None:
        if not self.compares:
            return
        words, better = self.words, self.offered.row(self.depth)
        for number in range(self.depth):
            old, new = self.best.row(number), self.offered.row(number)
            for index in range(words):
                better[index] ^= (better[index] ^ new[index]) & (old[index] ^ new[index])
        for number in range(self.depth):
            old, new = self.best.row(number), self.offered.row(number)
            for index in range(words):
                old[index] ^= (old[index] ^ new[index]) & better[index]
        packing.clear(self.offered.start, (self.depth + 1) * words)


class Removals:
    """The best removal in each column of the row that `board` looks at. For one thread.

    The side in the columns has just moved. The positions after a removal are those of `taken`; with
    None for it, a removal ends the game.
    """

    def __init__(
        self, rules: Rules, scale: ScoreScale, board: RowBoard, taken: ScoreTable | None
    ) -> None:
        self.rules = rules
        self.board = board
        self.taken = taken
        self.scores = BestScores(scale, self.board.words)
        self.turned = BestScores(scale, self.board.words)
        if self.taken is not None:
            self.classes = self.taken.layout.classes
            columns = self.board.layout.columns
            self.cuts = narrowings(self.taken.layout.columns, columns, self.board.instructions)

    def _class_without(self, victims: int) -> int:
        """What `SymmetryClasses` has found for the leader without the first of these."""
        rest = self.board.leader ^ bits.bit(bits.lowest(victims))
        return self.classes.found[packing.rank(self.classes.every.ranks, rest)]

    def score(self) -> int:
        """Fills `scores`, and returns the bits that occur in them."""
        self.scores.reset()
        if self.board.open_mills == 0:
            return 0
        if self.taken is None:
            for number in range(self.scores.depth):
                for index in range(self.board.words):
                    self.scores.best.row(number)[index] = self.board.sets.every[index]
            return (1 << self.scores.depth) - 1 if self.scores.compares else 0b11
        used = 0
        left = self.rules.removable(self.board.leader)
        while left:  # the victims whose rows need the same symmetry are turned together
            symmetry = self._class_without(left) & 255
            self.turned.reset()
            victims, turning = left, 0
            while victims:
                if self._class_without(victims) & 255 == symmetry:
                    turning |= self._remove(self.taken, victims)
                    left ^= bits.bit(bits.lowest(victims))
                victims &= victims - 1
            for number in range(self.scores.depth):
                if turning >> number & 1:
                    source = self.turned.best.row(number)
                    self.board.turn_back(symmetry, source, self.scores.offer(number))
            self.scores.take()
            used |= turning
        return used

    def _remove(self, taken: ScoreTable, victims: int) -> int:
        found = self._class_without(victims)
        row = found >> 8
        victim = bits.bit(bits.lowest(victims))
        victim = packing.image(taken.layout.indexer.images, found & 255, victim)
        victim = packing.squeeze(victim, self.classes.leaders[row], self.board.instructions)
        for number in range(self.scores.depth):
            if taken.used[row] >> number & 1:
                into = self.turned.offer(number)
                self.cuts.carry(bits.lowest(victim), taken.bit(row, number), into)
        self.turned.take()
        return taken.used[row]
