"""TrueSkill's model as one concave log posterior, fitted to all games at once.

All quantities are in units of c = √2·beta, and skills are centred on zero. The parameter vector
is the skills, then each variant's first-move term h, then each variant's draw margin ε.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, log_expit, log_ndtr, ndtr, ndtri

from arena.stats.sample import NO_OPENING, Sample
from arena.stats.scores import Z95, ScoreInterval, t_quantile

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

FIRST_WINS, DRAWN, SECOND_WINS = range(3)
BETA = 25 / 6
C = math.sqrt(2) * BETA
SKILL_SD = 25 / 3 / C
FIRST_MOVE_SD = BETA / C
PRIOR_WIDTHS = (1, 1.5, 2, 3, 4, 6)
_LEAST_FREEDOM = 4  # the scatter of fewer than five openings is mostly noise
_BLOCK = 1 << 21  # numbers in one block of the openings' gradients


class Curve(NamedTuple):
    """A symmetric distribution: the logs of its cdf and density, and the latter's slope."""

    log_cdf: Callable[[Floats], Floats]
    log_pdf: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]


NORMAL = Curve(log_ndtr, lambda x: -(x**2 + math.log(2 * math.pi)) / 2, np.negative)
LOGISTIC = Curve(log_expit, lambda x: log_expit(x) + log_expit(-x), lambda x: 1 - 2 * expit(x))


class Cells(NamedTuple):
    """How many games had each combination of variant, first bot, second bot and outcome."""

    variant: Integers
    first: Integers
    second: Integers
    outcome: Integers
    games: Integers


class Terms(NamedTuple):
    """One game's log likelihood in each cell, and its derivatives in d and in ε."""

    value: Floats
    d: Floats
    e: Floats
    dd: Floats
    de: Floats
    ee: Floats


@dataclass(frozen=True)
class Model:
    cells: Cells
    bots: int
    variants: int = 1
    curve: Curve = NORMAL
    skill_sd: float = SKILL_SD
    margin_scale: float = 4.0

    @property
    def size(self) -> int:
        return self.bots + 2 * self.variants

    @property
    def margins(self) -> slice:
        return slice(self.bots + self.variants, None)

    def start(self) -> Floats:
        theta = np.zeros(self.size)
        theta[self.margins] = 1
        return theta

    def places(self, cells: Cells) -> tuple[Integers, Integers, Integers, Integers]:
        """Where each cell's two skills, h and ε are in the parameter vector."""
        h = self.bots + cells.variant
        return cells.first, cells.second, h, h + self.variants

    def terms(self, theta: Floats, cells: Cells) -> Terms:
        first, second, h, margin = (theta[at] for at in self.places(cells))
        return _terms(self.curve, first - second + h, margin, cells.outcome)

    def log_posterior(self, theta: Floats) -> float:
        """Up to a constant that does not depend on the skills' prior."""
        margins = theta[self.margins]
        if not (margins > 0).all():
            return -math.inf
        return float(
            (self.cells.games * self.terms(theta, self.cells).value).sum()
            - (self._precision * theta**2).sum() / 2
            - self.bots * math.log(self.skill_sd)
            + (np.log(margins) - margins / self.margin_scale).sum()
        )

    def derivatives(self, theta: Floats) -> tuple[Floats, Floats]:
        """The gradient, and the negative Hessian."""
        terms = self.terms(theta, self.cells)
        gradient = self.gradients(self.cells, terms, np.zeros_like(self.cells.games), 1)[0]
        gradient -= self._precision * theta
        gradient[self.margins] += 1 / theta[self.margins] - 1 / self.margin_scale
        prior = self._precision.copy()
        prior[self.margins] = theta[self.margins] ** -2
        return gradient, self.information(self.cells, terms) + np.diag(prior)

    def gradients(self, cells: Cells, terms: Terms, group: Integers, groups: int) -> Floats:
        """The log likelihood's gradient, summed over each group of cells."""
        places = np.concatenate([group * self.size + at for at in self.places(cells)])
        slopes = np.stack([terms.d, -terms.d, terms.d, terms.e]) * cells.games
        sums = np.bincount(places, slopes.ravel(), groups * self.size)
        return sums.astype(float, copy=False).reshape(groups, self.size)

    def information(self, cells: Cells, terms: Terms) -> Floats:
        """The negative Hessian of these cells' log likelihood."""
        places = np.stack(self.places(cells))
        signs = np.array([1.0, -1.0, 1.0])
        blocks = np.empty((4, 4, len(cells.games)))
        blocks[:3, :3] = np.outer(signs, signs)[:, :, None] * terms.dd
        blocks[:3, 3] = blocks[3, :3] = signs[:, None] * terms.de
        blocks[3, 3] = terms.ee
        where = places[:, None] * self.size + places[None, :]
        sums = np.bincount(where.ravel(), (blocks * cells.games).ravel(), self.size**2)
        return -sums.astype(float, copy=False).reshape(self.size, self.size)

    def mode(self, start: Floats, keeping: Floats | None = None) -> Floats:
        """Newton's method with halved steps. `keeping @ theta` stays as it is at the start."""
        theta, height = start, self.log_posterior(start)
        for _ in range(200):
            gradient, information = self.derivatives(theta)
            if keeping is None:
                step = np.linalg.solve(information, gradient)
            else:
                free, pull = np.linalg.solve(information, np.stack([gradient, keeping], 1)).T
                step = free - pull * (keeping @ free) / (keeping @ pull)
            if gradient @ step < 1e-8 + 1e-13 * abs(height):  # too small a gain to see in the sum
                return np.asarray(theta + step)
            while not (reached := self.log_posterior(theta + step)) >= height:
                step = step / 2
            theta, height = theta + step, reached
        return theta

    @cached_property
    def _precision(self) -> Floats:
        sizes = [self.bots, self.variants, self.variants]
        return np.repeat([self.skill_sd**-2, FIRST_MOVE_SD**-2, 0.0], sizes)


