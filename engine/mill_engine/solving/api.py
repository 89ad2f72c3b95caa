"""Exact answers: what is known about a variant, and how to find out more.

A *small* variant is solved on the spot, in memory: into tables, or as a graph if it has a rule that
tables cannot hold. Any other is known as far as its tables have been built into the user's cache.
"""

import os
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from math import comb
from pathlib import Path
from typing import NamedTuple

from mill_common import words
from mill_common.errors import InputError
from mill_engine.catalog import get_variant, is_built_in
from mill_engine.color import Color
from mill_engine.machine import TooLargeError, check_room, nearest_existing
from mill_engine.notation import FrozenState
from mill_engine.position import Position, from_state, state_of
from mill_engine.solving import build, packing, plan
from mill_engine.solving.build import BuildProgress, PositionCounts, quietly
from mill_engine.solving.graph import MOST_STATES, StateGraph
from mill_engine.solving.oracle import Oracle
from mill_engine.solving.plan import Forecast, Key, Material, Pass, forecast
from mill_engine.solving.storage import Stamp, TableCache
from mill_engine.solving.tablebase import DamagedTableError
from mill_engine.symmetry import start_symmetries, symmetries
from mill_engine.variant import Variant, packed, special_rules

SMALL = 100_000  # placements in all of a variant's tables, with no symmetry
_MOST_ROWS = 2**24  # `SymmetryClasses` keeps a row and a symmetry in 32 bits
_OURS = "mill-arena"
_RECORDED = {
    "six-mens-morris": ("draw", ""),  # ours: a test solves it and compares
    "nine-mens-morris": ("draw", "Gasser"),
    "twelve-mens-morris": ("win", ""),  # ours: a test compares it with the study's openings
    "lasker-morris": ("draw", "Gévay and Danner"),
}

# Told what a build will cost before it starts, if it has anything to do.
Announce = Callable[[Forecast], None]


class ReadOnlyError(InputError):
    """Tables are wanted in a cache that this user cannot write to."""


class KnownValue(NamedTuple):
    value: str  # "win", "draw" or "loss" for the first player
    credit: str  # who published it; "" if it is ours
    turns: int | None = None  # to the end of a game that is not drawn

    @property
    def solved_by(self) -> str:
        return self.credit or _OURS


class Odds(NamedTuple):
    first_wins: float
    draws: float
    second_wins: float

    @property
    def score(self) -> float:
        """The first player's mean score."""
        return self.first_wins + self.draws / 2


def credit_for(solved_by: str | None) -> str:
    """` (Gasser)` for a published value, and nothing for one that we computed."""
    return "" if solved_by in (None, _OURS) else f" ({solved_by})"


def known_value(variant: Variant) -> KnownValue | None:
    """Ours where the whole game is solved, or else the recorded one if no rule is changed."""
    oracle = oracle_for(variant)
    if oracle and (verdict := oracle.probe(Position.start(variant))):
        return KnownValue(verdict.value, "", verdict.turns)
    for name, (value, credit) in _RECORDED.items():
        if variant == get_variant(name):
            return KnownValue(value, credit)
    return None


def oracle_for(variant: Variant) -> Oracle | None:
    """All that is known without a long wait; None if that is nothing. It reads only headers."""
    if is_small(variant):
        return _on_the_spot(variant)
    cache = TableCache(variant)
    state = cache.state()
    return _from_listing(variant) if state is None else _from_state(variant, cache.folder, state)


def damaged_tables(variant: Variant) -> list[Path]:
    """The files with a damaged header, and those in which this process has met a damaged block."""
    if is_small(variant):
        return []
    cache = TableCache(variant)
    files = {key: cache.open(*key) for key in _usable(variant, cache.listing())}
    return sorted({cache.source(*key) for key, file in files.items() if not file or file.damaged})


def verify_tables(variant: Variant, progress: BuildProgress = quietly) -> None:
    """Checks every block, so that `damaged_tables` and a build know of all damage."""
    cache = TableCache(variant)
    listing = cache.listing()
    sizes = {key: listing[key].size for key in _usable(variant, listing)}
    done = 0
    for key, size in sizes.items():
        progress(done / max(1, sum(sizes.values())), "checking the tables")
        done += size
        if file := cache.open(*key):
            with suppress(DamagedTableError):
                file.verify()


