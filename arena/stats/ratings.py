"""Rating tables and cross-tables from a games frame, and the results that they do not explain."""

import math
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtr, expit, ndtr

from arena.records.names import PlayerNames
from arena.stats.fit import DRAWN, FIRST_WINS, LOGISTIC, NORMAL, C, Fit, Floats, Integers, fit_games
from arena.stats.game_by_game import rate_in_order
from arena.stats.sample import Mask, Sample, by_variant
from arena.stats.scores import SIGNIFICANCE, Z95
from mill_common import checks
from mill_common.errors import UsageError
from mill_common.words import composed, shorten

_LARGEST = 1e6
_LEAST_GAP = 0.1  # in score; with enough games, any model misses by a little
METHODS = ("trueskill", "sequential", "elo")
OVERALL = "overall"
AT_LEAST, AT_MOST, TIED, ANCHOR = "at least", "at most", "tied", "anchor"
RATING_COLUMNS = (
    *("variant", "rank", "bot", "version", "mu", "sigma", "low", "high"),
    *("games", "wins", "draws", "losses", "score", "counted", "distinct", "forfeits"),
    *("better_than_next", "group", "note", "active", "opposition"),
)
CROSS_COLUMNS = (
    *("variant", "bot", "opponent", "games", "wins", "draws", "losses", "score"),
    "p_bonferroni",
)
MEAN_RATING = 25.0
CONVINCING = 0.975  # the chance at which a 95% interval leaves out a tie
_ELO_UNIT = 400 / math.log(10)
_CONVINCING_RUN = 6  # games; equal bots produce a shorter run too often for a 95% bound
_MOST_BOTS_TO_REFIT = 200  # past this, bounds and chances come from the covariance alone


class Anchor(NamedTuple):
    bot: str
    rating: float | None = None  # None for the scale's usual middle

    @staticmethod
    def parse(text: str, names: PlayerNames) -> "Anchor":
        """From `greedy=25` or `greedy`. The bot's own name may hold `=`, as `mcts:playouts=50`."""
        if not isinstance(text, str):
            raise UsageError(f"an anchor is text such as greedy=25, not {shorten(repr(text))}")
        name, equals, number = (part.strip() for part in composed(text).rpartition("="))
        if not equals or names.called(text):
            return Anchor(names.find(text))
        bot = names.find(name)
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


class Surprise(NamedTuple):
    """`bot` did better against `other` than their ratings predict."""

    bot: int
    other: int
    wins: int
    draws: int
    losses: int
    expected: float  # its score, had the decisive games gone as the fit predicts

    @property
    def score(self) -> float:
        return (self.wins + self.draws / 2) / (self.wins + self.draws + self.losses)


def _against_fit(fit: Fit, record: Integers) -> tuple[Floats, Floats]:
    """By bot and opponent: the wins that the fit predicts, and the p-value of winning so many.

    Each pairing's decisive games get a binomial test, corrected for the number of pairings. Draws
    are left out of the test because some pairings draw more than others, whatever their ratings.
    """
    model = fit.model
    first, second, h, margin = (fit.theta[at] for at in model.places(model.cells))
    lead = first - second + h
    share = expit(model.curve.log_cdf(lead - margin) - model.curve.log_cdf(-lead - margin))
    decisive = model.cells.games * (model.cells.outcome != DRAWN)
    predicted = np.zeros((model.bots, model.bots))
    np.add.at(predicted, (model.cells.first, model.cells.second), decisive * share)
    np.add.at(predicted, (model.cells.second, model.cells.first), decisive * (1 - share))
    wins, p = record[:, :, FIRST_WINS], np.full_like(predicted, np.nan)
    bot, other = np.nonzero(wins + wins.T)  # two tests for each pairing, one in each direction
    won, lost = wins[bot, other], wins[other, bot]
    p[bot, other] = bdtr(lost, won + lost, np.clip(predicted[other, bot] / (won + lost), 0, 1))
    return predicted, np.minimum(p * len(bot), 1)


