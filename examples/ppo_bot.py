"""A bot that plays by a model that `train_ppo.py` has saved.

arena match examples/ppo_bot.py:model=checkpoints/ppo.zip greedy --variant morris
"""

from collections.abc import Mapping
from functools import cache

from sb3_contrib import MaskablePPO

from arena import Move, Position
from arena.learn import Encoding

load = cache(MaskablePPO.load)


class Bot:
    def __init__(self, options: Mapping[str, str]) -> None:
        self.model = load(options["model"])

    def choose_move(self, position: Position) -> Move:
        return Encoding(position.variant).choose(
            position,
            lambda seen, mask: self.model.predict(seen, action_masks=mask, deterministic=True)[0],
        )