def random_odds(variant: Variant) -> Odds | None:
    """The exact odds under random play, for a small variant that has no repetition rule."""
    return _exact_odds(variant) if variant.repetitions == 0 and is_small(variant) else None


def solve_game(
    variant: Variant,
    threads: int = 1,
    progress: BuildProgress = quietly,
    announce: Announce = quietly,
    timed: bool = False,
) -> tuple[Oracle, PositionCounts | None]:
    """Solves the whole game, and counts the positions that play can reach unless it is large.

    Here and below, `timed` has even large tables count the turns to the end.
    """
    start = Material.of(packed(variant).start)
    if is_small(variant):
        oracle = _on_the_spot(variant)
    else:
        check_game(variant, timed)
        oracle = _build(variant, [start], threads, progress, announce, timed)
    if special_rules(variant):
        values = _graph_of(variant).reachable
        return oracle, PositionCounts(values[packing.WIN], values[0], values[packing.LOSS])
    if plan.has_large_tables(variant):
        return oracle, None
    return oracle, build.count_reachable(oracle, progress)


def solve_position(
    position: Position,
    threads: int = 1,
    progress: BuildProgress = quietly,
    announce: Announce = quietly,
    timed: bool = False,
) -> Oracle:
    """Builds what play from this position can reach."""
    variant, root = position.variant, Material.of(state_of(position))
    if is_small(variant) and _on_the_spot(variant).tablebase.entry(position).code >= 0:
        return _on_the_spot(variant)
    _check(variant, [root], "solving this position", timed)
    return _build(variant, [root], threads, progress, announce, timed)


def solve_endgames(
    variant: Variant,
    most: int,
    threads: int = 1,
    progress: BuildProgress = quietly,
    announce: Announce = quietly,
    timed: bool = False,
) -> Oracle:
    """Builds the tables with empty hands and up to `most` pieces a side."""
    if variant.mill != "remove":
        raise InputError(f"no piece is ever removed in {variant}, so it has no endgames")
    if not 3 <= most <= variant.pieces:
        raise InputError(f"the endgames of {variant} have 3 to {variant.pieces} pieces a side")
    roots = plan.endgames(variant, most)
    if not roots:
        raise InputError(f"the board of {variant} has no room for three pieces a side")
    _check(variant, roots, f"the endgames of {variant} with up to {most} pieces a side", timed)
    return _build(variant, roots, threads, progress, announce, timed)


def can_solve(variant: Variant) -> bool:
    """Whether this machine has room to solve the whole game."""
    try:
        check_game(variant)
    except (TooLargeError, ReadOnlyError):
        return False
    return True


def how_to_build(variant: Variant) -> str:
    """The end of a message about missing tables: the command that builds what can be built."""
    try:
        check_game(variant)
    except (TooLargeError, ReadOnlyError) as error:
        return str(error)
    if damaged := damaged_tables(variant):
        return f'{damaged[0]} is damaged, and "{_solve_command(variant)}" builds it again'
    return f'"{_solve_command(variant)}" solves it'


@lru_cache(maxsize=256)
def is_small(variant: Variant) -> bool:
    total, size = 0, len(variant.points)
    for stage in plan.explore(variant, [Material.of(packed(variant).start)]):
        total += sum(comb(size, m.own) * comb(size - m.own, m.opp) for m in stage)
        if total > SMALL:
            return False
    return not special_rules(variant) or bool(_graph_of(variant).reachable)


@lru_cache(maxsize=8)
def _graph_of(variant: Variant) -> StateGraph:
    return StateGraph(variant)


@lru_cache(maxsize=32)
def _on_the_spot(variant: Variant) -> Oracle:
    if special_rules(variant):
        return Oracle(variant, _graph_of(variant))
    passes = plan.passes(variant, [Material.of(packed(variant).start)])
    return Oracle(variant, build.build_in_memory(variant, passes))