def find_surprises(fit: Fit, games: Sample) -> list[Surprise]:
    """The widest misses first. `games` are those of the fit."""
    record = games.record()
    predicted, p = _against_fit(fit, record)
    wins, played = record[:, :, FIRST_WINS], record.sum(axis=2)
    bot, other = np.nonzero((p < SIGNIFICANCE) & (wins - predicted >= _LEAST_GAP * played))
    expected = (predicted + record[:, :, DRAWN] / 2) / np.maximum(played, 1)
    found = [
        Surprise._make((one, two, *record[one, two].tolist(), float(expected[one, two])))
        for one, two in zip(bot.tolist(), other.tolist(), strict=True)
    ]
    return sorted(found, key=lambda item: item.expected - item.score)


@dataclass(frozen=True)
class RatingTable:
    """The ratings of one variant, or of all together, with what they rest on."""

    variant: str
    method: str
    frame: pd.DataFrame  # best first within each group; indexed by the sample's bot numbers
    sample: Sample
    counted: Sample
    fit: Fit
    skipped: int = 0  # games that the sequential method could not rate
    anchor: Anchor | None = None  # as it was asked for, whether or not it played here

    @cached_property
    def digits(self) -> int:
        """How many decimals tell the ends of the narrowest interval apart."""
        widths = (self.frame["high"] - self.frame["low"])[self.frame["note"] != ANCHOR].dropna()
        needed = math.ceil(-math.log10(max(widths.min(), 1e-3) / 4)) if len(widths) else 0
        return max(needed, 0 if self.method == "elo" else 1)

    @property
    def centre(self) -> float:
        """The anchor's rating, or else the pool's mean."""
        return scale_of(self.method, self.anchor if self.anchored else None)[0]

    @property
    def anchored(self) -> bool:
        return place_of(self.anchor, self.sample) is not None

    @cached_property
    def unequal_opposition(self) -> bool:
        """Whether some two bots of a group did not meet all third bots equally often."""
        games = self.sample.record().sum(axis=2).astype(float)
        np.fill_diagonal(games, np.nan)
        met = pd.DataFrame(games).loc[self.frame.index].groupby(self.frame["group"])
        return bool((met.max() > met.min()).any(axis=None))

    def current(self) -> "RatingTable":
        """The active bots alone, ranked among themselves. Their ratings stay as they are."""
        if self.frame["active"].all():
            return self
        return replace(self, frame=_ranked(self.frame[self.frame["active"]])).with_chances()

    def with_chances(self) -> "RatingTable":
        chances = _chances(self.frame, self.chance_better)
        return replace(self, frame=self.frame.assign(better_than_next=chances))

    @cached_property
    def surprises(self) -> list[Surprise]:
        """Those between the bots of the table."""
        listed = set(self.frame.index)
        return [it for it in find_surprises(self.fit, self.counted) if {*it[:2]} <= listed]

    def chance_better(self, bot: int, other: int) -> float:
        if self.method == "sequential":
            return _sequential_chance(self.frame, bot, other)
        return chance_better(self.fit, bot, other)

    def closest_rival(self, bot: int, others: list[int]) -> tuple[int, float]:
        """Whose place below `bot` is least sure, and the chance that `bot` is the better one.

        `others` are best first. A lower bot with few games can be closer than the next one.
        """
        leads = np.stack([self.fit.contrast(bot, other) for other in others])
        doubtful = others[int(np.argmin(leads @ self.fit.theta / self.fit.sd(leads)))]
        chances = {other: self.chance_better(bot, other) for other in {others[0], doubtful}}
        closer = chances[doubtful] < min(chances[others[0]], CONVINCING)
        rival = doubtful if closer else others[0]
        return rival, chances[rival]

    def cross_table(self) -> pd.DataFrame:
        """A row for each bot and each opponent that it met, in order of rank. Counts are raw."""
        order, names = self.frame.index.to_numpy(), self.frame["bot"].to_numpy()
        record = self.sample.record()[np.ix_(order, order)]
        bot, opponent = np.nonzero(record.sum(axis=2))
        sides = {"variant": self.variant, "bot": names[bot], "opponent": names[opponent]}
        p = _against_fit(self.fit, self.counted.record())[1][order[bot], order[opponent]]
        return pd.DataFrame(sides | _results(record[bot, opponent]) | {"p_bonferroni": p})


