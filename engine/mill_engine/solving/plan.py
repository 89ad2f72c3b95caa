"""Which tables a request needs, in which order, how large they are and what they will cost."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import comb, prod
from typing import NamedTuple

from mill_engine.catalog import get_variant
from mill_engine.notation import FrozenState
from mill_engine.rules import is_compiled
from mill_engine.symmetry import Symmetries, symmetries
from mill_engine.variant import Variant, packed, special_rules

# What the levels of a stored table count: see `measures`.
LENGTHS, STRETCHES = "lengths", "stretches"

_MOST_TIMED = 460_000_000  # entries; Nine Men's Morris has 454 million up to 6v6

# The rates of a forecast are fitted to Nine Men's, Twelve Men's and Lasker Morris on an AMD EPYC.
# Small tables stay in the processor's cache, and are quicker.
_SECONDS = 15e-9, 33e-9, 58e-9  # an entry with no quiet turns; with them; and with empty hands too
_UNCOMPILED = 300  # times as long
_MEMORY = {True: 2.2, False: 1.0}  # bytes an entry while it is solved, by whether it has levels
_DUE = 4  # bytes more for an entry whose conversion has a length
_INTERPRETER = 50e6

# Bytes an entry on disk: in a table that is nearly all draws; in another with all its levels; under
# the quiet limit with empty hands; and with pieces in hand. Draws pack best, and the board of Nine
# Men's Morris has the most.
_DISK, _DISK_OF_MORRIS = (0.105, 0.37, 0.09, 0.05), (0.011, 0.22, 0.12, 0.08)
_FEW = 5  # pieces a side, which seldom force a win where the last three fly or mills do nothing
_MARGIN = 1.3


class Material(NamedTuple):
    """The pieces on the board and in hand, the side to move first. Each has one table."""

    own: int
    opp: int
    own_hand: int = 0
    opp_hand: int = 0

    @staticmethod
    def of(state: FrozenState) -> "Material":
        own, opp = state.own.bit_count(), state.opp.bit_count()
        return Material(own, opp, state.own_hand, state.opp_hand)

    @property
    def pieces(self) -> tuple[int, int]:
        return self.own + self.own_hand, self.opp + self.opp_hand

    @property
    def swapped(self) -> "Material":
        """With the other side to move, which is what a quiet turn leads to."""
        return Material(self.opp, self.own, self.opp_hand, self.own_hand)

    def __str__(self) -> str:
        """`4v3`, or with pieces in hand `2+4v3+3`."""
        if self.own_hand or self.opp_hand:
            return f"{self.own}+{self.own_hand}v{self.opp}+{self.opp_hand}"
        return f"{self.own}v{self.opp}"


# Tables that quiet turns lead back and forth between, and which are therefore solved together.
TableGroup = tuple[Material, ...]
Key = tuple[Material, str]  # a stored table: its material and its measure


def beyond_tables(variant: Variant, material: Material) -> list[str]:
    """The rules that bear on that material, and that a table of pieces and hands cannot hold."""
    is_placing = material.own_hand or material.opp_hand
    return [key for key in special_rules(variant) if key != "marks" or is_placing]


def slides(variant: Variant, material: Material) -> bool:
    return material.own > 0 and (material.own_hand == 0 or variant.slide_while_placing)


def _stage_slides(variant: Variant, stage: TableGroup) -> bool:
    return any(slides(variant, material) for material in stage)


def _is_endgame(stage: TableGroup) -> bool:
    return stage[0].own_hand == stage[0].opp_hand == 0


def is_finished(variant: Variant, material: Material) -> bool:
    """Whether the side to move has too few pieces. Such material needs no table."""
    return variant.mill == "remove" and material.own + material.own_hand < 3


def stage_of(variant: Variant, material: Material) -> TableGroup:
    if slides(variant, material):
        return tuple(sorted({material, material.swapped}))
    return (material,)


def successors(variant: Variant, material: Material) -> Iterator[Material]:
    """What placements and removals can lead to."""
    own, opp, own_hand, opp_hand = material
    if is_finished(variant, material) or own + opp == len(variant.points):
        return
    takes = variant.mill == "remove" and opp > 0
    if own_hand:
        yield Material(opp, own + 1, opp_hand, own_hand - 1)
        if takes and own >= 2:
            yield Material(opp - 1, own + 1, opp_hand, own_hand - 1)
    if takes and own >= 3 and slides(variant, material):
        yield Material(opp - 1, own, opp_hand, own_hand)


def needs(variant: Variant, stage: TableGroup) -> set[TableGroup]:
    """The stages whose tables this one reads."""
    return {
        stage_of(variant, later)
        for material in stage
        for later in successors(variant, material)
        if not is_finished(variant, later)
    }


def explore(variant: Variant, roots: Iterable[Material]) -> Iterator[TableGroup]:
    """Every stage that play from these can reach, once each and in no useful order."""
    seen = {stage_of(variant, root) for root in roots}
    waiting = list(seen)
    while waiting:
        yield (stage := waiting.pop())
        waiting += (new := needs(variant, stage) - seen)
        seen |= new


def in_order(stages: Iterable[TableGroup]) -> list[TableGroup]:
    """The stages, each after all that it needs."""
    return sorted(stages, key=lambda s: (sum(s[0]), s[0].own_hand + s[0].opp_hand, len(s), s))


def reachable_stages(variant: Variant) -> list[TableGroup]:
    """The stages of the whole game in order, with the finished ones that need no table."""
    stages = set(explore(variant, [Material.of(packed(variant).start)]))
    known = {material for stage in stages for material in stage}
    ends = {end for material in known for end in successors(variant, material)} - known
    return in_order(stages | {(end,) for end in ends})


def is_timed(variant: Variant, material: Material) -> bool:
    """Whether the table is small enough to count the turns to the end.

    That goes by the endgames which it can lead to, so all that a timed table reads is timed too.
    """
    fewer, more = sorted(material.pieces)
    return _endgame_entries(symmetries(variant), fewer, more) <= _MOST_TIMED


def has_large_tables(variant: Variant) -> bool:
    """Whether the whole game has a table that is not timed."""
    return not is_timed(variant, Material.of(packed(variant).start))


@lru_cache(maxsize=4096)
def _endgame_entries(group: Symmetries, fewer: int, more: int) -> int:
    pairs = {(a, b) for a in range(min(3, fewer), fewer + 1) for b in range(min(3, more), more + 1)}
    pairs |= {(b, a) for a, b in pairs}
    return entries(group, (Material(*pair) for pair in pairs if sum(pair) <= len(group[0])))


def limited(variant: Variant) -> str:
    """The measure of the tables that are solved under this variant's quiet limit."""
    return f"limit{packed(variant).rules.quiet_limit}"


