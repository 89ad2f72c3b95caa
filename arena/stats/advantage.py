"""First-move advantage per variant, by the strength of the pairing, and by the first move."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from arena.stats.fit import DRAWN, Fit, Floats, fit_games
from arena.stats.ratings import RatingTable
from arena.stats.sample import (
    NO_OPENING,
    UNPAIRED,
    Codes,
    Mask,
    Sample,
    by_variant,
    codes,
    find_pairs,
    pair_fingerprints,
    without_copies,
)
from arena.stats.scores import SIGNIFICANCE, Z95, ScoreInterval, elo_of, holm, score_interval
from mill_engine.move import Move
from mill_engine.symmetry import point_classes
from mill_engine.variant import Variant

BY_PAIRS, BY_GAMES, BY_FIT = "pairs", "games", "fit"
FIRST, SECOND, NEITHER = "first", "second", "neither"
UNKNOWN = "unknown"
SMALL = 0.1  # an interval that reaches further from 50% than this rules out too little to say so
_SPLIT = ("first_wins", "draws", "second_wins")
_ESTIMATE = ("score", "low", "high")
_EQUAL = ("equal_score", "equal_low", "equal_high", "swept")
ADVANTAGE_COLUMNS = (
    *("variant", "games", "distinct", "counted", *_SPLIT, *_ESTIMATE),
    *("elo", "elo_low", "elo_high", "p", "p_holm", "favours", "method", "units"),
    *("forfeits", "unmatched", "collapsed", *_EQUAL),
)
STRENGTH_COLUMNS = (
    *("variant", "strength", "pairings", "rating_from", "rating_to", "counted"),
    *(*_SPLIT, *_ESTIMATE, *_EQUAL),
)
MOVE_COLUMNS = ("variant", "points", "counted", *_SPLIT, *_ESTIMATE, "expected", *_EQUAL)
_BANDS = {1: ["all"], 2: ["weaker", "stronger"], 3: ["weaker", "middle", "stronger"]}


@dataclass(frozen=True)
class Basis:
    """The counted games of one variant, and how many others were left out for each reason."""

    games: Sample
    unit: Codes  # shared by the two games of a pair
    method: str
    forfeits: int = 0  # pairs if the method is by pairs, else games
    unmatched: int = 0  # games whose partner is missing
    collapsed: int = 0  # games

    def where(self, chosen: Mask) -> "Basis":
        return replace(self, games=self.games.where(chosen), unit=self.unit[chosen])

    @cached_property
    def fit(self) -> Fit:
        return fit_games(self.games)

    def swept(self) -> Floats:
        """For each game, 1 if one bot won both games of its pair, or NaN if it is in no pair."""
        decisive = np.bincount(self.unit, self.games.outcome != DRAWN)
        swept = (decisive == 2) & (np.bincount(self.unit, self.games.score) == 1)
        return np.asarray(np.where(np.bincount(self.unit) == 2, swept, np.nan)[self.unit])

    def between_equals(self, plain: ScoreInterval, units: int) -> ScoreInterval:
        """The score of the first of two equal bots. The arguments are this basis's `estimate`."""
        if plain.score is None or needs_no_fit(self.games):
            return plain
        if self.method == BY_FIT:
            return _covering(self.fit.equal_score(), plain.low, plain.high)
        return for_units(self.fit.equal_score(), units)

    def estimate(self) -> tuple[ScoreInterval, int]:
        """The first player's score, and the number of independent units behind it."""
        if not self.games:
            return ScoreInterval(None), 0
        if self.method == BY_FIT:
            return _from_fit(self.fit, self.games), len(self.games)
        sizes = np.bincount(self.unit)
        present = sizes > 0
        opening = np.empty(len(sizes), np.int64)
        opening[self.unit] = self.games.cluster
        scores = np.bincount(self.unit, self.games.score)[present] / sizes[present]
        return clustered_interval(scores, opening[present])


def choose_basis(sample: Sample) -> Basis:
    """Pairs if the games come in pairs. A game of a bot against itself needs no partner."""
    one, other = find_pairs(sample)
    alone = np.ones(len(sample), bool)
    alone[one] = alone[other] = False
    solo = sample.first == sample.second
    unmatched = alone & ~solo
    spoiled = sample.forfeit[one] | sample.forfeit[other]
    one, other = one[~spoiled], other[~spoiled]
    if (unmatched & (sample.pair == UNPAIRED)).any() or (unmatched.any() and alone.all()):
        usable = alone & ~sample.forfeit
        usable[one] = usable[other] = True
        games = sample.where(usable).counted()
        forfeits, collapsed = int((~usable).sum()), int(usable.sum()) - len(games)
        return Basis(games, np.arange(len(games)), BY_FIT, forfeits, collapsed=collapsed)
    singles = np.flatnonzero(solo & ~sample.forfeit)
    one, other = np.concatenate([one, singles]), np.concatenate([other, singles])
    hashes = sample.fingerprint()
    keep = without_copies(
        sample.setting()[one], pair_fingerprints(hashes[one], hashes[other]), ~sample.played[one]
    )
    unit = np.full(len(sample), -1, np.int32)
    unit[one[keep]] = unit[other[keep]] = np.arange(keep.sum())
    return Basis(
        sample.where(unit >= 0),
        unit[unit >= 0],
        BY_GAMES if solo.all() else BY_PAIRS,
        forfeits=int(spoiled.sum() + (solo & sample.forfeit).sum()),
        unmatched=int(unmatched.sum()),
        collapsed=int((~keep).sum() + (~keep & (one != other)).sum()),
    )


