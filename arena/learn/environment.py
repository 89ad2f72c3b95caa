"""The way to the PettingZoo environment, which needs the extra `learn`."""

from typing import TYPE_CHECKING

from arena.records.tournament import VariantLike
from mill_common.errors import ArenaError

if TYPE_CHECKING:
    from arena.learn.aec import MillEnv


def env(variant: VariantLike, render_mode: str | None = None) -> "MillEnv":
    """One game as a PettingZoo AEC environment. `render_mode` is as PettingZoo has it."""
    try:
        from arena.learn.aec import MillEnv
    except ModuleNotFoundError as error:
        raise ArenaError(
            f'arena.learn.env needs {error.name}: install mill-arena with its extra, as ".[learn]"'
        ) from None
    return MillEnv(variant, render_mode)