@lru_cache(maxsize=16)
def _from_state(variant: Variant, folder: Path, state: tuple[int, ...]) -> Oracle | None:
    return _from_listing(variant)


def _from_listing(variant: Variant) -> Oracle | None:
    cache = TableCache(variant)
    return _from_cache(variant, cache.folder, frozenset(cache.listing().items()))


@lru_cache(maxsize=16)
def _from_cache(
    variant: Variant, folder: Path, listing: frozenset[tuple[Key, Stamp]]
) -> Oracle | None:
    """The folder and the files' stamps are arguments so that a change in them is noticed."""
    if not listing:
        return None
    oracle = _oracle_of(variant, _usable(variant, dict(listing)))
    return oracle if oracle.tallies else None


def _oracle_of(variant: Variant, keys: Iterable[Key]) -> Oracle:
    cache = TableCache(variant)
    return Oracle(variant, {key: file for key in keys if (file := cache.open(*key))})


def _usable(variant: Variant, keys: Iterable[Key]) -> list[Key]:
    """Another variant may have left tables with more pieces, another quiet limit or fewer rules."""
    measures = plan.LENGTHS, plan.STRETCHES, plan.limited(variant)
    fitting = ((m, its) for m, its in keys if not plan.beyond_tables(variant, m))
    return [(m, its) for m, its in fitting if its in measures and max(m.pieces) <= variant.pieces]


def _missing(variant: Variant, roots: list[Material], timed: bool) -> list[Pass]:
    """Nothing is, if the tables that count the turns to the end are all there."""
    cache = TableCache(variant)

    def lacking(timed: bool) -> Iterator[Pass]:
        return (it for it in plan.passes(variant, roots, timed) if build.is_missing(cache, it))

    return list(lacking(timed)) if any(lacking(True)) else []


def _build(
    variant: Variant,
    roots: list[Material],
    threads: int,
    progress: BuildProgress,
    announce: Announce,
    timed: bool,
) -> Oracle:
    """A table that turns out to be damaged when a later one reads it is built again first."""
    if missing := _missing(variant, roots, timed):
        announce(forecast(variant, missing))
    repaired = set()
    while missing:
        try:
            build.build_tables(variant, missing, threads, progress)
        except DamagedTableError as error:
            if error.path in repaired:
                raise
            repaired.add(error.path)
        missing = _missing(variant, roots, timed)
    materials = {m for stage in plan.explore(variant, roots) for m in stage}
    keys = _usable(variant, TableCache(variant).listing())
    return _oracle_of(variant, [key for key in keys if key[0] in materials])


def check_game(variant: Variant, timed: bool = False) -> None:
    """Raises TooLargeError, at once, unless the whole game can be solved on this machine."""
    if is_small(variant):
        return
    advice = ""
    if variant.mill == "remove" and not plan.beyond_tables(variant, Material(3, 3)):
        most = min(4, variant.pieces)
        advice = f'; "{_solve_command(variant)} --endgames {most}" builds its smaller endgames'
    start, marks = Material.of(packed(variant).start), 0
    if not plan.has_large_tables(variant) and not special_rules(variant):
        marks = plan.entries(start_symmetries(variant), chain(*plan.reachable_stages(variant)))
    _check(variant, [start], f"solving {variant}", timed, marks, advice)


def _check(
    variant: Variant,
    roots: list[Material],
    what: str,
    timed: bool,
    marks: int = 0,
    advice: str = "",
) -> None:
    """`marks` is the memory that counting the positions takes afterwards."""
    if keys := sorted({key for root in roots for key in plan.beyond_tables(variant, root)}):
        rules = words.listing([f'"{key}"' for key in keys])
        raise TooLargeError(
            f"{what} would go beyond the solver: its tables hold only the pieces and hands, so it "
            f"takes {rules} only in a small game of up to {MOST_STATES:,} positions{advice}"
        )
    missing = _missing(variant, roots, timed)
    if missing and (problem := _cannot_write(variant, missing)):
        raise ReadOnlyError(f"{what} needs tables that cannot be built here: {problem}")
    if missing or marks:
        cost = forecast(variant, missing)
        folder = TableCache(variant).folder
        check_room(what, max(cost.memory, marks), cost.most_disk, folder, advice)
    for material in (m for wanted in missing for m in wanted.stage):
        rows = [plan.shape(symmetries(variant), m)[0] for m in (material, material.swapped)]
        if max(rows) >= _MOST_ROWS:
            raise TooLargeError(f"{what} needs the table {material}, which has too many rows")


