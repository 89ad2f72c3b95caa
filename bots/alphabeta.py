"""Alpha-beta search with a tuned evaluation. Options: depth, nodes, time, tables."""

from collections.abc import Mapping

from mill_engine.search.alphabeta import MAX_DEPTH, MAX_NODES, AlphaBeta
from mill_engine.search.policy import Policy
from mill_engine.search.policy_bot import MAX_TIME, MIN_TIME, Options, PolicyBot
from mill_engine.variant import Variant


class Bot(PolicyBot):
    @staticmethod
    def policy(variant: Variant, options: Mapping[str, str]) -> Policy:
        given = Options(options, "depth", "nodes", "time", "tables")
        tablebase = None
        if given.switch("tables", False):
            from mill_engine.solving.api import oracle_for

            oracle = oracle_for(variant)
            tablebase = oracle.tablebase if oracle else None
        return AlphaBeta(variant, tablebase=tablebase).limit(
            given.whole("depth", 0, 1, MAX_DEPTH),
            given.whole("nodes", 0, 1, MAX_NODES),
            given.number("time", 0, MIN_TIME, MAX_TIME),
        )
