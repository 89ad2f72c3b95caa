"""What makes a bot of a `Policy`: the base class of its script, its options and its time.

This module is left uncompiled on purpose. Each call of `passed` from a compiled search lets the
interpreter deliver Ctrl-C and run other threads.
"""

from collections.abc import Mapping, Sequence
from time import perf_counter
from typing import Protocol

from mill_common.errors import InputError
from mill_common.words import did_you_mean, shorten
from mill_engine.move import Move
from mill_engine.position import Position
from mill_engine.search.policy import Policy
from mill_engine.variant import Variant
from mill_engine.variant_keys import TRUTH_WORDS

COPY = "copy"  # any bot takes this option, which only makes it a player of another name
MOVE_TIME, CLOCK = "move-time", "clock"  # and these, which give it a time of its own
ANY_BOTS_OPTIONS = (COPY, MOVE_TIME, CLOCK)
MIN_TIME = 0.001  # the range of a `time` option, in seconds
MAX_TIME = 86_400


class PolicyContext(Protocol):
    """The part of a bot's context that a policy needs."""

    @property
    def seed(self) -> int: ...
    @property
    def seconds_left(self) -> float: ...
    @property
    def options(self) -> Mapping[str, str]: ...
    @property
    def moves(self) -> Sequence[Move]: ...


class PolicyBot:
    """The base of a built-in script's `Bot`, which supplies `policy`.

    A tournament runs a built-in bot's policy directly. `choose_move` serves a user's copy.
    """

    _playing: Policy | None = None

    @staticmethod
    def policy(variant: Variant, options: Mapping[str, str]) -> Policy:
        """A new policy. Raises InputError for wrong options, or a variant that it cannot play."""
        raise NotImplementedError

    def choose_move(self, position: Position, context: PolicyContext) -> Move:
        self._playing = self._playing or self.policy(position.variant, context.options)
        return self._playing.move(position, context.seed, len(context.moves), context.seconds_left)


class Options:
    """Options as text. An unknown one is refused at once, and a wrong value when it is read."""

    def __init__(self, given: Mapping[str, str], *known: str) -> None:
        self._given = given
        for key in given:
            if key not in known and key not in ANY_BOTS_OPTIONS:
                listed = f"; the options are {', '.join(known)}" if known else "; it takes none"
                hint = did_you_mean(key, (*known, MOVE_TIME)) or listed
                raise InputError(f'no option named "{shorten(key)}"{hint}')

    def __contains__(self, key: str) -> bool:
        return key in self._given

    def whole(self, key: str, default: int, low: int, high: int) -> int:
        value = self.number(key, default, low, high, "a whole number")
        if value != int(value):
            raise self._wrong(key, f"a whole number from {low:,} to {high:,}")
        return int(value)

    def number(
        self, key: str, default: float, low: float, high: float, kind: str = "a number"
    ) -> float:
        if key not in self._given:
            return default
        try:
            if low <= (value := float(self._given[key])) <= high:
                return value
        except ValueError:
            pass
        raise self._wrong(key, f"{kind} from {low:,} to {high:,}")

    def switch(self, key: str, default: bool) -> bool:
        if key not in self._given:
            return default
        if self._given[key].lower() not in TRUTH_WORDS:
            raise self._wrong(key, "true or false")
        return TRUTH_WORDS[self._given[key].lower()]

    def _wrong(self, key: str, wanted: str) -> InputError:
        return InputError(f'"{key}" must be {wanted}, not "{shorten(self._given[key])}"')


def deadline(seconds: float, wanted: float) -> float:
    """The moment at which to stop, for a search that wants some time and forfeits after `seconds`.

    The margin is for a busy machine, which may take the core away just before the end.
    """
    margin = min(0.6 * seconds, 0.05 + 0.1 * seconds)
    return perf_counter() + (min(wanted, seconds - margin) if seconds < 1e9 else wanted)


def passed(moment: float) -> bool:
    return perf_counter() >= moment


def fair_share(limit: float, clock: float | None, increment: float) -> float:
    """The seconds to give a bot that does not plan its game clock by itself."""
    return limit if clock is None else min(limit, clock / 25 + increment, clock / 2)
