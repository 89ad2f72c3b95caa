"""The first pass over a table: what the board and the conversions say of each position.

It works on waiting rows, within which all the mover's turns stay.
"""

from mill_engine import bits
from mill_engine.rules import Rules
from mill_engine.solving import packing
from mill_engine.solving.conversions import BestScores, Removals, ScoreScale, ScoreTable
from mill_engine.solving.index import zeros
from mill_engine.solving.partial import DueConversions, PartialTable
from mill_engine.solving.rows import BitRows, RowBoard, liftings

if bits.compiled():  # the compiler takes this import away; nothing needs Cython at run time
    import cython  # type: ignore[import-untyped, unused-ignore]


class Placements:
    """Scores the placements of a waiting row of `table`. For one thread.

    Those that remove nothing lead to `plain`, and the others to `taken`.
    """

    def __init__(
        self,
        rules: Rules,
        scale: ScoreScale,
        table: PartialTable,
        plain: ScoreTable,
        taken: ScoreTable | None,
    ) -> None:
        self.plain = plain
        self.board = RowBoard(rules, self.plain.layout, 1)
        self.removals = Removals(rules, scale, self.board, taken)
        columns = table.waiting.columns
        self.lifts = liftings(self.plain.layout.columns, columns, self.board.instructions)
        self.after = BitRows(1, self.board.words)

    def offer(self, row: int, scores: BestScores) -> int:
        """Returns the bits that occur in the scores."""
        self.board.look(row)
        self.board.mark_mills()
        used = self.removals.score() | self.plain.used[row]
        after, words = self.after.start, self.board.words
        for point in range(self.board.size):
            milled = self.board.in_mill.row(point)
            for number in range(scores.depth):
                if not used >> number & 1:
                    continue
                plain = self.plain.bit(row, number)
                removing = self.removals.scores.best.row(number)
                for index in range(words):
                    after[index] = plain[index] ^ (plain[index] ^ removing[index]) & milled[index]
                self.lifts.carry(point, after, scores.offer(number))
            scores.take()
        return used


class Seeder:
    """Seeds waiting rows of a table, at most `most_rows` at a time. For one thread.

    A placement leads to `placed`, or with a removal to `placed_and_taken`; a slide that removes
    leads to `taken`. Each is None if there is no such table.
    """

    def __init__(
        self,
        rules: Rules,
        scale: ScoreScale,
        table: PartialTable,
        placed: ScoreTable | None,
        placed_and_taken: ScoreTable | None,
        taken: ScoreTable | None,
        most_rows: int,
    ) -> None:
        self.rules = rules
        self.scale = scale
        self.table = table
        self.board = RowBoard(rules, self.table.waiting, self.table.hand)
        self.words = self.board.words
        self.placements: Placements | None = None
        if placed is not None:
            self.placements = Placements(rules, scale, table, placed, placed_and_taken)
        self.removals = Removals(rules, scale, self.board, taken)
        self.scores = BestScores(scale, self.words)
        self.arrivals = BitRows(self.scale.depth, self.board.size * self.words)
        self.spare = BitRows(2, self.words)
        most = most_rows * self.table.waiting.width
        self.late = zeros(4 * most), zeros(4 * most)
        self.offsets, self.keys = packing.numbers(self.late[0]), packing.numbers(self.late[1])

    def seed(self, first: int, last: int) -> DueConversions:
        """Seeds the rows in range(first, last), and returns what falls due later."""
        self.due = 0
        if not bits.compiled():
            self._seed(first, last)
        else:
            with cython.nogil:
                self._seed(first, last)
        return DueConversions(first * 64 * self.words, self.late[0], self.late[1], self.due)

    def _seed(self, first: int, last: int) -> None:
        for row in range(first, last):
            self.board.look(row)
            ending = self._ending(row, 0)
            if ending == bits.FULL_BOARD:
                self.table.leave_open(row)
            elif ending == bits.ONGOING or ending == bits.BLOCKED:
                used = self._score(row)
                self._classify(row)
                if used > 0b11 or self.scale.counts_turns:
                    self._put_off(64 * self.words * (row - first))
            else:
                self.table.lost.now.add(row, self.board.sets.every)

    def _ending(self, row: int, column: int) -> int:
        """Only BLOCKED depends on the column."""
        state = bits.blank()
        state.own = self.table.waiting.opponent(row, column)
        state.opp = self.board.leader
        state.own_hand = self.table.hand
        return self.rules.board_ending(state)

    def _score(self, row: int) -> int:
        """Finds each position's best conversion, and returns the bits that occur in any."""
        self.scores.reset()
        used = 0 if self.placements is None else self.placements.offer(row, self.scores)
        if self.table.slides and self.board.open_mills:
            used |= self._offer_slides()
        for number in range(0 if self.scale.counts_turns else 2):
            early, late = self.scores.best.row(number), self.scores.best.row(number + 2)
            for index in range(self.words):
                late[index] |= early[index]
        return used

    def _offer_slides(self) -> int:
        used = self.removals.score()
        for number in range(self.scale.depth):
            if used >> number & 1:
                removing = self.removals.scores.best.row(number)
                self.board.split(removing, True, self.arrivals.row(number))
        for link in range(self.board.open_links):
            for number in range(self.scale.depth):
                if used >> number & 1:
                    self.board.step_back(link, self.arrivals.row(number), self.scores.offer(number))
            self.scores.take()
        return used

    def _classify(self, row: int) -> None:
        """Settles the positions that a conversion wins, and those that have only losing ones."""
        words, every = self.words, self.board.sets.every
        is_open, safe = self.table.open.row(row), self.table.safe.row(row)
        quiet, ended = self.spare.row(0), self.spare.row(1)
        for number in range(self.scores.depth):
            scores = self.scores.best.row(number)
            for index in range(words):
                safe[index] |= scores[index]
                is_open[index] |= every[index] ^ scores[index]
        if self.table.slides:
            self.board.find_before(every, quiet)
        for index in range(words):
            is_open[index] &= safe[index] | quiet[index]
        if self.placements is not None:
            return
        for index in range(words):
            ended[index] = lost = every[index] & ~(safe[index] | quiet[index])
            while lost:
                if self._ending(row, 64 * index + bits.lowest(lost)) == bits.ONGOING:
                    packing.drop(ended, 64 * index + bits.lowest(lost))
                lost &= lost - 1
        self.table.lost.now.add(row, ended)

    def _put_off(self, offset: int) -> None:
        """Lists the positions whose best conversion counts only from a later level."""
        depth = self.scores.depth
        for index in range(self.words):
            some = other = 0
            every = self.board.sets.every[index]
            for number in range(depth):
                word = self.scores.best.row(number)[index]
                some |= word
                every &= word
                other |= ~word if self.scale.drawn >> number & 1 else word
            late = some & other & ~every
            while late:
                column = 64 * index + bits.lowest(late)
                late &= late - 1
                score = 0
                for number in range(depth):
                    score |= packing.has(self.scores.best.row(number), column) << number
                self.offsets[self.due] = offset + column
                self.keys[self.due] = self.scale.keys[score]
                self.due += 1
