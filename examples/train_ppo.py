"""Trains MaskablePPO against greedy, enters the result as a bot, and rates it.

pip install ".[learn]" sb3-contrib
python examples/train_ppo.py [VARIANT] [STEPS]
"""

import sys
from pathlib import Path

from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

import arena

MODEL = "checkpoints/ppo.zip"


def main(variant: str = "morris", steps: str = "1000000") -> None:
    rules = {"variant": variant, "opponent": "greedy", "opening_turns": 2}
    games = make_vec_env("arena.learn:Mill-v0", n_envs=64, seed=1, env_kwargs=rules)
    settings = {"n_steps": 64, "batch_size": 512, "n_epochs": 3, "learning_rate": 2e-3}
    network = {"net_arch": [128, 128]}
    model = MaskablePPO("MlpPolicy", games, seed=1, policy_kwargs=network, gamma=0.97, **settings)
    Path(MODEL).parent.mkdir(exist_ok=True)
    model.learn(int(steps)).save(MODEL)

    bot = f"{Path(__file__).with_name('ppo_bot.py')}:model={MODEL}"
    results = arena.run_tournament(
        [bot, "greedy", "random"], variants=variant, games=200, opening_turns=2, seed=1
    )
    print(results.ratings()[["bot", "mu", "low", "high"]].round(1).to_string(index=False))
    print(results.cross_table()[["bot", "opponent", "score"]].to_string(index=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
