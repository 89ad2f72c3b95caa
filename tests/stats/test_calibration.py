"""Seeded simulations with known truths: do the intervals and the test keep their promises?"""

import numpy as np
import pandas as pd
import pytest

from arena.stats.advantage import choose_basis
from arena.stats.fit import C, Fit, fit_games
from arena.stats.match import MatchTally
from arena.stats.ratings import chance_better, find_surprises
from arena.stats.sample import Sample
from arena.stats.scores import BOUND, llr, score_of
from simulated import expected_score, round_robin

FEW_DRAWS, MANY_DRAWS = 0.8, 11  # draw margins that give about 10% and 90% draws


def held(estimate, truth, sd):
    return abs(C * estimate - truth) < 1.96 * C * sd


@pytest.mark.parametrize(("margin", "draws"), [(FEW_DRAWS, 0.1), (6, 0.6), (MANY_DRAWS, 0.88)])
def test_rating_intervals_hold_the_truth_95_times_in_100(margin, draws):
    rng = np.random.default_rng(1)
    hits, drawn = [], []
    for _ in range(80):
        skills = rng.normal(0, 2.5, 8)
        sample = Sample.of(round_robin(rng, skills, 15, 1, margin))
        fit = fit_games(sample)
        hits.append(held(fit.skills, skills - skills.mean(), fit.sd(fit.centred())))
        drawn.append(sample.score == 0.5)
    assert np.mean(drawn) == pytest.approx(draws, abs=0.04)
    assert 0.925 < np.mean(hits) < 0.975


def test_clustering_by_opening_repairs_the_first_move_terms_interval():
    rng = np.random.default_rng(2)
    spread, hits = 5, []
    for _ in range(120):
        frame = round_robin(rng, [2, 0, -1, -2], 200, 0, 4, rng.normal(0, spread, 20))
        fit = fit_games(Sample.of(frame))
        plain = Fit(fit.model, fit.theta, fit.covariance)
        hits.append([held(fit.first_move(), 0, each.sd(fit.contrast(4))) for each in (fit, plain)])
    clustered, unclustered = np.mean(hits, axis=0)
    assert 0.91 < clustered < 0.99
    assert unclustered < 0.5


@pytest.mark.parametrize(("openings", "widest"), [(2, 1.01), (5, 1.6), (20, 1.15)])
def test_few_openings_give_rating_intervals_that_hold_and_still_tell_something(openings, widest):
    rng = np.random.default_rng(8)
    hits, widths = [], []
    for _ in range(60):
        skills = rng.normal(0, 2.5, 10)
        fit = fit_games(
            Sample.of(round_robin(rng, skills, openings, 1, 3, rng.normal(0, 1, openings)))
        )
        sd = fit.sd(fit.centred())
        hits.append(held(fit.skills, skills - skills.mean(), sd))
        widths.append(sd / Fit(fit.model, fit.theta, fit.covariance).sd(fit.centred()))
    assert 0.925 < np.mean(hits) < 0.995
    assert np.mean(widths) < widest


def test_variants_that_rank_bots_differently_do_not_widen_the_overall_intervals():
    rng = np.random.default_rng(9)
    parts = [
        round_robin(rng, skills, 60, 0, 2, np.zeros(10), variant=variant)
        for variant, skills in (("achi", [6, 0, -6]), ("nine-mens-morris", [-6, 0, 6]))
    ]
    fit = fit_games(Sample.of(pd.concat(parts).astype({"variant": "category"})))
    plain = Fit(fit.model, fit.theta, fit.covariance)
    assert fit.openings == 20 and fit.clustered is not None
    assert max(fit.sd(fit.centred()) / plain.sd(fit.centred())) < 1.4


@pytest.mark.parametrize("margin", [FEW_DRAWS, MANY_DRAWS])
@pytest.mark.parametrize("pairs", [2, 30])
def test_equal_bots_are_seldom_told_apart(margin, pairs):
    rng = np.random.default_rng(3)
    samples = (Sample.of(round_robin(rng, [0, 0], pairs, 0, margin)) for _ in range(100))
    chances = np.array([chance_better(fit_games(sample), 0, 1) for sample in samples])
    assert np.mean(abs(chances - 0.5) > 0.475) <= 0.1


def intervals(frame, runs):
    """The estimate from each of so many equal parts of one long tournament."""
    sample = Sample.of(frame)
    parts = np.arange(len(sample)).reshape(runs, -1)
    return np.array([choose_basis(sample.where(part)).estimate()[0] for part in parts])


