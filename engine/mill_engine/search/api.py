"""The compiled search and playouts, as `arena` offers them to the authors of bots."""

import math
import operator
import random
import threading
from dataclasses import dataclass

from mill_common.checks import whole
from mill_common.errors import InputError, WrongTypeError
from mill_engine import bits
from mill_engine.move import Move
from mill_engine.playout import sample
from mill_engine.position import Position
from mill_engine.search.alphabeta import MAX_DEPTH, MAX_NODES, AlphaBeta

_UNINTERRUPTED = 1000  # games played in C at a time, which keeps Ctrl-C prompt


@dataclass(frozen=True, slots=True)
class SearchResult:
    """`score` is what the side to move can expect, from 0 to 1. It is 0 or 1 only when the search
    has proved a loss or a win, and then `turns_to_end` counts both sides' turns to it. `pv`,
    the principal variation, is `move` and the best play for both sides that was found after it.
    """

    move: Move
    score: float
    turns_to_end: int | None
    depth: int
    nodes: int
    pv: tuple[Move, ...] = ()


@dataclass(frozen=True, slots=True)
class PlayoutResult:
    """How the games ended for the side to move."""

    wins: int
    draws: int
    losses: int

    @property
    def score(self) -> float:
        """The mean score from 0 to 1, a draw counting half."""
        return (self.wins + self.draws / 2) / (self.wins + self.draws + self.losses)


class _PerThread(threading.local):
    searcher: AlphaBeta | None = None  # kept for its memory alone


_kept = _PerThread()


def search(
    position: Position,
    *,
    depth: int | None = None,
    nodes: int | None = None,
    time: float | None = None,
    seed: int | None = None,
) -> SearchResult:
    """The best move that `alphabeta` finds in an unfinished game, draw rules included.

    It stops at the first limit that it reaches: turns of `depth`, `nodes`, or seconds of `time`.
    With none it has the bot's default budget. `seed` breaks ties, and is drawn from `random` if
    left out. No call affects a later one.
    """
    _check(position)
    limits = (
        0 if depth is None else _count("depth", depth, MAX_DEPTH),
        0 if nodes is None else _count("nodes", nodes, MAX_NODES),
        0 if time is None else _seconds(time),
    )
    searcher = _kept.searcher
    if searcher is None or searcher.variant is not position.variant:
        searcher = _kept.searcher = AlphaBeta(position.variant)
        searcher.thorough = True
    searcher.limit(*limits).new_game()
    move = searcher.move(position, _seed(seed), 0, math.inf)
    turns = bits.WIN - abs(searcher.score) if abs(searcher.score) >= bits.DECIDED else None
    score, line = searcher.expected_score(), searcher.best_line()
    return SearchResult(move, score, turns, searcher.depth, searcher.nodes, line)


def playouts(position: Position, games: int, *, seed: int | None = None) -> PlayoutResult:
    """Plays the game out that many times with uniformly random turns, draw rules included.

    A finished game counts as it ended. `seed` is drawn from `random` if left out.
    """
    _check(position)
    games = _count("games", games, MAX_NODES)
    seed = _seed(seed)
    wins = losses = 0
    for first in range(0, games, _UNINTERRUPTED):
        won, lost = sample(position, seed, first, min(games, first + _UNINTERRUPTED))
        wins += won
        losses += lost
    return PlayoutResult(wins, games - wins - losses, losses)


def _check(position: object) -> None:
    if not isinstance(position, Position):
        raise WrongTypeError.of("expected a Position", position)


def _count(name: str, value: object, most: int) -> int:
    """`whole`, but quick for a bot that calls in a loop, and it takes a float such as `1e5`."""
    if isinstance(value, (int, float)) and 1 <= value <= most and value == int(value):
        return int(value)
    return whole(name, value, 1, most)


def _seconds(time: float) -> float:
    try:
        if not math.isnan(time):
            return max(time, 1e-9)  # a bot that is late still wants a move
    except TypeError:
        raise WrongTypeError.of("time must be a number of seconds", time) from None
    raise InputError("time must be a number of seconds, not nan")


def _seed(seed: int | None) -> int:
    try:
        return random.getrandbits(64) if seed is None else operator.index(seed) % 2**64
    except TypeError:
        raise WrongTypeError.of("seed must be a whole number", seed) from None
