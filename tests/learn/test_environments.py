"""The vector environment and the PettingZoo one play the same games as Position."""

import os
import subprocess
import sys

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from arena import ArenaError, Color, IllegalMoveError, Position
from arena.learn import Step, VectorEnv, env
from played import ALL_VARIANTS, short_name
from samples import uncompiled


def any_legal(masks, rng):
    return (masks * (1 + rng.random(masks.shape))).argmax(axis=1)


def rollout(games, steps, seed=0):
    rng, seen = np.random.default_rng(seed), [games.reset()]
    for _ in range(steps):
        seen.append(games.step(any_legal(seen[-1].masks, rng)))
    return Step(*map(np.stack, zip(*seen, strict=True)))


def same(one, other):
    return all(map(np.array_equal, one, other))


def follow(variant, count, steps):
    """Steps a VectorEnv beside plain positions, and returns the reasons for which games ended."""
    games, rng = VectorEnv(variant, count, seed=1), np.random.default_rng(1)
    encoding, start = games.encoding, Position.start(variant)
    positions, firsts, reasons = [start] * count, [None] * count, set()
    step = games.reset()
    for _ in range(steps):
        assert np.array_equal(step.observations, encoding.observe(positions, firsts))
        assert np.array_equal(step.masks, encoding.mask(positions, firsts))
        assert step.players.tolist() == [at.turn is Color.BLACK for at in positions]
        shown = games.position(0)
        assert (str(shown), shown.repetitions) == (str(positions[0]), positions[0].repetitions)
        assert games.after(0) == firsts[0]
        actions = any_legal(step.masks, rng)
        step = games.step(actions)
        for game, (at, action) in enumerate(zip(positions, actions, strict=True)):
            move = encoding.to_move(at, action, firsts[game])
            positions[game], firsts[game] = (at.play(move), None) if move else (at, action)
            outcome = positions[game].outcome
            assert step.done[game] == (outcome is not None)
            assert step.rewards[game] == bool(outcome and outcome.winner is at.turn)
            if outcome:
                reasons.add(outcome.reason)
                positions[game] = start
    return reasons


@pytest.mark.parametrize("variant", ALL_VARIANTS, ids=short_name)
def test_the_games_are_those_of_position(variant):
    assert follow(variant, 6, 300)


def test_so_are_both_draw_rules():
    reasons = follow("mlynek:quiet_limit=20,repetitions=2", 16, 200)
    assert reasons == {"blocked", "repetition", "quiet-limit"}


STEPS = """
import zlib
from arena.learn import VectorEnv
from mill_engine.rules import is_compiled
print(is_compiled())
for opponent in None, "greedy", "alphabeta:depth=1":
    games = VectorEnv("morris", 2, 1, opponent=opponent, opening_turns=1)
    step = games.reset()
    for _ in range(80):
        step = games.step(step.masks.argmax(axis=1))
        print([zlib.crc32(array.tobytes()) for array in step])
"""


def test_the_uncompiled_engine_gives_the_same_steps(tmp_path):
    command = [sys.executable, "-P", "-c", STEPS]
    compiled, plain = (
        subprocess.check_output(command, env=os.environ | extra, text=True)
        for extra in ({}, uncompiled(tmp_path))
    )
    assert compiled.startswith("True\n")
    assert plain.splitlines() == ["False", *compiled.splitlines()[1:]]


@pytest.mark.parametrize("wrong", [4, 9, 99, -1, 2**40])
def test_an_illegal_action_names_its_game_and_changes_nothing(wrong):
    games, twin = (VectorEnv("mlynek", 3, 1, opponent="random", color=Color.WHITE) for _ in "ab")
    for each in (games, twin):
        each.reset()
        actions = each.step([4, 4, 4]).masks.argmax(axis=1)
    with pytest.raises(IllegalMoveError, match=rf"game 2: .*action {wrong}\b"):
        games.step([*actions[:2], wrong])
    assert same(games.step(actions), twin.step(actions))


def test_an_array_that_is_kept_in_part_or_changed_is_safe_from_later_steps():
    games, rng = VectorEnv("morris", 8, seed=1), np.random.default_rng(0)
    step, rows, lasts = games.reset(), [], []
    for number in range(30):
        if number % 5 == 0:
            rows.append(step.masks[2:].T[:, 1])
            lasts.append(memoryview(step.observations[-1]))
        actions = any_legal(step.masks, rng)
        if number % 5:
            step.masks[:], step.observations[:] = True, 7
        step = games.step(actions)
    expected = rollout(VectorEnv("morris", 8, seed=1), 29)
    assert np.array_equal(rows, expected.masks[::5, 3])
    assert np.array_equal(lasts, expected.observations[::5, -1])