def measures(variant: Variant, stage: TableGroup, under_limit: bool, timed: bool) -> list[str]:
    """The passes that a stage needs. Each finds the same values, and stores them with its levels.

    A timed table has LENGTHS, the turns to the end, and if it has quiet turns also STRETCHES.
    Both ignore the draw rules. Any other has only the `limited` measure, which marks the results
    that the quiet limit spoils. That reads the same measure of all the tables below it, so a
    request with such a table needs it `under_limit` for its timed tables too. A request may
    ask for all its tables to be `timed`.
    """
    found = []
    if timed or is_timed(variant, stage[0]):
        found.append(LENGTHS)
        if _stage_slides(variant, stage):
            found.append(STRETCHES)
    return [*found, limited(variant)] if under_limit else found


class Pass(NamedTuple):
    """The unit of a build: it is stored as soon as it is finished."""

    stage: TableGroup
    measure: str


def passes(variant: Variant, roots: Iterable[Material], timed: bool = False) -> list[Pass]:
    """All that these materials need, each pass after those that it reads."""
    stages = in_order(explore(variant, roots))
    under_limit = not timed and not all(is_timed(variant, stage[0]) for stage in stages)
    return [Pass(s, each) for s in stages for each in measures(variant, s, under_limit, timed)]


def endgames(variant: Variant, most: int) -> list[Material]:
    """Every material with empty hands and from three to `most` pieces a side."""
    counts = range(3, most + 1)
    return [Material(a, b) for a in counts for b in counts if a + b <= len(variant.points)]


def shape(group: Symmetries, material: Material) -> tuple[int, int]:
    """A table's rows and columns, counted without listing any."""
    return _classes(group)[material.own], comb(len(group[0]) - material.own, material.opp)


def entries(group: Symmetries, materials: Iterable[Material]) -> int:
    return sum(prod(shape(group, material)) for material in materials)


@lru_cache(maxsize=64)
def _classes(symmetries: Symmetries) -> list[int]:
    """For each size, how many sets of points differ by more than symmetry (Burnside's lemma)."""
    size = len(symmetries[0])
    totals = [0] * (size + 1)
    for symmetry in symmetries:
        fixed = [1] + [0] * size  # a set that the symmetry keeps is a union of its cycles
        rest = set(range(size))
        while rest:
            point, length = rest.pop(), 1
            while (point := symmetry[point]) in rest:
                rest.remove(point)
                length += 1
            fixed = [n + (fixed[k - length] if k >= length else 0) for k, n in enumerate(fixed)]
        totals = [total + n for total, n in zip(totals, fixed, strict=True)]
    return [total // len(symmetries) for total in totals]


class Forecast(NamedTuple):
    tables: int
    seconds: float  # on one core
    memory: int  # bytes at the peak
    disk: int
    most_disk: int  # what must be free: it has a margin, and does not count on draws


def seconds_for(variant: Variant, wanted: Pass) -> float:
    size = entries(symmetries(variant), wanted.stage)
    seconds = _SECONDS[_stage_slides(variant, wanted.stage) + _is_endgame(wanted.stage)] * size
    return seconds if is_compiled() else seconds * _UNCOMPILED


def forecast(variant: Variant, passes: Sequence[Pass]) -> Forecast:
    group = symmetries(variant)
    drawish = variant.mill == "none" or (variant.mill == "remove" and variant.flying)
    morris = drawish and variant.neighbours == get_variant("nine-mens-morris").neighbours
    rates = _DISK_OF_MORRIS if morris else _DISK
    memory = disk = most_disk = 0.0
    for wanted in passes:
        lengths = wanted.measure == LENGTHS
        levels = lengths or _stage_slides(variant, wanted.stage)
        size = entries(group, wanted.stage)
        read = sum(entries(group, later) for later in needs(variant, wanted.stage))
        memory = max(memory, size * (_MEMORY[levels] + _DUE * lengths) + read * (lengths + 0.25))
        kind = 1 if wanted.measure != limited(variant) else 2 if _is_endgame(wanted.stage) else 3
        disk += size * rates[0 if drawish and max(wanted.stage[0].pieces) <= _FEW else kind]
        most_disk += size * max(rates[kind], _DISK_OF_MORRIS[kind]) * _MARGIN
    materials = {material for wanted in passes for material in wanted.stage}
    indexes = sum(10 * comb(len(variant.points), own) for own in {m.own for m in materials})
    seconds = sum(seconds_for(variant, wanted) for wanted in passes)
    memory += indexes + _INTERPRETER
    return Forecast(len(materials), seconds, int(memory), int(disk), int(most_disk))
