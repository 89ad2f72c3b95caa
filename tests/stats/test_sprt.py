import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.stats.match import MatchTally, Pairs
from arena.stats.present.match import MatchResult, describe_elo
from arena.stats.scores import BOUND, elo_estimate, llr

PINS = [
    ([223, 9863, 21279, 10037, 246], (0.5, 2.5), -3.074126, 0.9176, 1.2064),
    ([871, 26175, 55983, 26678, 821], (0, 2), -4.978673, 0.6334, 0.7522),
    ([0, 3, 90, 7, 0], (0, 10), 0.671917, 6.9495, 10.6922),
    ([0, 0, 100, 0, 0], (0, 10), -2.911175, 0.0, None),
]


@pytest.mark.parametrize(("counts", "bounds", "ratio", "elo", "error"), PINS)
def test_llr_and_elo_equal_fishtests(counts, bounds, ratio, elo, error):
    assert llr(counts, *bounds) == pytest.approx(ratio, abs=1e-6)
    assert elo_estimate(counts)[:2] == pytest.approx((elo, error), abs=1e-4)
    assert pytest.approx(2.944, abs=1e-3) == BOUND


@given(
    st.lists(st.sampled_from([0, 1, 7, 1000, 10**7]), min_size=5, max_size=5),
    st.floats(-1000, 1000),
    st.floats(-1000, 1000),
)
def test_swapping_the_bots_mirrors_the_llr(counts, elo0, elo1):
    mirrored = llr(counts[::-1], -elo0, -elo1)
    assert llr(counts, elo0, elo1) == pytest.approx(mirrored, rel=1e-6, abs=1e-5)


def test_a_run_without_a_test_loads_no_numpy():
    code = "import sys, arena.tournament.session; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def tally_of(pairs, sprt=()):
    """Each pair is A's two scores, its opening, its moves, and whether it had a forfeit."""
    scores, *texts, forfeits = zip(*pairs, strict=True) if pairs else [()] * 4
    openings, moves = (np.unique(column, return_inverse=True)[1] for column in texts)
    columns = np.reshape(scores, (-1, 2)), openings, moves.astype(np.uint64)
    return MatchTally.of(Pairs(*columns, np.array(forfeits, bool)), sprt)


def test_copies_of_a_pair_count_once_and_cannot_end_the_test():
    tally = tally_of([((1, 0.5), "", "same", False)] * 1000, (0, 10))
    assert (tally.counts, tally.collapsed, tally.distinct) == ([0, 0, 0, 1, 0], 999, 1)
    assert (tally.wins, tally.draws, tally.losses, tally.verdict) == (1000, 1000, 0, "undecided")
    remark = MatchResult("a", "b", tally, {}, False, None).remarks()[-1]
    assert "999 pairs of 1,000" in remark and "--opening-turns" in remark


def test_chance_repeats_all_count_once_another_pair_turns_up():
    same, other = ((1, 1), "d2", "a", False), ((0, 0.5), "d2", "b", False)
    tally = tally_of([same, same, same, other, same, *[((1, 1), "d6", "c", False)] * 2])
    assert (tally.counts, tally.collapsed) == ([0, 1, 0, 0, 5], 1)


def test_a_test_stops_at_the_pair_that_releases_the_copies_and_no_sooner():
    same, other = ((1, 1), "d2", "a", False), ((1, 0.5), "d2", "b", False)
    tally = tally_of([same] * 300 + [other] + [same] * 9, (0, 10))
    assert (tally.pairs, tally.counts, tally.verdict) == (301, [0, 0, 0, 1, 300], "yes")


def test_forfeits_never_collapse_nor_release_copies():
    tally = tally_of([((0.5, 0.5), "", "same", False), ((0, 0), "", "crash", True)] * 5)
    assert tally.counts == [5, 0, 1, 0, 0]


@pytest.mark.parametrize(
    ("pairs", "words", "verdict"),
    [
        ([], "no pair was played", "undecided"),
        ([(1, 1)] * 20, "no finite Elo, as it won every game", "yes"),
        ([(0, 0)] * 20, "no finite Elo, as it lost every game", "no"),
        ([(0.5, 0.5)] * 20, "+0.0 Elo (no error bar: all draws)", "undecided"),
        ([(1, 0)] * 20, "every pair scored the same", "undecided"),
        ([(1, 0.5)], "too few pairs", "undecided"),
        ([(1, 1)] * 19 + [(1, 0)], "at least +", "yes"),
        ([(0, 0)] * 19 + [(1, 0)], "at most -", "no"),
        ([(0, 0.5)] * 3 + [(0.5, 0.5)] * 90 + [(1, 0.5)] * 7, "+6.9 ± 10.7 Elo", "undecided"),
    ],
)
def test_every_kind_of_match_gets_true_words(pairs, words, verdict):
    tally = tally_of([(scores, "", number, False) for number, scores in enumerate(pairs)])
    assert words in describe_elo(tally)
    assert tally.verdict == verdict
