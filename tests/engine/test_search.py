"""The search against exact answers, and the form in which authors get it."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena import Move, Position, playouts, search
from arena.players.seats.builtin import builtin_policy
from duels import after, duel, random_positions
from mill_engine.catalog import get_variant
from mill_engine.search.alphabeta import AlphaBeta
from mill_engine.search.evaluation import PHASES, TERMS, Evaluation
from mill_engine.search.mcts import Mcts
from mill_engine.search.weights import WEIGHTS
from mill_engine.solving.api import oracle_for, solve_endgames
from samples import COUNTS

MORRIS = get_variant("morris")
MIDDLE = after(MORRIS, "d6 f4 d2 b4 g4 d7 a4 d1 e4 d5 c4 d3 f6 b6 b2 f2 g7 g1")
SCORES = {"win": 1.0, "loss": 0.0}


def fresh(position):
    return Position.parse(position.variant, str(position))


@pytest.fixture(scope="module")
def endgames(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MILL_ARENA_CACHE", str(tmp_path_factory.mktemp("endgames")))
        yield solve_endgames(MORRIS, 3)


def three_against_three(count):
    rng = random.Random(1)
    for _ in range(count):
        board = "".join(rng.sample("WWWBBB" + "." * 18, 24))
        ranks = [board[a:b] for a, b in ((0, 3), (3, 6), (6, 9), (9, 15), (15, 18), (18, 21))]
        yield Position.parse(MORRIS, "/".join([*ranks, board[21:]]) + " w 0 0 0")


def check_against(oracle, position, depth):
    """A search of that depth proves exactly the results that are no further off."""
    truth, found = oracle.probe(position), search(position, depth=depth, seed=1)
    if truth.value != "draw" and truth.turns <= depth:
        assert (found.score, found.turns_to_end) == (SCORES[truth.value], truth.turns), position
        assert oracle.moves(position)[found.move] == truth
    elif found.turns_to_end is not None:
        assert (found.score, found.turns_to_end >= truth.turns) == (SCORES[truth.value], True)
    else:
        assert 0 < found.score < 1
    return found.turns_to_end


@pytest.mark.parametrize("variant", ["three-mens-morris", "achi"])
def test_a_fixed_depth_finds_the_quickest_win_and_the_slowest_loss(variant):
    oracle = oracle_for(get_variant(variant))
    ends = {check_against(oracle, fresh(p), 9) for p in random_positions(variant, 40)}
    assert ends >= set(range(1, 10))


def test_so_it_does_with_flying_and_removals(endgames):
    ends = {check_against(endgames, position, 4) for position in three_against_three(150)}
    assert ends >= {None, 1, 2, 3}


@pytest.mark.parametrize("variant", ["mlynek", "mlynek-diagonal"])
def test_the_default_never_makes_a_losing_move_in_mlynek(variant):
    """In every reachable position that has both a losing move and a better one."""
    start = Position.start(variant)
    oracle, bot = oracle_for(start.variant), builtin_policy("alphabeta", start.variant)
    seen, queue, traps = {start}, [start], 0
    for position in queue:
        verdicts = oracle.moves(position)
        losing = {move for move, verdict in verdicts.items() if verdict.value == "loss"}
        if 0 < len(losing) < len(verdicts):
            traps += 1
            assert bot.move(position, traps, 0, 1e9) not in losing, position
        for child in (fresh(position.play(move)) for move in verdicts):
            child = Position.parse(variant, str(child).rpartition(" ")[0] + " 0")
            if child not in seen:
                seen.add(child)
                queue += [child] if child.outcome is None else []
    assert len(seen) == COUNTS[variant]["solved"]["positions"]
    assert traps > 50


def test_the_default_never_loses_a_game_of_mlynek():
    variant = get_variant("mlynek")
    wins, _, losses = duel(*(builtin_policy(name, variant) for name in ("alphabeta", "random")), 60)
    assert (losses, wins > 0) == (0, True)


def test_the_side_that_is_behind_takes_a_repetition():
    start = Position.parse(MORRIS, "W.W/W.W/W../B...W./..B/B../W.B w 0 0 0")
    moves = ["a7-d7", "g1-g4", "d7-a7", "g4-g1"] * 2
    position = start
    for move in moves[:7]:
        position = position.play(move)
    assert position.play(moves[7]).outcome.reason == "repetition"
    found = search(position, depth=2, seed=1)
    assert (str(found.move), found.score) == (moves[7], 0.5)
    assert search(fresh(position), depth=2, seed=1).score < 0.3


def test_the_side_that_is_ahead_gives_up_its_best_move_if_that_would_draw():
    position = Position.parse("morris:repetitions=2", "W.W/W.W/W../B...W./..B/B../W.B w 0 0 0")
    best = search(position, depth=1, seed=1).move
    again = Position.parse(position.variant, str(position.play(best)))
    for move in ("e3-d3", f"{best.target}-{best.source}", "d3-e3"):
        again = again.play(move)
    assert again == position
    assert again.play(best).outcome.reason == "repetition"
    found = search(again, depth=1, seed=1)
    assert found.move != best
    assert found.score > 0.5


def test_a_win_beyond_the_quiet_limit_is_a_draw():
    variant = get_variant("three-mens-morris")
    oracle = oracle_for(variant)
    sliding = (p for p in random_positions(variant, 200) if not p.in_hand(p.turn))
    board = next(str(p) for p in sliding if oracle.probe(fresh(p)) == ("win", 5)).rpartition(" ")[0]
    in_time, too_late = (Position.parse(variant, f"{board} {quiet}") for quiet in (95, 96))
    for tablebase in (None, oracle.tablebase):
        bot = AlphaBeta(variant, tablebase=tablebase).limit(depth=8)
        bot.move(in_time, 1, 0, 1e9)
        assert bot.score == 30000 - 5
        bot.move(too_late, 1, 0, 1e9)
        assert bot.score == 0


def test_tables_make_a_shallow_search_perfect(endgames):
    bots = [builtin_policy(f"alphabeta:depth=1,tables={use}", MORRIS) for use in (True, False)]
    slips = [0, 0]
    for position in three_against_three(200):
        verdicts = endgames.moves(position)
        for index, bot in enumerate(bots):
            slips[index] += verdicts[bot.move(position, 1, 0, 1e9)] != endgames.probe(position)
    assert slips[0] == 0
    assert slips[1] > 20


def test_without_any_tables_the_option_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("MILL_ARENA_CACHE", str(tmp_path))
    specs = ("alphabeta", "alphabeta:tables=true")
    assert len({builtin_policy(spec, MORRIS).move(MIDDLE, 1, 0, 1e9) for spec in specs}) == 1


def test_the_limits_are_kept():
    assert search(MIDDLE, nodes=5000).nodes == 5000
    assert search(MIDDLE, depth=5).depth == 5
    assert search(MIDDLE, depth=60, nodes=700).nodes == 700
    assert search(MIDDLE, time=-1).move in MIDDLE.legal_moves()


def test_mcts_plays_its_budget_and_stops_at_a_proof():
    bot = Mcts(MORRIS, 321)
    bot.move(MIDDLE, 1, 0, 1e9)
    assert bot.playouts == 321
    bot = Mcts(get_variant("three-mens-morris"), 10**6)
    position = after("three-mens-morris", "b2 b1")
    move = bot.move(position, 1, 2, 1e9)
    assert bot.playouts < 10**6
    assert oracle_for(position.variant).moves(position)[move].value == "win"


def test_the_evaluation_counts_what_it_says():
    position = Position.parse(MORRIS, "WWW/W.W/.../B....B/BB./.../..B w 0 0 0")
    phase, terms = Evaluation(MORRIS, WEIGHTS).explain(position)
    assert PHASES[phase] == "sliding"
    assert dict(zip(TERMS, terms, strict=False)) == {
        "pieces": 5,
        "scarcity": 4,
        "mobility": 5,
        "cramp": 0,
        "space": 1,
        "links": 11,
        "open mills": 1,
        "threat": 1,
        "double threat": 0,
        "sure threat": 1,
        "in mills": 3,
        "free mill": 1,
        "running mill": 1,
        "stuck": 2,
        "guarded mills": 0,
        "turn": 1,
    }


def test_a_search_depends_on_its_seed_and_on_no_other_call():
    def run(seed):
        return search(Position.start(MORRIS), nodes=20_000, seed=seed)

    alone = [run(seed) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, reversed(range(8)))) == alone[::-1]
    assert len({found.move for found in alone}) > 1


def test_a_missing_seed_comes_from_the_random_module():
    def run(seed):
        random.seed(seed)
        return playouts(MIDDLE, 500), search(Position.start("mlynek"), depth=1)

    assert run(1) == run(1) != run(2)


def test_playouts_have_the_exact_odds_for_the_side_to_move():
    start = Position.start("achi:repetitions=0")
    odds = COUNTS["achi"]["random_play_exact"]
    found = playouts(start, 200_500, seed=1)
    assert found.wins + found.draws + found.losses == 200_500
    assert found.score == pytest.approx(odds["first_wins"], abs=0.004)
    replies = [playouts(start.play(move), 20_000, seed=2).score for move in start.legal_moves()]
    assert sum(replies) / 9 == pytest.approx(odds["second_wins"], abs=0.006)


def test_playouts_count_a_finished_game_as_it_ended():
    found = playouts(after("achi", "a1 b1 a2 b2 a3"), 7)
    assert (found.wins, found.draws, found.losses, found.score) == (0, 0, 7, 0)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: search(after("achi", "a1 b1 a2 b2 a3")), ValueError, "the game is over"),
        (lambda: search(MIDDLE, depth=0), ValueError, "depth must be a whole number from 1 to 64"),
        (lambda: search(MIDDLE, nodes=2.5), ValueError, "nodes must be a whole number"),
        (lambda: search(MIDDLE, time=float("nan")), ValueError, "time must be a number"),
        (lambda: search("d2"), TypeError, "expected a Position, not str"),
        (lambda: playouts(MIDDLE, 0), ValueError, "games must be a whole number"),
        (lambda: playouts(None, 1), TypeError, "expected a Position"),
    ],
)
def test_a_wrong_argument_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_shared_move_cannot_be_initialised_again():
    move = Position.start(MORRIS).legal_moves()[0]
    with pytest.raises(TypeError, match="cannot be changed"):
        move.__init__(target="g7")
    assert Position.start(MORRIS).legal_moves()[0] == Move(target="a1")


def test_the_search_is_loaded_only_when_asked_for_and_brings_no_numpy():
    script = (
        "import sys; from arena import Position; "
        "print('mill_engine.search.alphabeta' in sys.modules); "
        "from arena import search; "
        "print({'mill_engine.search.alphabeta', 'numpy'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output == "False\n{'mill_engine.search.alphabeta'}\n"