def _terms(curve: Curve, d: Floats, margin: Floats, outcome: Integers) -> Terms:
    """Each outcome's chance is F(upper) − F(lower), where a win has no lower end.

    A draw is mirrored to d ≤ 0, so that both ends lie where the cdf keeps its precision.
    """
    drawn = outcome == DRAWN
    sign = np.where(drawn, np.where(d > 0, -1.0, 1.0), 1.0 - outcome)
    widening = np.where(drawn, 1.0, -1.0)
    upper, lower = sign * d + widening * margin, sign * d - margin
    value = curve.log_cdf(upper)
    with np.errstate(divide="ignore"):  # a margin too thin for a draw is a step to refuse
        value[drawn] += np.log(-np.expm1(curve.log_cdf(lower[drawn]) - value[drawn]))
    top = np.exp(curve.log_pdf(upper) - value)
    bottom = np.where(drawn, np.exp(curve.log_pdf(lower) - value), 0.0)
    top_bend, bottom_bend = top * curve.slope(upper), bottom * curve.slope(lower)
    by_d, by_e = sign * (top - bottom), widening * top + bottom
    bend = top_bend - bottom_bend
    mixed = sign * (widening * top_bend + bottom_bend) - by_d * by_e
    return Terms(value, by_d, by_e, bend - by_d**2, mixed, bend - by_e**2)


