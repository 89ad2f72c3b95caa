"""The time that a run may take."""

import math
import re
import time
from contextlib import suppress
from datetime import timedelta
from numbers import Real

from mill_common.errors import UsageError
from mill_common.words import shorten

_UNITS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_PART = r"([0-9]+(?:\.[0-9]+)?) *(d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) *"
_LONGEST = 365 * _UNITS["d"]

# What is kept back for ending the bots, the standings and the report, but never over half.
_RESERVE_SECONDS = 20.0
_RESERVE_SHARE = 0.02  # for a machine that is slow, or busy
_RESERVE_PER_BOT = 0.1
_RESERVE_PER_GAME = 1e-5
_RESERVE_PER_EMBEDDED_GAME = 0.02  # the report replays it, and grades it if there are tables
_MOST_EMBEDDED_GAMES = 15_000


class Budget:
    """It runs from the moment that it is made."""

    def __init__(self, given: object) -> None:
        self.seconds = _seconds(given)
        if not 1 <= self.seconds <= _LONGEST:
            raise UsageError(
                "--budget takes a time from a second to a year, such as 90s, 45m, 2h or 1h30m, "
                f'not "{shorten(str(given))}"'
            )
        self._ends = time.monotonic() + self.seconds

    def __str__(self) -> str:
        """As `--budget` takes it."""
        unit = next((unit for unit, size in _UNITS.items() if self.seconds % size == 0), "s")
        return f"{self.seconds / _UNITS[unit]:.10g}{unit}"

    def left_to_play(self, bots: int, games: int) -> float:
        """The seconds that may still go to games, in a tournament that has grown to this size."""
        reserve = _RESERVE_SECONDS + _RESERVE_PER_BOT * bots + _RESERVE_PER_GAME * games
        reserve += _RESERVE_PER_EMBEDDED_GAME * min(games, _MOST_EMBEDDED_GAMES)
        reserve += _RESERVE_SHARE * self.seconds
        return self._ends - time.monotonic() - min(reserve, self.seconds / 2)


def _seconds(given: object) -> float:
    """NaN for what is no time. Text needs its unit, since `2` could mean hours."""
    if isinstance(given, timedelta):
        return given.total_seconds()
    if isinstance(given, Real) and not isinstance(given, bool):
        with suppress(OverflowError):
            return float(given)
    text = given.strip().lower() if isinstance(given, str) else ""
    if not re.fullmatch(f"(?:{_PART})+", text):
        return math.nan
    return sum(float(number) * _UNITS[unit[0]] for number, unit in re.findall(_PART, text))
