"""Writes a game as Sanmill's importer wants it."""

from dataclasses import replace

from arena.records.game import Game
from arena.records.pgn_writer import move_text
from arena.records.syntax import tag_line
from mill_common.errors import UsageError
from mill_common.words import escape_controls
from mill_engine.catalog import get_variant
from mill_engine.variant import Variant, packed

# Sanmill 8 picks its rules by these exact names. 7.4.6 ignores the tag, and keeps those it has.
_NAMES = {
    "nine-mens-morris": "Nine Men's Morris",
    "twelve-mens-morris": "Twelve Men's Morris",
    "lasker-morris": "Lasker Morris",
}


def sanmill_name(variant: Variant) -> str:
    """What Sanmill calls these rules, our two draw rules aside."""
    for ours, theirs in _NAMES.items():
        if packed(variant).board_fingerprint == packed(get_variant(ours)).board_fingerprint:
            return theirs
    raise UsageError(
        f"Sanmill does not play {variant.name}; choose {', '.join(_NAMES)} with --variant"
    )


def format_for_sanmill(game: Game) -> str:
    """Only the tags that Sanmill knows. It reads no escapes but those of `"` and `\\`."""
    tags = {
        "Event": game.event,
        "Site": "?",
        "Date": game.date,
        "Round": str(game.round or "?"),
        "White": game.white,
        "Black": game.black,
        "Result": game.result,
        "Variant": sanmill_name(game.variant),
        "PlyCount": str(len(game.moves) + "".join(game.moves).count("x")),
    }
    if game.start:
        tags |= {"FEN": game.first_position().fen(), "SetUp": "1"}
    head = "".join(tag_line(name, escape_controls(value)) for name, value in tags.items())
    return f"{head}\n{move_text(replace(game, comment='', turn_comments=()))}"