@dataclass(frozen=True)
class Fit:
    """A contrast is a vector of weights on the model's parameters."""

    model: Model
    theta: Floats
    covariance: Floats
    clustered: Floats | None = None  # the sandwich estimate, where games share openings
    openings: int = 0

    @staticmethod
    def of(model: Model, start: Floats | None = None) -> "Fit":
        theta = model.mode(model.start() if start is None else start)
        return Fit(model, theta, np.asarray(np.linalg.inv(model.derivatives(theta)[1])))

    @cached_property
    def height(self) -> float:
        return self.model.log_posterior(self.theta)

    @property
    def evidence(self) -> float:
        """Laplace's approximation to the log chance of the games under the model's prior."""
        return self.height + float(np.linalg.slogdet(self.covariance)[1]) / 2

    @property
    def skills(self) -> Floats:
        return self.theta[: self.model.bots]

    def first_move(self, variant: int = 0) -> float:
        return float(self.theta[self.model.bots + variant])

    def margin(self, variant: int = 0) -> float:
        return float(self.theta[self.model.margins][variant])

    def expected_score(self, lead: Floats, variant: int = 0) -> Floats:
        """The mean score of a side that is ahead by so much."""
        return _mean_score(self.model.curve, lead, np.array(self.margin(variant)))

    def equal_score(self, variant: int = 0) -> ScoreInterval:
        """What the first of two equal bots scores, with the doubt in both h and ε."""
        at = self.model.bots + variant + np.array([0, self.model.variants])
        score = float(self.expected_score(self.theta[at[0]], variant))
        ends = [score]
        for covariance in (self.covariance, self.clustered):
            if covariance is not None:
                variances, axes = np.linalg.eigh(covariance[np.ix_(at, at)])
                spread = axes * np.sqrt(variances.clip(0)) @ axes.T
                h, margin = self.theta[at, None] + spread @ _normal_points()
                scores = _mean_score(self.model.curve, h, margin.clip(0))
                ends += np.quantile(scores, [0.025, 0.975]).tolist()
        return ScoreInterval(score, min(ends), max(ends))

    def knows_first_move(self, variant: int = 0) -> bool:
        """Whether the games say anything about h, beyond what its prior does."""
        sd = _sd(self.covariance, self.contrast(self.model.bots + variant))
        return bool(sd <= 0.9 * FIRST_MOVE_SD)

    def contrast(self, plus: int, minus: int | None = None) -> Floats:
        """One parameter, or its lead over another."""
        weights = np.zeros(self.model.size)
        weights[plus] = 1
        if minus is not None:
            weights[minus] -= 1
        return weights

    def centred(self, on: int | None = None) -> Floats:
        """For each bot, the contrast of its skill with that of one bot, or with the pool's mean."""
        weights = np.eye(self.model.bots, self.model.size)
        if on is None:
            weights[:, : self.model.bots] -= 1 / self.model.bots
        else:
            weights[:, on] -= 1
        return weights

    def sd(self, contrasts: Floats) -> Floats:
        """Clustering never narrows: a sandwich of games that were all drawn would be near zero."""
        plain = _sd(self.covariance, contrasts)
        if self.clustered is None:
            return plain
        return np.maximum(plain, _sd(self.clustered, contrasts))

    def chance_positive(self, contrast: Floats) -> float:
        """From the posterior's real drop towards zero, which unlike `sd` holds after 20–0."""
        return float(ndtr(self._distance(contrast, 0.0)))

    def bound(self, contrast: Floats, side: int) -> float:
        """The lower (side −1) or upper (+1) 95% bound, from the posterior's real drop."""
        near = float(contrast @ self.theta)
        far = near + side * Z95 * float(self.sd(contrast))
        while abs(self._distance(contrast, far)) < Z95:
            near, far = far, far + 2 * (far - near)
        for _ in range(14):
            middle = (near + far) / 2
            inside = abs(self._distance(contrast, middle)) < Z95
            near, far = (middle, far) if inside else (near, middle)
        return (near + far) / 2

    def _distance(self, contrast: Floats, value: float) -> float:
        """How many standard errors the contrast lies above the value, by the likelihood ratio."""
        gap = float(contrast @ self.theta) - value
        pull = self.covariance @ contrast
        expected = gap**2 / (contrast @ pull) / 2
        drop = self.height - self.model.log_posterior(self.theta - pull * gap / (contrast @ pull))
        if not abs(drop - expected) <= expected / 200:  # far from normal, so search for the top
            start = self.theta - contrast * gap / (contrast @ contrast)
            drop = self.height - self.model.log_posterior(self.model.mode(start, keeping=contrast))
        widening = float(self.sd(contrast) / _sd(self.covariance, contrast))
        return math.copysign(math.sqrt(2 * max(drop, 0.0)), gap) / widening


