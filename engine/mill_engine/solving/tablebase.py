"""Looks positions up in finished tables, which are read a block at a time, and counts them.

A position's *code* is 0 for a draw, and otherwise 1 + the turns to the end under best play. The
side to move at the end has lost, so an odd code is a loss for the side to move and an even one a
win. A table that does not count those turns gives a code above `packing.UNTIMED`.

Its *stretch* is the turns up to and including the next placement, removal or end of the game,
when the winner hurries there and the loser delays it.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from mill_common.errors import InputError
from mill_engine import bits
from mill_engine.position import Position
from mill_engine.rules import Rules
from mill_engine.solving import packing
from mill_engine.solving.index import Indexer, TableLayout, indexer_for, zeros
from mill_engine.symmetry import start_symmetries
from mill_engine.variant import Variant, packed

if TYPE_CHECKING:  # a search imports this module, and plans nothing
    from mill_engine.solving.plan import Material

_BLOCK_BITS = 14
BLOCK = 1 << _BLOCK_BITS  # bytes of a plane
_MOST_BLOCKS = 8192  # that a process keeps unpacked
_unpacked: deque[tuple[dict[int, memoryview], int]] = deque()

# Like `map`, but it may use several threads.
ParallelMap = Callable[[Callable[[range], list[bytes]], Iterable[range]], Iterable[list[bytes]]]


class DamagedTableError(InputError):
    """A table's file that fails its checks, or was deleted while in use. No other error is one."""

    def __init__(self, path: Path, problem: str = "is damaged") -> None:
        super().__init__(f'{path} {problem}; "arena solve" builds it again')
        self.path = path


class TableFigures(NamedTuple):
    """Of every placement of a table's pieces, with no symmetry, for the side to move."""

    wins: int
    draws: int
    losses: int
    spoiled: int  # of the wins and losses
    longest: int  # the highest level, less 1


class Entry(NamedTuple):
    """What a `Tablebase` has for a position, draw rules aside."""

    value: int
    code: int
    stretch: int


class StoredTable(Protocol):
    @property
    def names(self) -> Collection[str]:
        """The planes that it has."""

    @property
    def figures(self) -> TableFigures: ...

    @property
    def omits_wins(self) -> bool:
        """Whether a block of levels has only those of its slots that are LOSS or SPOILED.

        A win that is longer than `short_stretch` is then stored as SPOILED: see LONG_WIN.
        """

    def block(self, name: str, number: int) -> memoryview:
        """BLOCK bytes of a plane, or fewer at its end."""

    def load(self, name: str, into: memoryview, parallel_map: ParallelMap) -> None:
        """Fills a buffer with a whole plane."""


class TableReader:
    """Reads entries of one stored table. Threads may share it."""

    def __init__(self, stored: StoredTable) -> None:
        self.stored = stored
        self.has_low = "low" in stored.names
        self.has_high = "high" in stored.names
        self.omits_wins = stored.omits_wins
        self.values: dict[int, memoryview] = {}
        self.spoiled: dict[int, memoryview] = {}
        self.low: dict[int, memoryview] = {}
        self.high: dict[int, memoryview] = {}

    def stored_entry(self, slot: int) -> int:
        block = self._block("values", self.values, slot >> _BLOCK_BITS + 2)
        return packing.pair_at(packing.words(block), slot & (4 << _BLOCK_BITS) - 1)

    def entry(self, slot: int) -> int:
        """0 for a draw, LOSS, WIN or SPOILED."""
        entry = self.stored_entry(slot)
        is_long = entry == packing.SPOILED and self._behind(slot) == packing.LONG_WIN
        return packing.WIN if is_long else entry

    def value(self, slot: int) -> int:
        """The entry with no regard to the quiet limit."""
        entry = self.entry(slot)
        return self._behind(slot) if entry == packing.SPOILED else entry

    def _behind(self, slot: int) -> int:
        block = self._block("spoiled", self.spoiled, slot >> _BLOCK_BITS + 2)
        return packing.pair_at(packing.words(block), slot & (4 << _BLOCK_BITS) - 1)

    def level(self, slot: int) -> int:
        offset = self._levels_before(slot) if self.omits_wins else slot & (1 << _BLOCK_BITS) - 1
        block = self._block("low", self.low, slot >> _BLOCK_BITS)
        level = bits.octets(block)[offset]
        if self.has_high:
            block = self._block("high", self.high, slot >> _BLOCK_BITS)
            level += 256 * bits.octets(block)[offset]
        return level

    def _levels_before(self, slot: int) -> int:
        block = self._block("values", self.values, slot >> _BLOCK_BITS + 2)
        words, within = packing.words(block), slot & (4 << _BLOCK_BITS) - 1
        total = bits.count(words[within >> 5] & packing.LOWER_BITS & packing.bit(2 * within) - 1)
        for index in range(within >> _BLOCK_BITS << _BLOCK_BITS - 5, within >> 5):
            total += bits.count(words[index] & packing.LOWER_BITS)
        return total

    def _block(self, name: str, blocks: dict[int, memoryview], number: int) -> memoryview:
        block = blocks.get(number)
        if block is None:
            block = blocks[number] = self.stored.block(name, number)
            _unpacked.append((blocks, number))
            if len(_unpacked) > _MOST_BLOCKS:
                blocks, number = _unpacked.popleft()
                blocks.pop(number, None)
        return block


