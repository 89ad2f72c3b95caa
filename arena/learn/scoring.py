"""A bot's accuracy on a fixed set of positions, each of which offers a blunder."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from arena.learn.datasets import worths_of
from arena.learn.sampling import noisy_games
from arena.players.entrants import Entrant
from arena.players.names import AnyBot
from arena.players.standalone import open_bot
from arena.records.time_control import turn_limit
from arena.records.tournament import VariantLike, find_variant
from arena.stats.scores import score_interval
from mill_common import checks
from mill_common.errors import UsageError
from mill_common.words import plural
from mill_engine.move import Move
from mill_engine.position import Position, afresh
from mill_engine.solving.api import how_to_build, is_small, oracle_for
from mill_engine.solving.oracle import Oracle
from mill_engine.variant import Variant

POSITIONS = 1000
MAX_POSITIONS = 100_000
# These decide which positions are in the set. A change makes all earlier scores incomparable.
_PLAY = ("alphabeta:depth=2", 0.25, 0)  # the bot, its share of random turns, and the seed
_PER_GAME = 3
_BARREN_GAMES = 200  # in a row with nothing new, after which there is taken to be no more


class Problem(NamedTuple):
    position: Position
    worths: dict[Move, int]  # for the mover: 1, 0 or -1


class Blunder(NamedTuple):
    position: Position
    move: Move
    best: tuple[Move, ...]  # the moves that keep the value


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """`accuracy` is the share of the `positions` in which the bot `kept` the exact value."""

    accuracy: float
    low: float | None  # its 95% interval
    high: float | None
    chance: float  # what random moves would score
    positions: int
    kept: int
    win_to_draw: int
    win_to_loss: int
    draw_to_loss: int
    blunders: tuple[Blunder, ...] = field(repr=False)

    def __float__(self) -> float:
        return self.accuracy

    def __str__(self) -> str:
        interval = "" if self.low is None else f" (95% interval {self.low:.1%} to {self.high:.1%})"
        return (
            f"{self.accuracy:.1%} of {plural(self.positions, 'position')}{interval}; "
            f"random moves score {self.chance:.1%}"
        )


def accuracy(
    bot: AnyBot | Entrant,
    variant: VariantLike,
    *,
    positions: int = POSITIONS,
    move_time: float = 1.0,
    workspace: str | os.PathLike[str] = ".",
) -> Accuracy:
    """Asks the bot for a move in each position. Every bot gets the same positions and seeds.

    The whole variant must be solved. A small one may have fewer positions than are asked for.
    """
    home = Path(checks.text("workspace", workspace))
    seconds = turn_limit(move_time, "move_time")
    found = find_variant(variant, home)
    count = checks.whole("positions", positions, 1, MAX_POSITIONS)
    with open_bot(bot, found, home, seconds) as player:
        problems = problem_set(found, found.name, count)
        moves = [player.choose(each.position, seed) for seed, each in enumerate(problems)]

    changes: Counter[tuple[int, int]] = Counter()
    blunders, chances = [], []
    for (position, worths), move in zip(problems, moves, strict=True):
        value = max(worths.values())
        best = tuple(each for each, worth in worths.items() if worth == value)
        chances.append(len(best) / len(worths))
        if move not in best:
            changes[value, worths[move]] += 1
            blunders.append(Blunder(position, move, best))
    kept = len(problems) - len(blunders)
    interval = score_interval((1, 0), (kept, len(blunders)))
    return Accuracy(
        accuracy=kept / len(problems),
        low=interval.low,
        high=interval.high,
        chance=fmean(chances),
        positions=len(problems),
        kept=kept,
        win_to_draw=changes[1, 0],
        win_to_loss=changes[1, -1],
        draw_to_loss=changes[0, -1],
        blunders=tuple(blunders),
    )


@lru_cache(maxsize=8)
def problem_set(variant: Variant, name: str, count: int) -> tuple[Problem, ...]:
    """The name is in the cache's key because variants with the same rules are equal."""
    oracle = oracle_for(variant)
    if oracle is None or not oracle.complete:
        raise UsageError(f"accuracy needs the whole of {name} solved: {how_to_build(variant)}")
    found = _problems(oracle, _reachable(variant)) if is_small(variant) else _from_play(oracle)
    problems = tuple(islice(found, count))
    if not problems:
        raise UsageError(f"play in {name} reaches no position that offers a blunder")
    return problems


def _problems(oracle: Oracle, positions: Iterable[Position]) -> Iterator[Problem]:
    """Those that offer a blunder, in the order of their hashes, which is as good as shuffled."""
    for position in sorted(positions, key=lambda position: position.key):
        worths = worths_of(oracle, position)
        if len(set(worths.values())) > 1:
            yield Problem(position, worths)


def _reachable(variant: Variant) -> set[Position]:
    found: set[Position] = set()
    new = {afresh(Position.start(variant))}
    while new:
        found |= new
        new = {afresh(at.play(move)) for at in new for move in at.legal_moves()} - found
    return found


def _from_play(oracle: Oracle) -> Iterator[Problem]:
    """A few from each game, none twice."""
    taken: set[Position] = set()
    barren = 0
    for game in noisy_games(oracle.variant, *_PLAY):
        new = set(map(afresh, game.positions())) - taken
        problems = list(islice(_problems(oracle, new), _PER_GAME))
        taken.update(problem.position for problem in problems)
        yield from problems
        barren = 0 if problems else barren + 1
        if barren == _BARREN_GAMES:
            return
