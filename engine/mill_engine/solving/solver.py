"""Solves one pass: the tables of a stage, by one measure."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from mill_engine.rules import is_compiled
from mill_engine.solving import packing, plan
from mill_engine.solving.capacity import TooLargeError
from mill_engine.solving.conversions import Conversions
from mill_engine.solving.crew import Crew
from mill_engine.solving.draft import Draft, Due
from mill_engine.solving.numbering import Layout, Numbering
from mill_engine.solving.plan import Material, Pass, Symmetries
from mill_engine.solving.planes import PLANES, Planes
from mill_engine.solving.retrograde import Retrograde
from mill_engine.solving.seeding import Seeder
from mill_engine.solving.stored import Figures, InMemory, Stored
from mill_engine.symmetry import symmetries
from mill_engine.variant import Variant, packed

_BAND = 1_000_000 if is_compiled() else 2_000  # entries between two looks at Ctrl-C
_SEEDING = 0.3  # about the share of the time that goes on it, where there are quiet turns
_HALFWAY = 12  # about the level by which half of the rest is done


class Band(NamedTuple):
    """Some rows of a table: one job for a thread."""

    material: Material
    first: int
    last: int


@lru_cache(maxsize=16)
def numbering_for(group: Symmetries) -> Numbering:
    return Numbering(group)


def bands_of(material: Material, layout: Layout) -> list[Band]:
    step = max(1, _BAND // layout.width)
    return [
        Band(material, row, min(row + step, layout.rows)) for row in range(0, layout.rows, step)
    ]


class Solver:
    """`solved` gives the tables that conversions lead to, and `report` hears the share done."""

    def __init__(
        self,
        variant: Variant,
        wanted: Pass,
        solved: Callable[[Material, str], Stored],
        crew: Crew,
        report: Callable[[float], None],
    ) -> None:
        self._variant = variant
        self._measure = wanted.measure
        self._solved = solved
        self._crew = crew
        self._report = report
        self._numbering = numbering_for(symmetries(variant))
        self._drafts = {
            material: Draft(self._numbering, material, plan.slides(variant, material))
            for material in wanted.stage
        }
        self._seeding = _SEEDING if any(draft.slides for draft in self._drafts.values()) else 0.9
        # The last level that the quiet limit does not spoil. A spoiled conversion is due at it.
        under_limit = wanted.measure == plan.limited(variant)
        self._late = packed(variant).rules.quiet_limit + 1 if under_limit else packing.UNTIMED

    def solve(self) -> dict[Material, InMemory]:
        due = self._seed()
        for draft in self._drafts.values():
            if draft.slides or self._measure == plan.LENGTHS:
                draft.planes.add("low")
        highest = self._work_back(due)
        return {m: _finished(draft.planes, highest[m]) for m, draft in self._drafts.items()}

    def _seed(self) -> list[tuple[Draft, Due]]:
        later = {
            after: self._load(after)
            for material in self._drafts
            for after in set(plan.successors(self._variant, material))
            if not plan.is_finished(self._variant, after)
        }
        bands = {m: bands_of(m, draft.waiting) for m, draft in self._drafts.items()}

        @cache
        def seeder(thread: int, material: Material) -> Seeder:
            placing, sliding = self._conversions(material, later)
            rows = bands[material][0].last
            return Seeder(
                packed(self._variant).rules, self._drafts[material], placing, sliding, rows
            )

        def seed(thread: int, band: Band) -> tuple[Draft, Due]:
            due = seeder(thread, band.material).seed(band.first, band.last)
            return self._drafts[band.material], due

        jobs = [band for listed in bands.values() for band in listed]
        return self._crew.share(seed, jobs, lambda share: self._report(self._seeding * share))

    def _load(self, material: Material) -> Planes:
        """Only lengths add up over a conversion, so the other measures need no levels."""
        measure = plan.LENGTHS if self._measure == plan.STRETCHES else self._measure
        stored = self._solved(material, measure)
        planes = Planes(Layout(self._numbering, material.own, material.opp))
        for name in stored.names:
            if self._measure == plan.LENGTHS or name in ("values", "spoiled"):
                stored.load(name, planes.add(name), self._crew.map)
        return planes

    def _conversions(
        self, material: Material, later: dict[Material, Planes]
    ) -> tuple[Conversions | None, Conversions | None]:
        """What scores the material's placements, and what scores its slides that remove."""
        rules = packed(self._variant).rules
        own, opp, own_hand, opp_hand = material
        placing = sliding = None
        if own_hand and own + opp < rules.size and not plan.is_finished(self._variant, material):
            layout = Layout(self._numbering, opp, own + 1)
            plain = later.get(Material(opp, own + 1, opp_hand, own_hand - 1))
            taken = later.get(Material(opp - 1, own + 1, opp_hand, own_hand - 1))
            placing = Conversions(rules, layout, plain, taken, self._late)
        if self._drafts[material].slides and rules.mill_removes:
            taken = later.get(Material(opp - 1, own, opp_hand, own_hand))
            sliding = Conversions(rules, self._drafts[material].waiting, None, taken, self._late)
        return placing, sliding

    def _work_back(self, due: list[tuple[Draft, Due]]) -> dict[Material, int]:
        """Runs the levels, and returns the highest at which each table had a position."""
        bands = [band for m, draft in self._drafts.items() for band in bands_of(m, draft.layout)]
        highest = dict.fromkeys(self._drafts, 1)
        last_due = max(conversions.last for _, conversions in due)

        @cache
        def worker(thread: int, material: Material) -> Retrograde:
            draft = self._drafts[material]
            mirror = self._drafts.get(material.mirror, draft)
            return Retrograde(packed(self._variant).rules, draft, mirror)

        def run(thread: int, band: Band) -> int:
            spoiled = level > self._late
            if found := worker(thread, band.material).run(band.first, band.last, level, spoiled):
                highest[band.material] = level
            return found

        level, fed = 1, True  # whether any position can have been settled for this level
        while fed or level <= last_due:
            if fed:
                self._make_room(level)
                fed = any(self._crew.share(run, bands)) or level == 1
            if ripe := [pair for pair in due if pair[1].has(level)]:
                self._crew.share(lambda _, pair: pair[0].settle(pair[1], level), ripe)  # noqa: B023
                fed = True
            for draft in self._drafts.values():
                draft.advance()
            self._report(self._seeding + (1 - self._seeding) * level / (level + _HALFWAY))
            level += 1
        return highest

    def _make_room(self, level: int) -> None:
        """Adds the planes that only late levels need."""
        if level >= packing.UNTIMED:
            names = " and ".join(map(str, self._drafts))
            raise TooLargeError(f"a win in {names} takes over {packing.UNTIMED - 2:,} turns")
        for draft in self._drafts.values():
            if level > self._late:
                draft.planes.add("spoiled")
            if level > 255 and "low" in draft.planes.views:
                draft.planes.add("high")


def _finished(planes: Planes, highest: int) -> InMemory:
    figures = Figures(*planes.count(), longest=highest - 1)
    needed = {"values": True, "spoiled": figures.spoiled > 0, "low": True, "high": highest > 255}
    names = tuple(name for name in PLANES if name in planes.views and needed[name])
    return InMemory(planes, names, figures)
