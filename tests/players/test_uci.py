"""Engines that speak Sanmill's UCI, through a stand-in with its habits."""

import json
import shlex
import shutil
import sys

import pytest

from arena import ArenaError, Color, Position
from arena.players.seats.uci import draw_options, read_info, rule_options
from arena.players.standalone import open_bot
from duels import after
from mill_engine.catalog import get_variant
from mill_engine.variant import Variant
from running import logs, play, write
from samples import DATA


@pytest.fixture
def engine(workspace):
    shutil.copy(DATA / "bots" / "uci_engine.py", ".")
    command = shlex.join([sys.executable, "uci_engine.py"])
    entries = {"mill": command, "plain": f"{command} --fixed-rules"}
    write(
        "arena.toml",
        "format = 1\n"
        + "".join(
            f"[bots.{name}]\ncommand = {json.dumps(words)}\nprotocol = 'uci'\n"
            "options = { skilllevel = '30' }\n"
            for name, words in entries.items()
        ),
    )


@pytest.mark.parametrize("habit", ["none", "waits", "claims", "stalls"])
def test_a_uci_engine_plays_whole_games_with_removals(engine, habit):
    bot = f"mill:Habit={habit},time=0.002"
    games = play(bot, "random", variants="morris", opening_turns=4, games=4)
    assert [game.comment for game in games] == [""] * 4
    removing = set()
    for game in games:
        side = int(game.black == bot)
        for turn in range(4 + side, len(game.moves), 2):
            legal = map(str, after("morris", " ".join(game.moves[:turn])).legal_moves())
            assert game.moves[turn] == min(legal, key=lambda move: "x" not in move)
            removing |= {side} if "x" in game.moves[turn] else set()
    assert removing == {0, 1}
    assert "info score 30 bestmove x" in logs()


def test_a_uci_engine_cannot_claim_a_draw(engine):
    for game in play("mill:Habit=begs", "random", variants="morris"):
        assert game.termination == "illegal-move" and 'answered "draw"' in game.comment


def test_a_uci_engine_is_refused_a_wrong_option_or_board(engine):
    with pytest.raises(ArenaError, match='"SkilLevel"; did you mean "SkillLevel"'):
        play("mill:SkilLevel=3", "random", variants="morris")
    with pytest.raises(ArenaError, match="cannot play mlynek"):
        play("mill", "random")


def test_a_uci_engine_is_given_each_variants_rules_in_turn(engine):
    variants = ["twelve-mens-morris", "lasker-morris", "morris:flying=false", "morris"]
    games = play("mill", "random", variants=variants, opening_turns=2)
    assert [game.comment for game in games] == [""] * 8


def test_a_uci_engine_is_told_of_marks_and_of_the_barred_return(engine):
    variants = ["cham-gonu", "morabaraba", "cheng-san-qi", "morris"]
    games = play("mill", "random", variants=variants, opening_turns=2)
    assert [game.comment for game in games] == [""] * 8


@pytest.mark.parametrize(("variant", "limit"), [("morabaraba", 10), ("morris:quiet_limit=60", 60)])
def test_a_uci_engine_is_told_the_endgames_quiet_limit(engine, variant, limit):
    position = Position.start(variant)
    with open_bot("mill", position.variant) as player:
        player.choose(position)
        assert f"EndgameNMoveRule was {limit}\n" in player.driver.seat.take_output()


@pytest.mark.parametrize(("quiet", "endgame", "sent"), [(100, 2, 5), (30, 50, 30), (0, 500, 200)])
def test_the_endgames_limit_stays_within_the_options_range(quiet, endgame, sent):
    assert draw_options(3, quiet, endgame)["EndgameNMoveRule"] == str(sent)


def test_past_the_engines_longest_quiet_limit_a_return_is_still_barred(engine):
    variant = "morabaraba:quiet_limit=0"
    free = "W.B/W.B/.../W...B./..B/W../W.. w 0 0 199"
    barred = free + " w-last=b4-a4"
    with open_bot("mill:Habit=tires", get_variant(variant)) as player:
        chosen = [str(player.choose(Position.parse(variant, text))) for text in (free, barred)]
    assert [move.startswith("a4-b4x") for move in chosen] == [True, False]


