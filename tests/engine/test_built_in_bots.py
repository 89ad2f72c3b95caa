"""What holds for greedy, mcts and alphabeta alike."""

import os
import subprocess
import sys

import pytest

from arena import Position
from arena.players.seats.builtin import builtin_policy
from duels import after, duel
from mill_common.errors import UsageError
from mill_engine.catalog import get_variant
from mill_engine.color import OUTCOMES
from mill_engine.search import policy_bot
from mill_engine.search.policy import Duel
from played import ALL_VARIANTS, short_name
from samples import uncompiled

QUICK = ("greedy", "mcts:playouts=30", "alphabeta:nodes=400", "alphabeta:depth=2")
ENDLESS = ("mcts:playouts=1000000000", "alphabeta:depth=64")
MORRIS = get_variant("morris")


def table_of(spec, variant):
    start = Position.start(variant)
    return Duel(builtin_policy(spec, start.variant), builtin_policy(spec, start.variant), start)


@pytest.mark.parametrize("spec", QUICK)
@pytest.mark.parametrize("variant", ALL_VARIANTS, ids=short_name)
def test_a_bot_plays_the_same_legal_game_inside_the_engine_and_turn_by_turn(variant, spec):
    table = table_of(spec, variant)
    for seed in range(2):  # the table's policies are used again, and these are new
        position, moves = Position.start(variant), []
        sides = [builtin_policy(spec, position.variant) for _ in range(2)]
        while position.outcome is None:
            moves.append(str(sides[len(moves) % 2].move(position, seed, len(moves), 1e9)))
            position = position.play(moves[-1])
        played, side, ending = table.play(seed, ())
        assert (played, OUTCOMES[side][ending]) == (moves, position.outcome)


@pytest.mark.parametrize("spec", QUICK)
@pytest.mark.parametrize("variant", ["mlynek", "morris"])
def test_games_vary_with_the_seed(variant, spec):
    table = table_of(spec, variant)
    assert len({tuple(table.play(seed, ())[0]) for seed in range(12)}) >= 8


@pytest.mark.parametrize("spec", ["greedy", "mcts", "alphabeta", "alphabeta:nodes=1"])
def test_a_bot_takes_a_win(spec):
    position = after("achi", "a1 b1 a2 b2")
    policy = builtin_policy(spec, position.variant)
    assert {str(policy.move(position, seed, 4, 1e9)) for seed in range(10)} == {"a3"}


@pytest.mark.parametrize("spec", ["mcts", "alphabeta"])
def test_a_searching_bot_stops_a_winning_mill(spec):
    position = after("achi", "a1 b2 a2")
    policy = builtin_policy(spec, position.variant)
    assert {str(policy.move(position, seed, 3, 1e9)) for seed in range(10)} == {"a3"}


def test_greedy_takes_any_piece_that_it_can():
    position = after("morris", "a1 b2 a4 d2 c5 g7 e3 e5")
    policy = builtin_policy("greedy", MORRIS)
    chosen = {str(policy.move(position, seed, 8, 1)) for seed in range(30)}
    assert chosen == {"a7xb2", "a7xd2", "a7xe5", "a7xg7"}


@pytest.mark.parametrize(
    ("weaker", "stronger"), [("random", "greedy"), ("greedy", "mcts"), ("mcts", "alphabeta")]
)
def test_the_defaults_form_a_ladder(weaker, stronger):
    wins, draws, _ = duel(builtin_policy(stronger, MORRIS), builtin_policy(weaker, MORRIS), 20)
    assert wins + draws / 2 >= 15


@pytest.fixture
def ticks(monkeypatch):
    """A clock that gains a millisecond whenever it is read. Holds the last reading."""
    now = [0.0]

    def read():
        now[0] += 0.001
        return now[0]

    monkeypatch.setattr(policy_bot, "perf_counter", read)
    return now


@pytest.mark.parametrize("spec", [*ENDLESS, "mcts:time=5", "alphabeta:time=5"])
@pytest.mark.parametrize(("seconds", "stop"), [(1.0, 0.85), (0.05, 0.02), (0.0, 0.0), (-1.0, 0.0)])
def test_a_search_stops_with_a_margin_before_the_clock(ticks, spec, seconds, stop):
    position = after("morris", "d2 d6")
    assert builtin_policy(spec, MORRIS).move(position, 1, 2, seconds) in position.legal_moves()
    assert ticks[0] == pytest.approx(stop, abs=0.0035)


@pytest.mark.parametrize("name", ["mcts", "alphabeta"])
def test_a_search_uses_the_time_that_it_is_given(ticks, name):
    builtin_policy(f"{name}:time=0.1", MORRIS).move(Position.start(MORRIS), 1, 0, 1.0)
    assert ticks[0] == pytest.approx(0.1, abs=0.0035)


INTERRUPTED = """
import os, signal, sys, threading
from arena import Position
from arena.players.seats.builtin import builtin_policy
start = Position.start("morris")
policy = builtin_policy(sys.argv[1], start.variant)
try:
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    policy.move(start, 1, 0, 1e9)
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.parametrize("spec", ENDLESS)
def test_an_endless_search_yields_to_threads_and_to_ctrl_c(spec):
    command = [sys.executable, "-c", INTERRUPTED, spec]
    assert subprocess.check_output(command, text=True, timeout=60) == "interrupted\n"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("greedy:depth=2", "it takes none"),
        ("alphabeta:dept=2", 'did you mean "depth"'),
        ("alphabeta:depth=0", '"depth" must be a whole number from 1 to 64'),
        ("alphabeta:time=nan", '"time" must be a number'),
        ("alphabeta:tables=maybe", "true or false"),
        ("mcts:playouts=2.5", '"playouts" must be a whole number'),
    ],
)
def test_a_wrong_option_is_named(spec, message):
    with pytest.raises(UsageError, match=message):
        builtin_policy(spec, MORRIS)


GAMES = """
from mill_engine.search.alphabeta import AlphaBeta
from mill_engine.selfplay import SelfPlayBatch
from mill_engine.rules import is_compiled
from mill_engine.search.mcts import Mcts
from mill_engine.search.policy import Greedy, Policy
from mill_engine.position import Position
from mill_engine.solving.api import oracle_for
from mill_engine.search.api import playouts, search
print(is_compiled())
for name in "morris:quiet_limit=12", "lasker:quiet_limit=4", "mlynek", "three-mens-morris":
    start = Position.start(name)
    variant = start.variant
    tablebase = oracle_for(variant).tablebase if name == "three-mens-morris" else None
    informed = AlphaBeta(variant, tablebase=tablebase).limit(depth=2)
    for white, black, games in (
        (Policy(variant), Policy(variant), 10),
        (Greedy(variant), Mcts(variant, 8 if variant.flying else 60), 1),
        (AlphaBeta(variant).limit(nodes=500), informed, 1),
    ):
        tally = SelfPlayBatch(white, black, start, 2, 1).play(2**64 - 5, range(games), 1e9)
        print(tally.kept, tally.outcomes, tally.lengths, tally.first_moves, sorted(tally.shapes))
    print(search(start, nodes=3000, seed=1), playouts(start, 5, seed=1))
"""


def test_the_uncompiled_engine_plays_the_same_games(tmp_path):
    compiled, plain = (
        subprocess.check_output([sys.executable, "-c", GAMES], env=os.environ | extra, text=True)
        for extra in ({}, uncompiled(tmp_path))
    )
    assert compiled.startswith("True\n")
    assert plain.splitlines() == ["False", *compiled.splitlines()[1:]]
