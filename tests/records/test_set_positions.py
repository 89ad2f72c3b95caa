"""Games and openings that start from a position: in Sanmill's files, in ours, and in the log."""

from pathlib import Path

import pytest

from arena import Position
from arena.records.game import Opening
from arena.records.importing.importer import read_openings
from arena.records.loading.sources import load_games
from arena.records.pgn_writer import format_game
from in_process import run
from logged import forfeit, logged_game, write_tournament
from mill_common.errors import ArenaError, UsageError
from mill_engine.catalog import get_variant

FLYING = "********/***@*O@*/*OO@**** w m s 3 0 3 0 0 0 0 0 0 0 0 0 1"
AFTER_A7 = "********/********/*******O b p p 1 8 0 9 0 0 0 0 0 0 0 0 1"
OURS = "W../.../.../....../.../.../... b 8 9 0"
MORRIS = get_variant("morris")

pytestmark = pytest.mark.usefixtures("workspace")


def read(text):
    Path("game.pgn").write_text(text)
    return load_games(["game.pgn"]).game(0)


def openings(text, *variants):
    Path("book.txt").write_text(text)
    return read_openings(Path("book.txt"), [MORRIS, *map(get_variant, variants)])


def test_a_fen_tag_sets_the_start_and_shows_the_variant():
    game = read(f'[FEN "{FLYING}"]\n[SetUp "1"]\n\n1. b2-a7 g1-d7')
    assert game.variant == MORRIS
    assert str(game.positions()[0]) == "..W/.../.../.B...W/.../W.B/..B w 0 0 0" == game.start
    assert str(game.positions()[-1]) == "WBW/.../.../.B...W/.../..B/... w 0 0 2"


@pytest.mark.parametrize(
    "moves",
    [
        "1... d6 2. f4 b4",
        "1. ... d6 2. f4 b4",
        "12... d6 13. f4 b4",
        "1. d6 f4 2. b4",
        "1. d6 2. f4 3. b4",
        "d6 f4 b4",
    ],
)
@pytest.mark.parametrize("head", [f'[FEN "{AFTER_A7}"]', AFTER_A7, f"FEN: {OURS}"])
def test_black_may_start_however_the_moves_are_numbered(head, moves):
    game = read(f"{head}\n{moves} resigns")
    assert (game.start, game.moves, game.result) == (OURS, ("d6", "f4", "b4"), "0-1")
    assert format_game(game).endswith("\n\n1... d6 2. f4 b4 0-1\n\n")


def test_a_missing_move_still_shows_in_the_numbers():
    with pytest.raises(ArenaError, match="the number 14 stands where 13 is due"):
        read(f'[FEN "{AFTER_A7}"] 12... d6 14. f4')


def test_the_usual_start_is_no_set_position():
    assert read('[FEN "********/********/******** w p p 0 9 0 9 0 0 0 0 1"] d6').start == ""
    assert read('[FEN ".../.../.../....../.../.../... w 9 9 0"] d6').start == ""


def test_the_log_keeps_the_start_and_tells_the_statistics():
    moves = ("d6", "f4", "b4")
    games = [forfeit(n, "", opening_turns=n // 3, start=OURS * (n > 1)) for n in (1, 2, 3)]
    for game in games:
        game.moves = moves
    write_tournament(Path("results/set"), games)
    loaded = load_games([])
    frame = loaded.frame
    assert list(loaded.games(frame.index)) == games
    assert list(frame["opening"]) == ["", f"{OURS} |", f"{OURS} | d6"]
    assert list(map(Opening.parse, frame["opening"])) == [game.opening for game in games]
    assert list(frame["first_move"]) == ["d6", "", ""]
    assert list(frame["set_up"]) == list(frame["black_starts"]) == [False, True, True]
    assert frame["moves_hash"][0] != frame["moves_hash"][1] == frame["moves_hash"][2]


def test_a_logged_start_that_is_no_position_is_reported():
    write_tournament(Path("results/set"), [logged_game(1, start="W.. w")])
    with pytest.raises(ArenaError, match=r'game 1: "W\.\. w" is no position'):
        load_games([]).game(0)


@pytest.mark.parametrize("options", ["--sanmill", "--format csv", "--format json"])
def test_an_export_keeps_the_start(options):
    game = read(f'[FEN "{AFTER_A7}"] 1... d6 2. f4 1-0')
    exported = run("games", "game.pgn", *options.split()).stdout
    assert read(exported) == game
    assert (AFTER_A7 if options == "--sanmill" else OURS) in exported


def test_an_opening_file_mixes_positions_and_moves():
    text = f"{AFTER_A7}\nd2\n{AFTER_A7} ids:nodes | d6\n{OURS} 1... d6 2. f4\n1. b4\n"
    text += f'.../.W./... b 2 3 0\n[FEN "{OURS}"]\n[SetUp "1"]\n[FEN "{OURS}"]\n\n1... g7'
    found = openings(text.replace(" 0 0 0 0 0 0 0 1 ids", " 0 -1 -1 -1 -1 0 0 1 ids"), "mlynek")
    start = f"{OURS} |"
    assert found == {
        MORRIS.name: (start, "d2", f"{start} d6", f"{start} d6 f4", "b4", start, f"{start} g7"),
        "mlynek": (".../.W./... b 2 3 0 |",),
    }
    reached = Opening.parse(f"{start} d6").position(MORRIS)
    assert reached == Position.start(MORRIS).play("a7").play("d6")


def test_every_bad_line_of_an_opening_file_is_listed():
    lines = ["d2 d6", "d2 d2", "xx3 d6", "f4 b4", "oops", "f4 b4 f4", AFTER_A7[:40], f"{OURS} a7"]
    lines += ["1. d2 six", "2. f4 f4", '[Event "x]', '[White "a"]', "1. d2", '[Event "y"]']
    lines += ["1. d2 d6", "2. d2", '[Event "z"]', "1. d2"]
    with pytest.raises(UsageError, match="has 9 openings that cannot be used") as caught:
        openings("\n".join(lines))
    listed = [line.split()[1].strip(",:") for line in str(caught.value).splitlines()[1:]]
    assert listed == ["2", "3", "5", "6", "7", "8", "9", "11", "16"]
