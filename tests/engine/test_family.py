"""The blockade games, and the mill rules that remember something."""

import json
import pickle
import re

import pytest

from arena import Color, IllegalMoveError, Position, PositionError, VariantError, search
from arena.analysis.solving import exact_value
from duels import after
from mill_engine.catalog import get_variant, is_built_in
from mill_engine.machine import TooLargeError
from mill_engine.solving import api as solved
from mill_engine.solving import graph
from played import changed, game_of
from samples import DATA

FAMILY = json.loads((DATA / "family.json").read_text(encoding="utf-8"))
BLOCKADES = [name for name, facts in FAMILY.items() if "solved" in facts]
# White's d7-d6 leaves one mill and closes another, and so would the way back.
SWING = "WWW/W.W/.../....../BB./B.B/.B. w 0 0 0"


@pytest.mark.parametrize("name", FAMILY)
def test_the_reference_games_have_the_same_turns_and_results(name):
    for game in FAMILY[name]["games"]:
        played = game_of(name, game["moves"])
        *positions, _ = played.positions()
        assert " ".join(str(len(at.legal_moves())) for at in positions) == game["legal"]
        assert played.result == game["result"]


@pytest.mark.parametrize("name", BLOCKADES)
def test_a_blockade_game_has_the_reference_values(name):
    expected = FAMILY[name]["solved"]
    oracle, counts = solved.solve_game(get_variant(name))
    assert counts == (expected["wins"], expected["draws"], expected["losses"])
    assert oracle.probe(Position.start(name)).value == "draw"


def test_a_position_that_play_cannot_reach_is_solved_too():
    assert exact_value(Position.parse("pat-gonu", ".WB/W/..B/./WB. b 0 0 0")) is not None
    board = "WB/./WB w 0 0 0"
    assert exact_value(Position.parse("umul-gonu", board)) == "win"
    assert exact_value(Position.parse("umul-gonu", f"{board} first")) == "draw"


@pytest.mark.parametrize(
    ("variant", "text", "moves", "why"),
    [
        ("umul-gonu", "", "a3-b2", "a3-b2 is not allowed as the game's first turn"),
        ("mu-torere", "", "a1-b2", "b2 is entered only from beside an opposing piece, and a1 is"),
        ("pat-gonu", "", "c1-c2 c5-c4 c2-c1", "c1 is in white's home, which no piece may return"),
        ("pat-gonu", ".W././B.B/./WBW w 0 0 0", "c5-c4", "c5 is in black's home, which no piece"),
        ("cham-gonu", "", "a1 b2 a4 b4 a7xb2 b2", "b2 is marked, and stays so until"),
        ("morabaraba", SWING, "d7-d6xd1 c3-c4 d6-d7xb2", "d6-d7 goes straight back from one mill"),
        ("one-time-mill", SWING, "d7-d6xd1 c3-c4 d6-d7xb2 c4-c3 d7-d6xc3", "with b6-d6-f6 before"),
    ],
)
def test_a_refusal_names_the_rule(variant, text, moves, why):
    with pytest.raises(IllegalMoveError, match=re.escape(why)):
        after(variant, moves, text)


def test_the_way_back_opens_after_another_turn_or_when_it_closes_no_mill():
    legal = after("morabaraba", "d7-d6xd1 c3-c4 a7-a4 c4-c3 a4-a7 c3-c4", SWING).legal_moves()
    assert "d6-d7xb2" in map(str, legal)
    broken = after("morabaraba", "d7-d6xa4 d1-d2xg7", "WWW/W.W/.../B...../.BB/B.B/.B. w 0 0 0")
    assert "d6-d7" in map(str, broken.legal_moves())


def test_marks_go_with_the_last_placement():
    position = after("cheng-san-qi:pieces=4", "a1 b2 a4 b4 a7xb2 d1 g7")
    assert position.marked == ("b2",)
    assert position.play("g1").marked == ()


