"""The `trueskill` package's own rating, updated game by game."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr

from arena.stats.fit import DRAWN, SECOND_WINS, Fit, Floats
from arena.stats.sample import Sample

_DRAW_RANGE = (0.001, 0.999)
_SNAPSHOTS = 200


class History(NamedTuple):
    """`mu[i]` holds every bot's rating after `games[i]` games; the last row is the result."""

    games: list[int]
    mu: Floats
    sigma: Floats  # at the end
    skipped: int  # games at a gap so wide that the package's arithmetic fails


def rate_in_order(
    frame: pd.DataFrame,
    sample: Sample,
    fit: Fit,
    limit: int | None = None,
    progress: Callable[[int], None] | None = None,
    done: int = 0,
) -> History:
    """Rates the sample's first `limit` games, source by source and round by round.

    Each round of every pairing comes before the next round of any, which interleaves them.
    """
    keys = [frame[column].to_numpy()[sample.row] for column in ("id", "round", "source")]
    games = sample.where(np.lexsort(keys)[:limit])
    draw_chances = np.clip(2 * ndtr(fit.theta[fit.model.margins]) - 1, *_DRAW_RANGE)
    columns = (games.variant, games.first, games.second, games.outcome)
    return rate_games(
        zip(*(column.tolist() for column in columns), strict=True),
        len(sample.bots),
        draw_chances.tolist(),
        every=max(1, len(games) // _SNAPSHOTS),
        progress=progress and (lambda played: progress(done + played)),
    )


def rate_games(
    games: Iterable[tuple[int, ...]],
    bots: int,
    draw_chances: Sequence[float],
    every: int = 1,
    progress: Callable[[int], None] | None = None,
) -> History:
    """Each game is its variant, first bot, second bot and outcome.

    For two players the package's factor graph comes down to one step through its v and w
    functions. Taking that step here gives the ratings of `trueskill.rate_1vs1`, much sooner.
    """
    import trueskill  # only here, so that the other methods do without its licence

    rules = trueskill.TrueSkill(tau=0)
    margins = [trueskill.calc_draw_margin(chance, 2, rules) for chance in draw_chances]
    mu, variance = [rules.mu] * bots, [rules.sigma**2] * bots

    def update(winner: int, loser: int, margin: float, drawn: bool) -> None:
        c = math.sqrt(2 * rules.beta**2 + variance[winner] + variance[loser])
        gap = (mu[winner] - mu[loser]) / c, margin / c
        v = rules.v_draw(*gap) if drawn else rules.v_win(*gap)
        w = rules.w_draw(*gap) if drawn else rules.w_win(*gap)
        for bot, sign in ((winner, 1), (loser, -1)):
            mu[bot] += sign * variance[bot] / c * v
            variance[bot] *= 1 - variance[bot] / c**2 * w

    snapshots = {0: mu.copy()}
    played = skipped = 0
    for played, (variant, first, second, outcome) in enumerate(games, 1):
        winner, loser = (second, first) if outcome == SECOND_WINS else (first, second)
        if winner != loser:
            try:
                update(winner, loser, margins[variant], outcome == DRAWN)
            except FloatingPointError:
                skipped += 1
        if played % every == 0:
            snapshots[played] = mu.copy()
            if progress:
                progress(played)
    snapshots[played] = mu
    return History(list(snapshots), np.array(list(snapshots.values())), np.sqrt(variance), skipped)
