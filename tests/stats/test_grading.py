"""Grades name the moves that gave something away, and add up per bot."""

import math
from dataclasses import replace

import pytest

import plain_solver
from arena import Position
from arena.analysis.review import WORTH, Grade, Grader
from mill_engine.catalog import get_variant
from mill_engine.solving import api as solved
from played import accuracy, game_of, grade_game, random_game

WIN, DRAW, LOSS = WORTH.values()


def test_a_short_game_is_graded_move_by_move():
    game = game_of("three-mens-morris", "a1 b2 a2 c1 a3")
    assert grade_game(game) == [
        Grade(WIN, DRAW, "b2"),
        Grade(DRAW, DRAW),
        Grade(DRAW, LOSS, "a3"),
        Grade(WIN, LOSS, "a3"),
        Grade(WIN, WIN),
    ]
    assert Grader().review(game).key_turns == (3,)


@pytest.mark.parametrize("name", ["achi:quiet_limit=10", "three-mens-morris:quiet_limit=7"])
def test_grades_equal_those_of_a_full_search_and_the_better_move_keeps_the_value(name):
    minimax = plain_solver.Minimax()
    for seed in range(100):
        game = replace(random_game(name, seed), seed=seed)
        position = Position.start(name)
        for move, grade in zip(game.moves, grade_game(game), strict=True):
            assert grade.before == WORTH[minimax.value(position)]
            assert grade.after == 1 - WORTH[minimax.value(position.play(move))]
            assert bool(grade.better) == (grade.before != grade.after)
            if grade.better:
                assert 1 - WORTH[minimax.value(position.play(grade.better))] == grade.before
            position = position.play(move)


def test_a_game_from_elsewhere_is_graded_without_our_draw_rules():
    shuffle = "b2 a1 a2 c2 c1 a3 " + "c1-b1 a3-b3 b1-c1 b3-a3 " * 400
    for seed in (None, 1):
        game = game_of("three-mens-morris", shuffle, result="*", seed=seed)
        grades = grade_game(game)
        assert None not in grades
        assert grades[6:10] * 400 == grades[6:]
        assert any(grade.before != DRAW for grade in grades[-4:])


def test_prescribed_moves_are_not_graded_or_counted():
    game = game_of("three-mens-morris", "a1 b2 a2 c1 a3", opening_turns=1)
    assert grade_game(game)[:2] == [None, Grade(DRAW, DRAW)]
    rows = accuracy([game]).set_index("bot")
    assert rows.loc["alpha", ["moves", "kept", "win_to_draw"]].tolist() == [2, 1, 0]
    assert rows.loc["beta", ["moves", "kept", "win_to_loss"]].tolist() == [2, 1, 1]


def test_no_turn_decided_a_faultless_game_or_one_that_a_forfeit_overturned():
    faultless = game_of("mlynek", "a1 b2", result="1/2-1/2")
    overturned = game_of("three-mens-morris", "a1 b2 a2 c1", result="0-1", termination="crash")
    for game in (faultless, overturned):
        assert Grader().review(game).key_turns == ()


def test_accuracy_counts_each_kind_of_blunder_for_its_maker():
    games = [
        game_of("three-mens-morris", "a1 b2 a2 c1 a3"),
        game_of("three-mens-morris", "b1", white="beta", black="alpha"),
        game_of("twelve-mens-morris:pieces=11", "a1 a4 a7"),
    ]
    rows = accuracy(games).to_dict("records")
    assert [list(row.values()) for row in rows[:2]] == [
        ["three-mens-morris", "alpha", 2, 3, 3, 1, 1, 0, 1, 1 / 3, 1],
        ["three-mens-morris", "beta", 2, 3, 3, 1, 0, 2, 0, 1 / 3, 1],
    ]
    assert (rows[2]["moves"], rows[2]["graded_share"]) == (2, 0)
    assert math.isnan(rows[2]["accuracy"])
    assert list(accuracy([]).columns) == list(rows[0])


def test_endgame_tables_grade_the_end_of_a_game(monkeypatch, tmp_path):
    monkeypatch.setenv("MILL_ARENA_CACHE", str(tmp_path))
    games = [random_game("nine-mens-morris", seed) for seed in range(60)]
    assert not any(grade for game in games for grade in grade_game(game))
    solved.solve_endgames(get_variant("nine-mens-morris"), 3)
    graded = 0
    for game in games:
        position = Position.start(game.variant)
        for move, grade in zip(game.moves, grade_game(game), strict=True):
            sides = (position.turn, position.turn.opponent)
            left = [(len(position.pieces(side)), position.in_hand(side)) for side in sides]
            assert (grade is not None) == (left == [(3, 0), (3, 0)])
            graded += grade is not None
            position = position.play(move)
    assert graded > 50