@pytest.mark.parametrize("margin", [FEW_DRAWS, MANY_DRAWS])
def test_advantage_intervals_hold_the_truth_95_times_in_100(margin):
    frame = round_robin(np.random.default_rng(4), [1, -1], 500 * 300, 1, margin)
    truth = expected_score(np.array([3, -1]), margin).mean()
    _, low, high, _ = intervals(frame, 500).T
    assert 0.93 < np.mean((low <= truth) & (truth <= high)) < 0.98


def test_reused_openings_raise_no_more_false_alarms():
    rng = np.random.default_rng(5)
    effects = np.tile(rng.normal(0, 6, (300, 1, 20)), (1, 10, 1)).ravel()
    frame = round_robin(rng, [1, -1], len(effects), 0, 4, effects)
    frame["opening"] = (frame["pair"] % 20).astype(str).astype("category")
    assert np.mean(intervals(frame, 300)[:, 3] < 0.05) < 0.06


@pytest.mark.parametrize(
    ("skills", "pairs", "h", "margin", "true_score", "width"),
    [
        ([-4, -1, 1, 4], 10, 1.5, 2, 0.595, 0.16),
        ([-22, 0, 22], 100, 1.5, 0.3, 0.600, 0.53),
        ([-8, 8], 100, 3, 0.3, 0.694, 0.49),
        ([-20, 0, 1, 22], 10, 1.5, 0.3, 0.600, 0.37),
        ([-3, 0, 3], 50, 1.5, 11, 0.518, 0.03),
        ([-12, 0, 12], 100, 0, 1, 0.500, 0.19),
    ],
)
def test_the_score_between_equals_is_held_however_unequal_the_bots(
    skills, pairs, h, margin, true_score, width
):
    runs, truth = 60, expected_score(h, margin)
    sample = Sample.of(round_robin(np.random.default_rng(10), skills, runs * pairs, h, margin))
    bases = [choose_basis(sample.where(part)) for part in np.arange(len(sample)).reshape(runs, -1)]
    _, low, high = np.array([basis.between_equals(*basis.estimate())[:3] for basis in bases]).T
    assert truth == pytest.approx(true_score, abs=0.001)
    assert np.mean((low <= truth) & (truth <= high)) >= 0.9
    assert np.mean(high - low) == pytest.approx(width, rel=0.15)


@pytest.mark.parametrize(
    ("bots", "pairs", "margin", "spread"),
    [(3, 50, FEW_DRAWS, 0), (8, 10, 3, 0), (4, 50, MANY_DRAWS, 0), (5, 20, 1, 6)],
)
def test_results_that_ratings_do_explain_seldom_get_a_remark(bots, pairs, margin, spread):
    rng, alarms = np.random.default_rng(11), []
    for _ in range(50):
        openings = rng.normal(0, spread, pairs) if spread else None
        sample = Sample.of(round_robin(rng, rng.normal(0, 5, bots), pairs, 1, margin, openings))
        alarms.append(bool(find_surprises(fit_games(sample), sample)))
    assert np.mean(alarms) < 0.05


def pair_chances(elo, draws):
    """Of A's five possible scores in a pair."""
    win = score_of(elo) - draws / 2
    game = [1 - win - draws, draws, win]
    return np.convolve(game, game)


def accepts(rng, chances, bounds):
    counts = [0] * 5
    while True:
        for cell in rng.choice(5, 200, p=chances):
            counts[cell] += 1
            if abs(ratio := llr(counts, *bounds)) >= BOUND:
                return ratio > 0


@pytest.mark.parametrize(("draws", "bound"), [(0.1, 80), (0.9, 20)])
def test_the_sequential_test_keeps_both_error_rates(draws, bound):
    rng = np.random.default_rng(6)
    for truth, right in ((0, False), (bound, True)):
        chances = pair_chances(truth, draws)
        errors = [accepts(rng, chances, (0, bound)) != right for _ in range(200)]
        assert 0 < np.mean(errors) < 0.075


@pytest.mark.parametrize("draws", [0.1, 0.9])
def test_a_matchs_elo_interval_holds_the_truth_95_times_in_100(draws):
    hits = []
    for counts in np.random.default_rng(7).multinomial(400, pair_chances(10, draws), 2000):
        tally = MatchTally(counts.tolist())
        hits.append(tally.elo.low < 10 < tally.elo.high)
    assert 0.935 < np.mean(hits) < 0.965
