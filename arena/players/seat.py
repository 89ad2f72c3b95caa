"""What the referee needs of a bot, however it is run, and the notes that a bot may give it."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from numbers import Integral, Real
from typing import NamedTuple

from arena.players.turn import Note, Notes, TurnReply, TurnRequest
from mill_common.words import escape_controls
from mill_engine.position import Position

GRACE = 0.005  # seconds past the limit in which a reply still counts: the way back is ours

LAST_LINES = 12  # of a bot's output, in an error
MAX_NOTES = 10  # in one turn
MAX_TEXT = 200
TIME = "time"  # the referee's own note
_KEY = re.compile(r"[a-z][a-z0-9_]{0,23}")


class Forfeit(Exception):
    """The bot loses this game. `termination` is `timeout`, `illegal-move` or `crash`."""

    def __init__(self, termination: str, reason: str, spent: float = 0.0) -> None:
        super().__init__(reason)
        self.termination = termination
        self.spent = spent  # the seconds to charge for the turn


class RetryableForfeit(Forfeit):
    """It need not be the bot's fault in this game, which is therefore played again."""


def with_last_lines(failure: str, printed: str) -> str:
    """An error's message, with the end of the bot's output under it."""
    return "\n    ".join([failure, *printed.rstrip().splitlines()[-LAST_LINES:]])


class GameStart(NamedTuple):
    position: Position  # the variant's first, or a set one with either side to move
    seed: int
    side: int  # 0 for White
    increment: float = 0.0


class Seat(ABC):
    """One bot, from game to game. `begin` and `play` raise Forfeit."""

    @abstractmethod
    def begin(self, start: GameStart) -> None:
        """Gets the bot ready for a game, off the clock."""

    @abstractmethod
    def play(self, turn: TurnRequest) -> TurnReply:
        """The bot's reply, within the turn's limit."""

    def set_options(self, options: Mapping[str, str]) -> None:
        """Gives a script other values of its declared options, from its next game on."""
        raise NotImplementedError

    def take_output(self) -> str:
        """What the bot has printed since the last call, by turn, cut to a bounded length."""
        return ""

    def held_bytes(self) -> int:
        """The memory that `close` would free."""
        return 0

    def dismiss(self) -> None:  # noqa: B027
        """Lets the bot begin to end by itself, so that many can do so at once before `close`."""

    def close(self) -> None:  # noqa: B027
        """Frees all that the bot holds. A later `begin` starts it again."""


def add_notes(notes: Notes, values: Mapping[str, object]) -> list[str]:
    """Adds the values within the limits, and returns why any were left out. None removes one."""
    problems = []
    for given, value in values.items():
        key = "own_time" if given.lower() == TIME else given.lower()
        if value is None:
            notes.pop(key, None)
        elif not _KEY.fullmatch(key):
            problems.append(
                f'the note "{given[:40]}" is left out: a name is a letter from a to z, and up to '
                "23 more letters, digits or _"
            )
        elif key not in notes and len(notes) >= MAX_NOTES:
            problems.append(f'the note "{key}" is left out: a turn has at most {MAX_NOTES}')
        else:
            notes[key] = _plain(value)
    return problems


def read_note(text: str) -> Note:
    """A program's note is a number if it reads as one."""
    if re.fullmatch(r"[-+]?[0-9]{1,18}", text):
        return int(text)
    if re.fullmatch(r"[-+]?([0-9]+\.[0-9]*|\.?[0-9]+)([eE][-+]?[0-9]+)?", text):
        return float(text)
    return text


def _plain(value: object) -> Note:
    if getattr(value, "shape", None) == () and hasattr(value, "item"):  # NumPy's or PyTorch's
        value = value.item()
    if isinstance(value, bool):
        return value
    if isinstance(value, Integral):
        return int(value) if int(value).bit_length() < 64 else "too large"
    if isinstance(value, Real) and math.isfinite(value):
        return float(f"{float(value):.6g}")
    text = " ".join(map(str, value[:MAX_TEXT])) if isinstance(value, list | tuple) else str(value)
    text = escape_controls(" ".join(text[: 2 * MAX_TEXT].split()))
    return text if len(text) <= MAX_TEXT else text[:MAX_TEXT].rsplit(" ", 1)[0]
