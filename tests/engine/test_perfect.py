"""The perfect bot, against every defence and beside a plain solver."""

from functools import cache

import pytest
from mill_bots.perfect import Bot

import plain_solver
from arena import Position
from mill_common.errors import InputError
from mill_engine import machine
from mill_engine.catalog import get_variant
from mill_engine.position import afresh
from mill_engine.search.alphabeta import AlphaBeta
from mill_engine.search.policy import Duel, Policy
from mill_engine.solving import api as solved
from mill_engine.solving import build, plan
from mill_engine.solving.oracle import Oracle, Perfect
from mill_engine.variant import packed
from played import random_game

SMALL = ("mlynek", "mlynek-diagonal", "three-mens-morris", "achi")


def perfect(name, **options):
    return Bot.policy(get_variant(name), options)


@cache
def solution(name):
    graph = plain_solver.graph_of(name)
    return graph, plain_solver.turns_to_end(graph)


def score(white, black, games):
    """White's mean score."""
    table = Duel(white, black, Position.start(white.variant))
    ends = [table.play(seed, ())[1:] for seed in range(games)]
    return sum(0.5 if ending > 3 else side for side, ending in ends) / games


@pytest.mark.parametrize("traps", ["false", "true"])
@pytest.mark.parametrize("name", SMALL)
def test_it_wins_soonest_loses_latest_and_keeps_every_draw(name, traps):
    graph, turns = solution(name)
    bot = perfect(name, traps=traps)
    for seed, position in enumerate(p for p in graph if not p.outcome):
        after = position.play(bot.move(position, seed, 0, 1.0))
        assert turns.get(after) == (turns[position] - 1 if position in turns else None)


def test_traps_leave_the_most_replies_that_lose():
    graph, turns = solution("three-mens-morris")
    bot = perfect("three-mens-morris", traps="true")

    def losing_replies(position):
        return sum(reply in turns for reply, _ in graph[position])

    mattered = 0
    for position in graph.keys() - turns:
        offered = [losing_replies(child) for child, _ in graph[position] if child not in turns]
        assert losing_replies(position.play(bot.move(position, 1, 0, 1.0))) == max(offered)
        mattered += min(offered) < max(offered)
    assert mattered > 100


@pytest.mark.parametrize(
    "name", ["three-mens-morris:quiet_limit=8,repetitions=2", "achi:mill=remove,quiet_limit=4"]
)
def test_it_keeps_the_value_that_the_draw_rules_give(name):
    bot, minimax = perfect(name), plain_solver.Minimax()
    for seed in range(150):
        position = Position.start(name)
        for move in random_game(name, seed).moves:
            after = position.play(bot.move(position, seed, 0, 1.0))
            values = {minimax.value(position), minimax.value(after)}
            assert values in ({"draw"}, {"win", "loss"}), position
            position = position.play(move)


def large(name, monkeypatch):
    """The variant solved as a large one is: under its quiet limit, with no turns to the end."""
    monkeypatch.setattr(plan, "_MOST_TIMED", -1)
    variant = get_variant(name)
    passes = plan.passes(variant, [plan.Material.of(packed(variant).start)])
    return Oracle(variant, build.build_in_memory(variant, passes))


def test_with_large_tables_it_keeps_the_value_that_the_draw_rules_give(monkeypatch):
    name = "achi:mill=remove,quiet_limit=4,repetitions=2"
    oracle, minimax = large(name, monkeypatch), plain_solver.Minimax()
    bot = Perfect(oracle, 0, True)
    for seed in range(60):
        position = Position.start(name)
        for move in random_game(name, seed).moves:
            assert oracle.probe(position) == (minimax.value(position), None), position
            after = position.play(bot.move(position, seed, 0, 1.0))
            values = {minimax.value(position), minimax.value(after)}
            assert values in ({"draw"}, {"win", "loss"}), position
            position = position.play(move)


def test_with_large_tables_it_turns_every_win_into_a_win_against_the_best_defence(monkeypatch):
    name = "six-mens-morris:pieces=4,flying=true,quiet_limit=8"
    oracle = large(name, monkeypatch)
    bot, won = Perfect(oracle, 0, False), 0
    for seed in range(90):
        position = Position.start(name)
        for move in random_game(name, seed).moves[:-1]:
            position = end = position.play(move)
            value = oracle.probe(position).value
            while end.outcome is None:
                end = end.play(bot.move(end, seed, 0, 1.0))
            winners = {"win": position.turn, "draw": None, "loss": position.turn.opponent}
            assert end.outcome.winner is winners[value], position
            won += value == "win"
    assert won > 50


def test_alphabeta_with_large_tables_hurries_to_the_next_removal(monkeypatch):
    name = "six-mens-morris:pieces=4,flying=true"
    oracle = large(name, monkeypatch)
    bot, hurried = AlphaBeta(oracle.variant, tablebase=oracle.tablebase).limit(depth=1), 0
    for seed in range(90):
        for position in map(afresh, random_game(name, seed).positions()):
            stretch = oracle.tablebase.entry(position).stretch
            if stretch > 1 and oracle.probe(position).value == "win":
                after = position.play(bot.move(position, seed, 0, 1.0))
                assert oracle.tablebase.entry(after).stretch == stretch - 1
                hurried += 1
    assert hurried > 10


def test_ties_are_broken_by_the_seed():
    bot, start = perfect("mlynek"), Position.start("mlynek")
    assert len({bot.move(start, seed, 0, 1.0) for seed in range(100)}) == 9
    assert len({bot.move(start, 7, 0, 1.0) for _ in range(10)}) == 1


def test_errors_make_a_ladder_down_to_random_play():
    name = "three-mens-morris"
    black = perfect(name, error="0.3")
    scores = [score(perfect(name, error=e), black, 1500) for e in ("0", "0.1", "0.4", "1")]
    assert scores[0] == 1
    assert scores[0] > scores[1] + 0.05 > scores[2] + 0.1 > scores[3] + 0.15
    assert scores[3] == score(Policy(get_variant(name)), black, 1500)


def test_it_is_refused_until_the_whole_game_is_solved(monkeypatch, tmp_path):
    monkeypatch.setenv("MILL_ARENA_CACHE", str(tmp_path))
    name = "six-mens-morris:pieces=4"
    with pytest.raises(InputError, match=f'has no tables; "arena solve {name}" solves it'):
        perfect(name)
    solved.solve_endgames(get_variant(name), 4)
    with pytest.raises(InputError, match="has only some tables"):
        perfect(name)
    solved.solve_game(get_variant(name))
    random = Policy(get_variant(name))
    assert score(perfect(name), perfect(name), 20) == 0.5
    assert score(perfect(name), random, 100) > 0.8


def test_the_refusal_for_a_game_too_large_offers_its_endgames(monkeypatch):
    monkeypatch.setattr(machine, "free_memory", lambda: 10**9)
    with pytest.raises(InputError, match=r"would need .*arena solve lasker-morris --endgames 4"):
        perfect("lasker-morris")


@pytest.mark.parametrize("options", [{"error": "2"}, {"error": "nan"}, {"trap": "true"}])
def test_a_wrong_option_is_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        perfect("achi", **options)
