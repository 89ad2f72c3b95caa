"""Mean scores: their intervals, their Elo, and the exact pentanomial sequential test.

`counts` of a match are always the pairs in which A's mean score was 0, ¼, ½, ¾ and 1.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

SIGNIFICANCE = 0.05
PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
BOUND = math.log(0.95 / 0.05)  # stopping at ±BOUND gives 5% errors of either kind
Z95 = 1.959963984540054
_EMPTY = 0.001  # stands in for a count of zero


class ScoreInterval(NamedTuple):
    """A mean score, its 95% interval, and the two-sided p-value against one half.

    Below two units there is only the score, and with none not even that.
    """

    score: float | None
    low: float | None = None
    high: float | None = None
    p: float | None = None


def score_interval(values: ArrayLike, counts: ArrayLike | None = None) -> ScoreInterval:
    """For independent units that scored `values`, `counts` times each (default: once).

    Half a unit is added at 0 and at 1, so that a run of draws does not pass for certainty.
    """
    scores = np.asarray(values, dtype=float)
    weights = np.ones_like(scores) if counts is None else np.asarray(counts, dtype=float)
    units, points = float(weights.sum()), float((weights * scores).sum())
    if units < 2:
        return ScoreInterval(points / units if units else None)
    centre = (points + 0.5) / (units + 1)
    squares = float((weights * (scores - centre) ** 2).sum()) + (centre**2 + (1 - centre) ** 2) / 2
    error = math.sqrt(squares / (units * (units + 1)))
    margin = t_quantile(units - 1) * error
    p = 2 * float(stdtr(units - 1, -abs(centre - 0.5) / error))
    return ScoreInterval(points / units, max(centre - margin, 0.0), min(centre + margin, 1.0), p)


def t_quantile(freedom: float) -> float:
    """How many standard errors a 95% interval reaches to each side."""
    return float(stdtrit(freedom, 0.975))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """The p-values corrected for their number. A missing one stays so, and is not counted."""
    ranked = sorted((p, at) for at, p in enumerate(p_values) if p is not None)
    corrected: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p, at) in enumerate(ranked):
        corrected[at] = floor = max(floor, min(1.0, p * (len(ranked) - rank)))
    return corrected


class EloEstimate(NamedTuple):
    """A's lead with its 95% interval. None marks what the counts leave unbounded or unknown."""

    elo: float | None
    error: float | None
    low: float | None
    high: float | None


def elo_of(score: float) -> float | None:
    """The Elo difference that yields this mean score, or None if no finite one does."""
    return 400 * math.log10(score / (1 - score)) if 0 < score < 1 else None


def score_of(elo: float) -> float:
    """The mean score that an Elo difference yields."""
    return (1 + math.tanh(elo * math.log(10) / 800)) / 2


def llr(counts: Sequence[float], elo0: float, elo1: float) -> float:
    """The log-likelihood ratio of "A leads by elo1" to "A leads by elo0"."""
    if not any(counts):
        return 0.0
    filled = _filled(counts)
    return _log_likelihood(filled, score_of(elo1)) - _log_likelihood(filled, score_of(elo0))


def elo_estimate(counts: Sequence[float]) -> EloEstimate:
    """There is no interval while all pairs scored alike, and no Elo if they scored 0 or 1."""
    seen = [score for score, count in zip(PAIR_SCORES, counts, strict=True) if count]
    if len(seen) < 2:
        return EloEstimate(elo_of(seen[0]) if seen else None, None, None, None)
    cells = list(zip(_filled(counts), PAIR_SCORES, strict=True))
    total = sum(count for count, _ in cells)
    mean = sum(count * score for count, score in cells) / total
    margin = Z95 * math.sqrt(sum(count * (score - mean) ** 2 for count, score in cells)) / total
    low, high = elo_of(mean - margin), elo_of(mean + margin)
    error = None if low is None or high is None else (high - low) / 2
    return EloEstimate(elo_of(mean), error, low, high)


def _filled(counts: Sequence[float]) -> list[float]:
    return [count or _EMPTY for count in counts]


def _log_likelihood(counts: Sequence[float], mean: float) -> float:
    """Of the likeliest distribution with this mean, less that of the observed shares."""
    mean = min(max(mean, 1e-9), 1 - 1e-9)
    cells = [(count, score - mean) for count, score in zip(counts, PAIR_SCORES, strict=True)]
    low, high = -1 / (1 - mean), 1 / mean  # between these, every probability is positive
    tilt = 0.0
    for _ in range(200):  # Newton's method on a falling function, kept inside its bracket
        ratios = [(count, gap / (1 + tilt * gap)) for count, gap in cells]
        excess = sum(count * ratio for count, ratio in ratios)
        step = excess / sum(count * ratio**2 for count, ratio in ratios)
        if excess * step < 1e-14:
            break
        low, high = (tilt, high) if excess > 0 else (low, tilt)
        tilt = tilt + step if low < tilt + step < high else (low + high) / 2
    return -sum(count * math.log1p(tilt * gap) for count, gap in cells)
