"""The options that a script declares, and the check of those that it is given."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

from mill_common.errors import InputError

DECLARATION = "OPTIONS"  # a name in the script, or in its class


class Option:
    """An entry of a script's `OPTIONS`: a number with its range, a truth value, or text.

    A number is a whole one if its default and both its ends are.
    """

    def __init__(
        self, default: float | bool | str, low: float | None = None, high: float | None = None
    ) -> None:
        self.default: Any = default
        self.low: Any = low
        self.high: Any = high
        given: list[Any] = [low, default, high]
        if isinstance(default, bool | str):
            if low is not None or high is not None:
                raise InputError(f"only a number has a range, and {default!r} is none")
        elif not all(isinstance(one, Real) and math.isfinite(one) for one in given):
            raise InputError("a number needs a range, as in Option(0.5, low=0, high=2)")
        elif not given[0] <= given[1] <= given[2] or low == high:
            raise InputError(f"the default {default} needs a range around it, not {low} to {high}")
        else:
            kind = int if all(isinstance(one, Integral) for one in given) else float
            self.low, self.default, self.high = map(kind, given)

    def __repr__(self) -> str:
        given = (one for one in (self.default, self.low, self.high) if one is not None)
        return f"Option({', '.join(map(repr, given))})"


def declared_in(*owners: object) -> dict[str, Option]:
    """The options of the first that has some. An `OPTIONS` with no Option is the script's own."""
    for owner in owners:
        found = getattr(owner, DECLARATION, None)
        if not isinstance(found, dict) or not any(isinstance(v, Option) for v in found.values()):
            continue
        for key, option in found.items():
            if not (isinstance(key, str) and key.replace("-", "_").isidentifier()):
                raise InputError(
                    f"{key!r} in {DECLARATION} is no plain word, so it cannot be typed"
                )
            if not isinstance(option, Option):
                raise InputError(f'"{key}" in {DECLARATION} is no Option, as the others are')
        return found
    return {}


def values_of(declared: Mapping[str, Option], given: Mapping[str, str]) -> Mapping[str, Any]:
    """What the bot gets: each declared option, of its default's type; or else the texts."""
    if not declared:
        return given
    from mill_engine.search.policy_bot import Options  # not before, for a quick start

    texts, values = Options(given, *declared), {}
    for key, option in declared.items():
        value = option.default
        if isinstance(value, str):
            value = given.get(key, value)
        elif isinstance(value, bool):
            value = texts.switch(key, value)
        else:
            read = texts.whole if isinstance(value, int) else texts.number
            value = read(key, value, option.low, option.high)
        values[key] = value
    return values
