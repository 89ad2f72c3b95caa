"""Wins if it can, else takes a piece, else plays at random."""

from collections.abc import Mapping

from mill_engine.search.policy import Greedy, Policy
from mill_engine.search.policy_bot import Options, PolicyBot
from mill_engine.variant import Variant


class Bot(PolicyBot):
    @staticmethod
    def policy(variant: Variant, options: Mapping[str, str]) -> Policy:
        Options(options)
        return Greedy(variant)
