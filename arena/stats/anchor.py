"""An anchor: a bot whose rating is fixed, so that nights and tournaments share one scale."""

import math
from collections.abc import Set
from typing import NamedTuple

from mill_common.errors import UsageError
from mill_common.words import composed, did_you_mean, shorten

_LARGEST = 1e6


class Anchor(NamedTuple):
    bot: str
    rating: float | None = None  # None for the scale's usual middle

    @staticmethod
    def parse(text: str, bots: Set[str], retired: Set[str] = frozenset()) -> "Anchor":
        """From `greedy=25` or `greedy`. The bot's own name may hold `=`, as `mcts:playouts=50`."""
        if not isinstance(text, str):
            raise UsageError(f"an anchor is text such as greedy=25, not {shorten(repr(text))}")
        name, equals, number = (part.strip() for part in composed(text).rpartition("="))
        if not equals or _matches(composed(text), bots):
            return Anchor(_only(composed(text), bots, retired))
        bot = _only(name, bots, retired)
        try:
            rating = float(number)
        except ValueError:
            rating = math.nan
        if not abs(rating) <= _LARGEST:
            raise UsageError(
                f"the anchor's rating is a number within ±{_LARGEST:,.0f}, as in {bot}=25, "
                f'not "{shorten(number)}"'
            )
        return Anchor(bot, rating)


def _matches(name: str, bots: Set[str]) -> list[str]:
    """The bot of that name; failing that, its versions; failing that, it with any options."""
    for stem in (str, lambda bot: bot.rpartition("@")[0], lambda bot: bot.partition(":")[0]):
        if found := sorted(bot for bot in bots if name and composed(stem(bot)) == name):
            return found
    return []


def _only(name: str, bots: Set[str], retired: Set[str]) -> str:
    found = _matches(name, bots)
    if not found:
        hint = did_you_mean(name, bots) or "; name a bot that played, as in greedy=25"
        raise UsageError(f'the anchor "{shorten(name)}" has no game here{hint}')
    found = [bot for bot in found if bot not in retired] or found
    if len(found) > 1:
        choices = shorten(", ".join(found), 300)
        raise UsageError(f'the anchor "{shorten(name)}" could be any of {choices}; name one')
    return found[0]
