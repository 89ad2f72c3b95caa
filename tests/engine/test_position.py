"""`Position`, `Move` and `Color`, as a bot's author meets them."""

import copy
import os
import pickle
import subprocess
import sys

import pytest

from arena import Color, IllegalMoveError, MalformedMoveError, Move, Position, PositionError
from duels import after

MORRIS = "nine-mens-morris"
PLACED = "a1 c3 a2 c2 b1 b3"
THERE_AND_BACK = " a2-b2 c2-c1 b2-a2 c1-c2"


def test_a_position_tells_what_is_where():
    position = after(MORRIS, "g7 d2 a7 b4 d7xd2")
    assert position.turn is Color.BLACK
    assert position.pieces(Color.WHITE) == ("a7", "d7", "g7")
    assert position.pieces(Color.BLACK) == ("b4",)
    assert (position.in_hand(Color.WHITE), position.in_hand(Color.BLACK)) == (6, 7)
    assert (position.outcome, position.quiet_turns, position.repetitions) == (None, 0, 1)
    assert position.variant.neighbours["d2"] == ("b2", "d1", "d3", "f2")
    assert (len(position.variant.points), len(position.variant.mills)) == (24, 16)


def test_text_has_the_ranks_from_the_top():
    position = after("mlynek", "a3 b2")
    assert str(position) == "W../.B./... w 2 2 0"
    assert Position.parse("mlynek", " w../.b./...  W 2 2 0 ") == position
    assert eval(repr(position)) == position


def test_nothing_that_a_bot_does_changes_a_position():
    position = after("mlynek", "a3 b2")
    position.play("a1")
    position.legal_moves().clear()
    for name in ("turn", "outcome", "key", "variant", "quiet_turns", "repetitions"):
        with pytest.raises(AttributeError):
            setattr(position, name, None)
    with pytest.raises(AttributeError):
        position.legal_moves()[0].target = "c3"
    with pytest.raises(AttributeError):
        position.variant.pieces = 9
    with pytest.raises(TypeError):
        position.variant.neighbours["a1"] = ()
    assert str(position) == "W../.B./... w 2 2 0"
    assert " ".join(map(str, position.legal_moves())) == "a1 a2 b1 b3 c1 c2 c3"
    assert copy.copy(position) is copy.deepcopy(position) is position


def test_equality_ignores_how_a_position_came_about():
    first, again = after("mlynek", PLACED), after("mlynek", PLACED + THERE_AND_BACK)
    transposed = after("mlynek", "b1 b3 a2 c2 a1 c3")
    assert (again.repetitions, again.quiet_turns) == (2, 4)
    assert first == again == transposed
    assert first.key == again.key == transposed.key
    assert {first: "found"}[again] == "found"


def test_equality_and_key_cover_variant_board_hands_and_side():
    texts = ["W../.B./... w 2 2 0", "W../.B./... b 2 2 0", "B../.W./... b 2 2 0"]
    texts += ["W../.B./... w 1 2 0", "W../.B./... w 2 1 0", "W../..B/... w 2 2 0"]
    positions = [Position.parse("mlynek", text) for text in texts]
    positions += [Position.parse(name, texts[0]) for name in ("achi", "mlynek:repetitions=0")]
    assert all(positions.count(position) == 1 for position in positions)
    assert len({position.key for position in positions}) == len(positions)
    assert positions[0] != texts[0]


def test_a_key_is_the_same_in_another_process():
    code = "from arena import Position; print(Position.start('morris').play('d2').key)"
    environment = os.environ | {"PYTHONHASHSEED": "77"}
    printed = subprocess.check_output([sys.executable, "-P", "-c", code], env=environment)
    assert int(printed) == after(MORRIS, "d2").key


def test_history_survives_pickling_but_not_text():
    position = after("mlynek", PLACED + THERE_AND_BACK + " a2-b2 c2-c1 b2-a2")
    assert pickle.loads(pickle.dumps(position)).play("c1-c2").outcome == (None, "repetition")
    assert Position.parse("mlynek", str(position)).play("c1-c2").outcome is None


def test_the_longest_history_pickles_and_ends_a_game_with_no_quiet_limit():
    position = after("mlynek:repetitions=0,quiet_limit=1000", PLACED + THERE_AND_BACK * 249)
    unpickled = pickle.loads(pickle.dumps(position))
    assert (unpickled.repetitions, unpickled.quiet_turns) == (250, 996)
    for move in THERE_AND_BACK.split():
        unpickled = unpickled.play(move)
    assert unpickled.outcome == (None, "quiet-limit")
    assert unpickled.legal_moves() == []