@pytest.mark.parametrize(
    ("variant", "text", "moves", "written"),
    [
        ("umul-gonu", "", "", "WB/./WB w 0 0 0 first"),
        ("cham-gonu", "", "a1 b2 a4 b4 a7xb2", "W../.../.../WB..../.../X../W.. b 9 10 0"),
        ("morabaraba", SWING, "d7-d6xd1", "W.W/WWW/.../....../BB./B.B/... b 0 0 0 w-last=d7-d6"),
        (
            "one-time-mill",
            SWING,
            "d7-d6xd1 c3-c4 d6-d7xb2",
            "WWW/W.W/.../..B.../.B./..B/... b 0 0 0 w-spent=a7-d7-g7,b6-d6-f6",
        ),
    ],
)
def test_the_text_holds_what_the_rules_remember(variant, text, moves, written):
    position = after(variant, moves, text)
    assert str(position) == written
    typed = written.upper().replace(",", ", ").replace("=", " = ")
    assert Position.parse(variant, typed) == pickle.loads(pickle.dumps(position)) == position
    forgetful = Position.parse(variant, " ".join(written.replace("X", ".").split()[:5]))
    assert forgetful != position
    assert forgetful.key != position.key


@pytest.mark.parametrize(
    ("variant", "text", "why"),
    [
        ("morris", f"{SWING} w-last=d7-d6", 'only a variant with "bar_mill_return"'),
        ("morris", f"{SWING} b-spent=a1-d1-g1", 'only a variant with "one_time_mills"'),
        ("mlynek", "X../.../... w 3 3 0", 'only a variant with "marks"'),
        ("cham-gonu", SWING.replace(".", "X", 1), "all marks go"),
        ("umul-gonu", "WB/W/.B b 0 0 1 first", "only the start"),
        ("one-time-mill", f"{SWING} spent=a1-a4-a7", '"spent=a1-a4-a7" comes after the quiet'),
        ("morabaraba", f"{SWING} w-last=d7", "needs one step"),
        ("morabaraba", f"{SWING} w-last=d7-d4", "needs one step"),
        ("morabaraba", f"{SWING} w-last=a1-a4 w-last=a4-a1", '"w-last" is given twice'),
        ("one-time-mill", f"{SWING} w-spent=a1-b2-c3", "needs mills of the board"),
        ("one-time-mill", f"{SWING} w-spent=", "needs mills of the board"),
    ],
)
def test_a_text_that_remembers_wrongly_is_refused(variant, text, why):
    with pytest.raises(PositionError, match=re.escape(why)):
        Position.parse(variant, text)


def test_a_fen_holds_marks_and_last_steps_but_no_spent_mills():
    marked = after("cham-gonu", "a1 b2 a4 b4 a7xb2")
    for position in (marked, after("morabaraba", "d7-d6xd1", SWING)):
        assert Position.parse(position.variant, position.fen()) == position
    with pytest.raises(PositionError, match="which mills are spent"):
        after("one-time-mill", "d7-d6xd1", SWING).fen()


def test_a_later_sanmill_counts_the_points_of_a_last_step_from_0():
    fen = "@@OOOO@@/@@OO@*@*/*@****** b m s 6 0 9 0 0 0 -1 -1 15 7 0 1 18 ids:nodes"
    assert str(Position.parse("morabaraba", fen)).endswith(" 1 b-last=b6-c5")


def test_the_search_knows_that_a_spent_mill_takes_nothing():
    text = "WW./.../..W/....../BB./..B/... w 0 0 0"
    assert search(Position.parse("one-time-mill", text), depth=1, seed=0).turns_to_end == 1
    spent = Position.parse("one-time-mill", f"{text} w-spent=a7-d7-g7")
    assert search(spent, depth=1, seed=0).turns_to_end is None
    assert spent.spent_mills(Color.WHITE) == (("a7", "d7", "g7"),)


