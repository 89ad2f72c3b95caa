"""Answers about positions, from the tables at hand."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from mill_engine.playout import MutablePosition
from mill_engine.solving import packing, plan
from mill_engine.solving.cache import Key
from mill_engine.solving.draw_rules import Judge
from mill_engine.solving.plan import LENGTHS, STRETCHES, Material
from mill_engine.solving.solver import numbering_for
from mill_engine.solving.stored import DamagedTableError, Stored
from mill_engine.solving.table import Table, TableSet
from mill_engine.symmetry import symmetries
from mill_engine.variant import Variant, packed

if TYPE_CHECKING:
    from mill_engine.move import Move
    from mill_engine.position import Position

_EFFORT = 200_000


class TableStats(NamedTuple):
    """Of every placement of a table's pieces, with no symmetry, for the side to move."""

    wins: int
    draws: int
    losses: int
    longest: int | None  # turns to the end, if the table counts them


class Verdict(NamedTuple):
    """`turns` to the end under best play is None for a draw, and in a large table.

    It is the table's count: the way round a draw by rule, where one is needed, may be longer.
    """

    value: str  # "win", "draw" or "loss"
    turns: int | None


class Oracle:
    """Uses those of the stored tables from which play leads only to others that it has."""

    def __init__(self, variant: Variant, stored: Mapping[Key, Stored]) -> None:
        self.variant = variant
        start = Material.of(packed(variant).start)
        timed = _closed(variant, stored, LENGTHS)
        # A game that is timed throughout is played the same whatever else lies in the cache.
        wanted = start not in timed and not plan.is_timed(variant, start)
        limited = _closed(variant, stored, plan.limited(variant)) if wanted else {}
        stretches = {m: stored[m, STRETCHES] for m in timed if (m, STRETCHES) in stored}
        numbering = numbering_for(symmetries(variant))
        tables = {
            m: Table(numbering, m, timed.get(m), stretches.get(m), limited.get(m))
            for m in limited | timed
        }
        self.shelf = TableSet(packed(variant).rules, tables)
        self.complete = start in tables
        self.tallies = {
            m: TableStats(*table.figures[:3], table.figures.longest if m in timed else None)
            for m, table in (limited | timed).items()
        }
        limit = packed(variant).rules.quiet_limit
        over_limit = [sum(m) for m, table in stretches.items() if table.figures.longest > limit]
        self._cramped = min(over_limit, default=max(map(sum, timed), default=0) + 1)

    def judge(self, effort: int, held: bool = True) -> Judge:
        return Judge(packed(self.variant).rules, self.shelf, self._cramped, held, effort)

    def probe(self, position: "Position", strict: bool = False) -> Verdict | None:
        """The value for the side to move, draw rules included; None if it is not known.

        A damaged block leaves it unknown too, or with `strict` raises DamagedTableError.
        """
        return self._verdict(position, None, strict)

    def moves(self, position: "Position", strict: bool = False) -> "dict[Move, Verdict | None]":
        """The value of each legal move for its maker. The move itself counts among the turns."""
        return {move: self._verdict(position, move, strict) for move in position.legal_moves()}

    def _verdict(self, position: "Position", move: "Move | None", strict: bool) -> Verdict | None:
        judge = self._look(position)
        try:
            if move is None:
                code = judge.value()
            else:
                code = judge.value_after(packed(self.variant).codec.code(move))
                code += code > 0
        except DamagedTableError:
            if strict:
                raise
            return None
        if code <= 0:
            return None if code else Verdict("draw", None)
        return Verdict("loss" if code & 1 else "win", None if code > packing.UNTIMED else code - 1)

    def _look(self, position: "Position") -> Judge:
        if position.variant != self.variant:
            raise ValueError(f"the tables are of {self.variant}, not of {position.variant}")
        judge = self.judge(_EFFORT)
        judge.look(MutablePosition(position))
        return judge


def _closed(variant: Variant, stored: Mapping[Key, Stored], measure: str) -> dict[Material, Stored]:
    """The tables of that measure that have all they rest on. Lengths need their stretches too."""
    found: dict[Material, Stored] = {}
    for stage in plan.in_order({plan.stage_of(variant, m) for m, its in stored if its == measure}):
        wanted = [(m, measure) for m in stage]
        if measure == LENGTHS:
            wanted += [(m, STRETCHES) for m in stage if plan.slides(variant, m)]
        later = (m for needed in plan.needs(variant, stage) for m in needed)
        if all(key in stored for key in wanted) and all(m in found for m in later):
            found |= {m: stored[m, measure] for m in stage}
    return found
