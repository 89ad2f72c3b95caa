"""The rows of `arena solve`, and the exact value of a position."""

import math
import os
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from arena.analysis.opening_values import RandomOpening, random_openings
from arena.records.tournament import refuse_namesakes
from arena.system import usable_cores
from mill_common import checks
from mill_common.errors import UsageError, WrongTypeError
from mill_common.words import describe_duration, plural
from mill_engine.machine import size_text
from mill_engine.move import Move
from mill_engine.position import Position
from mill_engine.solving import api
from mill_engine.solving.build import BuildProgress, quietly
from mill_engine.solving.oracle import Oracle, Verdict
from mill_engine.solving.plan import Forecast
from mill_engine.solving.tablebase import DamagedTableError
from mill_engine.variant import Variant

Row = dict[str, Any]

COUNTS = ("positions", "wins", "draws", "losses")
SHARES = {"win": "first_wins_share", "draw": "draws_share", "loss": "second_wins_share"}
_BEST_FIRST = {"win": 0, None: 1, "draw": 2, "loss": 3}
_WORTH_SAYING = 5  # seconds of one core, from which a build states its cost


def exact_value(position: Position) -> str | None:
    """`"win"`, `"draw"` or `"loss"` for the side to move, or None if no table can tell.

    The draw rules count, and with them the position's history. It builds no tables, and raises an
    error that names the file if the answer lies in a damaged block.
    """
    verdict = _verdict(position, _oracle_at(position))
    return verdict.value if verdict else None


def exact_moves(position: Position) -> dict[Move, str | None]:
    """Each legal move's value for its maker, as in `exact_value`."""
    oracle = _oracle_at(position)
    if oracle is None:
        return dict.fromkeys(position.legal_moves())
    verdicts = oracle.moves(position, strict=True)
    return {move: verdict.value if verdict else None for move, verdict in verdicts.items()}


def _oracle_at(position: Position) -> Oracle | None:
    if not isinstance(position, Position):
        raise WrongTypeError.of("expected a Position", position)
    return api.oracle_for(position.variant)


def solve_rows(
    variants: Sequence[Variant],
    *,
    position: Position | str | None = None,
    endgames: int | None = None,
    after_turns: int | None = None,
    turns_to_end: bool = False,
    workers: int | None = None,
    progress: BuildProgress = quietly,
    warn: Callable[[str], None] = lambda _: None,
    note: Callable[[str], None] = lambda _: None,
) -> list[Row]:
    """Builds the tables that are missing. Gives a row per variant, or with `endgames` per table.

    `note` is told what a long build will cost before it starts. Unless only a position is asked
    for, every block of the tables that are there is checked first.
    """
    flags = {"--position": position, "--endgames": endgames, "--after-turns": after_turns}
    given = [flag for flag, value in flags.items() if value is not None]
    if len(given) > 1:
        raise UsageError(f"give {given[0]} or {given[1]}, not both")
    if not variants:
        raise UsageError("give a variant to solve")
    refuse_namesakes(variants)
    if given and after_turns is None and len(variants) > 1:
        raise UsageError(f"{given[0]} takes one variant, and {len(variants)} are given")
    endgames = None if endgames is None else checks.whole("endgames", endgames, 0, math.inf)
    threads = (
        usable_cores()
        if workers is None
        else checks.whole("--workers", workers, 1, checks.MAX_WORKERS)
    )

    def announce(cost: Forecast) -> None:
        if cost.seconds >= _WORTH_SAYING:
            note(describe_build(cost, min(threads, usable_cores())))

    def look_for_damage(variant: Variant) -> None:
        if position is None:
            api.verify_tables(variant, progress)
        for path in api.damaged_tables(variant):
            again = ", and will be built again where it is needed" * os.access(path.parent, os.W_OK)
            warn(f"{path} is damaged{again}")

    if position is not None:
        position = _position_of(variants[0], position)
        if position.outcome is not None:
            return [_position_row(position, None)]
        look_for_damage(variants[0])
        return [_solved_row(position, threads, progress, announce, warn, turns_to_end)]
    if endgames is not None:
        look_for_damage(variants[0])
        oracle = api.solve_endgames(
            variants[0], endgames, threads, progress, announce, turns_to_end
        )
        return _endgame_rows(oracle)

    openings: dict[Variant, list[RandomOpening]] = {}
    for variant in variants:  # so that nothing is refused after another's long build
        api.check_game(variant, turns_to_end)
        if after_turns is not None:
            turns = checks.whole("--after-turns", after_turns, 0, 1000)
            [openings[variant]] = deque(random_openings(Position.start(variant), turns), maxlen=1)
    rows = []
    for variant in variants:
        look_for_damage(variant)
        oracle, counts = api.solve_game(variant, threads, progress, announce, turns_to_end)
        row = _position_row(Position.start(variant), oracle)
        if counts is not None:
            row |= {"positions": sum(counts), **counts._asdict()}
        odds = api.random_odds(replace(variant, repetitions=0))
        row["random_play_without_repetition"] = odds._asdict() if odds else None
        rows.append(row | (_opening_keys(openings[variant], oracle) if openings else {}))
    return rows


