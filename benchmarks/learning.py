"""VectorEnv beside a Python loop over OpenSpiel, on Nine Men's Morris and one core.

Only the environments are timed. Ours has its actions chosen between its steps, as in training,
which leaves the processor's caches cold. The peer replays games that were drawn beforehand.
"""

import random
from time import process_time

import numpy as np

from arena.learn import VectorEnv
from benchmarks.engine import GAME, START, Round, beside, timed
from benchmarks.row import Row

SIZES = (256, 1024, 4096)  # games that are stepped at once
STEPS = 100
PEER_GAMES = 100


def stepping(size: int) -> Round:
    games, rng = VectorEnv(START.variant, size, seed=1), np.random.default_rng(1)
    step = games.reset()

    def rate(_: int) -> float:
        nonlocal step
        seconds = 0.0
        for _ in range(STEPS):
            actions = (step.masks * (1 + rng.random(step.masks.shape, np.float32))).argmax(axis=1)
            began = process_time()
            step = games.step(actions)
            seconds += process_time() - began
        return size * STEPS / seconds

    return rate


def random_peer_game(seed: int) -> list[int]:
    rng, state = random.Random(seed), GAME.new_initial_state()
    while not state.is_terminal():
        state.apply_action(rng.choice(state.legal_actions()))
    return list(state.history())


def measure() -> list[Row]:
    peer_games = [random_peer_game(seed) for seed in range(PEER_GAMES)]

    def peer(_: int) -> int:
        for actions in peer_games:
            state = GAME.new_initial_state()
            for action in actions:
                state.observation_tensor()
                state.legal_actions_mask()
                state.apply_action(action)
        return sum(map(len, peer_games))

    peer_name = "a loop of OpenSpiel's observation_tensor, legal_actions_mask and apply_action"
    return [
        beside(
            f"VectorEnv of {size:,} games", "steps/s", peer_name, 40, stepping(size), timed(peer)
        )
        for size in SIZES
    ]