@pytest.mark.parametrize(
    ("base", "changes", "why"),
    [
        ("mlynek", {"marks": True}, '"marks" has no effect unless "mill" is "remove"'),
        ("achi", {"one_time_mills": True}, '"one_time_mills" has no effect unless'),
        ("achi", {"bar_mill_return": True}, '"bar_mill_return" has no effect unless'),
        ("achi", {"endgame_quiet_limit": 5}, '"endgame_quiet_limit" has no effect unless'),
        ("morris", {"marks": True, "start": SWING}, "starts with no piece in hand"),
        ("mlynek", {"homes": "a1 b1"}, "White's points and Black's"),
        ("mlynek", {"homes": ["a1 b1", "b1 c1"]}, "gives b1 to both sides"),
        ("mlynek", {"enter_beside_opponent": "d4"}, "d4, which is not a point"),
        ("mlynek", {"barred_first_turns": ["centre"]}, '"centre" is no move'),
        ("mlynek", {"barred_first_turns": ["a1-a2"]}, "a1-a2, which is no first turn anyway"),
        ("mlynek", {"barred_first_turns": ["a1xa2"]}, "without its removal"),
        ("umul-gonu", {"barred_first_turns": "a1-b2, a3–b2"}, "leaves White no first turn"),
        ("morris", {"endgame_quiet_limit": 100}, 'no effect unless it is below "quiet_limit"'),
        ("mlynek", {"circle": "a1 a2"}, "needs three points"),
        ("mlynek", {"star": "a1 b1 c1"}, "that lie round a centre"),
        ("mlynek", {"circle": "a1 a3 c3"}, "no two points that a line joins"),
        ("mlynek", {"circle": "a2 a3 b3", "star": "b3 c3 c2"}, 'on the "circle" too'),
    ],
)
def test_a_combination_that_makes_no_sense_is_refused_with_the_reason(base, changes, why):
    with pytest.raises(VariantError, match=re.escape(why)):
        changed(base, **changes)


def test_a_shorter_quiet_limit_takes_the_place_of_the_endgames():
    variant = get_variant("morabaraba:quiet_limit=8")
    assert variant.name == "morabaraba:endgame_quiet_limit=0,quiet_limit=8"
    assert get_variant("morabaraba:quiet_limit=11").endgame_quiet_limit == 10


def test_a_barred_centre_takes_the_win_from_three_mens_morris():
    assert solved.known_value(changed("three-mens-morris", barred_first_turns="b2")).value == "draw"


def test_a_file_may_have_the_name_of_a_later_built_in_variant():
    own = get_variant(DATA / "variants" / "mu-torere.toml")
    assert (own.name, len(Position.start(own).legal_moves())) == ("mu-torere", 4)
    assert not is_built_in(own)
    assert is_built_in(get_variant(DATA / "variants" / "pong-hau-ki.toml"))
    assert is_built_in(get_variant("mu-torere:quiet_limit=9"))


@pytest.mark.parametrize("name", sorted(set(FAMILY) - set(BLOCKADES)))
def test_the_solver_refuses_a_large_game_that_remembers(name):
    with pytest.raises(TooLargeError, match=f"solving {name} would go beyond the solver"):
        solved.solve_game(get_variant(name))
    with pytest.raises(TooLargeError, match="beyond the solver"):
        solved.solve_position(Position.start(name))


def test_tables_serve_a_variant_only_where_its_rules_agree(tmp_path, monkeypatch):
    monkeypatch.setenv("MILL_ARENA_CACHE", str(tmp_path))
    plain = "six-mens-morris:pieces=3"
    solved.solve_game(get_variant(plain))
    ending = "WW./..W/..../B../BB. w 0 0 0"
    assert exact_value(Position.start(plain)) is not None
    assert exact_value(Position.start(f"{plain},marks=true")) is None
    assert exact_value(Position.parse(f"{plain},marks=true", ending)) is not None
    assert exact_value(Position.parse(f"{plain},one_time_mills=true", ending)) is None


def test_a_small_board_with_too_many_states_is_refused(monkeypatch):
    monkeypatch.setattr(graph, "MOST_STATES", 100)
    with pytest.raises(TooLargeError, match="beyond the solver"):
        solved.solve_game(get_variant("mu-torere:quiet_limit=77"))


def test_a_position_that_reaches_too_many_states_costs_the_others_nothing(monkeypatch):
    monkeypatch.setattr(graph, "MOST_STATES", 60)
    variant = get_variant("umul-gonu:quiet_limit=78")
    with pytest.raises(TooLargeError, match="solving this position would go beyond"):
        solved.solve_position(Position.parse(variant, ".././.. w 2 2 0"))
    assert exact_value(Position.parse(variant, "W./B/.. w 0 0 0")) == "draw"
