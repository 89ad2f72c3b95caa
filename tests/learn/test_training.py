"""What the usual training libraries need: Gymnasium, any opponent, last observations and copies."""

import copy
import pickle
import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import psutil
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import render_test
from pettingzoo.utils import BaseWrapper

import arena
from arena import ArenaError, Color, IllegalMoveError
from arena.learn import Encoding, VectorEnv, accuracy, env, sample
from mill_engine.endings import DRAW_RULES
from running import write
from samples import ROOT

FIRST = "def choose_move(position):\n    return position.legal_moves()[0]"
COPIES = [copy.deepcopy, lambda held: pickle.loads(pickle.dumps(held))]


def make(**keywords):
    return gymnasium.make("arena.learn:Mill-v0", **keywords)


def any_legal(masks, rng):
    return (masks * rng.random(masks.shape)).argmax(axis=-1)


def first_legal(observations, masks):
    return masks.argmax(axis=1)


def played_on(games, step, steps, seed=0):
    rng, seen = np.random.default_rng(seed), []
    for _ in range(steps):
        step = games.step(any_legal(step.masks, rng))
        seen.append([array.tobytes() for array in (*step, step.truncated, step.final_observations)])
    return step, seen


@pytest.mark.parametrize("variant", ["morris", "mlynek", "cham-gonu"])
def test_gymnasiums_checks_pass_with_no_warning(variant):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(make(variant=variant, opponent="greedy", opening_turns=2))


@pytest.mark.parametrize("imports", ["arena.learn, gymnasium", "gymnasium"])
def test_gymnasium_finds_it_whichever_is_imported_first(imports):
    code = f"import {imports}; gymnasium.make('arena.learn:Mill-v0').action_masks()"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_episodes_swap_the_colours_and_end_as_their_games_do():
    game, rng, ends = (
        make(variant="six-mens-morris", opponent="random"),
        np.random.default_rng(1),
        [],
    )
    for episode in range(150):
        seen, info = game.reset(seed=None if episode else 1)
        assert seen[16:32].sum() == episode % 2
        while "termination" not in info:
            assert (info["action_mask"] == game.action_masks()).all()
            seen, reward, ended, cut, info = game.step(any_legal(game.action_masks(), rng))
        assert (cut, ended) == ((drawn := info["termination"] in DRAW_RULES), not drawn)
        if info["termination"] == "two-pieces":
            assert (seen[:16] if reward == -1 else seen[16:32]).sum() == 2
        ends.append(reward)
    assert set(ends) == {-1, 0, 1}


def test_an_illegal_action_loses():
    game = make()
    for action in (100, -1, 10**6):
        game.reset(seed=1)
        _, *result, info = game.step(action)
        assert (*result, info["termination"]) == (-1, True, False, "illegal-move")
        with pytest.raises(ArenaError, match="call reset"):
            game.step(0)


def test_it_runs_in_subprocesses_against_a_script(workspace):
    options = {"variant": "mlynek", "opponent": write("first.py", FIRST), "move_time": 60}
    seen = []
    for mode in ("async", "sync"):
        spawned = {"context": "spawn"} if mode == "async" else {}
        games = gymnasium.make_vec("arena.learn:Mill-v0", 2, mode, spawned, **options)
        steps = [games.reset(seed=3)[0]]
        steps += [games.step(np.argmax(games.call("action_masks"), 1))[0] for _ in range(12)]
        games.close()
        seen.append(np.array(steps))
    assert (seen[0] == seen[1]).all() and seen[0][-1].any()


