"""The first pass over a table: what the board and the conversions say of each position.

A *conversion* is a turn that leaves a table for good: a placement or a removal. Its scores are
those of `packing`. They are worked out once for a whole waiting row, by where the mover's pieces
stand afterwards, so that a turn is then one look-up however many pieces it may take.

The row then goes through a few plain loops. Most have no branch, since no predictor could foresee
it, and the compiler turns them into vector instructions.
"""

from mill_engine import bits
from mill_engine.rules import Rules
from mill_engine.solving import packing
from mill_engine.solving.index import Planes, TableLayout, zeros
from mill_engine.solving.retrograde import DueConversions, PartialTable, RowBoard

if bits.compiled():  # the compiler takes this import away; nothing needs Cython at run time
    import cython  # type: ignore[import-untyped, unused-ignore]


class Conversions:
    """The scores of the turns after which the position would lie in `layout`, but for a removal.

    `scores[2 * column]` is that of a turn which removes nothing, read from `plain` if that is
    given. `scores[2 * column + 1]` is that of the best removal, read from `taken`; with None for
    it, a removal ends the game. A table that has its levels loaded is read by them. In any other a
    result is known from level 1, or from level `late` if it is spoiled. For one thread.
    """

    def __init__(
        self,
        rules: Rules,
        layout: TableLayout,
        plain: Planes | None,
        taken: Planes | None,
        late: int,
    ) -> None:
        self.rules = rules
        self.layout = layout
        self.plain = plain
        self.taken = taken
        self.late = late
        width = self.layout.width
        self.kept = zeros(4 * width).cast("H"), zeros(4 * width + 4), zeros(4 * width + 4)
        self.scores = bits.shorts(self.kept[0])
        self.closed = packing.numbers(self.kept[1])
        self.hopeful = packing.numbers(self.kept[2])
        self.by_value = [packing.DRAWN, packing.WIN_AT_ONCE, packing.LOSS_AT_ONCE]

    def prepare(self, row: int, board: RowBoard) -> int:
        """Scores the row that `board` looks at. Returns how many columns it lists in `closed`."""
        if self.plain is not None:
            self._read_row(self.plain, row * self.layout.stride)
        total = hopeful = self._list_mills(board)
        victims = self.rules.removable(board.leader)
        while victims and hopeful and self.taken is not None:
            victim = bits.bit(bits.lowest(victims))
            victims ^= victim
            hopeful = self._remove(self.taken, board.leader, victim, hopeful)
        return total

    def _read_row(self, plain: Planes, start: int) -> None:
        scores = self.scores
        for column in range(self.layout.width):
            scores[2 * column] = self._score(plain, start + column)

    def _score(self, planes: Planes, slot: int) -> int:
        value = packing.pair_at(planes.values, slot)
        if value == packing.SPOILED:
            value = packing.pair_at(planes.spoiled, slot)
            level = self.late
        elif planes.has_low and value:
            level = planes.low[slot] + (256 * planes.high[slot] if planes.has_high else 0)
        else:
            return self.by_value[value]
        return level if value == packing.WIN else packing.WIN_AT_ONCE + 1 - level

    def _list_mills(self, board: RowBoard) -> int:
        """Lists in `closed` and `hopeful` the columns that hold a mill, and returns how many."""
        if board.open_mills == 0:
            return 0
        sets, closed, hopeful = self.layout.columns.sets, self.closed, self.hopeful
        for column in range(self.layout.width):
            hopeful[column] = 0
        for index in range(board.open_mills):
            mill = board.mills[index]
            for column in range(self.layout.width):
                hopeful[column] |= sets[column] & mill == mill
        total = 0
        for column in range(self.layout.width):
            closed[total] = column
            total += hopeful[column]
        for index in range(total):
            hopeful[index] = closed[index]
            self.scores[2 * closed[index] + 1] = packing.WIN_AT_ONCE if self.taken is None else 0
        return total

    def _remove(self, taken: Planes, opp: int, victim: int, total: int) -> int:
        """Tries one removal for the hopeful columns, and keeps those that could still do better."""
        instructions = self.layout.indexer.instructions
        images = self.layout.indexer.images
        sets = self.layout.columns.sets
        ranks = taken.layout.columns.ranks
        found = taken.layout.classes.found[
            packing.rank(taken.layout.classes.every.ranks, opp ^ victim)
        ]
        leader = taken.layout.classes.leaders[found >> 8]
        start = (found >> 8) * taken.layout.stride
        scores = self.scores
        hopeful = self.hopeful
        for index in range(total):
            column = hopeful[index]
            own = packing.spread(sets[column], opp, instructions)
            own = packing.squeeze(packing.image(images, found & 255, own), leader, instructions)
            score = self._score(taken, start + packing.rank(ranks, own))
            scores[2 * column + 1] = max(score, scores[2 * column + 1])
        left = 0
        for index in range(total):  # in the loop above, this would make each step wait for the last
            column = hopeful[left] = hopeful[index]
            left += scores[2 * column + 1] != packing.WIN_AT_ONCE
        return left


