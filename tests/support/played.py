"""Seeded games on any variant."""

import random

from arena.analysis.review import Grader
from arena.analysis.rows import Totals
from arena.records.game import Game
from mill_engine.catalog import BUILTIN_VARIANTS, get_variant
from mill_engine.position import Position
from mill_engine.variant import Variant
from samples import DATA

USER_VARIANTS = tuple(
    str(DATA / "variants" / f"{name}.toml")
    for name in ("pong-hau-ki", "mu-torere", "four-squares", "tangle")
)
ALL_VARIANTS = (*BUILTIN_VARIANTS, *USER_VARIANTS)


def changed(base, **changes):
    return Variant.from_dict(get_variant(base).to_dict() | {"name": "mine"} | changes)


def short_name(variant):
    return variant.rpartition("/")[2]


def game_of(variant, moves, **fields):
    """The game with these moves. Its result is the board's unless given."""
    position = Position.start(variant)
    moves = tuple(moves.split() if isinstance(moves, str) else moves)
    if "result" not in fields:
        for move in moves:
            position = position.play(move)
    outcome = position.outcome
    defaults = {
        "id": 1,
        "white": "alpha",
        "black": "beta",
        "result": outcome.result if outcome else "*",
        "termination": outcome.reason if outcome else "unfinished",
    }
    return Game(variant=get_variant(variant), moves=moves, **defaults | fields)


def random_moves(variant, rng):
    position = Position.start(variant)
    moves = []
    while position.outcome is None:
        moves.append(str(rng.choice(position.legal_moves())))
        position = position.play(moves[-1])
    return moves


def random_game(variant, seed, **fields):
    return game_of(variant, random_moves(variant, random.Random(seed)), **fields)


def grade_game(game):
    return Grader().review(game).grades


def accuracy(games):
    return Totals(exact=True, reviews=map(Grader().review, games)).frame()