def rating_tables(
    frame: pd.DataFrame,
    method: str = "trueskill",
    overall: bool = False,
    progress: Callable[[int], None] | None = None,
    retired: Set[str] = frozenset(),
    anchor: Anchor | None = None,
    chances: bool = True,
) -> list[RatingTable]:
    """A table per variant, or one for all. Only the slow sequential method reports progress.

    Without `chances`, which take most of the time, `better_than_next` is NaN.
    """
    checks.choice("--method", method, METHODS)
    samples: Iterable[Sample] = filter(None, [Sample.of(frame)]) if overall else by_variant(frame)
    tables: list[RatingTable] = []
    for sample in samples:
        counted = sample.counted()
        fit = fit_games(counted, LOGISTIC if method == "elo" else NORMAL)
        rows = _describe_bots(sample, counted)
        skipped, fixed = 0, place_of(anchor, sample)
        origin, unit = scale_of(method, None if fixed is None else anchor)
        if method == "sequential":
            before = sum(len(table.sample) for table in tables)
            history = rate_in_order(frame, counted, fit, progress=progress, done=before)
            mu = history.mu[-1] + (0 if fixed is None else origin - history.mu[-1][fixed])
            rows, skipped = _rank(rows, mu, history.sigma), history.skipped
        else:
            rows = _rank_fitted(rows, fit, origin, unit, fixed)
        if fixed is not None:
            rows.loc[fixed, ["low", "high", "note"]] = origin, origin, ANCHOR
        name = OVERALL if overall else sample.variants[0]
        rows = rows.assign(variant=name, active=~rows["bot"].isin(retired), better_than_next=np.nan)
        rows = rows.assign(opposition=_opposition(sample, rows["mu"]))[list(RATING_COLUMNS)]
        table = RatingTable(name, method, rows, sample, counted, fit, skipped, anchor)
        tables.append(table.with_chances() if chances else table)
    return tables


def scale_of(method: str, anchor: Anchor | None = None) -> tuple[float, float]:
    """The rating of the anchor or of the pool's mean, and the points in a unit of the fit."""
    origin, unit = (0.0, _ELO_UNIT) if method == "elo" else (MEAN_RATING, C)
    return origin if anchor is None or anchor.rating is None else anchor.rating, unit


def place_of(anchor: Anchor | None, sample: Sample) -> int | None:
    """The anchor's number among the sample's bots, if it is one of them."""
    return sample.bots.index(anchor.bot) if anchor and anchor.bot in sample.bots else None


def stack(frames: Iterable[pd.DataFrame], columns: Iterable[str]) -> pd.DataFrame:
    """The frames one under the other. With no rows, the columns are still there."""
    filled = [frame for frame in frames if len(frame)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=list(columns))


def _results(record: Integers) -> dict[str, Any]:
    wins, draws, losses = record.T
    games = wins + draws + losses
    score = (wins + draws / 2) / np.where(games > 0, games, np.nan)
    return {"games": games, "wins": wins, "draws": draws, "losses": losses, "score": score}


def _describe_bots(sample: Sample, counted: Sample) -> pd.DataFrame:
    """Everything in a row but the rating. A bot's games against itself are not among its games."""
    record = sample.record()
    rows = pd.DataFrame(_results(record.sum(axis=1)))
    rows["bot"], rows["version"] = sample.bots, sample.versions
    rows["counted"] = counted.record().sum(axis=(1, 2))
    rows["distinct"] = sample.distinct_by_bot()
    lost = sample.where(sample.forfeit & (sample.first != sample.second))
    rows["forfeits"] = np.bincount(lost.winners_and_losers()[1], minlength=len(rows))
    rows["group"] = _groups(record.sum(axis=2) > 0)
    decisive = rows.groupby("group")["wins"].transform("sum") > 0
    rows["note"] = np.select(
        [rows["games"] == 0, ~decisive, rows["score"] == 1, rows["score"] == 0],
        ["", TIED, AT_LEAST, AT_MOST],
        "",
    )
    return rows