def clustered_interval(scores: Floats, opening: Codes) -> tuple[ScoreInterval, int]:
    """The mean of the scores, whose interval takes those from one opening as one unit."""
    free = opening == NO_OPENING
    group, _ = pd.factorize(opening[~free])
    units = np.concatenate([scores[free], np.bincount(group, scores[~free]) / np.bincount(group)])
    _, low, high, p = score_interval(units)
    score = float(scores.mean())
    if low is not None and high is not None:  # unevenly used openings can move the two means apart
        low, high = min(low, score), max(high, score)
    return ScoreInterval(score, low, high, p), len(units)


def needs_no_fit(games: Sample) -> bool:
    """Whether no gap between bots can hide an advantage: in self-play, and if all were draws."""
    return bool((games.first == games.second).all() or (games.outcome == DRAWN).all())


def for_units(fitted: ScoreInterval, units: int) -> ScoreInterval:
    """The fit's interval, no narrower than that of so many units that all scored alike.

    With few games or few openings, the fit alone would owe its confidence to its priors.
    """
    reach = score_interval([0.5], [units]).high
    if reach is None or fitted.score is None:
        return ScoreInterval(fitted.score)
    reach = 1 if reach == 1 else reach - 0.5
    return _covering(fitted, max(fitted.score - reach, 0), min(fitted.score + reach, 1))


def _covering(estimate: ScoreInterval, *values: float | None) -> ScoreInterval:
    ends = [value for value in (estimate.low, estimate.high, *values) if value is not None]
    return ScoreInterval(estimate.score, min(ends), max(ends))


def _from_fit(fit: Fit, games: Sample) -> ScoreInterval:
    """The score that h gives the first of two equal bots.

    Few games leave the draw margin to its prior, and a wide margin makes any h look harmless. So
    the interval also covers the plain one of this score plus each game's residual.
    """
    h, sd = fit.first_move(), float(fit.sd(fit.contrast(fit.model.bots)))
    if len(games) < 2 or not fit.knows_first_move():
        return ScoreInterval(None)
    score, low, high = fit.expected_score(h + Z95 * sd * np.array([0, -1, 1])).tolist()
    expected = fit.expected_score(fit.skills[games.first] - fit.skills[games.second] + h)
    plain = score_interval(score + games.score - expected)
    p = max(2 * float(ndtr(-abs(h) / sd)), plain.p or 0)
    return ScoreInterval(
        score, min(low, plain.low or 0), max(high, 1 if plain.high is None else plain.high), p
    )


