"""The rules of every variant, on bitboards.

`own` is the set of points held by the side to move, `opp` the other side's, and `hand` what the
side to move has yet to place. Moves are packed as in `bits`. A `Rules` never changes, so threads
may share one.

A *step* is a turn without its removal. Steps come in groups of up to 64, one bit each: the
placements, the flights of one piece, or a word of slides. That lets a turn be counted or drawn at
random without listing any.
"""

from array import array
from collections.abc import Iterable, Sequence

from mill_engine import bits

# How large a variant may be. The compiled engine's buffers are sized by these.
MAX_POINTS = 32
MAX_LINKS = 128  # pairs of neighbouring points
MAX_MILLS = 128
MAX_PIECES = 32
MAX_REPETITIONS = 100
MAX_QUIET = 1000  # also ends a game whose variant sets no quiet limit
MAX_MOVES = 1344  # turns in a position: (sources + hand) × targets × victims is at most 11³


class Rules:
    def __init__(
        self,
        adjacent: Sequence[int],
        mills: Sequence[tuple[int, ...]],
        *,
        mill: str,
        remove_from_mills: str,
        flying: bool,
        slide_while_placing: bool,
        full_board_draws: bool,
        repetitions: int,
        quiet_limit: int,
    ) -> None:
        self.size = len(adjacent)
        self.board = int("1" * len(adjacent), 2)
        self.mill_removes = mill == "remove"
        self.mill_wins = mill == "win"
        self.mills_shelter = remove_from_mills != "always"
        self.mills_are_safe = remove_from_mills == "never"
        self.flying = flying
        self.slide_while_placing = slide_while_placing
        self.full_board_draws = full_board_draws
        self.repetitions = repetitions
        self.quiet_limit = quiet_limit
        self.adjacent = [*adjacent] + [0] * (32 - len(adjacent))
        self._build_tables(adjacent, mills)

    def _build_tables(self, adjacent: Sequence[int], mills: Sequence[tuple[int, ...]]) -> None:
        """Fills `codes`, the packed move for each bit of a group of steps, and `tables`.

        In `codes` the flights come first, 32 to a source, then the placements, then the slides.
        `tables` has, each as a `union_table`:

        - one for neighbours;
        - one per mill layer: the low half has the points whose first partner in that layer's mill
          is in the set, the high half those whose second partner is;
        - for each word of 64 directed links: one for the links that leave the set, one for those
          that enter it, and two per closing layer for the partners in a mill that the slide could
          close.
        """
        points = range(len(adjacent))
        partners = [[[p for p in mill if p != at] for mill in mills if at in mill] for at in points]
        links = [(a, b) for a in points for b in points if adjacent[a] >> b & 1]
        closers = [[pair for pair in partners[b] if a not in pair] for a, b in links]
        starts = range(0, len(links), 64)
        self.mill_layers = max(map(len, partners))
        self.closing_layers = max(map(len, closers), default=0)
        self.words = len(starts)
        self.word_stride = 2 + 2 * self.closing_layers

        tables = union_table(links)
        for layer in range(self.mill_layers):
            tables += union_table(
                (partners[at][layer][half], at + 32 * half)
                for at in points
                for half in (0, 1)
                if layer < len(partners[at])
            )
        for start in starts:
            word = range(start, min(start + 64, len(links)))
            for end in (0, 1):
                tables += union_table((links[n][end], n - start) for n in word)
            for layer in range(self.closing_layers):
                for half in (0, 1):
                    tables += union_table(
                        (closers[n][layer][half], n - start)
                        for n in word
                        if layer < len(closers[n])
                    )
        self.store = array("Q", tables)
        self.tables = bits.words(self.store)

        steps = [(a, b) for a in range(bits.NOWHERE + 1) for b in range(32)] + links
        codes = [bits.pack(a, b, bits.NOWHERE) for a, b in steps]
        self.codes = codes + [bits.NO_MOVE] * (2 * MAX_LINKS - len(links))

    def _gather(self, table: int, points: int) -> int:
        table *= 1024
        return (
            self.tables[table + (points & 255)]
            | self.tables[table + 256 + (points >> 8 & 255)]
            | self.tables[table + 512 + (points >> 16 & 255)]
            | self.tables[table + 768 + (points >> 24)]
        )

    def neighbours(self, points: int) -> int:
        """The points that are next to any of these."""
        return self._gather(0, points)

    def completing(self, points: int) -> int:
        """The points, taken or not, that make a mill with two of these."""
        found = 0
        for layer in range(self.mill_layers):
            pairs = self._gather(1 + layer, points)
            found |= pairs & pairs >> 32
        return found

    def removable(self, points: int) -> int:
        """Which of one side's pieces may be taken. With safe mills that may be none."""
        loose = points & ~self.completing(points) if self.mills_shelter else points
        return loose if loose or self.mills_are_safe else points

    def can_take(self, opp: int) -> bool:
        """Whether closing a mill would remove one of these pieces."""
        if self.mills_are_safe:
            return self.removable(opp) != 0
        return self.mill_removes and opp != 0

    def flies(self, own: int, hand: int) -> bool:
        return self.flying and hand == 0 and bits.count(own) == 3

    def leaving(self, word: int, points: int) -> int:
        """The links of that word that start at one of these points."""
        return self._gather(1 + self.mill_layers + word * self.word_stride, points)

    def entering(self, word: int, points: int) -> int:
        """The links of that word that end at one of these points."""
        return self._gather(2 + self.mill_layers + word * self.word_stride, points)

    def slides(self, word: int, own: int, empty: int) -> int:
        """The links of that word that lead from a piece to an empty point."""
        return self.leaving(word, own) & self.entering(word, empty)

    def closing_slides(self, word: int, own: int) -> int:
        """The links of that word along which a slide would close a mill."""
        table = 1 + self.mill_layers + word * self.word_stride
        found = 0
        for _ in range(self.closing_layers):
            table += 2
            found |= self._gather(table, own) & self._gather(table + 1, own)
        return found

    def mill_points(self, own: int, opp: int, hand: int) -> int:
        """The points on which that side, if it were to move, could close a mill."""
        open_points = self.completing(own) & self.board & ~(own | opp)
        if hand or not open_points or self.flies(own, hand):
            return open_points
        found = 0
        for word in range(self.words):
            links = self.slides(word, own, open_points) & self.closing_slides(word, own)
            while links:
                move = self.codes[32 * bits.NOWHERE + 32 + 64 * word + bits.lowest(links)]
                found |= bits.bit(bits.target(move))
                links &= links - 1
        return found

    def _survey(
        self, own: int, opp: int, hand: int, steps: list[int], closing: list[int], first: list[int]
    ) -> int:
        """Fills in each group's steps, those of them that remove, and its first index in `codes`.

        Returns the number of groups.
        """
        empty = self.board & ~(own | opp)
        takes = self.can_take(opp)
        groups = 0
        if hand:
            steps[0] = empty
            closing[0] = empty & self.completing(own) if takes else 0
            first[0] = 32 * bits.NOWHERE
            if not self.slide_while_placing:
                return 1
            groups = 1
        elif self.flies(own, hand):
            rest = own
            while rest:
                source = bits.lowest(rest)
                rest &= rest - 1
                steps[groups] = empty
                closing[groups] = empty & self.completing(own ^ bits.bit(source)) if takes else 0
                first[groups] = 32 * source
                groups += 1
            return groups
        for word in range(self.words):
            steps[groups] = self.slides(word, own, empty)
            closing[groups] = steps[groups] & self.closing_slides(word, own) if takes else 0
            first[groups] = 32 * bits.NOWHERE + 32 + 64 * word
            groups += 1
        return groups

    def generate(self, own: int, opp: int, hand: int, moves: list[int], at: int) -> int:
        """Writes the turns of an unfinished game to `moves` from index `at`; returns the end.

        Placements come first, then slides or flights, by source, target and removed point.
        """
        steps = [0, 0, 0, 0, 0]
        closing = [0, 0, 0, 0, 0]
        first = [0, 0, 0, 0, 0]
        groups = self._survey(own, opp, hand, steps, closing, first)
        for group in range(groups):
            rest = steps[group]
            removable = self.removable(opp) if closing[group] else 0
            while rest:
                index = bits.lowest(rest)
                rest &= rest - 1
                move = self.codes[first[group] + index]
                if closing[group] >> index & 1:
                    victims = removable
                    while victims:
                        moves[at] = bits.removing(move, bits.lowest(victims))
                        victims &= victims - 1
                        at += 1
                else:
                    moves[at] = move
                    at += 1
        return at

    def count_moves(self, own: int, opp: int, hand: int) -> int:
        """How many turns `generate` would write."""
        steps = [0, 0, 0, 0, 0]
        closing = [0, 0, 0, 0, 0]
        first = [0, 0, 0, 0, 0]
        groups = self._survey(own, opp, hand, steps, closing, first)
        total = 0
        mills = 0
        for group in range(groups):
            total += bits.count(steps[group])
            mills += bits.count(closing[group])
        if mills:
            total += mills * (bits.count(self.removable(opp)) - 1)
        return total

    def pick(self, own: int, opp: int, hand: int, draw: int) -> int:
        """One turn of an unfinished game, uniform over whole turns for a random 64-bit `draw`."""
        steps = [0, 0, 0, 0, 0]
        closing = [0, 0, 0, 0, 0]
        first = [0, 0, 0, 0, 0]
        groups = self._survey(own, opp, hand, steps, closing, first)
        plain = 0
        mills = 0
        for group in range(groups):
            steps[group] ^= closing[group]
            plain += bits.count(steps[group])
            mills += bits.count(closing[group])
        victims = self.removable(opp)
        choices = bits.count(victims)
        n = bits.below(draw, plain + mills * choices)
        if n < plain:
            return self._nth_step(steps, first, n)
        n -= plain
        move = self._nth_step(closing, first, n // choices)
        return bits.removing(move, bits.nth(victims, n % choices))

    def _nth_step(self, steps: list[int], first: list[int], n: int) -> int:
        group = 0
        while n >= bits.count(steps[group]):
            n -= bits.count(steps[group])
            group += 1
        return self.codes[first[group] + bits.nth(steps[group], n)]

    def is_legal(self, own: int, opp: int, hand: int, move: int) -> bool:
        """Whether `generate` would write this move."""
        source = bits.source(move)
        target = bits.bit(bits.target(move))
        removed = bits.bit(bits.removed(move))
        if not target & self.board & ~(own | opp):
            return False
        if source == bits.NOWHERE:
            if hand == 0:
                return False
        elif (
            not own & bits.bit(source)
            or (hand != 0 and not self.slide_while_placing)
            or not (self.adjacent[source] & target or self.flies(own, hand))
        ):
            return False
        rest = own & ~bits.bit(source)
        if self.can_take(opp) and self.completing(rest) & target:
            return self.removable(opp) & removed != 0
        return removed == 0

    def board_ending(self, own: int, opp: int, hand: int) -> int:
        """How the game stands by the board alone, as one of the codes in `bits`."""
        if self.mill_removes:
            if bits.count(own) + hand < 3:
                return bits.TWO_PIECES
        elif self.mill_wins and opp & self.completing(opp):
            return bits.MILL
        empty = self.board & ~(own | opp)
        if not empty:
            return bits.FULL_BOARD if self.full_board_draws else bits.BLOCKED
        if hand or self.neighbours(own) & empty or self.flies(own, hand):
            return bits.ONGOING
        return bits.BLOCKED

    def ending(self, own: int, opp: int, hand: int, quiet: int, seen: int) -> int:
        """How the game stands after `quiet` quiet turns, at the position's `seen`th occurrence."""
        ending = self.board_ending(own, opp, hand)
        if ending != bits.ONGOING:
            return ending
        if self.repetitions and seen >= self.repetitions:
            return bits.REPETITION
        return bits.QUIET_LIMIT if quiet >= self.quiet_limit else bits.ONGOING

    def ending_at(self, own: int, opp: int, hand: int, quiet: int) -> int:
        """`ending` for a position with no history, and for a caller in Python."""
        return self.ending(own, opp, hand, quiet, 1)


def union_table(entries: Iterable[tuple[int, int]]) -> list[int]:
    """Maps a set of points to a word in which, for each (point, index), that point sets that bit.

    It has 256 entries for each of the set's four bytes, so that a look-up is four loads whatever
    the board's shape.
    """
    words = [0] * 32
    for point, index in entries:
        words[point] |= 1 << index
    table = []
    for first in (0, 8, 16, 24):
        part = [0]
        for word in words[first : first + 8]:
            part += [entry | word for entry in part]
        table += part
    return table


def is_compiled() -> bool:
    """Whether the engine was compiled when it was installed."""
    return bits.compiled()


def describe_engine() -> str:
    if is_compiled():
        return "compiled engine"
    return (
        "the engine is not compiled: it plays the same games about 100 times slower; "
        "install a C compiler, then install mill-arena again"
    )
