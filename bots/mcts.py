"""Monte Carlo tree search on random playouts. Options: playouts, time, exploration."""

from collections.abc import Mapping

from mill_engine.search.mcts import DEFAULT_EXPLORATION, DEFAULT_PLAYOUTS, MAX_PLAYOUTS, Mcts
from mill_engine.search.policy import Policy
from mill_engine.search.policy_bot import MAX_TIME, MIN_TIME, Options, PolicyBot
from mill_engine.variant import Variant


class Bot(PolicyBot):
    @staticmethod
    def policy(variant: Variant, options: Mapping[str, str]) -> Policy:
        given = Options(options, "playouts", "time", "exploration")
        playouts = MAX_PLAYOUTS if "time" in given else DEFAULT_PLAYOUTS
        return Mcts(
            variant,
            given.whole("playouts", playouts, 1, MAX_PLAYOUTS),
            given.number("time", float("inf"), MIN_TIME, MAX_TIME),
            given.number("exploration", DEFAULT_EXPLORATION, 0, 100),
        )