def _opposition(sample: Sample, mu: "pd.Series[float]") -> "pd.Series[float]":
    """By bot, the mean over its games of its opponent's rating."""
    games = sample.record().sum(axis=2)
    return pd.Series(games @ mu.sort_index().to_numpy(), dtype=float).div(games.sum(axis=1))


def _groups(met: Mask) -> Integers:
    """Numbers, from 1 for the largest, the sets of bots that a chain of games connects."""
    leader = np.full(len(met), -1)
    for bot in range(len(met)):
        reached = np.array([bot] if leader[bot] < 0 else [], int)
        while len(reached):
            leader[reached] = bot
            reached = np.flatnonzero(met[reached].any(axis=0) & (leader < 0))
    by_size = np.argsort(-np.bincount(leader), kind="stable")
    return np.asarray(np.argsort(by_size)[leader] + 1)


def _rank(rows: pd.DataFrame, mu: Floats, sigma: Floats) -> pd.DataFrame:
    sigma = np.where(rows["games"] > 0, sigma, np.nan)
    return _ranked(rows.assign(mu=mu, sigma=sigma, low=mu - Z95 * sigma, high=mu + Z95 * sigma))


def _ranked(rows: pd.DataFrame) -> pd.DataFrame:
    tied = rows["group"].isin(rows["group"][rows["note"] == TIED])
    level = rows["mu"].round(6).where(~tied, 0.0)
    rank = level.groupby(rows["group"]).rank(method="min", ascending=False).astype(int)
    return rows.assign(rank=rank).sort_values(["group", "rank", "bot"])


def _chances(rows: pd.DataFrame, chance: Callable[[int, int], float]) -> list[float]:
    """That each bot is better than the one below it in its group."""
    bots, groups = list(rows.index), list(rows["group"])
    return [
        chance(bot, bots[at + 1]) if groups[at + 1 : at + 2] == [groups[at]] else math.nan
        for at, bot in enumerate(bots)
    ]


def chance_better(fit: Fit, bot: int, other: int) -> float:
    """The chance that one bot's skill is above another's.

    A wide prior can make much of two wins, so the chance is held to what the two bots' k decisive
    games could show at best: 1 − 1/2^(k+1), as for a coin that fell the same way k times.
    """
    lead = fit.contrast(bot, other)
    if fit.model.bots > _MOST_BOTS_TO_REFIT:
        chance = float(ndtr(lead @ fit.theta / fit.sd(lead)))
    else:
        chance = fit.chance_positive(lead)
    cells = fit.model.cells
    theirs = np.isin(cells.first, [bot, other]) | np.isin(cells.second, [bot, other])
    doubt = 0.5 ** (int(cells.games[theirs & (cells.outcome != DRAWN)].sum()) + 1)
    return min(max(chance, doubt), 1 - doubt)


def _rank_fitted(
    rows: pd.DataFrame, fit: Fit, origin: float, unit: float, fixed: int | None
) -> pd.DataFrame:
    centred = fit.centred(fixed)
    rows = _rank(rows, origin + unit * np.round(centred @ fit.theta, 10), unit * fit.sd(centred))
    if len(rows) <= _MOST_BOTS_TO_REFIT:
        # A perfect record leaves a lopsided posterior, whose steep side `sigma` overstates.
        for note, column, side in ((AT_LEAST, "low", -1), (AT_MOST, "high", 1)):
            perfect = (rows["note"] == note) & (rows["counted"] >= _CONVINCING_RUN)
            for bot in rows.index[perfect & (rows.index != fixed)]:
                rows.loc[bot, column] = origin + unit * fit.bound(centred[bot], side)
    return rows


def _sequential_chance(rows: pd.DataFrame, bot: int, other: int) -> float:
    mu, sigma = rows["mu"], rows["sigma"]
    return float(ndtr((mu[bot] - mu[other]) / math.hypot(sigma[bot], sigma[other])))
