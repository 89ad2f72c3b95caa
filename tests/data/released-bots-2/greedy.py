"""Wins if it can, else takes a piece, else plays at random."""

from collections.abc import Mapping

from mill_engine.search.greedy import Greedy
from mill_engine.search.options import Options
from mill_engine.search.policy import Policy
from mill_engine.search.policy_bot import PolicyBot
from mill_engine.variant import Variant


class Bot(PolicyBot):
    @staticmethod
    def policy(variant: Variant, options: Mapping[str, str]) -> Policy:
        Options(options)
        return Greedy(variant)