@dataclass(frozen=True)
class Advantage:
    """One variant's estimates. The plain one tests for an advantage, and `equal` measures it.

    `favours` rests on the p-value corrected for all the variants.
    """

    sample: Sample
    basis: Basis
    estimate: ScoreInterval
    equal: ScoreInterval
    units: int
    p_holm: float | None

    @property
    def variant(self) -> str:
        return self.sample.variants[0]

    @property
    def favours(self) -> str:
        _, low, high, _ = self.estimate
        if low is None or high is None or self.p_holm is None or self.p_holm >= SIGNIFICANCE:
            return NEITHER
        return FIRST if low > 0.5 else SECOND if high < 0.5 else NEITHER

    @property
    def finding(self) -> str:
        """The side that is favoured; NEITHER if a large advantage is ruled out; or else UNKNOWN."""
        if self.favours != NEITHER:
            return self.favours
        _, low, high, _ = self.equal
        if low is None or high is None or self.suggestive:
            return UNKNOWN
        return NEITHER if low >= 0.5 - SMALL and high <= 0.5 + SMALL else UNKNOWN

    @property
    def suggestive(self) -> bool:
        """Whether the interval between equals leaves out 50%."""
        _, low, high, _ = self.equal
        return low is not None and high is not None and not low <= 0.5 <= high

    @property
    def swept(self) -> float:
        """The share of the counted pairs in which one bot won both games; NaN without pairs."""
        return _mean(self.basis.swept())

    def row(self) -> dict[str, Any]:
        """The values of ADVANTAGE_COLUMNS, with NaN for a number that there is not."""
        elos = [None if score is None else elo_of(score) for score in self.estimate[:3]]
        numbers = np.array([*self.estimate[:3], *elos, self.estimate.p, self.p_holm], float)
        basis = self.basis
        values = (
            *(self.variant, len(self.sample), self.sample.distinct(), len(basis.games)),
            *(*_split(self.sample), *numbers, self.favours, basis.method, self.units),
            *(basis.forfeits, basis.unmatched, basis.collapsed),
            *(*np.array(self.equal[:3], float), self.swept),
        )
        return dict(zip(ADVANTAGE_COLUMNS, values, strict=True))

    def by_strength(self, ratings: RatingTable) -> pd.DataFrame:
        """The pairings in up to three bands, by the mean rating of their two bots."""
        pairing, found = pd.factorize(self.basis.games.pairing())
        mu = ratings.frame["mu"].sort_index().to_numpy()
        level = (mu[found // len(mu)] + mu[found % len(mu)]).round(5) / 2
        weaker_ones = np.searchsorted(np.sort(level), level)
        bands, band = np.unique(3 * weaker_ones // max(len(level), 1), return_inverse=True)
        rows = []
        for number, name in enumerate(_BANDS.get(len(bands), [])):
            levels, part = level[band == number], self.basis.where(band[pairing] == number)
            plain, units = part.estimate()
            rows.append(
                (
                    *(self.variant, name, len(levels), levels.min(), levels.max()),
                    *_summary(part.games, plain),
                    *np.array(part.between_equals(plain, units)[:3], float),
                    _mean(part.swept()),
                )
            )
        return pd.DataFrame(rows, columns=list(STRENGTH_COLUMNS))

    def first_moves(self, frame: pd.DataFrame, variant: Variant) -> dict[str, list[str]]:
        """The first moves that were played, by the points where they land, symmetric ones together.

        Games from set positions, and bare results, have no first move.
        """
        used = np.unique(codes(frame["first_move"])[self.basis.games.row])
        moves = list(filter(None, frame["first_move"].cat.categories[used]))
        classes, found = point_classes(variant) if moves else {}, dict[str, list[str]]()
        for move in moves:
            found.setdefault(" ".join(classes[Move.parse(move).target]), []).append(move)
        return dict(sorted(found.items()))

    def by_first_move(self, frame: pd.DataFrame, variant: Variant, fit: Fit) -> pd.DataFrame:
        """A row for each of `first_moves`.

        Bots choose their first moves, so `expected` is the score that their ratings alone predict.
        The score between equals is from a fit in which each row has its own h and ε.
        """
        groups = self.first_moves(frame, variant)
        if not groups:
            return pd.DataFrame(columns=list(MOVE_COLUMNS))
        games, texts = self.basis.games, frame["first_move"].cat.categories
        group_of = np.full(len(texts), -1)
        for number, moves in enumerate(groups.values()):
            group_of[texts.isin(moves)] = number
        move = codes(frame["first_move"])[games.row]
        # An opening that is only the first move leaves games with that move independent.
        single = frame["opening"].cat.categories.get_indexer(texts)
        cluster = np.where(games.opening == single[move], NO_OPENING, games.cluster)
        games = replace(games, variants=tuple(groups), variant=group_of[move], cluster=cluster)
        own_fit, swept = fit_games(games.where(games.variant >= 0)), self.basis.swept()
        rows = []
        for number, points in enumerate(groups):
            part = games.where(games.variant == number)
            plain, units = clustered_interval(part.score, part.cluster)
            equal = plain if needs_no_fit(part) else for_units(own_fit.equal_score(number), units)
            rows.append(
                (
                    *(self.variant, points, *_summary(part, plain)),
                    fit.expected_score(fit.skills[part.first] - fit.skills[part.second]).mean(),
                    *np.array(equal[:3], float),
                    _mean(swept[games.variant == number]),
                )
            )
        return pd.DataFrame(rows, columns=list(MOVE_COLUMNS))


def advantages(frame: pd.DataFrame) -> list[Advantage]:
    """The estimate for each variant that has a finished game."""
    bases = [(sample, choose_basis(sample)) for sample in by_variant(frame)]
    estimates = [basis.estimate() for _, basis in bases]
    corrected = holm([estimate.p for estimate, _ in estimates])
    return [
        Advantage(sample, basis, estimate, basis.between_equals(estimate, units), units, p_holm)
        for (sample, basis), (estimate, units), p_holm in zip(
            bases, estimates, corrected, strict=True
        )
    ]


def _split(games: Sample) -> list[int]:
    return [int(count) for count in np.bincount(games.outcome, minlength=3)]


def _mean(values: Floats) -> float:
    """Of those that are not NaN."""
    return float(pd.Series(values, dtype=float).mean())


def _summary(games: Sample, estimate: ScoreInterval) -> tuple[float, ...]:
    return len(games), *_split(games), *np.array(estimate[:3], float)