def fit_games(sample: Sample, curve: Curve = NORMAL) -> Fit:
    """Fits every game of the sample, with the skills' prior that the evidence favours."""
    cells, _ = _cells(sample, np.zeros(len(sample), np.int64))
    fits: list[Fit] = []
    for width in PRIOR_WIDTHS:
        model = Model(cells, len(sample.bots), len(sample.variants), curve, SKILL_SD * width)
        fits.append(Fit.of(model, fits[-1].theta if fits else None))
    return _cluster(max(fits, key=lambda fit: fit.evidence), sample)


def _cluster(fit: Fit, sample: Sample) -> Fit:
    """Replaces what the games from shared openings tell by the scatter between those openings.

    Openings are a draw and variants are not, so the scatter is taken within each variant. It is
    widened from a normal's reach to Student's, as there may be few openings.
    """
    shared = sample.where(sample.cluster != NO_OPENING)
    parts = [shared.where(shared.variant == variant) for variant in np.unique(shared.variant)]
    counts = [len(pd.unique(part.cluster)) for part in parts]
    freedom = sum(counts) - len(parts)
    if freedom < _LEAST_FREEDOM:
        return replace(fit, openings=sum(counts))
    widening = (t_quantile(freedom) / Z95) ** 2
    excess = np.zeros_like(fit.covariance)
    for part, openings in zip(parts, counts, strict=True):
        if openings > 1:
            scatter, information = _scatter(fit, part)
            excess += widening * scatter - information
    sandwich = fit.covariance + fit.covariance @ excess @ fit.covariance
    return replace(fit, clustered=sandwich, openings=sum(counts))


def _scatter(fit: Fit, games: Sample) -> tuple[Floats, Floats]:
    """How one variant's summed gradient varies: as its openings show, and as the model expects."""
    opening, found = pd.factorize(games.cluster.astype(np.int64))
    openings, model = len(found), fit.model
    cells, opening = _cells(games, opening)
    information, scatter = np.zeros((2, model.size, model.size))
    total = np.zeros(model.size)
    step = max(1, min(_BLOCK // model.size, _BLOCK // 16 * openings // len(opening)))
    for low in range(0, openings, step):
        part = slice(*np.searchsorted(opening, [low, low + step]))
        block = Cells(*(column[part] for column in cells))
        terms = model.terms(fit.theta, block)
        gradients = model.gradients(block, terms, opening[part] - low, min(step, openings - low))
        information += model.information(block, terms)
        scatter += gradients.T @ gradients
        total += gradients.sum(axis=0)
    scatter -= np.outer(total, total) / openings
    return scatter * openings / (openings - 1), information


def _cells(sample: Sample, group: Integers) -> tuple[Cells, Integers]:
    """The cells of each group of games, and each cell's group, in rising order."""
    bots = len(sample.bots)
    shape = (int(group.max()) + 1, len(sample.variants), bots, bots, 3)
    columns = (group, sample.variant, sample.first, sample.second, sample.outcome)
    keys, games = np.unique(np.ravel_multi_index(columns, shape), return_counts=True)
    groups, variant, first, second, outcome = np.unravel_index(keys, shape)
    return Cells(variant, first, second, outcome, games), groups


def _mean_score(curve: Curve, lead: Floats, margin: Floats) -> Floats:
    wins, losses = np.exp(curve.log_cdf(lead - margin)), np.exp(curve.log_cdf(-lead - margin))
    return np.asarray((1 + wins - losses) / 2)


@cache
def _normal_points() -> Floats:
    """Fixed points that stand for two independent standard normals: a Fibonacci lattice."""
    size, step = 4181, 2584
    at = np.arange(size)
    points = ndtri((np.stack([at, at * step % size]) + 0.5) / size)
    return np.asarray(np.hstack([points, points * [[-1], [1]]]))  # mirrored, to favour neither side


def _sd(covariance: Floats, contrasts: Floats) -> Floats:
    variance = ((contrasts @ covariance) * contrasts).sum(axis=-1)
    return np.asarray(np.sqrt(np.maximum(variance, 0.0)))
