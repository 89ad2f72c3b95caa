"""A review by search names the turns that gave most away, and never passes for exact."""

import json
from dataclasses import replace

import pytest

from arena.analysis.review import DEFAULT_NODES, estimate_games
from arena.analysis.rows import Totals, game_row, move_rows
from arena.replay.frames import frames
from played import game_of
from samples import DATA

SHORT = game_of("three-mens-morris", "a1 b2 a2 c1 a3")


def estimate_game(game, nodes=DEFAULT_NODES):
    return next(estimate_games([game], nodes))


def scores(game):
    return [frame.estimate for frame in frames(game, estimate=True, graded=False)]


def test_scores_are_whites_and_swings_are_the_movers():
    estimate = estimate_game(SHORT)
    assert (scores(SHORT)[0], *scores(SHORT)[3:]) == (1, 0, 1, 1)
    assert (estimate.key_turns[0], estimate.grades[3]) == (3, (1, 0, "a3"))
    assert set(estimate.key_turns) == {0, 2, 3}


def test_scores_stay_whites_when_black_starts():
    game = replace(SHORT, start="W../.../... b 2 3 0", moves=("b2", "b3", "c1", "c3"))
    assert scores(game)[-3:] == [0, 1, 1]


def test_a_prescribed_turn_is_no_swing_and_nobodys_move():
    game = replace(SHORT, opening_turns=3)
    estimate = estimate_game(game)
    assert estimate.key_turns == (3,)
    rows = Totals(exact=False, reviews=[estimate]).rows()
    assert [(r["bot"], r["moves"], r["estimated_loss"], r["estimated_swings"]) for r in rows] == [
        ("alpha", 1, 0, 0),
        ("beta", 1, 1, 1),
    ]


def test_a_game_without_moves_has_no_estimate_and_shifts_no_other():
    bare = replace(SHORT, moves=())
    estimates = list(estimate_games([bare, SHORT, bare], 2000))
    assert estimates[1] == estimate_game(SHORT, 2000)
    assert estimates[0].grades == estimates[2].grades == []


@pytest.mark.parametrize("by", ["bot", "phase", "game", "move"])
def test_no_row_has_a_key_of_the_exact_grades(by):
    exact = {"accuracy", "kept", "graded", "blunder", "blunders", "before", "after", "better"}
    review = estimate_game(SHORT, 500)
    rows = {"game": [game_row(review)], "move": move_rows(review)}
    [row, *_] = rows.get(by) or Totals(False, by == "phase", [review]).rows()
    assert not exact & row.keys()
    assert any(key.startswith("estimated_") for key in row)


def test_a_swing_in_a_reference_game_is_often_a_true_blunder():
    games = json.loads((DATA / "nine-mens-morris.json").read_text(encoding="utf-8"))["games"]
    true = []
    for recorded in games[:12]:
        game = game_of("nine-mens-morris", recorded["moves"].split()[:24])
        pairs = (recorded["values"][at : at + 2] for at in estimate_game(game, 3000).key_turns)
        true += [pair not in ("WL", "DD", "LW") for pair in pairs]
    assert len(true) >= 10
    assert sum(true) / len(true) > 0.25
