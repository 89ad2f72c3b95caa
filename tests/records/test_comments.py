"""Comments stay with their move, come back as they were, and never pass for a tag."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.records.loading.game_set import turns_frame
from arena.records.loading.sources import load_games
from arena.records.pgn_writer import format_game
from arena.records.syntax import MAX_GAME_SIZE, format_notes, parse_notes
from arena.records.time_control import TimeControl
from logged import forfeit, logged_game, write_tournament

VALUES = st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
VALUES |= st.sampled_from(["1", "true", "null", "1e5", "] [%a 1]", " a", '"a"', "NaN"])


def both_readings(game):
    write_tournament(Path("results/spring"), [game])
    Path("export.pgn").write_text(format_game(game))
    return [load_games([source]).game(0) for source in ("spring", "export.pgn")]


def test_a_moves_comment_is_not_the_games(workspace):
    game = logged_game(1)
    write_tournament(Path("results/spring"), [game])
    log = Path("results/spring/games.pgn")
    log.write_text(log.read_text().replace(" 2. ", " {a slip} 2. "))
    read = load_games([]).game(0)
    assert (read.comment, read.turn_comments[:3]) == ("", ("", "a slip", ""))
    assert f"{game.moves[1]} {{a slip}} 2. " in format_game(read)


@pytest.mark.parametrize(
    ("last", "reason", "turns"),
    [
        ("good", "", ("so so", "good")),
        ("White loses on time", "White loses on time", ("so so", "")),
    ],
)
def test_a_foreign_forfeit_takes_only_a_reason_for_its_own(workspace, last, reason, turns):
    text = '[Termination "time forfeit"] d2 {so} (f4 {aside}) {so} d6 {LAST} 0-1'
    Path("game.pgn").write_text(text.replace("LAST", last))
    game = load_games(["game.pgn"]).game(0)
    assert (game.comment, game.turn_comments) == (reason, turns)


def test_long_comments_are_wrapped_and_hold_nothing_like_a_tag(workspace):
    text = 'a  b [White "x"] [Result "1-0"] % ``` [%depth 7] ' * 20 + "."
    game = forfeit(1, text, turn_comments=("", text, ""))
    written = format_game(replace(game, event="[Black "))
    assert max(map(len, written.splitlines())) < 80
    assert re.findall(r'\[(White|Black|Result) "', written) == ["White", "Black", "Result"]
    assert both_readings(game) == [game, game]


def test_a_comment_changes_nothing_else_in_the_text():
    game = logged_game(1)
    assert format_game(replace(game, turn_comments=("",) * len(game.moves))) == format_game(game)


def test_no_amount_of_comments_makes_a_game_too_large_to_read():
    game = replace(logged_game(1), moves=("a1",) * 500, turn_comments=("c" * 10_000,) * 500)
    assert len(format_game(game)) < MAX_GAME_SIZE / 2


@given(st.dictionaries(st.sampled_from(["score", "pv", "a_1"]), VALUES))
def test_notes_come_back_with_their_types(notes):
    assert repr(parse_notes(f"before {format_notes(notes)} after")) == repr(notes)


def test_the_turns_of_games_make_a_frame_with_their_notes(workspace):
    notes = ["", format_notes({"score": 0.5, "pv": "d2 d6"}), format_notes({"move": "}"})]
    game = forfeit(1, "", opening_turns=1, turn_comments=tuple(notes))
    write_tournament(Path("results/spring"), [game])
    games = load_games([])
    frame = turns_frame(games, [0]).astype(object).fillna("")
    assert list(frame["bot"]) == ["alpha", "beta", "alpha"]
    assert list(frame["opening"]) == [True, False, False]
    assert list(frame["position"]) == list(map(str, game.positions()[:3]))
    assert frame[["move", "score", "pv", "note_move"]].to_numpy().tolist()[1:] == [
        [game.moves[1], 0.5, "d2 d6", ""],
        [game.moves[2], "", "", "}"],
    ]
    assert turns_frame(games, []).shape == (0, 12)


@pytest.mark.parametrize(
    ("clocks", "tag"),
    [
        ((0.5, None, 0), "1/0.5"),
        ((None, 60, 0.1), "60+0.1"),
        ((1, 10, 0), "10"),
        ((None, None, 0), "-"),
    ],
)
def test_the_time_control_is_written_as_pgn_has_it(clocks, tag):
    assert logged_game(1, time_control=TimeControl(*clocks).tag).tags["TimeControl"] == tag