class MaterialTable:
    """What is stored of one material: see `plan.measures`. Those that it lacks are None."""

    def __init__(
        self,
        indexer: Indexer,
        material: "Material",
        lengths: StoredTable | None,
        stretches: StoredTable | None,
        limited: StoredTable | None,
    ) -> None:
        self.indexer = indexer
        self.material = material
        self.layout: TableLayout | None = None
        self.lengths = TableReader(lengths) if lengths else None
        self.stretches = TableReader(stretches) if stretches else None
        self.limited = TableReader(limited) if limited else None

    def slot(self, state: bits.State) -> int:
        if self.layout is None:  # indexing a large table's rows takes a moment
            self.layout = TableLayout(self.indexer, self.material.own, self.material.opp)
        return self.layout.slot(state.own, state.opp)


class Tablebase:
    """Some tables of one variant. A look-up that meets a damaged block raises DamagedTableError."""

    def __init__(self, rules: Rules, tables: Mapping["Material", MaterialTable]) -> None:
        self.rules = rules
        self.fewest = 3 if self.rules.mill_removes else 0
        self.tables = {key(m.own, m.opp, m.own_hand, m.opp_hand): tables[m] for m in tables}
        self.most_pieces = max([sum(material) for material in tables], default=0)

    def find(self, state: bits.State) -> MaterialTable | None:
        return self.tables.get(material_of(state))

    def value(self, state: bits.State) -> int:
        """-1 if no table has the position, 0 for a draw, LOSS or WIN. The quickest to read."""
        if bits.count(state.own) + state.own_hand < self.fewest:
            return packing.LOSS
        table = self.find(state)
        if table is None:
            return -1
        reader = table.limited if table.lengths is None else table.lengths
        return -1 if reader is None else reader.value(table.slot(state))

    def code(self, state: bits.State) -> int:
        """-1 if no table has the position."""
        if bits.count(state.own) + state.own_hand < self.fewest:
            return 1
        table = self.find(state)
        if table is not None and table.lengths is not None:
            return table.lengths.level(table.slot(state))
        if table is None or table.limited is None:
            return -1
        value = table.limited.value(table.slot(state))
        if value == packing.LOSS and self.rules.board_ending(state) != bits.ONGOING:
            return 1
        return packing.UNTIMED + value if value else 0

    def stretch(self, state: bits.State) -> int:
        """The stretch of a won or lost position; -1 for any other.

        A table that was solved under the quiet limit looks ahead: its winner hurries only to
        conversions after which the win still stands, and a spoiled result has a stretch that is
        longer than the limit.
        """
        if bits.count(state.own) + state.own_hand < self.fewest:
            return 0
        table = self.find(state)
        if table is None:
            return -1
        slot = table.slot(state)
        reader = table.stretches if table.limited is None else table.limited
        if reader is None:
            entry = self.value(state)
        else:
            entry = reader.stored_entry(slot)
            if entry == packing.WIN and reader.omits_wins:
                return self._stretch_of_win(state)
            if entry and reader.has_low:
                return reader.level(slot) - 1
        if entry == packing.SPOILED:
            return self.rules.quiet_limit + 1
        return int(self.rules.board_ending(state) == bits.ONGOING) if entry else -1

    def _stretch_of_win(self, state: bits.State) -> int:
        """It follows from the losses that its turns lead to."""
        if not bits.compiled():
            moves = [0] * 1344
        after = bits.blank()
        shortest = packing.UNTIMED
        for index in range(self.rules.generate(state, moves, 0)):
            self.rules.apply(state, moves[index], after)
            table = self.find(after)
            if table is None or table.limited is None:  # too few pieces are left
                return 1
            if table.limited.entry(table.slot(after)) == packing.LOSS:
                if not bits.is_quiet(moves[index]):
                    return 1
                shortest = min(shortest, self.stretch(after) + 1)
        return shortest

    def omitted_stretch(self, state: bits.State) -> int:
        """The most that a stretch can be which is slow to find, as it is not stored; or else -1."""
        table = self.find(state)
        if table is None or table.limited is None or not table.limited.omits_wins:
            return -1
        is_omitted = table.limited.stored_entry(table.slot(state)) == packing.WIN
        return short_stretch(self.rules) if is_omitted else -1

    def looks_ahead(self, state: bits.State) -> bool:
        """Whether its stretch vouches for all later ones, as under the quiet limit it does."""
        table = self.find(state)
        return table is not None and table.limited is not None

    def entry(self, position: Position) -> Entry:
        """All three, for a caller in Python."""
        return Entry(
            self.value(position._state), self.code(position._state), self.stretch(position._state)
        )


