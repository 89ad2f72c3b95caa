"""A bot's time, as people type it and as a log has it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from mill_common import checks
from mill_common.errors import UsageError
from mill_common.words import exact, shorten
from mill_engine.search.policy_bot import CLOCK, MOVE_TIME

SECONDS = (0.001, 10**6)
_UNITS = {"ms": 0.001, "s": 1, "": 1, "m": 60, "min": 60, "h": 3600}
_TIME = re.compile(r"\s*([0-9.]+(?:e-?[0-9]+)?) *(ms|s|min|m|h|)\s*", re.IGNORECASE)


def _seconds(text: str) -> float:
    """NaN for what is no time."""
    found = _TIME.fullmatch(text)
    try:
        return round(float(found[1]) * _UNITS[found[2].lower()], 12) if found else math.nan
    except ValueError:
        return math.nan


def turn_limit(given: object, what: str = "--move-time") -> float:
    """The seconds in a number, or in text such as `0.5` or `100ms`."""
    seconds = given
    if isinstance(given, str) and math.isnan(seconds := _seconds(given)):
        raise UsageError(f'{what} must be a time such as 0.5, 2s or 100ms, not "{shorten(given)}"')
    return checks.number(what, seconds, *SECONDS, "seconds")


def has_unit(text: str) -> bool:
    """Whether it reads as a time or a clock, and not as a mere number or a word."""
    parts = [_TIME.fullmatch(part) for part in text.split("+")]
    return all(parts) and any(part and part[2] for part in parts)


@dataclass(frozen=True)
class TimeControl:
    """A bot's time, in seconds: for each turn, for the whole game, or both."""

    move_time: float | None = 1.0
    clock_base: float | None = None
    clock_increment: float = 0.0

    @staticmethod
    def of(move_time: object = None, clock: object = None, prefix: str = "--") -> "TimeControl":
        """From the values of `--move-time` and `--clock`, which are None where not given."""
        limit = None if move_time is None else turn_limit(move_time, prefix + MOVE_TIME)
        if clock is None:
            return TimeControl(limit) if limit else TimeControl()
        base_text, plus, increment_text = str(clock).partition("+")
        base, increment = _seconds(base_text), _seconds(increment_text) if plus else 0.0
        if not (SECONDS[0] <= base <= SECONDS[1] and 0 <= increment <= SECONDS[1]):
            raise UsageError(
                f"{prefix}{CLOCK} takes seconds as BASE+INC, such as 10+0.1 or 2s+20ms, "
                f'not "{shorten(str(clock))}"'
            )
        return TimeControl(limit, base, increment)

    @staticmethod
    def among(options: Mapping[str, str], need_units: bool) -> "TimeControl | None":
        """The time that a player's options give it, if any.

        A user's bot may take `clock=5` in a sense of its own, so there only a unit makes a time.
        """
        given = {key: options.get(key) for key in (MOVE_TIME, CLOCK)}
        times = {
            k: v for k, v in given.items() if v is not None and (not need_units or has_unit(v))
        }
        return TimeControl.of(times.get(MOVE_TIME), times.get(CLOCK), prefix="") if times else None

    def flags(self) -> list[str]:
        """The words of a command that gives this time."""
        words, implied = [], TimeControl.move_time
        if self.clock_base is not None:
            words, implied = (
                ["--clock", f"{exact(self.clock_base)}+{exact(self.clock_increment)}"],
                None,
            )
        if self.move_time is not None and self.move_time != implied:
            words += ["--move-time", exact(self.move_time)]
        return words

    @property
    def tag(self) -> str:
        """As PGN writes it: `60+0.5` for a clock, `1/2` for one turn in two seconds, or `-`."""

        def number(seconds: float) -> str:
            return f"{seconds:.6f}".rstrip("0").rstrip(".")

        if self.clock_base is None:
            return "-" if self.move_time is None else f"1/{number(self.move_time)}"
        return number(self.clock_base) + f"+{number(self.clock_increment)}".removesuffix("+0")

    def describe(self) -> str:
        a_turn = f"{self.move_time:g} s a turn" if self.move_time else ""
        return ", ".join(filter(None, [a_turn, self.describe_clock()]))

    def describe_clock(self) -> str:
        return (
            f"a clock of {self.clock_base:g}+{self.clock_increment:g} s" if self.clock_base else ""
        )

    def most_seconds(self, turns: float) -> float:
        """What a bot may use in a game in which it makes so many turns."""
        by_clock = (self.clock_base or math.inf) + turns * self.clock_increment
        return min(turns * (self.move_time or math.inf), by_clock)