def test_a_script_and_a_function_that_choose_alike_give_the_same_games(workspace):
    code = """
        import numpy as np
        from arena.learn import Encoding

        def choose_move(position):
            return Encoding(position.variant).choose(position, lambda seen, mask: mask.argmax())
    """
    arena.add_bots(write("lowest.py", code))
    before, seen = set(psutil.Process().children(recursive=True)), []
    for opponent in ("lowest", first_legal, lambda _, masks: -np.indices(masks.shape)[1] * 1.0):
        games = VectorEnv("six-mens-morris", 3, 1, opponent=opponent, move_time=60)
        seen.append(played_on(games, games.reset(), 80)[1])
        games.close()
    assert seen[0] == seen[1] == seen[2]
    assert any(np.frombuffer(step[3], np.float32).any() for step in seen[0])
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.parametrize("opponent", [None, "greedy", first_legal])
def test_a_finished_game_leaves_its_last_observation_and_says_how_it_ended(opponent):
    games = VectorEnv("six-mens-morris:quiet_limit=12", 8, 1, opponent=opponent, opening_turns=3)
    step, rng, endings = games.reset(), np.random.default_rng(0), set()
    encoding = games.encoding
    for _ in range(300):
        actions = any_legal(step.masks, rng)
        before = [(games.position(at), games.after(at)) for at in range(8)]
        step = games.step(actions)
        assert (
            not step.final_observations[~step.done].any() and not step.truncated[~step.done].any()
        )
        for at in np.flatnonzero(step.done):
            position, after = before[at]
            end = position.play(encoding.to_move(position, actions[at], after))
            ends = [end] if end.outcome else [end.play(reply) for reply in end.legal_moves()]
            last = step.final_observations[at]
            if opponent and end.outcome:  # it is still seen from the caller's side
                last = last[[*range(16, 32), *range(16), 33, 32, 34, 35]]
            [end, *_] = [it for it in ends if it.outcome and (encoding.observe(it) == last).all()]
            assert step.truncated[at] == (end.outcome.reason in DRAW_RULES)
            assert step.rewards[at] == {None: 0, position.turn: 1}.get(end.outcome.winner, -1)
            endings.add(bool(step.truncated[at]))
    assert endings == {True, False}
    assert len(step) == 5


def test_a_game_that_an_opponent_wins_before_the_callers_first_turn_is_passed_over():
    games = VectorEnv("three-mens-morris", 200, 1, opponent=first_legal, opening_turns=5)
    step = games.reset()
    assert not step.done.any() and step.masks.any(axis=1).all()
    assert (step.players == np.arange(200) % 2).all()


@pytest.mark.parametrize(
    ("opponent", "error", "message"),
    [
        (
            lambda seen, masks: masks.argmin(axis=1),
            IllegalMoveError,
            "game 0: the opponent's action",
        ),
        (lambda seen, masks: 0, ArenaError, "asked for 2 actions"),
        (lambda position: None, TypeError, "takes the observations and the masks"),
    ],
)
def test_an_opponents_fault_is_named(opponent, error, message):
    with pytest.raises(error, match=message):
        VectorEnv("morris", 2, opponent=opponent, color=Color.BLACK).reset()


@pytest.mark.parametrize("copied", COPIES, ids=["deepcopy", "pickle"])
@pytest.mark.parametrize(
    ("variant", "opponent"),
    [
        ("morris", None),
        ("morabaraba", "mcts:playouts=3"),
        ("one-time-mill", lambda seen, masks: masks.argmax(axis=1)),
        ("umul-gonu", "greedy"),
        ("mlynek", "first.py"),
    ],
)
def test_a_copy_goes_on_as_the_original_does(workspace, copied, variant, opponent):
    write("first.py", FIRST)
    games = VectorEnv(variant, 6, opponent=opponent, opening_turns=1, move_time=60)
    step, _ = played_on(games, games.reset(), 37)
    write("first.py", "raise SystemExit")
    twin, its_step = copied((games, step))
    assert (its_step.final_observations == step.final_observations).all()
    assert played_on(twin, its_step, 60)[1] == played_on(games, step, 60)[1]
    assert (twin.reset().observations == games.reset().observations).all()
    twin.close()
    games.close()


@pytest.mark.parametrize("copied", COPIES, ids=["deepcopy", "pickle"])
def test_all_else_that_a_trainer_holds_is_copied_too(copied):
    single, both = make(opponent="random"), env("morris")
    single.reset(seed=1)
    single.step(0)
    both.step(0)
    twin = copied(single)
    assert (twin.step(23)[0] == single.step(23)[0]).all()
    assert (twin.reset()[0] == single.reset()[0]).all()
    assert copied(both).position == both.position
    data, found = sample("mlynek", 20, seed=1), accuracy("random", "mlynek", positions=20)
    assert (copied(data).values == data.values).all() and copied(found) == found
    assert copied(Encoding("morris")).action_names == Encoding("morris").action_names
    results = arena.load(ROOT / "results" / "sample")
    assert copied(results).ratings().equals(results.ratings())


def test_pettingzoo_takes_a_truncation_by_a_wrapper_and_renders_in_every_mode(capsys):
    class TurnLimit(BaseWrapper):
        def step(self, action):
            super().step(action)
            self.unwrapped.truncations = dict.fromkeys(self.agents, True)

    game = TurnLimit(env("morris"))
    game.reset()
    for _ in game.agent_iter(10):
        _, _, ended, cut, _ = game.last()
        game.step(None if ended or cut else 0)
    assert game.agents == []
    render_test(lambda render_mode: env("mlynek", render_mode))
    assert "to move" in capsys.readouterr().out
