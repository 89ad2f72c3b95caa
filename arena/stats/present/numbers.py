"""Numbers and lists as they are written in sentences and tables."""

import math
from collections.abc import Iterable

from arena.records.game import UNNAMED
from mill_common.words import listing

MISSING = "–"


def absent(value: float | None) -> bool:
    return value is None or math.isnan(value)


def percent(share: float | None, digits: int = 1) -> str:
    return MISSING if share is None or math.isnan(share) else f"{share:.{digits}%}"


def rating(value: float, digits: int) -> str:
    return MISSING if math.isnan(value) else f"{value:z.{digits}f}"


def chance(value: float | None) -> str:
    """A probability, never rounded to certainty."""
    if value is None or math.isnan(value):
        return MISSING
    if not 0.001 <= value <= 0.999:
        return ">99.9%" if value > 0.5 else "<0.1%"
    return percent(value, 0 if 0.1 < value < 0.9 else 1)


def p_value(p: float | None) -> str:
    if p is None or math.isnan(p):
        return MISSING
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def digits_for(low: float | None, high: float | None) -> int:
    """How many decimals of a percentage tell an interval's ends apart."""
    if low is None or high is None or not high - low > 0:
        return 1
    return max(1, min(4, math.ceil(-math.log10(25 * (high - low)))))


def players(bots: Iterable[str], most: int = 8) -> str:
    """As `listing`, with words for those whom the records do not name."""
    names = sorted(bots, key=UNNAMED.__eq__)
    return listing(("unnamed players" if name == UNNAMED else name for name in names), most)


def score_and_interval(score: float, low: float, high: float) -> tuple[str, str]:
    """As percentages, with the decimals that the interval's width calls for."""
    digits = digits_for(low, high)
    interval = MISSING if absent(low) else f"{100 * low:.{digits}f} to {percent(high, digits)}"
    return percent(score, digits), interval


def span(low: float, high: float) -> str:
    """`20.5 to 31.0`, or one number if both read the same."""
    return " to ".join(dict.fromkeys([f"{low:z.1f}", f"{high:z.1f}"]))


def halves(points: float) -> str:
    """As in `3½`."""
    whole, half = divmod(round(2 * points), 2)
    return (f"{whole:,}" if whole or not half else "") + "½" * half