def short_stretch(rules: Rules) -> int:
    """The longest whose level a table may omit. Nearly all wins are short, and leave much room."""
    return max(1, rules.quiet_limit // 3)


def key(own: int, opp: int, own_hand: int, opp_hand: int) -> int:
    """A material as one number."""
    return own | opp << 6 | own_hand << 12 | opp_hand << 18


def material_of(state: bits.State) -> int:
    return key(bits.count(state.own), bits.count(state.opp), state.own_hand, state.opp_hand)


class Reached:
    """A mark for each position of one material.

    It has bit 0 once the position is reached with White to move and bit 1 with Black; bits 2 and 3
    say that it has been counted so.
    """

    def __init__(self, indexer: Indexer, material: "Material") -> None:
        self.layout = TableLayout(indexer, material.own, material.opp)
        self.own_hand = material.own_hand
        self.opp_hand = material.opp_hand
        self.kept = zeros(self.layout.slots)
        self.marks = bits.octets(self.kept)


class Census:
    """Counts the positions that play can reach, by their value. `values` must be complete."""

    def __init__(self, variant: Variant, materials: set["Material"], values: Tablebase) -> None:
        indexer, start = indexer_for(start_symmetries(variant)), packed(variant).start
        self.rules = packed(variant).rules
        self.values = values
        self.places = {
            key(m.own, m.opp, m.own_hand, m.opp_hand): Reached(indexer, m) for m in materials
        }
        self.wins = self.draws = self.losses = 0
        first = self.marks_of(start.own.bit_count(), start.opp.bit_count(), *start[2:4])
        self._reach(first, start.own, start.opp, 1)

    def marks_of(self, own: int, opp: int, own_hand: int, opp_hand: int) -> Reached:
        return self.places[key(own, opp, own_hand, opp_hand)]

    def sweep(self, table: Reached, first: int, last: int) -> bool:
        """Visits what is newly reached in these rows, and returns whether there was any."""
        if not bits.compiled():
            twins = [0] * 256
        found = False
        for row in range(first, last):
            for column in range(table.layout.width):
                slot = row * table.layout.stride + column
                sides = table.marks[slot] & ~(table.marks[slot] >> 2) & 3
                if sides:
                    found = True
                    opp = table.layout.opponent(row, column)
                    for index in range(table.layout.twins(row, opp, twins, 0)):
                        table.marks[twins[index]] |= sides
                    table.marks[slot] |= sides << 2
                    self._visit(table, row, opp, sides)
        return found

    def _visit(self, table: Reached, row: int, opp: int, sides: int) -> None:
        state = bits.blank()
        state.own, state.opp = table.layout.classes.leaders[row], opp
        state.own_hand, state.opp_hand = table.own_hand, table.opp_hand
        weight = table.layout.classes.orbits[row] * bits.count(sides)
        value = self.values.value(state)
        if value == packing.WIN:
            self.wins += weight
        elif value == packing.LOSS:
            self.losses += weight
        else:
            self.draws += weight
        if self.rules.board_ending(state) != bits.ONGOING:
            return
        if not bits.compiled():
            moves = [0] * 1344
        after = bits.blank()
        later = table
        known = -1
        for index in range(self.rules.generate(state, moves, 0)):
            self.rules.apply(state, moves[index], after)
            if known != material_of(after):
                known = material_of(after)
                later = self.places[known]
            self._reach(later, after.own, after.opp, sides >> 1 | (sides & 1) << 1)

    def _reach(self, table: Reached, own: int, opp: int, sides: int) -> None:
        table.marks[table.layout.slot(own, opp)] |= sides
