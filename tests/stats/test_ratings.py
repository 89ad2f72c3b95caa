import numpy as np
import pandas as pd
import pytest
import trueskill
from scipy.special import ndtr

from arena.stats.ratings import rating_tables
from mill_common.errors import UsageError
from simulated import from_counts, games_frame, paired, round_robin


def rated(frame, **options):
    [table] = rating_tables(frame, **options)
    return table.frame.set_index("bot")


def league(seed=0, skills=(4, 0, -4), h=1, margin=4, **columns):
    return round_robin(np.random.default_rng(seed), skills, 40, h, margin, **columns)


def test_the_order_of_the_games_cannot_matter():
    frame = league()
    shuffled = frame.sample(frac=1, random_state=1, ignore_index=True)
    pd.testing.assert_frame_equal(rated(frame), rated(shuffled))


def test_rows_are_ranked_and_centred_with_symmetric_intervals():
    rows = rated(league())
    assert list(rows.index) == ["b0", "b1", "b2"]
    assert rows["mu"].mean() == pytest.approx(25)
    assert list(rows["high"] - rows["mu"]) == pytest.approx(list(1.96 * rows["sigma"]), rel=1e-4)
    assert list(rows["games"]) == list(rows[["wins", "draws", "losses"]].sum(axis=1)) == [160] * 3


def test_elo_without_draws_is_the_usual_elo():
    frame = from_counts({("a", "b"): (3000, 0, 1000), ("b", "a"): (1000, 0, 3000)})
    half = 200 * np.log10(3)
    assert list(rated(frame, method="elo")["mu"]) == pytest.approx([half, -half], abs=0.2)


def test_narrow_intervals_get_more_decimals():
    frames = (from_counts({("a", "b"): (n, n, n), ("b", "a"): (n, n, n)}) for n in (10, 5000))
    assert [rating_tables(frame)[0].digits for frame in frames] == [1, 2]


def test_overall_gives_each_variant_its_own_margin_and_first_move_term():
    parts = [league(1, h=-4, margin=9, variant="x"), league(2, h=4, margin=1, variant="y")]
    frame = pd.concat(parts, ignore_index=True).astype({"variant": "category"})
    [table] = rating_tables(frame, overall=True)
    assert table.fit.first_move(0) < -0.4 < 0.4 < table.fit.first_move(1)
    assert table.fit.margin(0) > 4 * table.fit.margin(1)
    assert list(table.frame["mu"]) == pytest.approx([29, 25, 21], abs=1)
    assert set(table.frame["variant"]) == {"overall"}


def test_the_sequential_method_takes_the_pairings_round_by_round():
    frame = games_frame(list("aabb"), list("bbcc"), [1, 0.5, 0, 1], round=[1, 2, 1, 2])
    [table] = rating_tables(frame, "sequential")
    rules = trueskill.TrueSkill(tau=0, draw_probability=2 * ndtr(table.fit.margin()) - 1)
    a, b = trueskill.rate_1vs1(rules.create_rating(), rules.create_rating(), env=rules)
    c, b = trueskill.rate_1vs1(rules.create_rating(), b, env=rules)
    a, b = trueskill.rate_1vs1(a, b, drawn=True, env=rules)
    b, c = trueskill.rate_1vs1(b, c, env=rules)
    assert list(table.frame.sort_values("bot")["mu"]) == pytest.approx([a.mu, b.mu, c.mu])


@pytest.mark.parametrize(
    ("columns", "counted"),
    [
        ({"moves_hash": [1, 2] * 4}, 2),
        ({"moves_hash": [1, 2, 1, 2, 1, 2, 9, 2]}, 5),  # chance repeats stay
        ({"moves_hash": [1, 2] * 4, "opening": list("xxxxyyyy")}, 4),
        ({"moves_hash": [1, 2] * 4, "termination": ["crash", "blocked"] * 4}, 5),
        ({"moves_hash": [1, 2] * 4, "turns": 0}, 8),  # bare results show no moves to compare
    ],
)
def test_copies_count_once_and_nothing_else_is_dropped(columns, counted):
    row = rated(paired(*[("a", "b", 1, 0)] * 4, **columns)).loc["a"]
    assert (row["games"], row["wins"], row["counted"]) == (8, 8, counted)


def test_a_thousand_copies_rate_as_one():
    once = rated(paired(("a", "b", 1, 0.5)))
    copied = rated(paired(*[("a", "b", 1, 0.5)] * 500, moves_hash=[1, 2] * 500))
    keys = ["mu", "sigma", "better_than_next", "counted", "distinct"]
    pd.testing.assert_frame_equal(once[keys], copied[keys])


def test_a_forfeit_is_a_loss_and_an_unfinished_game_is_nothing():
    frame = games_frame(
        list("aba"), list("bab"), [0, 1, np.nan], termination=["timeout", "mill", "unfinished"]
    )
    rows = rated(frame)
    assert rows.loc["a", ["games", "losses", "forfeits"]].tolist() == [2, 2, 1]
    assert rows.loc["b", "forfeits"] == 0


def test_a_clean_sweep_is_convincing_only_when_it_is_long():
    short, long = (rated(paired(*[("a", "b", 1, 0)] * pairs)) for pairs in (1, 10))
    assert list(long["note"]) == list(short["note"]) == ["at least", "at most"]
    assert short.loc["a", "better_than_next"] == 0.875
    assert short.loc["a", "low"] < 25 < long.loc["a", "low"]
    assert long.loc["a", "better_than_next"] > 0.999


def test_groups_that_never_met_are_ranked_apart():
    rows = rated(paired(("a", "b", 1, 0.5), ("x", "y", 0.5, 0.5), ("y", "z", 0.5, 0.5)))
    assert rows["group"].to_dict() == {"x": 1, "y": 1, "z": 1, "a": 2, "b": 2}
    assert list(rows["rank"]) == [1, 1, 1, 1, 2]
    assert list(rows["better_than_next"].isna()) == [False, False, True, False, True]


def test_the_cross_table_counts_from_the_rows_side():
    [table] = rating_tables(paired(("a", "b", 1, 0.5), ("a", "b", 1, 1), ("c", "b", 0, 1)))
    cells = table.cross_table().set_index(["bot", "opponent"])
    assert cells.loc[("a", "b"), "games":"score"].tolist() == [4, 2, 1, 1, 0.625]
    assert cells.loc[("c", "b"), "games":"score"].tolist() == [2, 0, 0, 2, 0]
    assert ("a", "c") not in cells.index


def test_an_unknown_method_is_refused():
    with pytest.raises(UsageError, match="one of trueskill, sequential, elo, not 'glicko'"):
        rating_tables(league(), "glicko")