def test_a_move_is_its_three_points():
    move = Move.parse(" D2-D3xA7 ")
    assert (move.source, move.target, move.removed, str(move)) == ("d2", "d3", "a7", "d2-d3xa7")
    assert move == Move("d2", "d3", "a7") == pickle.loads(pickle.dumps(move)) == eval(repr(move))
    placement = Move.parse("a1")
    assert (placement.source, placement.removed) == (None, None)
    assert placement in set(Position.start("achi").legal_moves())


def test_a_move_from_another_board_means_the_same_points():
    move = next(move for move in Position.start("mlynek").legal_moves() if move.target == "c3")
    assert Position.start(MORRIS).play(move).pieces(Color.WHITE) == ("c3",)


@pytest.mark.parametrize("text", ["", "d", "2d", "d0", "d2-", "xa7", "d2-d3-d4", "d2xa7xa1", "d٢"])
def test_text_that_is_no_move_is_malformed(text):
    with pytest.raises(MalformedMoveError, match="is no move"):
        Position.start(MORRIS).play(text)


def test_wrong_types_are_named():
    start = Position.start(MORRIS)
    with pytest.raises(TypeError, match="not int"):
        start.play(3)
    with pytest.raises(TypeError, match=r"Color\.WHITE"):
        start.pieces("white")
    with pytest.raises(TypeError, match=r"Position\.start"):
        Position()
    with pytest.raises(MalformedMoveError):
        Move(target="d2-d3")


@pytest.mark.parametrize(
    ("variant", "moves", "move", "reason"),
    [
        (MORRIS, "", "d4", "d4 is not a point of nine-mens-morris"),
        (MORRIS, "f2", "f2", "f2 is occupied"),
        (MORRIS, "f2 d2", "f2-f4", "white cannot move f2 with pieces still to place"),
        (MORRIS, "f2 d2", "f4xd2", "f4 closes no mill, so it cannot remove d2"),
        (MORRIS, "g7 d2 a7 b4", "d7", "d7 closes a mill and must remove a piece, as in d7xb4"),
        (MORRIS, "g7 d2 a7 b4", "d7xa7", "black has no piece on a7"),
        (MORRIS, "e3 f4 d3 g7 a1 f2 d7 a4 c3xg7", "f6xe3", "e3 is in a mill, and white has"),
        ("mlynek", PLACED, "b2", "white has no piece left to place on b2"),
        ("mlynek", PLACED, "c2-c1", "white has no piece on c2"),
        ("mlynek", PLACED, "a1-b2", "b2 is not next to a1"),
        ("mlynek", PLACED, "a2-b2xc2", "no piece is ever removed in mlynek, so write a2-b2"),
        ("achi", "b2 a2 a1 b1 c3", "c1", "c1 comes after the end of the game (mill)"),
    ],
)
def test_an_illegal_move_is_told_the_rule_that_it_breaks(variant, moves, move, reason):
    with pytest.raises(IllegalMoveError) as caught:
        after(variant, moves).play(move)
    assert str(caught.value).startswith(reason)


@pytest.mark.parametrize(
    ("variant", "text", "reason"),
    [
        ("mlynek", "W../.B./...", "it needs the board, the side to move"),
        ("mlynek", "W../.B. w 2 2 0", "in the shape .../.../..."),
        ("mlynek", "O../.B./... w 2 2 0", 'not "O"'),
        ("mlynek", "W../.B./... x 2 2 0", "w or b"),
        ("mlynek", "W../.B./... w -1 2 0", "whole numbers"),
        ("mlynek", "W../.B./... w 3 2 0", "white has 4 pieces"),
        ("mlynek", "W../.B./... w 2 2 1001", "at most 1000"),
        ("achi", "WWW/BB./... w 1 2 0", "the side to move has a mill"),
        ("6mm", "WWW/BB./..../.../... w 0 0 0", "black has fewer than three"),
    ],
)
def test_text_that_is_no_position_is_told_why(variant, text, reason):
    with pytest.raises(PositionError) as caught:
        Position.parse(variant, text)
    assert reason in str(caught.value)


def test_each_colour_is_the_other_ones_opponent():
    assert (Color.WHITE.opponent, Color.BLACK.opponent) == (Color.BLACK, Color.WHITE)
    assert pickle.loads(pickle.dumps(Color.BLACK)) is Color.BLACK


def test_comparing_a_move_with_text_warns_at_the_callers_line():
    with pytest.warns(RuntimeWarning, match="never equals text") as caught:
        assert "a1" not in Position.start("mlynek").legal_moves()
    assert {warning.filename for warning in caught} == {__file__}
