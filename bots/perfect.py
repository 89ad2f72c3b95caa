"""Plays a solved variant without a mistake.

Options: `error=0.1` plays that share of its turns at random; `traps=true` chooses, of the moves
that draw, those that leave the opponent the most ways to lose.
"""

from collections.abc import Mapping

from mill_common.errors import InputError
from mill_engine.search.policy import Policy
from mill_engine.search.policy_bot import Options, PolicyBot
from mill_engine.solving.api import how_to_build, oracle_for
from mill_engine.solving.oracle import Perfect
from mill_engine.variant import Variant


class Bot(PolicyBot):
    @staticmethod
    def policy(variant: Variant, options: Mapping[str, str]) -> Policy:
        given = Options(options, "error", "traps")
        error, traps = given.number("error", 0, 0, 1), given.switch("traps", False)
        oracle = oracle_for(variant)
        if oracle is None or not oracle.complete:
            built = (
                'only some tables (which "alphabeta:tables=true" uses)' if oracle else "no tables"
            )
            raise InputError(
                f"perfect play needs the whole game solved, and {variant} has {built}; "
                + how_to_build(variant)
            )
        return Perfect(oracle, error, traps)