def _cannot_write(variant: Variant, missing: list[Pass]) -> str:
    """If the cache is read-only: which files it lacks, and what to do."""
    cache = TableCache(variant)
    if os.access(nearest_existing(cache.folder), os.W_OK):
        return ""
    keys = [(material, it.measure) for it in missing for material in it.stage]
    damaged = [path.name for path in damaged_tables(variant)]
    absent = [path.name for key in keys if not (path := cache.source(*key)).exists()]
    faults = [
        f"{words.listing(names, 4)} {'is' if len(names) == 1 else 'are'} {fault}"
        for names, fault in ((damaged, "damaged or only half copied"), (absent, "missing"))
        if names
    ]
    return (
        f"{cache.folder} is read-only, and there {', and '.join(faults)}; have its owner copy or "
        "build the tables again, or set MILL_ARENA_CACHE to a folder of your own"
    )


def _solve_command(variant: Variant) -> str:
    _, colon, overrides = variant.name.partition(":")
    name = variant.name if is_built_in(variant) else f"FILE.toml{colon}{overrides}"
    return f"arena solve {shlex.quote(name)}"


@lru_cache(maxsize=32)
def _exact_odds(variant: Variant) -> Odds:
    """By a Markov chain of uniform choices among whole turns, which cannot remember repetitions.

    A placement or a removal leads to a later layer, with the quiet count at 0. Within a layer the
    chances spread along quiet turns until the limit draws the games that are left.
    """
    import numpy as np

    start = state_of(Position.start(variant))
    entering: defaultdict[tuple[int, int], defaultdict[FrozenState, float]]
    entering = defaultdict(lambda: defaultdict(float))
    entering[_layer(start)][start._replace(quiet=0)] = 1.0
    results: dict[Color | None, float] = {Color.WHITE: 0.0, None: 0.0, Color.BLACK: 0.0}
    quiet = start.quiet
    while entering:
        arrived = entering.pop(max(entering))
        keys = list(arrived)
        numbers = {key: number for number, key in enumerate(keys)}
        ends, steps, exits = [], [], []
        for number, key in enumerate(keys):  # grows as quiet turns find more
            position = from_state(variant, key)
            if position.outcome is not None:
                ends.append((number, position.outcome.winner))
            for move in (moves := position.legal_moves()):
                after = state_of(position.play(move))
                if after.quiet == 0:
                    exits.append((number, after, 1 / len(moves)))
                    continue
                after = after._replace(quiet=0)
                if numbers.setdefault(after, len(keys)) == len(keys):
                    keys.append(after)
                steps.append((number, numbers[after], 1 / len(moves)))

        chances = np.array([arrived[key] for key in keys])
        visits = np.zeros(len(keys))
        edges = np.array(steps).reshape(-1, 3)
        sources, targets = edges[:, 0].astype(int), edges[:, 1].astype(int)
        limits = np.array([packed(variant).rules.quiet_limit_at(key) for key in keys])
        for played in range(quiet, limits.max()):
            moving = chances * (played < limits)
            visits += moving
            arriving = np.bincount(targets, moving[sources] * edges[:, 2], len(keys))
            chances = chances - moving + arriving
        for number, winner in ends:  # a win on the last quiet turn stands
            results[winner] += float(visits[number] + chances[number])
            chances[number] = 0
        results[None] += float(chances.sum())
        for number, key, share in exits:
            entering[_layer(key)][key] += float(visits[number]) * share
        quiet = 0
    return Odds(*results.values())


def _layer(key: FrozenState) -> tuple[int, int]:
    """The pieces in all, and those in hand."""
    hands = key.own_hand + key.opp_hand
    return (key.own | key.opp).bit_count() + hands, hands
