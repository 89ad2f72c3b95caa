"""Games between the engine's own policies."""

import random

from arena import Position
from mill_engine.color import OUTCOMES
from mill_engine.search.policy import Duel


def after(variant, moves, text=""):
    """The position after those moves, from the start or from the position `text`."""
    position = Position.parse(variant, text) if text else Position.start(variant)
    for move in moves.split():
        position = position.play(move)
    return position


def duel(one, other, games, start=None):
    """The first policy's wins, draws and losses. The two take turns to move first."""
    start = start or Position.start(one.variant)
    tables = Duel(one, other, start), Duel(other, one, start)
    results = [0, 0, 0]
    for seed in range(games):
        _, side, ending = tables[seed % 2].play(seed, ())
        drawn = OUTCOMES[side][ending].winner is None
        results[1 if drawn else 2 if side == seed % 2 else 0] += 1
    return tuple(results)


def random_positions(variant, games, seed=0):
    """The unfinished positions of some random games, each with its history."""
    rng = random.Random(seed)
    for _ in range(games):
        position = Position.start(variant)
        while position.outcome is None:
            yield position
            position = position.play(rng.choice(position.legal_moves()))