class Seeder:
    """Seeds waiting rows of a table, at most `most_rows` at a time. For one thread.

    `placing` scores the placements and `sliding` the slides that remove; None if there are none.
    A lost game goes to level 1, and a position that its conversions settle at once to level 2.
    """

    def __init__(
        self,
        rules: Rules,
        table: PartialTable,
        placing: Conversions | None,
        sliding: Conversions | None,
        most_rows: int,
    ) -> None:
        self.rules = rules
        self.table = table
        self.placing = placing
        self.sliding = sliding
        self.columns = self.table.waiting.columns
        self.board = RowBoard(rules, self.table.waiting, self.table.hand)
        self.width = self.columns.total
        self.kept: list[object] = []
        self.won, self.lost = self._column_list(), self._column_list()
        self.others, self.closers = self._column_list(), self._column_list()
        self.best = bits.shorts(self._keep(zeros(2 * self.width).cast("H")))
        self.quiet = bits.octets(self._keep(zeros(self.width)))
        self.kinds = bits.octets(self._keep(zeros(self.width)))
        self.late = zeros(4 * most_rows * self.width), zeros(4 * most_rows * self.width)
        self.offsets, self.keys = packing.numbers(self.late[0]), packing.numbers(self.late[1])
        if self.table.slides:
            self.holds = bits.octets(self._keep(self.columns.by_point()))
        if self.placing is not None:
            larger = self.columns.extensions(self.placing.layout.columns)
            self.extensions = packing.numbers(self._keep(larger))

    def _keep(self, view: memoryview) -> memoryview:
        self.kept.append(view)
        return view

    def _column_list(self) -> memoryview:
        return packing.numbers(self._keep(zeros(4 * self.width + 4)))

    def seed(self, first: int, last: int) -> DueConversions:
        """Seeds the rows in range(first, last), and returns what falls due later."""
        self.due = 0
        if not bits.compiled():
            self._seed(first, last)
        else:
            with cython.nogil:
                self._seed(first, last)
        return DueConversions(
            first * self.table.waiting.stride, self.late[0], self.late[1], self.due
        )

    def _seed(self, first: int, last: int) -> None:
        """Finds each position's `best` conversion and its number of `quiet` turns, and acts."""
        best = self.best
        for row in range(first, last):
            self.board.look(row)
            if self.placing is None:
                for column in range(self.width):
                    best[column] = 0
            else:
                self.placing.prepare(row, self.board)
                self._place(self.placing)
            if self.table.slides:
                self._count_steps()
            if self.sliding is not None:
                self._slide(self.sliding, self.sliding.prepare(row, self.board))
            if self.rules.mill_wins or self.table.pieces < 3:
                self._stop_finished(row)
            self._classify(row)
            self._act(row, (row - first) * self.table.waiting.stride)

    def _place(self, placing: Conversions) -> None:
        sets, closers, best = self.columns.sets, self.closers, self.best
        for column in range(self.width):
            closers[column] = 0
        for index in range(self.board.open_mills):
            mill = self.board.mills[index]
            for column in range(self.width):
                lacking = mill & ~sets[column]
                closers[column] |= 0 if lacking & (lacking - 1) else lacking
        scores, extensions = placing.scores, self.extensions
        instructions = self.board.instructions
        empty = self.columns.size - self.columns.count
        for column in range(self.width):
            removes = packing.squeeze(closers[column], sets[column], instructions)
            top = 0
            for index in range(column * empty, (column + 1) * empty):
                after = extensions[index]
                score = scores[2 * after + (removes & 1)]
                top = max(top, score)
                removes >>= 1
            best[column] = top

    def _count_steps(self) -> None:
        """A link gives a step to the columns that hold exactly one of its ends."""
        quiet, holds = self.quiet, self.holds
        flights = 3 * (self.columns.size - 3) if self.board.flies else 0
        for column in range(self.width):
            quiet[column] = flights
        for link in range(0 if self.board.flies else self.board.links):
            move = self.rules.codes[32 * bits.NOWHERE + 32 + link]
            ends = self.board.ends[link]
            if ends and bits.source(move) < bits.target(move):
                one = self.width * bits.lowest(ends)
                other = self.width * bits.lowest(ends & (ends - 1))
                for column in range(self.width):
                    quiet[column] += holds[one + column] ^ holds[other + column]

    def _slide(self, sliding: Conversions, total: int) -> None:
        """Takes the steps that remove, by working back from the `total` columns with a mill."""
        if not bits.compiled():
            before = [0] * 128
        quiet, best = self.quiet, self.best
        for index in range(total):
            column = sliding.closed[index]
            score = sliding.scores[2 * column + 1]
            for at in range(self.board.undo(column, True, before, 0)):
                column = before[at]
                quiet[column] -= 1
                best[column] = max(score, best[column])

    def _stop_finished(self, row: int) -> None:
        for column in range(self.width):
            if self._ending(row, column) != bits.ONGOING:
                self.best[column] = 0
                self.quiet[column] = 0

    def _ending(self, row: int, column: int) -> int:
        state = bits.blank()
        state.own = self.table.waiting.opponent(row, column)
        state.opp = self.board.leader
        state.own_hand = self.table.hand
        return self.rules.board_ending(state)

    def _classify(self, row: int) -> None:
        """A kind is WIN or LOSS if that is settled, 4 if it needs a closer look, and else 0."""
        best, quiet, kinds = self.best, self.quiet, self.kinds
        for column in range(self.width):
            score = best[column]
            wins = score == packing.WIN_AT_ONCE
            undecided = (score > packing.LOSS_AT_ONCE) - wins
            stuck = quiet[column] == 0
            loses = stuck & (score == packing.LOSS_AT_ONCE)
            other = stuck & (score == 0) | undecided - (score == packing.DRAWN)
            kinds[column] = packing.WIN * wins + packing.LOSS * loses + 4 * other
        counts = self.table.counts
        start = row * self.table.waiting.stride
        for column in range(self.width if self.table.slides else 0):
            turns = quiet[column] + (best[column] > packing.LOSS_AT_ONCE)
            counts[start + column] = 0 if best[column] == packing.WIN_AT_ONCE else turns

    def _act(self, row: int, offset: int) -> None:
        kinds, won, lost, others = self.kinds, self.won, self.lost, self.others
        wins = losses = rest = ended = 0
        for column in range(self.width):
            kind = kinds[column]
            won[wins] = lost[losses] = others[rest] = column
            losses += kind & packing.LOSS
            wins += kind >> 1 & 1
            rest += kind >> 2
        self.table.next.add(row, won, wins, packing.WIN)
        self.table.next.add(row, lost, losses, packing.LOSS)
        for index in range(rest):
            column = others[index]
            if self.best[column]:
                self._put_off(offset + column, self.best[column])
            elif self._ending(row, column) != bits.FULL_BOARD:
                lost[ended] = column
                ended += 1
        self.table.now.add(row, lost, ended, packing.LOSS)

    def _put_off(self, offset: int, score: int) -> None:
        wins = score > packing.DRAWN
        self.offsets[self.due] = offset
        self.keys[self.due] = 2 * (packing.WIN_AT_ONCE + 1 - score if wins else score) + wins
        self.due += 1
