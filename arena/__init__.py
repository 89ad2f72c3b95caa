"""Tournaments, ratings and exact answers for bots that play mill games.

The names in `__all__` are the public interface; the modules below `arena` are not. Importing
this package loads neither pandas nor matplotlib, so a bot's process starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from arena.players.script.context import Context
from arena.players.script.options import Option
from arena.version import __version__
from mill_common.errors import ArenaError
from mill_engine.color import Color, Outcome
from mill_engine.errors import IllegalMoveError, MalformedMoveError, PositionError, VariantError
from mill_engine.move import Move
from mill_engine.position import Position
from mill_engine.variant import Variant

if TYPE_CHECKING:
    from arena.analysis.solving import exact_moves, exact_value
    from arena.api.bots import add_bots, bot_history, check_bots, list_bots, remove_bot
    from arena.api.results import Results, load
    from arena.api.serving import open_site
    from arena.api.tournaments import dry_run, match, resume, run_tournament, tune
    from arena.api.variants import perft, simulate, solve
    from arena.records.game import Game
    from arena.tournament.single_game import play_game
    from mill_engine.search.api import PlayoutResult, SearchResult, playouts, search

# The modules that are imported on first use, and the names that they give.
_LAZY = {
    "arena.api.bots": ("add_bots", "bot_history", "check_bots", "list_bots", "remove_bot"),
    "arena.api.results": ("Results", "load"),
    "arena.api.serving": ("open_site",),
    "arena.api.tournaments": ("dry_run", "match", "resume", "run_tournament", "tune"),
    "arena.api.variants": ("perft", "simulate", "solve"),
    "arena.records.game": ("Game",),
    "arena.analysis.solving": ("exact_moves", "exact_value"),
    "arena.tournament.single_game": ("play_game",),
    "mill_engine.search.api": ("PlayoutResult", "SearchResult", "playouts", "search"),
}

__all__ = [
    "ArenaError",
    "Color",
    "Context",
    "Game",
    "IllegalMoveError",
    "MalformedMoveError",
    "Move",
    "Option",
    "Outcome",
    "PlayoutResult",
    "Position",
    "PositionError",
    "Results",
    "SearchResult",
    "Variant",
    "VariantError",
    "__version__",
    "add_bots",
    "bot_history",
    "check_bots",
    "dry_run",
    "exact_moves",
    "exact_value",
    "list_bots",
    "load",
    "match",
    "open_site",
    "perft",
    "play_game",
    "playouts",
    "remove_bot",
    "resume",
    "run_tournament",
    "search",
    "simulate",
    "solve",
    "tune",
]


def __dir__() -> list[str]:
    return list(__all__)


if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name

    def __getattr__(name: str) -> Any:
        if name == "learn":
            return import_module("arena.learn")
        for module, names in _LAZY.items():
            if name in names:
                globals()[name] = getattr(import_module(module), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
