from dataclasses import replace

import numpy as np
import pytest
import trueskill
from scipy import optimize, stats

from arena.stats import fit as fitting
from arena.stats.fit import LOGISTIC, NORMAL, SKILL_SD, C, Fit, fit_games
from arena.stats.game_by_game import rate_games
from arena.stats.sample import Sample
from simulated import from_counts, round_robin

PINNED = {
    ("a", "b"): (6, 13, 1),
    ("a", "c"): (10, 9, 1),
    ("b", "a"): (3, 14, 3),
    ("b", "c"): (7, 12, 1),
    ("c", "a"): (2, 11, 7),
    ("c", "b"): (3, 13, 4),
}


def fitted(frame, curve=NORMAL):
    return fit_games(Sample.of(frame), curve)


def test_the_fit_matches_its_pins():
    fit = Fit.of(replace(fitted(from_counts(PINNED)).model, skill_sd=SKILL_SD, margin_scale=1))
    found = [*(25 + C * fit.skills), *(C * fit.sd(fit.centred()))]
    found += [C * fit.first_move(), C * fit.sd(fit.contrast(3)), C * fit.margin()]
    pins = [26.853527, 25.193941, 22.952532, 0.528553, 0.507529, 0.532438]
    assert found == pytest.approx([*pins, 1.354, 0.626473, 5.627389], abs=2e-6)


@pytest.mark.parametrize(
    ("curve", "cdf"), [(NORMAL, stats.norm.cdf), (LOGISTIC, stats.logistic.cdf)]
)
def test_mode_and_covariance_equal_those_of_a_plain_restatement(curve, cdf):
    fit = fitted(from_counts(PINNED), curve)

    def cost(theta):
        skills, h, margin = dict(zip("abc", theta, strict=False)), theta[3], theta[4]
        total = np.log(margin) - margin / 4 - h**2 - sum(theta[:3] ** 2) / 2 / fit.model.skill_sd**2
        for (first, second), counts in PINNED.items():
            d = skills[first] - skills[second] + h
            win, loss = cdf(d - margin), cdf(-d - margin)
            total += np.log([win, 1 - win - loss, loss]) @ counts
        return -total

    best = optimize.minimize(cost, [0, 0, 0, 0, 1], bounds=[(-1, 1)] * 4 + [(0.1, 3)], tol=1e-14)
    assert fit.theta == pytest.approx(best.x, abs=1e-4)
    hessian = optimize.approx_fprime(best.x, lambda x: optimize.approx_fprime(x, cost, 1e-4), 1e-4)
    assert np.linalg.inv(fit.covariance) == pytest.approx(hessian, abs=0.05)


def test_the_evidence_widens_the_prior_for_a_wide_field_only():
    rng = np.random.default_rng(1)
    narrow, wide = (fitted(round_robin(rng, np.linspace(-s, s, 16), 20, 0, 3)) for s in (4, 35))
    assert narrow.model.skill_sd == SKILL_SD
    assert wide.model.skill_sd >= 2 * SKILL_SD


def test_a_million_lopsided_games_still_converge():
    model = fitted(from_counts({("a", "b"): (1, 0, 0), ("b", "a"): (0, 0, 1)})).model
    fit = Fit.of(replace(model, cells=model.cells._replace(games=model.cells.games * 500_000)))
    assert fit.model.derivatives(fit.theta)[0] == pytest.approx(0, abs=1e-5)


def test_the_sandwich_is_the_same_in_blocks_of_any_size(monkeypatch):
    rng = np.random.default_rng(2)
    frame = round_robin(rng, [0, 1, 2], 60, 1, 3, rng.normal(0, 6, 30))
    whole = fitted(frame)
    monkeypatch.setattr(fitting, "_BLOCK", 1024)
    assert fitted(frame).clustered == pytest.approx(whole.clustered)
    assert whole.sd(whole.contrast(3)) > 1.5 * np.sqrt(whole.covariance[3, 3])


def test_the_sequential_rating_matches_its_pins():
    a, b, c = range(3)
    games = [(0, a, b, 0), (0, b, c, 1), (0, a, c, 1), (0, b, c, 2), (0, a, b, 1), (0, a, c, 0)]
    history = rate_games(games, 3, [0.8])
    assert history.mu[-1] == pytest.approx([29.319278, 19.599024, 23.668980], abs=1e-6)
    assert history.sigma == pytest.approx([4.202285, 4.491513, 4.233219], abs=1e-6)


@pytest.mark.parametrize("draw_chance", [0.001, 0.5, 0.95])
def test_the_sequential_rating_is_that_of_the_packages_factor_graph(draw_chance):
    sample = Sample.of(round_robin(np.random.default_rng(3), [9, 3, 0, -8], 30, 1, 3))
    games = list(zip(sample.variant, sample.first, sample.second, sample.outcome, strict=True))
    rules = trueskill.TrueSkill(tau=0, draw_probability=draw_chance)
    ratings = [rules.create_rating()] * 4
    for _, first, second, outcome in games:
        teams = [(ratings[first],), (ratings[second],)]
        (ratings[first],), (ratings[second],) = rules.rate(teams, ranks=[outcome, 1])
    history = rate_games(games, 4, [draw_chance])
    assert history.mu[-1] == pytest.approx([rating.mu for rating in ratings], abs=1e-9)
    assert history.sigma == pytest.approx([rating.sigma for rating in ratings], abs=1e-9)


def test_a_gap_too_wide_for_the_package_skips_the_game():
    ladder = [(0, bot + 1, bot, 0) for bot in range(40) for _ in range(30)]
    before = rate_games(ladder, 41, [0.999])
    after = rate_games([*ladder, (0, 0, 40, 0)], 41, [0.999])
    assert after.skipped == before.skipped + 1
    assert after.mu[-1].tolist() == before.mu[-1].tolist()
