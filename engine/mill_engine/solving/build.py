"""Builds the tables that are missing: each pass on several threads, and one pass after another."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import cache, partial
from typing import NamedTuple, TypeVar

from mill_engine.machine import TooLargeError
from mill_engine.rules import is_compiled
from mill_engine.solving import packing, plan
from mill_engine.solving.conversions import ScoreScale, ScoreTable
from mill_engine.solving.index import LEVELS, PLANES, Planes, TableLayout, indexer_for
from mill_engine.solving.oracle import Oracle
from mill_engine.solving.partial import DueConversions, PartialTable
from mill_engine.solving.plan import Key, Material, Pass, seconds_for
from mill_engine.solving.retrograde import Retrograde
from mill_engine.solving.seeding import Seeder
from mill_engine.solving.storage import MemoryTable, TableCache, runs_of
from mill_engine.solving.tablebase import BLOCK, Census, StoredTable, TableFigures, short_stretch
from mill_engine.symmetry import symmetries
from mill_engine.variant import Variant, packed

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

_BAND = 1_000_000 if is_compiled() else 2_000  # entries between two looks at Ctrl-C
_SEEDING = 0.3  # about the share of the time that goes on it, where there are quiet turns
_HALFWAY = 12  # about the level by which half of the rest is done

# Told the share of the work that is done, from 0 to 1, and what is being worked on.
BuildProgress = Callable[[float, str], None]


def quietly(*news: object) -> None:
    """A callback that tells nobody."""


class ThreadPool:
    """The compiled code works without the interpreter's lock, so threads use all the cores.

    The thread that shares the work out stays free to hear Ctrl-C.
    """

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._executor = ThreadPoolExecutor(threads)

    def __enter__(self) -> "ThreadPool":
        return self

    def __exit__(self, *exception: object) -> None:
        self._executor.shutdown(cancel_futures=True)

    def map(self, work: Callable[[_Job], _Result], jobs: Iterable[_Job]) -> Iterator[_Result]:
        listed = list(jobs)
        return self._executor.map(work, listed) if len(listed) > 1 else map(work, listed)

    def share(
        self,
        work: Callable[[int, _Job], _Result],
        jobs: Sequence[_Job],
        report: Callable[[float], None] = quietly,
    ) -> list[_Result]:
        """Like `map` for very many short jobs, with the results in no order.

        `work` is also told the number of its thread, and `report` the share of jobs that is done.
        """
        if len(jobs) <= 2:
            return [work(0, job) for job in jobs]
        waiting = list(reversed(jobs))
        results: list[_Result] = []

        def drain(thread: int) -> None:
            while True:
                try:
                    job = waiting.pop()
                except IndexError:
                    return
                results.append(work(thread, job))

        try:
            running = {
                self._executor.submit(drain, n) for n in range(min(self._threads, len(jobs)))
            }
            while running:
                finished, running = wait(running, 0.2, FIRST_EXCEPTION)
                for thread in finished:
                    thread.result()
                report(len(results) / len(jobs))
        finally:
            waiting.clear()
        return results


class Band(NamedTuple):
    """Some rows of a table: one job for a thread."""

    material: Material
    first: int
    last: int


def bands_of(material: Material, layout: TableLayout) -> list[Band]:
    step = max(1, _BAND // layout.width)
    return [
        Band(material, row, min(row + step, layout.rows)) for row in range(0, layout.rows, step)
    ]


class Solver:
    """Solves one pass. `solved` gives what conversions lead to; `report` hears the share done."""

    def __init__(
        self,
        variant: Variant,
        wanted: Pass,
        solved: Callable[[Material, str], StoredTable],
        pool: ThreadPool,
        report: Callable[[float], None],
    ) -> None:
        self._variant = variant
        self._measure = wanted.measure
        self._solved = solved
        self._pool = pool
        self._report = report
        self._indexer = indexer_for(symmetries(variant))
        under_limit = wanted.measure == plan.limited(variant)
        omitted = short_stretch(packed(variant).rules) + 1 if under_limit else 0
        self._tables = {
            m: PartialTable(self._indexer, m, plan.slides(variant, m), omitted)
            for m in wanted.stage
        }
        self._seeding = _SEEDING if any(table.slides for table in self._tables.values()) else 0.9
        # The last level that the quiet limit does not spoil. A spoiled conversion is due at it.
        self._late = packed(variant).rules.quiet_limit + 1 if under_limit else packing.UNTIMED

    def solve(self) -> dict[Material, MemoryTable]:
        due = self._seed()
        for material, table in self._tables.items():
            self._add_seeded(material)
            if table.slides or self._measure == plan.LENGTHS:
                table.planes.add("low")
        highest = self._retrograde(due)
        for table in self._tables.values():
            table.end_levels()
        return {material: self._finish(material, highest[material]) for material in self._tables}

    def _by_rows(
        self, material: Material, layout: TableLayout, work: Callable[[int, int], _Result]
    ) -> list[_Result]:
        bands = bands_of(material, layout)
        return self._pool.share(lambda _, band: work(band.first, band.last), bands)

    def _seed(self) -> list[tuple[Material, DueConversions]]:
        counts_turns = self._measure == plan.LENGTHS
        measure = plan.LENGTHS if self._measure == plan.STRETCHES else self._measure
        stored = {
            after: self._solved(after, measure)
            for material in self._tables
            for after in plan.successors(self._variant, material)
            if not plan.is_finished(self._variant, after)
        }
        longest = max((table.figures.longest for table in stored.values()), default=0)
        scale = ScoreScale(counts_turns, longest + 1 if counts_turns else self._late)
        later = {after: self._load(scale, after, table) for after, table in stored.items()}
        bands = {m: bands_of(m, table.waiting) for m, table in self._tables.items()}

        @cache
        def seeder(thread: int, material: Material) -> Seeder:
            own, opp, own_hand, opp_hand = material
            return Seeder(
                packed(self._variant).rules,
                scale,
                self._tables[material],
                later.get(Material(opp, own + 1, opp_hand, own_hand - 1)),
                later.get(Material(opp - 1, own + 1, opp_hand, own_hand - 1)),
                later.get(Material(opp - 1, own, opp_hand, own_hand)),
                bands[material][0].last,
            )

        def seed(thread: int, band: Band) -> tuple[Material, DueConversions]:
            return band.material, seeder(thread, band.material).seed(band.first, band.last)

        jobs = [band for listed in bands.values() for band in listed]
        return self._pool.share(seed, jobs, lambda share: self._report(self._seeding * share))

    def _load(self, scale: ScoreScale, material: Material, stored: StoredTable) -> ScoreTable:
        """Only lengths add up over a conversion, so the other measures need no levels."""
        planes = Planes(TableLayout(self._indexer, material.own, material.opp))
        for name in stored.names:
            if (name in LEVELS) == scale.counts_turns:
                stored.load(name, planes.add(name), self._pool.map)
        scores = ScoreTable(scale, planes.layout)
        self._by_rows(material, planes.layout, partial(scores.read, planes))
        return scores

    def _add_seeded(self, material: Material) -> None:
        table = self._tables[material]
        counts = self._by_rows(material, table.waiting, table.count_seeded)
        wins, losses = map(sum, zip(*counts, strict=True))
        half = table.waiting.rows * table.waiting.width // 2
        commonest = packing.WIN if wins > half else packing.LOSS if losses > half else 0
        self._by_rows(material, table.waiting, partial(table.add_seeded, commonest=commonest))
        if commonest:
            self._by_rows(material, table.layout, partial(table.invert, commonest=commonest))

    def _retrograde(self, due: list[tuple[Material, DueConversions]]) -> dict[Material, int]:
        """Runs the levels, and returns the highest at which each table had a position."""
        bands = [band for m, table in self._tables.items() for band in bands_of(m, table.layout)]
        highest = dict.fromkeys(self._tables, 1)
        last_due = max(conversions.last for _, conversions in due)

        @cache
        def worker(thread: int, material: Material) -> Retrograde:
            swapped = self._tables.get(material.swapped)
            return Retrograde(packed(self._variant).rules, self._tables[material], swapped)

        def run(thread: int, band: Band) -> int:
            spoiled = level > self._late
            if found := worker(thread, band.material).run(band.first, band.last, level, spoiled):
                highest[band.material] = level
            return found

        def settle(thread: int, job: tuple[Material, DueConversions]) -> None:
            worker(thread, job[0]).settle(job[1], level)

        level, fed = 1, True  # whether any position can have been settled for this level
        while fed or level <= last_due:
            if fed:
                self._make_room(level)
                fed = any(self._pool.share(run, bands)) or level == 1
            if ripe := [job for job in due if job[1].has(level)]:
                self._pool.share(settle, ripe)
                fed = True
            for table in self._tables.values():
                table.advance()
            self._report(self._seeding + (1 - self._seeding) * level / (level + _HALFWAY))
            level += 1
        return highest

    def _make_room(self, level: int) -> None:
        """Adds the planes that only late levels need."""
        if level >= packing.UNTIMED:
            names = " and ".join(map(str, self._tables))
            raise TooLargeError(f"a win in {names} takes over {packing.UNTIMED - 2:,} turns")
        for table in self._tables.values():
            if 0 < table.omitted < level:
                table.planes.add("spoiled")
            if level > 255 and "low" in table.planes.views:
                table.planes.add("high")

    def _finish(self, material: Material, highest: int) -> MemoryTable:
        table = self._tables[material]
        counts = self._by_rows(material, table.layout, table.finish)
        wins, draws, losses, spoiled, long_wins = map(sum, zip(*counts, strict=True))
        needed = {"spoiled": spoiled + long_wins > 0, "high": highest > 255}
        names = tuple(it for it in PLANES if it in table.planes.views and needed.get(it, True))
        figures = TableFigures(wins, draws, losses, spoiled, highest - 1)
        levels: list[int] = []
        if table.omitted and "low" in names:
            runs = runs_of(range(-(-table.layout.slots // BLOCK)))
            for found in self._pool.map(
                lambda run: table.close_up(BLOCK, run.start, run.stop), runs
            ):
                levels += found
        return MemoryTable(table.planes, names, figures, levels)


class PositionCounts(NamedTuple):
    """The positions that play can reach, by their value for the side to move."""

    wins: int
    draws: int
    losses: int


def build_in_memory(variant: Variant, passes: Sequence[Pass]) -> dict[Key, StoredTable]:
    built: dict[Key, StoredTable] = {}
    with ThreadPool(1) as pool:
        for wanted in passes:
            solver = Solver(variant, wanted, lambda *key: built[key], pool, quietly)
            built.update({(m, wanted.measure): table for m, table in solver.solve().items()})
    return built


def is_missing(cache: TableCache, wanted: Pass) -> bool:
    """Whether a file of the pass is not there, or is known to be damaged."""
    files = (cache.open(material, wanted.measure) for material in wanted.stage)
    return any(file is None or file.damaged for file in files)


def build_tables(
    variant: Variant, passes: Sequence[Pass], threads: int = 1, progress: BuildProgress = quietly
) -> None:
    """Saves each missing pass in the cache as soon as it is finished, and keeps none in memory."""
    tables = TableCache(variant)
    missing = [wanted for wanted in passes if is_missing(tables, wanted)]
    costs = [seconds_for(variant, wanted) for wanted in missing]

    def report(share: float, status: str = "") -> None:
        name = " and ".join(map(str, wanted.stage))
        progress((done + share * cost) / sum(costs), status or name)

    def solve(wanted: Pass) -> None:
        report(0)
        solved = Solver(variant, wanted, tables.require, pool, report).solve()
        for material, table in solved.items():
            tables.save(material, wanted.measure, table, pool.map)

    done = 0.0
    with ThreadPool(threads) as pool:
        for wanted, cost in zip(missing, costs, strict=True):
            with tables.locked(lambda: report(0, "waiting for another build")):
                if is_missing(tables, wanted):  # another build may have finished it meanwhile
                    solve(wanted)
            done += cost


def count_reachable(oracle: Oracle, progress: BuildProgress = quietly) -> PositionCounts:
    """Board, hands and side to move make a position, and no symmetry is taken out."""
    stages = plan.reachable_stages(oracle.variant)
    materials = {material for stage in stages for material in stage}
    census = Census(oracle.variant, materials, oracle.tablebase)
    marks = {material: census.marks_of(*material) for material in materials}
    done, total = 0, sum(marks[m].layout.slots for stage in stages for m in stage)
    for stage in reversed(stages):
        bands = [band for material in stage for band in bands_of(material, marks[material].layout)]
        while sum(census.sweep(marks[material], first, last) for material, first, last in bands):
            progress(done / total, "counting positions")
        done += sum(marks[material].layout.slots for material in stage)
    return PositionCounts(census.wins, census.draws, census.losses)
