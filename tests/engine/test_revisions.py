"""A built-in bot's version stands for how it plays, so each revision's play is pinned here.

If a change makes a pin fail, raise that bot's revision in `arena/players/revisions.py`, and then
put its new version and play here.
"""

import hashlib

import pytest

from arena import Position
from arena.players.names import BUILTIN_BOTS, REVISIONS, builtin_version
from arena.players.seats.builtin import builtin_policy

VERSIONS = {
    "random": "883a2fd",
    "greedy": "52f956d",
    "mcts": "3c1e980",
    "alphabeta": "1678db3",
    "perfect": "592a215",
}

# Of three games against itself: the first moves, the turns, the nodes or playouts, and a hash of
# all the moves.
PLAY = {
    ("random", "mlynek"): ("b3 c1 c3", 151, 0, "c107f70c1d70"),
    ("random", "morris"): ("d6 f2 g7", 195, 0, "9f9cd9140461"),
    ("random", "lasker"): ("d6 f2 d6-f6", 285, 0, "b1eb1d840697"),
    ("random", "12mm"): ("d6 f2 g7", 220, 0, "6a293630d472"),
    ("greedy", "achi"): ("b3 c1 c3", 18, 0, "c5018612db94"),
    ("greedy", "morris"): ("d6 f2 g7", 86, 0, "6dfd8bb1dd7c"),
    ("greedy", "lasker"): ("d6 f2 d6-f6", 125, 0, "1ca45994d1f7"),
    ("mcts", "mlynek"): ("a2 c1 b2", 135, 61500, "07e5bf01ca2e"),
    ("mcts", "achi"): ("b2 c1 c3", 34, 4273, "e00b215c02e2"),
    ("mcts:playouts=40", "morris"): ("g4 d7 e4", 152, 5935, "944158b4620b"),
    ("mcts:playouts=40", "lasker"): ("d3 f6 a1", 192, 7571, "10e806d1f808"),
    ("mcts:playouts=40,exploration=1", "six-mens-morris"): ("c5 b2 a5", 80, 2983, "47a105702d88"),
    ("alphabeta", "mlynek"): ("b2 c2 b1", 60, 600000, "595d304db373"),
    ("alphabeta", "morris"): ("b4 d2 f4", 388, 3764561, "e28d5f188ec1"),
    ("alphabeta:nodes=1000", "lasker"): ("f4 d2 b4", 190, 179263, "3061b619cd49"),
    ("alphabeta:nodes=1000", "12mm"): ("f4 b4 d2", 124, 114411, "ae9464421900"),
    ("alphabeta:nodes=1000", "six-mens-morris"): ("c5 c1 e3", 82, 72347, "e0c7f4fb7924"),
    ("alphabeta:depth=3", "achi"): ("b2 a3 c2", 33, 1894, "6c8df607067b"),
    ("alphabeta:depth=3", "morris"): ("f4 d2 b4", 186, 56705, "18a80ee8fb1c"),
    ("alphabeta:depth=2,tables=true", "three-mens-morris"): ("b2 a3 c2", 27, 317, "2cd7b0e2e6c8"),
    ("perfect", "mlynek"): ("b3 c1 c3", 151, 0, "38590807eeb5"),
    ("perfect", "achi"): ("b2 c1 c3", 33, 0, "9a48f98929a1"),
    ("perfect:error=0.3", "mlynek-diagonal"): ("b3 c1 c3", 302, 0, "473ebcd541d1"),
    ("perfect:error=0.3", "three-mens-morris"): ("b2 c1 b3", 32, 0, "ab65ff87f884"),
    ("perfect:traps=true", "mlynek"): ("b3 c1 c3", 133, 0, "503d520f8ce1"),
}


def self_play(spec, variant):
    moves, work = [], 0
    for seed in (1, 2, 3):
        position, turn = Position.start(variant), 0
        sides = [builtin_policy(spec, position.variant) for _ in range(2)]
        while position.outcome is None:
            policy = sides[turn % 2]
            moves.append(str(policy.move(position, seed, turn, 1e9)))
            work += getattr(policy, "nodes", 0) + getattr(policy, "playouts", 0)
            position, turn = position.play(moves[-1]), turn + 1
    digest = hashlib.sha256(" ".join(moves).encode()).hexdigest()
    return " ".join(moves[:3]), len(moves), work, digest[:12]


@pytest.mark.parametrize(("spec", "variant"), PLAY)
def test_a_revision_plays_as_it_always_has(spec, variant):
    assert self_play(spec, variant) == PLAY[spec, variant]


def test_every_built_in_bot_is_pinned_to_its_version():
    assert {name: builtin_version(name)[:7] for name in BUILTIN_BOTS} == VERSIONS
    assert {spec.partition(":")[0] for spec, _ in PLAY} == VERSIONS.keys()


def test_a_new_revision_is_a_new_version(monkeypatch):
    monkeypatch.setitem(REVISIONS, "greedy", REVISIONS["greedy"] + 1)
    assert builtin_version("greedy")[:7] not in VERSIONS.values()
