"""What the engine raises for bad input."""

from mill_common.errors import ArenaError, InputError
from mill_common.words import did_you_mean as did_you_mean
from mill_common.words import shorten as shorten

# Copies of released built-in bots and saved functions import these from here.
EngineError = InputError
__all__ = [
    "ArenaError",
    "EngineError",
    "IllegalMoveError",
    "MalformedMoveError",
    "PositionError",
    "VariantError",
]


class VariantError(InputError):
    """An unknown variant, or a mistake in a variant's file or overrides."""


class PositionError(InputError):
    """Text that is no position of the variant."""


class MalformedMoveError(InputError):
    """Text that is no move at all."""


class IllegalMoveError(InputError):
    """A well-formed move that the rules do not allow in this position."""
