"""Sanmill's FEN, read and written."""

import pytest

from arena import Color, Position, PositionError, Variant, search
from duels import random_positions
from mill_engine.catalog import get_variant

WIN_IN_NINE = "**O***@*/***O****/@**O***@ w m p 3 0 3 0 0 0 -1 -1 -1 -1 0 0 1 ids:nodes"
AFTER_A7 = "********/********/*******O b p p 1 8 0 9 0 0 0 0 0 0 0 0 1"


def test_the_rings_run_outwards_and_clockwise_from_the_top():
    position = Position.parse("morris", WIN_IN_NINE)
    assert position.pieces(Color.WHITE) == ("e4", "f2", "g1")
    assert position.pieces(Color.BLACK) == ("a7", "c4", "d7")
    found = search(position, depth=9, seed=1)
    assert (str(found.move), found.score, found.turns_to_end) == ("e4-g7", 1, 9)


@pytest.mark.parametrize(
    ("fen", "text"),
    [
        (AFTER_A7, "W../.../.../....../.../.../... b 8 9 0"),
        (
            "OO**O**@/***@****/@**O***@ b m s 4 0 4 0 0 0 0 0 0 0 0 37 40",
            "BB./.../BWW/....../.W./..B/..W b 0 0 37",
        ),
    ],
)
def test_the_side_the_hands_and_the_quiet_count_are_read_and_written(fen, text):
    assert str(Position.parse("morris", fen)) == text
    assert Position.parse("morris", text).fen().split()[:16] == fen.split()[:16]


@pytest.mark.parametrize(
    "text",
    [
        f"\t{AFTER_A7} \r\n",
        AFTER_A7.upper(),
        AFTER_A7.replace(" ", "\xa0 "),
        AFTER_A7 + " ids:nodes p:21",
        AFTER_A7.replace("0 0 0 0 0 0 1", "0 31 0 0 16140901064495857664 0 1"),
    ],
)
def test_what_does_not_change_the_position_is_ignored(text):
    assert Position.parse("morris", text) == Position.start("morris").play("a7")


@pytest.mark.parametrize("variant", ["morris", "12mm", "lasker"])
def test_a_fen_gives_the_position_back(variant):
    for position in random_positions(variant, 3):
        assert str(Position.parse(variant, position.fen())) == str(position)


@pytest.mark.parametrize("between", ["0", "0 0", "0 0 31 24 0 0"])
def test_older_versions_have_fewer_fields_before_the_quiet_count(between):
    fen = f"OO**O**@/***@****/@**O***@ b m s 4 0 4 0 {between} 37 40"
    assert str(Position.parse("morris", fen)) == "BB./.../BWW/....../.W./..B/..W b 0 0 37"
    with pytest.raises(PositionError, match="middle of a turn"):
        Position.parse("morris", fen.replace("4 0 4 0 0", "4 0 4 0 1"))


def test_a_variant_can_start_from_a_fen():
    variant = Variant.from_dict(get_variant("morris").to_dict() | {"start": WIN_IN_NINE})
    assert Position.start(variant).pieces(Color.WHITE) == ("e4", "f2", "g1")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (" 0 0 1", "", "17 fields or more, and this has 14"),
        ("*O", "O", "three rings of eight signs"),
        ("*O", "XO", "X is a marked point, which only a variant with"),
        (" b ", " x ", "side to move"),
        ("p p", "p 1", "phase and action"),
        ("p p", "p r", "middle of a turn"),
        ("9 0 0", "9 0 1", "middle of a turn"),
        ("0 0 1", "0 0 1 c:w-1-3|b-0-", "middle of a turn"),
        ("0 0 1", "0 0 1 moves d2", '"moves" comes after the end'),
        ("1 8 0 9", "2 7 0 9", "counts 2 white and 0 black pieces on the board, which shows 1 and"),
        ("1 8 0 9", "1 -8 0 9", 'field 6 of a FEN is a whole number, not "-8"'),
        ("1 8 0 9", "1 11 0 12", "white has 12 pieces, and a side has 9"),
        ("0 0 1", "0 1001 1", "quiet count is at most 1000"),
    ],
)
def test_a_wrong_fen_is_refused_with_the_cause(old, new, message):
    with pytest.raises(PositionError, match=message):
        Position.parse("morris", AFTER_A7.replace(old, new))


def test_other_boards_have_no_fen():
    for call in (lambda: Position.parse("mlynek", AFTER_A7), Position.start("achi").fen):
        with pytest.raises(PositionError, match="only for the board of three squares"):
            call()