def _opening_keys(openings: list[RandomOpening], oracle: Oracle) -> Row:
    """The score is None if the value of some opening could not be settled."""
    chances: defaultdict[str | None, float] = defaultdict(float)
    for opening in openings:
        chances[opening.value(oracle)] += opening.chance
    total = sum(chances.values())
    score = None if None in chances else (chances["win"] + chances["draw"] / 2) / total
    return {
        "after_turns": len(openings[0].moves),
        "sequences": sum(opening.sequences for opening in openings),
        **{key: chances[value] / total for value, key in SHARES.items()},
        "score": score,
    }


def describe_build(cost: Forecast, cores: int) -> str:
    seconds = max(1, cost.seconds / cores)
    step = 1 if seconds < 90 else 60 if seconds < 7200 else 3600  # a forecast is no finer
    return (
        f"Building {plural(cost.tables, 'table')}: about "
        f"{describe_duration(step * round(seconds / step))} on {plural(cores, 'core')}, "
        f"{size_text(cost.memory)} of memory and {size_text(cost.disk)} of disk. "
        "If it is stopped, the same command goes on from the last finished table."
    )


def _position_of(variant: Variant, given: Position | str) -> Position:
    if isinstance(given, str):
        return Position.parse(variant, given)
    if not isinstance(given, Position):
        raise WrongTypeError.of("position must be a Position or its text", given)
    if given.variant != variant:
        raise UsageError(f"the position is one of {given.variant}, not of {variant}")
    return given


def _solved_row(
    position: Position,
    threads: int,
    progress: BuildProgress,
    announce: api.Announce,
    warn: Callable[[str], None],
    timed: bool,
) -> Row:
    """Damage shows only when a block is read. Its table is then built again."""
    repaired = set()
    while True:
        oracle = api.solve_position(position, threads, progress, announce, timed)
        try:
            return _position_row(position, oracle)
        except DamagedTableError as error:
            if error.path in repaired:
                raise
            repaired.add(error.path)
            if os.access(error.path.parent, os.W_OK):
                warn(f"{error.path} is damaged, and will be built again")


def _endgame_rows(oracle: Oracle) -> list[Row]:
    return [
        {
            "variant": oracle.variant.name,
            "table": str(material),
            "value": None,
            **dict(zip(COUNTS, (sum(stats[:3]), *stats[:3]), strict=True)),
            "longest": stats.longest,
        }
        for material, stats in sorted(oracle.tallies.items(), key=lambda t: (max(t[0]), t[0]))
    ]


def _position_row(position: Position, oracle: Oracle | None) -> Row:
    verdicts = oracle.moves(position, strict=True) if oracle else {}
    moves = [{"move": str(move), **_value_keys(found)} for move, found in verdicts.items()]
    return {
        "variant": position.variant.name,
        "position": str(position),
        **_value_keys(_verdict(position, oracle)),
        **dict.fromkeys(COUNTS),
        "moves": sorted(moves, key=_strength),
    }


def _verdict(position: Position, oracle: Oracle | None) -> Verdict | None:
    if position.outcome is not None:
        return Verdict("draw", None) if position.outcome.winner is None else Verdict("loss", 0)
    return oracle.probe(position, strict=True) if oracle else None


def _value_keys(verdict: Verdict | None) -> Row:
    return dict(zip(("value", "turns_to_end"), verdict or (None, None), strict=True))


def _strength(move: Row) -> tuple[int, int]:
    turns = move["turns_to_end"] or 0
    return _BEST_FIRST[move["value"]], turns if move["value"] == "win" else -turns
