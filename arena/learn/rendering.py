"""How an environment shows its board, in the modes that Gymnasium and PettingZoo name."""

import sys

import numpy as np
from numpy.typing import NDArray

from mill_common.errors import UsageError
from mill_engine.position import Position

_MODES = ("ansi", "human", "rgb_array")
METADATA = {"render_modes": list(_MODES), "render_fps": 2}
Rendered = str | NDArray[np.uint8] | None


def checked_mode(mode: str | None) -> str | None:
    if mode not in (None, *_MODES):
        raise UsageError(f'render_mode is None, "ansi", "human" or "rgb_array", not {mode!r}')
    return mode


def render(position: Position, mode: str | None) -> Rendered:
    """The board as text or as a picture; for "human", the text is printed."""
    if mode == "rgb_array":
        from arena.replay.gif import board_picture

        return np.array(board_picture(position))
    if mode == "human":
        sys.stdout.write(position.draw() + "\n\n")
    return position.draw() if mode == "ansi" else None
