"""Reads a built-in bot's options, which arrive as text."""

from collections.abc import Mapping

from mill_common.errors import InputError
from mill_common.words import did_you_mean, shorten

COPY = "copy"  # any bot takes this option, which only makes it a player of another name
_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}


class Options:
    """Refuses an unknown option at once, and a wrong value when it is asked for."""

    def __init__(self, given: Mapping[str, str], *known: str) -> None:
        self._given = given
        for key in given:
            if key not in known and key != COPY:
                listed = f"; the options are {', '.join(known)}" if known else "; it takes none"
                hint = did_you_mean(key, known) or listed
                raise InputError(f'no option named "{shorten(key)}"{hint}')

    def __contains__(self, key: str) -> bool:
        return key in self._given

    def whole(self, key: str, default: int, low: int, high: int) -> int:
        value = self._number(key, default, low, high, "a whole number")
        if value != int(value):
            raise self._wrong(key, f"a whole number from {low:,} to {high:,}")
        return int(value)

    def number(self, key: str, default: float, low: float, high: float) -> float:
        return self._number(key, default, low, high, "a number")

    def switch(self, key: str, default: bool) -> bool:
        if key not in self._given:
            return default
        if self._given[key].lower() not in _TRUTH:
            raise self._wrong(key, "true or false")
        return _TRUTH[self._given[key].lower()]

    def _number(self, key: str, default: float, low: float, high: float, kind: str) -> float:
        if key not in self._given:
            return default
        try:
            if low <= (value := float(self._given[key])) <= high:
                return value
        except ValueError:
            pass
        raise self._wrong(key, f"{kind} from {low:,} to {high:,}")

    def _wrong(self, key: str, wanted: str) -> InputError:
        return InputError(f'"{key}" must be {wanted}, not "{shorten(self._given[key])}"')