def test_a_seed_gives_the_same_games_and_each_reset_new_ones():
    games = VectorEnv("morris", 8, 5, opponent="greedy", opening_turns=2)
    first, second = rollout(games, 60), rollout(games, 60)
    assert not same(first, second)
    assert same(first, rollout(VectorEnv("morris", 8, 5, opponent="greedy", opening_turns=2), 60))
    assert np.array_equal(games.reset(seed=5).observations, first.observations[0])
    assert len({row.tobytes() for row in first.observations[0]}) == 8


def test_against_a_bot_the_caller_has_one_side_and_the_colours_swap():
    steps = rollout(VectorEnv("achi", 4, 1, opponent="perfect"), 200)
    assert steps.players[0].tolist() == [0, 1, 0, 1]
    assert np.array_equal(steps.players[1:] != steps.players[:-1], steps.done[1:])
    as_black = steps.rewards[1:][steps.done[1:] & (steps.players[:-1] == 1)]
    assert set(as_black) == {-1}  # the first player wins Achi
    fixed = rollout(VectorEnv("achi", 4, 1, opponent="random", color=Color.BLACK), 200)
    assert set(fixed.players.flat) == {1}
    assert set(fixed.rewards[fixed.done]) >= {1, -1}


def test_a_searching_opponent_keeps_the_games_apart():
    def first_game(count):
        games = VectorEnv("morris", count, 1, opponent="alphabeta:nodes=300")
        step = games.reset()
        for _ in range(25):
            step = games.step(step.masks.argmax(axis=1))
            yield str(games.position(0))

    assert list(first_game(1)) == list(first_game(3))


def started(games):
    games.reset()
    return games


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: VectorEnv("achi", 0), "games must be"),
        (lambda: VectorEnv("achi", 2, seed="1"), "seed must be"),
        (lambda: VectorEnv("achi", 2, opponent="gredy"), 'did you mean "greedy"'),
        (lambda: VectorEnv("achi", 2, opponent=7), "name or path, or a function"),
        (lambda: VectorEnv("achi", 2, color=Color.WHITE), "self-play"),
        (lambda: VectorEnv("mlynek", 1, opening_turns=200).reset(), "fewer opening turns"),
        (lambda: VectorEnv("achi", 2).step([0, 0]), r"call reset\(\)"),
        (lambda: started(VectorEnv("achi", 2)).step([0]), "takes 2 whole numbers"),
        (lambda: started(VectorEnv("achi", 2)).step([0.0, 1.0]), "not float64"),
        (lambda: started(VectorEnv("achi", 2)).position(2), "from 0 to 1"),
        (lambda: env("achi", render_mode="window"), '"ansi"'),
        (lambda: env("achi").step(9), r"action 9 \(xa1\) is not legal"),
        (lambda: env("achi").reset(options={"position": "WWW/BB./... b 1 2 0"}), "over already"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(ArenaError, match=message):
        call()


@pytest.mark.filterwarnings("ignore:Observation", "ignore:Action mask")  # advice for Box spaces
@pytest.mark.parametrize("variant", ALL_VARIANTS, ids=short_name)
def test_pettingzoos_own_tests_pass(variant):
    game = env(variant)
    for number, agent in enumerate(game.possible_agents):
        game.action_space(agent).seed(number)
    api_test(game, num_cycles=200)
    seed_test(lambda: env(variant), num_cycles=50)


def test_a_pettingzoo_agent_acts_twice_to_remove_and_is_rewarded_for_the_win():
    game = env("six-mens-morris", render_mode="ansi")
    points = game.encoding.variant.points
    game.reset(options={"position": "WW./B.B/...B/.../... w 1 0 0"})
    [move, *_] = [move for move in game.position.legal_moves() if move.removed]
    first, second = game.encoding.to_actions(move)
    game.step(first)
    mover, waiting = game.observe("player_0"), game.observe("player_1")
    assert game.agent_selection == "player_0"
    assert (mover["action_mask"].sum(), waiting["action_mask"].sum()) == (3, 0)
    size = len(points)
    assert np.array_equal(waiting["observation"][:size], mover["observation"][size : 2 * size])
    game.step(second)
    assert "White has won" in game.render()
    rewards = {}
    for agent in game.agent_iter():
        _, rewards[agent], ended, cut, info = game.last()
        assert (ended, cut, info) == (True, False, {"termination": "two-pieces"})
        game.step(None)
    assert rewards == {"player_0": 1, "player_1": -1}


def test_without_pettingzoo_the_error_names_the_extra(monkeypatch):
    monkeypatch.delitem(sys.modules, "arena.learn.aec", raising=False)
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(ArenaError, match=r"needs pettingzoo.*\[learn\]"):
        env("achi")
