"""The rules of every variant, on bitboards.

A position is a `bits.State`, and moves are packed as in `bits`. A `Rules` never changes, so threads
may share one.

A *step* is a turn without its removal. Steps come in groups of up to 64, one bit each: the
placements, the flights of one piece, or a word of slides. That lets a turn be counted or drawn at
random without listing any. A rule that forbids some steps is one case in `limit_on`, and a rule
that remembers something has a word in the state's memory, which `_remember` keeps.
"""

from array import array
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from mill_engine import bits
from mill_engine.notation import FrozenState

if TYPE_CHECKING:
    from mill_engine.variant import PackedVariant

# How large a variant may be. The compiled engine's buffers are sized by these.
MAX_POINTS = 32
MAX_LINKS = 128  # pairs of neighbouring points
MAX_MILLS = 128
MAX_ONE_TIME_MILLS = 32
MAX_PIECES = 32
MAX_REPETITIONS = 100
MAX_QUIET = 1000  # also ends a game whose variant sets no quiet limit
MAX_MOVES = 1344  # turns in a position: (sources + hand) × targets × victims is at most 11³


class Rules:
    def __init__(self, packed: "PackedVariant") -> None:
        variant, held = packed.variant, packed.set_of
        self.instructions = bits.has_instructions()
        self.size = len(variant.points)
        self.board = held(variant.points)
        self.mill_removes = variant.mill == "remove"
        self.mill_wins = variant.mill == "win"
        self.mills_shelter = variant.remove_from_mills != "always"
        self.mills_are_safe = variant.remove_from_mills == "never"
        self.flying = variant.flying
        self.slide_while_placing = variant.slide_while_placing
        self.full_board_draws = variant.full_board_draws
        self.repetitions = variant.repetitions
        self.quiet_limit = variant.quiet_limit or MAX_QUIET
        self.endgame_limit = min(variant.endgame_quiet_limit or MAX_QUIET, self.quiet_limit)
        self.marks = variant.marks
        self.one_time_mills = variant.one_time_mills
        self.bar_mill_return = variant.bar_mill_return
        self.beside_only = held(variant.enter_beside_opponent)
        self.homes = [held(home) for home in variant.homes or ((), ())]
        barred = {bits.step(packed.codec.code(turn)) for turn in variant.barred_first_turns}
        self.barred_first = [step in barred for step in range(4096)]
        self.limited = bool(variant.homes or self.beside_only)
        self.remembers = bool(self.marks or self.one_time_mills or self.bar_mill_return or barred)

        adjacent = [held(variant.neighbours[point]) for point in variant.points]
        self.adjacent = adjacent + [0] * (32 - len(adjacent))
        self.total_mills = len(packed.mills)
        self.mills = [*packed.mills] + [0] * (MAX_MILLS - self.total_mills)
        index = variant.points.index
        self._build_tables(adjacent, [tuple(map(index, mill)) for mill in variant.mills])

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

    def completing_unspent(self, points: int, spent: int) -> int:
        """`completing`, for the mills that are not `spent`."""
        if not spent:
            return self.completing(points)
        found = 0
        for index in range(self.total_mills):
            lacking = self.mills[index] & ~points
            if not (spent >> index & 1 or lacking & (lacking - 1)):
                found |= lacking or self.mills[index]
        return found

    def _closed_mills(self, own: int, move: int) -> int:
        """A bit for each mill that the move closes, where mills work only once."""
        own = bits.own_after(own, move)
        found = 0
        for index in range(self.total_mills):
            if self.mills[index] >> bits.target(move) & 1 and not self.mills[index] & ~own:
                found |= bits.bit(index)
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

    def threats(self, state: bits.State) -> int:
        """The points on which the side that waits, were it to move, might close a mill."""
        own = state.opp
        spent = state.memory[bits.SPENT + 1 - state.side]
        open_points = self.completing_unspent(own, spent) & bits.empty(state, self.board)
        if state.opp_hand or not open_points or self.flies(own, state.opp_hand):
            return open_points
        found = 0
        for word in range(self.words):
            links = self.slides(word, own, open_points) & self.closing_slides(word, own)
            while links:
                move = self.codes[32 * bits.NOWHERE + 32 + 64 * word + bits.lowest(links)]
                found |= bits.bit(bits.target(move))
                links &= links - 1
        return found

    def limit_on(self, state: bits.State, move: int) -> int:
        """Which limit forbids a step that the board allows, as one of the codes in `bits`."""
        if state.memory[bits.FIRST] and self.barred_first[bits.step(move)]:
            return bits.FIRST_TURN
        source = bits.bit(bits.source(move))
        target = bits.bit(bits.target(move))
        if not source:
            return bits.FREE
        if target & self.homes[state.side] and not source & self.homes[state.side]:
            return bits.INTO_HOME
        if source & self.homes[1 - state.side] and not target & self.homes[1 - state.side]:
            return bits.OUT_OF_HOME
        if target & self.beside_only and not self.neighbours(source) & state.opp:
            return bits.NOT_BESIDE
        last = state.memory[bits.LAST + state.side]
        if (
            bits.source(last) == bits.target(move)
            and bits.target(last) == bits.source(move)
            and self.completing(state.own) & source
            and self.completing(state.own ^ source) & target
        ):
            return bits.MILL_RETURN
        return bits.FREE

    def _is_limited(self, state: bits.State) -> bool:
        """Whether `limit_on` may forbid anything here."""
        return self.limited or bits.is_fleeting(state)

    def _survey(
        self, state: bits.State, steps: list[int], closing: list[int], first: list[int]
    ) -> int:
        """Fills in each group's steps, those of them that remove, and its first index in `codes`.

        Returns the number of groups.
        """
        groups = self._survey_board(state, steps, closing, first)
        if self.limited or self.remembers:
            self._strike_out(state, groups, steps, closing, first)
        return groups

    def _strike_out(
        self, state: bits.State, groups: int, steps: list[int], closing: list[int], first: list[int]
    ) -> None:
        """Takes away the steps that a limit forbids, and the removals of mills that are spent."""
        spent = state.memory[bits.SPENT + state.side]
        for group in range(groups):
            rest = steps[group] if self._is_limited(state) else closing[group] if spent else 0
            while rest:
                step = rest & ~(rest - 1)
                rest ^= step
                move = self.codes[first[group] + bits.lowest(step)]
                if self.limit_on(state, move) != bits.FREE:
                    steps[group] ^= step
                    closing[group] &= ~step
                elif spent and not self._closed_mills(state.own, move) & ~spent:
                    closing[group] &= ~step

    def _survey_board(
        self, state: bits.State, steps: list[int], closing: list[int], first: list[int]
    ) -> int:
        own, opp, hand = state.own, state.opp, state.own_hand
        empty = bits.empty(state, self.board)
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

    def generate(self, state: bits.State, moves: list[int], at: int) -> int:
        """Writes the turns of an unfinished game to `moves` from index `at`; returns the end.

        Placements come first, then slides or flights, by source, target and removed point.
        """
        steps = [0, 0, 0, 0, 0]
        closing = [0, 0, 0, 0, 0]
        first = [0, 0, 0, 0, 0]
        groups = self._survey(state, steps, closing, first)
        for group in range(groups):
            rest = steps[group]
            removable = self.removable(state.opp) if closing[group] else 0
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

    def count_moves(self, state: bits.State) -> int:
        """How many turns `generate` would write."""
        steps = [0, 0, 0, 0, 0]
        closing = [0, 0, 0, 0, 0]
        first = [0, 0, 0, 0, 0]
        groups = self._survey(state, steps, closing, first)
        total = 0
        mills = 0
        for group in range(groups):
            total += bits.count(steps[group])
            mills += bits.count(closing[group])
        if mills:
            total += mills * (bits.count(self.removable(state.opp)) - 1)
        return total

    def pick(self, state: bits.State, draw: int) -> int:
        """A turn, uniform over whole turns for a random 64-bit `draw`; NO_MOVE if there is none."""
        steps = [0, 0, 0, 0, 0]
        closing = [0, 0, 0, 0, 0]
        first = [0, 0, 0, 0, 0]
        groups = self._survey(state, steps, closing, first)
        plain = 0
        mills = 0
        for group in range(groups):
            steps[group] ^= closing[group]
            plain += bits.count(steps[group])
            mills += bits.count(closing[group])
        victims = self.removable(state.opp) if mills else 0
        choices = bits.count(victims)
        n = bits.below(draw, plain + mills * choices)
        if n < plain:
            return self._nth_step(groups, steps, first, n)
        if not mills:
            return bits.NO_MOVE
        n -= plain
        move = self._nth_step(groups, closing, first, n // choices)
        return bits.removing(move, bits.nth(victims, n % choices, self.instructions))

    def _nth_step(self, groups: int, steps: list[int], first: list[int], n: int) -> int:
        group = 0
        for _ in range(groups - 1):  # with no branch, since none could be foreseen
            size = bits.count(steps[group])
            past = n >= size
            n -= size * past
            group += past
        return self.codes[first[group] + bits.nth(steps[group], n, self.instructions)]

    def play_random(self, state: bits.State, draw: int) -> bool:
        """Applies the turn that `pick` gives, and returns whether there was one."""
        move = self.pick(state, draw)
        if move != bits.NO_MOVE:
            self.apply(state, move, state)
        return move != bits.NO_MOVE

    def is_legal(self, state: bits.State, move: int) -> bool:
        """Whether `generate` would write this move."""
        own, hand = state.own, state.own_hand
        source = bits.source(move)
        target = bits.bit(bits.target(move))
        removed = bits.bit(bits.removed(move))
        if not target & bits.empty(state, self.board):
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
        if self._is_limited(state) and self.limit_on(state, move) != bits.FREE:
            return False
        spent = state.memory[bits.SPENT + state.side]
        rest = own & ~bits.bit(source)
        if self.can_take(state.opp) and self.completing_unspent(rest, spent) & target:
            return self.removable(state.opp) & removed != 0
        return removed == 0

    def apply(self, state: bits.State, move: int, after: bits.State) -> None:
        """Writes the state after a legal move over `after`, which may be `state` itself."""
        if self.remembers:
            self._remember(state, move, after)
        moved = bits.own_after(state.own, move)
        hand = bits.hand_after(state.own_hand, move)
        after.own = bits.opp_after(state.opp, move)
        after.opp = moved
        after.own_hand = state.opp_hand
        after.opp_hand = hand
        after.side = 1 - state.side
        after.quiet = state.quiet + 1 if bits.is_quiet(move) else 0

    def _remember(self, state: bits.State, move: int, after: bits.State) -> None:
        removed = bits.bit(bits.removed(move))
        for word in range(bits.MEMORY):
            after.memory[word] = state.memory[word]
        after.memory[bits.FIRST] = 0
        if self.marks:
            placing = bits.hand_after(state.own_hand, move) + state.opp_hand
            after.memory[bits.MARKED] = state.memory[bits.MARKED] | removed if placing else 0
        if self.one_time_mills and removed:
            after.memory[bits.SPENT + state.side] |= self._closed_mills(state.own, move)
        if self.bar_mill_return:
            took = removed != 0 and bits.source(move) != bits.NOWHERE
            after.memory[bits.LAST + state.side] = bits.step(move) if took else 0

    def _has_lost(self, state: bits.State) -> bool:
        """Whether the side to move has lost to mills."""
        if self.mill_removes:
            return bits.count(state.own) + state.own_hand < 3
        return self.mill_wins and state.opp & self.completing(state.opp) != 0

    def board_ending(self, state: bits.State) -> int:
        """How the game stands without the draw rules, as one of the codes in `bits`."""
        own, hand = state.own, state.own_hand
        if self._has_lost(state):
            return bits.TWO_PIECES if self.mill_removes else bits.MILL
        empty = bits.empty(state, self.board)
        if not empty:
            return bits.FULL_BOARD if self.full_board_draws else bits.BLOCKED
        if self._is_limited(state):
            return bits.ONGOING if self.count_moves(state) else bits.BLOCKED
        if hand or self.neighbours(own) & empty or self.flies(own, hand):
            return bits.ONGOING
        return bits.BLOCKED

    def quiet_left(self, state: bits.State) -> int:
        """The quiet turns that may still be played. The last of them draws the game."""
        if self.endgame_limit < self.quiet_limit and (
            bits.count(state.own) + state.own_hand <= 3
            or bits.count(state.opp) + state.opp_hand <= 3
        ):
            return self.endgame_limit - state.quiet
        return self.quiet_limit - state.quiet

    def ending(self, state: bits.State, seen: int) -> int:
        """How the game stands at the position's `seen`th occurrence."""
        ending = self.board_ending(state)
        if ending != bits.ONGOING:
            return ending
        return self._draw_by_rule(state, seen)

    def _draw_by_rule(self, state: bits.State, seen: int) -> int:
        if self.repetitions and seen >= self.repetitions:
            return bits.REPETITION
        return bits.QUIET_LIMIT if self.quiet_left(state) <= 0 else bits.ONGOING

    def is_cut_off(self, state: bits.State, seen: int) -> bool:
        """Whether the game is over even if there is a step to make. It is quicker than `ending`."""
        return self._has_lost(state) or self._draw_by_rule(state, seen) != bits.ONGOING

    def ending_at(self, frozen: FrozenState) -> int:
        """`ending` for a position with no history, and for a caller in Python."""
        state = bits.blank()
        self.thaw(frozen, state)
        return self.ending(state, 1)

    def quiet_limit_at(self, frozen: FrozenState) -> int:
        """The quiet limit that is in force there, likewise."""
        state = bits.blank()
        self.thaw(frozen, state)
        return state.quiet + self.quiet_left(state)

    def memory_key(self, state: bits.State) -> int:
        """A hash of what bears on the legal turns besides the pieces and hands; 0 if nothing."""
        if not (self.remembers or self.limited):
            return 0
        key = state.side
        for word in range(bits.MEMORY):
            key = bits.stream(key, state.memory[word])
        return key

    def freeze(self, state: bits.State) -> FrozenState:
        memory = []
        for word in range(bits.MEMORY if self.remembers else 0):
            memory.append(state.memory[word])
        return FrozenState(
            state.own, state.opp, state.own_hand, state.opp_hand, state.side, state.quiet,
            tuple(memory) if any(memory) else (),
        )  # fmt: skip

    def thaw(self, frozen: FrozenState, state: bits.State) -> None:
        """The inverse of `freeze`, into a blank state."""
        state.own, state.opp, state.own_hand, state.opp_hand, state.side, state.quiet = frozen[:6]
        for word, value in enumerate(frozen.memory):
            state.memory[word] = value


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