def test_the_rules_are_those_of_sanmills_own_presets():
    usual = rule_options(get_variant("morris"))
    changes = {
        "twelve-mens-morris": {"PiecesCount=12", "HasDiagonalLines=true", "BoardFullAction=4"},
        "lasker-morris": {"PiecesCount=10", "MayMoveInPlacingPhase=true"},
        "morris:flying=false": {"MayFly=false"},
        "morris:remove_from_mills=always": {"MayRemoveFromMillsAlways=true"},
        "morris:bar_mill_return=true": {"RestrictRepeatedMillsFormation=true"},
        "cheng-san-qi": {"MillFormationActionInPlacingPhase=4", "MayFly=false"},
    }
    for variant, changed in changes.items():
        assert (
            set(map("=".join, rule_options(get_variant(variant)).items() - usual.items()))
            == changed
        )


@pytest.mark.parametrize(
    ("bot", "variant", "cause"),
    [
        ("mill", "morris:pieces=7", "only 9 to 12 pieces"),
        ("mill", "morris:remove_from_mills=never", "never removed"),
        ("mill", "one-time-mill", "counts a mill as spent"),
        ("mill", "lasker-morris:marks=true", "another rule for marks"),
        ("plain", "morris:marks=true", 'no option named "MillFormationActionInPlacingPhase"'),
        (
            "plain",
            "lasker-morris",
            'cannot play lasker-morris: it has no option named "PiecesCount"',
        ),
    ],
)
def test_rules_beyond_an_engine_are_refused_before_any_game(engine, workspace, bot, variant, cause):
    with pytest.raises(ArenaError, match=cause):
        play(bot, "random", variants=["morris", variant])
    assert not (workspace / "results").exists()


@pytest.mark.parametrize(
    "rule",
    [{"homes": ["a1", "g7"]}, {"enter_beside_opponent": "d2"}, {"barred_first_turns": ["d2"]}],
)
def test_a_rule_without_an_option_is_refused_by_its_key(rule):
    variant = Variant.from_dict(get_variant("morris").to_dict() | rule)
    with pytest.raises(ArenaError, match=f'no option for the rule "{next(iter(rule))}"'):
        rule_options(variant)


@pytest.mark.parametrize(
    ("bot", "move_time", "allowed"),
    [("mill:time=2.5", 20, 3), ("mill", 1000, 60), ("mill:MoveTime=2", 1000, 2), ("plain", 1.5, 1)],
)
def test_move_time_is_raised_to_the_search_unless_the_user_set_it(engine, bot, move_time, allowed):
    position = Position.start("morris").play("d2").play("d6")
    with open_bot(bot, position.variant, move_time=move_time) as player:
        assert player.choose(position) == position.legal_moves()[0]
        assert f"MoveTime was {allowed}\n" in player.driver.seat.take_output()


def test_an_engines_score_is_noted_for_the_side_that_moved(engine):
    for game in play("mill", "random", variants="morris"):
        side = int(game.black == "mill")
        assert {note["score"] for note in game.notes[side::2]} == {-30 if side else 30}
        assert not any(game.notes[1 - side :: 2])


@pytest.mark.parametrize(
    ("line", "notes"),
    [
        ("info score -5 aimovetype perfect bestmove d2", {"score": 5}),
        (
            "info depth 7 score cp 12 nodes 900 bestmove d2",
            {"depth": 7, "score": -12, "nodes": 900},
        ),
        ("info depth 3 score mate -2 nodes 9 bestmove xa1", {"depth": 3, "mate": 2, "nodes": 9}),
        ("info depth 2 score cp 8 pv d2 xa1 d6-d5", {"depth": 2, "score": 8, "pv": "d2xa1 d6-d5"}),
        ("info multipv 2 depth 2 score cp 8", {}),
        ("info string depth 9 is too deep", {}),
    ],
)
def test_info_lines_become_blacks_notes(line, notes):
    found = read_info(line, Color.BLACK)
    assert {key: value for key, value in found.items() if value is not None} == notes
