import numpy as np
import pandas as pd
import pytest

from arena.stats.advantage import advantages
from arena.stats.fit import fit_games
from arena.stats.ratings import rating_tables
from arena.stats.scores import score_interval
from arena.stats.summary import conduct
from mill_engine.catalog import get_variant
from simulated import expected_score, from_counts, games_frame, paired, round_robin

KINDS = [(0, 0), (0, 0.5), (1, 0), (1, 0.5), (1, 1)]


def with_counts(counts, **columns):
    pairs = [
        ("a", "b", *kind) for kind, count in zip(KINDS, counts, strict=True) for _ in range(count)
    ]
    return paired(*pairs, **columns)


def row_of(frame):
    [found] = advantages(frame)
    return found.row()


def test_pairs_give_the_pinned_interval_in_any_order():
    row = row_of(with_counts([1, 10, 60, 25, 4]).sample(frac=1, random_state=0, ignore_index=True))
    found = [row[key] for key in ("score", "low", "high", "p", "elo")]
    assert found == pytest.approx([0.5525, 0.515497, 0.588464, 0.005686, 36.6157], rel=1e-4)
    assert [row[key] for key in ("first_wins", "draws", "second_wins")] == [93, 35, 72]
    assert (row["counted"], row["units"], row["favours"]) == (200, 100, "first")


def test_a_reused_opening_is_one_unit():
    row = row_of(with_counts([0, 4, 4, 0, 4], opening=np.repeat(list("xyz"), 8)))
    assert (row["score"], row["low"], row["high"], row["p"]) == score_interval([0.25, 0.5, 1])
    assert row["units"] == 3


def test_the_score_stays_inside_its_interval_when_openings_are_used_unevenly():
    openings = np.repeat([*map(str, range(40)), *["x"] * 400], 2)
    row = row_of(with_counts([0, 40, 0, 0, 400], opening=openings))
    assert row["low"] < 0.5 < row["score"] <= row["high"]
    assert row["favours"] == "neither"


def test_holm_corrects_for_the_number_of_variants():
    parts = [with_counts([0, 0, 10, 0, 0]), with_counts([1, 13, 59, 23, 4])]
    frame = pd.concat([part.assign(variant=name) for part, name in zip(parts, "xy", strict=True)])
    _, row = (
        item.row()
        for item in advantages(frame.astype({"variant": "category", "termination": "category"}))
    )
    assert row["p"] < 0.05 < row["p_holm"] == 2 * row["p"]
    assert row["favours"] == "neither"


def test_pairs_with_a_forfeit_and_half_pairs_are_left_out():
    frame = with_counts([0, 0, 3, 0, 2], termination=["mill"] * 7 + ["crash"] + ["mill"] * 2)
    row = row_of(frame.iloc[:-1])
    assert [row[key] for key in ("games", "counted", "forfeits", "unmatched")] == [9, 6, 1, 1]
    assert row["score"] == 0.5


def test_only_whole_pairs_collapse():
    copies = row_of(with_counts([0, 0, 0, 0, 5], moves_hash=[10, 20] * 5))
    assert [copies[key] for key in ("distinct", "counted", "collapsed")] == [2, 2, 8]
    assert np.isnan(copies["low"])
    half = row_of(with_counts([0, 0, 0, 0, 3], moves_hash=[10, 20, 10, 20, 10, 30]))
    assert half["counted"] == 6


def test_self_play_games_are_each_a_unit():
    scores = [1, 1, 0.5, 0, 1]
    row = row_of(games_frame(["a"] * 5, ["a"] * 5, scores, pair=-1))
    assert (row["method"], row["units"], row["p"]) == ("games", 5, score_interval(scores).p)


def test_unpaired_games_use_the_fit_which_sees_through_uneven_colours():
    rng = np.random.default_rng(3)
    frame = round_robin(rng, [4, 0, -4], 3000, -1, 3, pair=-1)
    frame = frame[(frame.index % 2 == 0) | (rng.random(len(frame)) < 0.2)]  # the stronger starts
    row = row_of(frame.reset_index(drop=True))
    assert frame["score"].mean() > 0.6
    assert (row["method"], row["favours"]) == ("fit", "second")
    assert row["score"] == pytest.approx(expected_score(-1, 3), abs=0.015)


def test_a_player_who_always_starts_and_wins_shows_no_advantage():
    row = row_of(games_frame(["a"] * 50, ["b"] * 50, [1] * 45 + [0] * 5, pair=-1))
    assert np.isnan(row["score"])
    assert row["favours"] == "neither"


def test_the_breakdown_by_strength_finds_an_advantage_of_strong_pairings_only():
    pairs = [("a", "b", 1, 1), ("b", "c", 1, 0), ("c", "d", 1, 0)] * 10
    [found] = advantages(paired(*pairs))
    rows = found.by_strength(*rating_tables(paired(*pairs))).set_index("strength")
    assert rows["score"].to_dict() == {"weaker": 0.5, "middle": 0.5, "stronger": 1}
    assert rows["counted"].sum() == 60
    assert rows["swept"].to_dict() == {"weaker": 1, "middle": 1, "stronger": 0}
    assert rows["equal_low"]["weaker"] < 0.4 < 0.7 < rows["equal_low"]["stronger"]


def test_symmetric_first_moves_go_together():
    frame = with_counts(
        [0, 0, 4, 0, 0], first_move=["b2", "a1", "b2", "c3", "b2", "a2", "b1", "c1"]
    )
    [found] = advantages(frame)
    rows = found.by_first_move(frame, get_variant("mlynek"), fit_games(found.sample))
    assert rows[["points", "counted", "score"]].to_numpy().tolist() == [
        ["a1 a3 c1 c3", 3, 0],
        ["a2 b1 b3 c2", 2, 0.5],
        ["b2", 3, 1],
    ]
    assert list(rows["expected"]) == pytest.approx([0, 0.5, 1], abs=0.1)


def test_thinking_time_is_shared_over_a_bots_own_timed_turns():
    frame = games_frame(
        list("aba"),
        list("bab"),
        [1, 1, 0.5],
        turns=[9, 5, 30],
        opening=["d2", "", ""],
        termination=["mill", "timeout", "repetition"],
        white_time=[4, 6, np.nan],
        black_time=[8, 3, np.nan],
    )
    rows = conduct(frame).set_index("bot")
    assert rows["seconds_per_turn"].to_dict() == {"a": 1, "b": 2}
    assert rows["timeout"].to_dict() == {"a": 1, "b": 0}
    assert rows["most_seconds_in_a_game"].to_dict() == {"a": 4, "b": 8}


@pytest.mark.parametrize("draws", [1, 5])
def test_a_few_unpaired_games_rule_out_little(draws):
    [found] = advantages(from_counts({("a", "b"): (1, 0, 0), ("b", "a"): (0, draws, 0)}))
    assert found.estimate.low < 0.4
    assert found.estimate.high > 0.65
