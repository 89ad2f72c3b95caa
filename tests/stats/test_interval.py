import pytest

from arena.stats.scores import PAIR_SCORES, holm, score_interval


def test_the_interval_matches_its_pins():
    found = score_interval(PAIR_SCORES, [1, 10, 60, 25, 4])
    assert found == pytest.approx((0.5525, 0.515497, 0.588464, 0.005686), abs=1e-6)
    draws = score_interval(PAIR_SCORES, [0, 0, 100, 0, 0])
    assert draws == pytest.approx((0.5, 0.490128, 0.509872, 1), abs=1e-6)


def test_there_is_no_interval_below_two_units():
    assert score_interval([]) == (None, None, None, None)
    assert score_interval([0.75]) == (0.75, None, None, None)
    assert score_interval([1, 1])[:3] == (1, 0, 1)


def test_holm_steps_down_and_skips_what_is_missing():
    assert holm([0.04, None, 0.01, 0.03, 0.9]) == pytest.approx([0.09, None, 0.04, 0.09, 0.9])
