"""Lets a copy of a released built-in bot import the modules that have moved since.

Users copy those scripts, and stored tournaments hold the copies. So whatever a script in `bots/`
has imported in a release is kept like a public name.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_MOVED = {
    "mill_engine.alphabeta": "mill_engine.search.alphabeta",
    "mill_engine.deadline": "mill_engine.search.policy_bot",
    "mill_engine.greedy": "mill_engine.search.policy",
    "mill_engine.mcts": "mill_engine.search.mcts",
    "mill_engine.options": "mill_engine.search.policy_bot",
    "mill_engine.policy": "mill_engine.search.policy",
    "mill_engine.policy_bot": "mill_engine.search.policy_bot",
    "mill_engine.search.deadline": "mill_engine.search.policy_bot",
    "mill_engine.search.greedy": "mill_engine.search.policy",
    "mill_engine.search.options": "mill_engine.search.policy_bot",
    "mill_engine.solved": "mill_engine.solving.api",
    "mill_engine.solving.perfect": "mill_engine.solving.oracle",
}


class MovedModules:
    """An importer, to be asked last."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(_MOVED[module.__name__])
