"""Chooses uniformly among whole turns."""

from collections.abc import Mapping

from mill_engine.search.options import Options
from mill_engine.search.policy import Policy
from mill_engine.search.policy_bot import PolicyBot
from mill_engine.variant import Variant


class Bot(PolicyBot):
    @staticmethod
    def policy(variant: Variant, options: Mapping[str, str]) -> Policy:
        Options(options)
        return Policy(variant)
