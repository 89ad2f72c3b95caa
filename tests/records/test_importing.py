import gzip
import re
from dataclasses import replace
from pathlib import Path

import pytest

from arena.records.loading.sources import load_games
from arena.records.pgn_writer import format_game
from logged import forfeit, logged_game
from mill_common.errors import ArenaError, UsageError
from mill_engine.catalog import BUILTIN_VARIANTS
from samples import DATA

SAMPLES = DATA / "records"
PLAIN = (SAMPLES / "plain.pgn").read_text()
MOVES = (
    "c5 g4 f6 a7 e4 f2 d5 a1 b6 b4 e5xa1 g7 e3xg4 c4 d6xg7 b2 d7xa7 d2xd5 "
    "d6-d5xb4 c4-b4 e4-f4 d2-d1 f6-d6xd1 f2-c4 f4-e4xc4"
)
NUMBERED = PLAIN.partition("\n\n")[2].removesuffix("1-0\n")
SHUFFLE = "a1 c3 b1 b3 a2 c2 " + "a2-b2 b3-a3 b2-a2 a3-b3 " * 2

pytestmark = pytest.mark.usefixtures("workspace")


def load(content, variant=None):
    Path("games.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_games(["games.txt"], variant=variant)


def read(content, variant=None):
    games = load(content, variant)
    return list(games.games(games.frame.index))


def summary(game):
    return game.variant.name, " ".join(game.moves), game.result, game.termination


WON = ("nine-mens-morris", MOVES, "1-0", "two-pieces")


@pytest.mark.parametrize(
    "name",
    ["plain.pgn", "playok.txt", "sanmill.pgn", "bare-columns.txt", "typed.txt", "annotated.pgn"],
)
def test_each_sample_is_the_same_game_alone_and_joined_to_itself(name):
    content = (SAMPLES / name).read_bytes()
    assert [summary(game) for game in read(content)] == [WON]
    assert [summary(game) for game in read(content * 3)] == [WON] * 3


WRITTEN = {
    "unnumbered": MOVES,
    "one to a line": MOVES.replace(" ", "\n"),
    "double-spaced": MOVES.replace(" ", "\n\n"),
    "commas": MOVES.replace(" ", ", "),
    "semicolons": MOVES.replace(" ", "; "),
    "spreadsheet": "no;white;black\n"
    + re.sub(r"\s*(\d+)\.\s", r"\n\1;", NUMBERED).replace(" ", ";"),
    "result twice": NUMBERED + "1-0\n\nResult: 1-0",
    "tabs": NUMBERED.replace(" ", "\t"),
    "no dots": NUMBERED.replace(".", ""),
    "brackets": NUMBERED.replace(".", ")"),
    "every turn numbered": " ".join(f"{n}. {move}" for n, move in enumerate(MOVES.split(), 1)),
    "no dashes": MOVES.replace("-", ""),
    "spaced": MOVES.replace("-", " — ").replace("x", " × "),
    "arrows": MOVES.replace("-", "->"),
    "removal in brackets": re.sub("(x..)", r" (\1)", MOVES),
    "broken lines": MOVES.replace("-", "-\n").replace("x", "x\n"),
    "no-break spaces": PLAIN.replace(" ", "\xa0"),
    "curly quotes": re.sub('"(.*)"', r"„\1“", PLAIN).replace("'", "’"),
    "no quotes": PLAIN.replace('"', ""),
    "upper case": PLAIN.upper(),
    "one line": PLAIN.replace("\n", " "),
    "Markdown": f"```pgn\n{NUMBERED}\n```",
    "full-width": MOVES.replace("d", "ｄ").replace("5", "５"),
    "old Mac": PLAIN.replace("\n", "\r"),
    "remarks": "# mine\n% theirs\n" + PLAIN.replace("b2 9.", "// so\nb2 ; 1-0\n9."),
    "Sanmill's marks": PLAIN.replace("e5xa1", "e5! {mill}xa1 $10").replace("1-0", "*"),
    "variations": PLAIN.replace("2. f6", "(1... a1 {)} (1... a4\n) 0-1) 2. f6", 1),
    "title and footer": "1. kolo\n25.12.2026\n=====\n" + NUMBERED + "\n\nThanks for playing",
    "title in the line": "Game 1: " + NUMBERED,
    "typed tags": "White: Anna\nVariant: Morris\n" + NUMBERED + "\nResult: 1:0",
    "result in words": NUMBERED + "\nWhite wins.",
    "gzip": gzip.compress(PLAIN.encode("utf-16")),
    **{code: PLAIN.encode(code) for code in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")},
}


@pytest.mark.parametrize("content", WRITTEN.values(), ids=WRITTEN)
def test_however_it_is_written_it_is_the_same_game(content):
    assert [summary(game) for game in read(content)] == [WON]


@pytest.mark.parametrize(
    ("name", "page"),
    [
        *((name, "cp1250") for name in ("Jiří Dvořák", "Łukasz", "Černý", "Věra", "Erdős")),
        *((name, "cp1252") for name in ("Søren", "Hélène", "Müller", "Peña", "Niccolò")),
        ("Сергей", "cp1251"),
        ("Ayşe Yılmaz", "cp1254"),
        ("Γιώργος", "cp1253"),
    ],
)
def test_a_name_survives_its_windows_code_page_and_the_guess_is_told(name, page):
    games = load(PLAIN.replace("alpha", name).replace("d6-d5", "d6–d5").encode(page))
    assert games.game(0).white == name
    assert games.notes == [f"games.txt: it is not UTF-8, and was read as windows-{page[2:]}"]


@pytest.mark.parametrize("between", ["\n", "\n\n", " 1-0\n", "\n\nSecond game\n"])
@pytest.mark.parametrize("moves", [MOVES, NUMBERED], ids=["bare", "numbered"])
def test_several_lists_are_several_games(moves, between):
    assert [(game.id, summary(game)) for game in read(moves + between + moves)] == [
        (1, WON),
        (2, WON),
    ]


@pytest.mark.parametrize("between", ["Game 2\n", "-----\n"])
def test_a_title_right_under_moves_passes_above_move_one(between):
    assert [summary(game) for game in read(f"{NUMBERED}\n{between}{NUMBERED}")] == [WON] * 2


def test_our_own_export_comes_back_as_it_was():
    games = [logged_game(1 + n, name) for n, name in enumerate(BUILTIN_VARIANTS)]
    games += [logged_game(20, "mlynek:quiet_limit=4,repetitions=0"), forfeit(21, "a } \\n {")]
    games += [forfeit(22, "why " * 50, turn_comments=("a", "", "c"), time_control="60+0.5")]
    games += [forfeit(23, "", turn_comments=("", "", "c")), replace(forfeit(24, "late"), moves=())]
    assert read("".join(map(format_game, games))) == games


def test_joined_exports_are_numbered_afresh_and_keep_their_pairs():
    frame = load((format_game(logged_game(7)) + format_game(logged_game(8))) * 2).frame
    assert (list(frame["id"]), list(frame["pair"])) == ([1, 2, 3, 4], [1, 1, 2, 2])


@pytest.mark.parametrize(
    ("text", "result", "termination"),
    [
        ("a1 c3 0-1", "0-1", "resignation"),
        ("a1 c3 b1 resigns", "1-0", "resignation"),
        ("a1 c3 ½–½", "1/2-1/2", "agreement"),
        ("a1 c3 (0.5:0.5)", "1/2-1/2", "agreement"),
        ("a1 c3", "*", "unfinished"),
        ('[Termination "time forfeit"] a1 c3 0-1', "0-1", "timeout"),
        (SHUFFLE + "1/2-1/2", "1/2-1/2", "repetition"),
        (SHUFFLE + "1-0", "1-0", "resignation"),
        (SHUFFLE + "a2-b2 b3-a3 b2-a2 a3-b3 " * 40 + "a2-b2 0-1", "0-1", "resignation"),
    ],
)
def test_a_game_from_elsewhere_may_end_off_the_board(text, result, termination):
    assert summary(*read(text, "mlynek"))[2:] == (result, termination)


def test_the_variant_comes_from_the_moves_only_when_one_fits():
    assert read("a1 c3 b1 b3 a2 c2 a1-b2")[0].variant.name == "mlynek-diagonal"
    assert read("1. 22 16")[0].variant.name == "nine-mens-morris"
    with pytest.raises(UsageError, match=r"game 1: .* mlynek and mlynek-diagonal; .*--variant"):
        read("a1 c3 b1")


def test_a_users_variant_is_named_by_the_option_and_never_by_the_file():
    Path("mine.toml").write_text('lines = ["a1 b1 c1 d1 e1"]\npieces = 2\nmill = "none"')
    assert read('[Variant "Mine"] a1 e1', "mine.toml")[0].variant.name == "mine"
    with pytest.raises(ArenaError, match=r'no variant named "mine\.toml"'):
        read('[Variant "mine.toml"] a1 e1')


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Club evening\n" + PLAIN, 'line 1 was taken for a title: "Club evening"'),
        (PLAIN.partition("b2 9.")[0], "is it cut short?"),
        ("d2 d6 ; f4 b4", "the moves after ; in line 1 are a comment"),
        ('[PlyCount "40"]' + PLAIN, "PlyCount"),
        (PLAIN + '[Variant "Dooz"] a1', 'game 2 is of the unknown variant "Dooz", and left out'),
    ],
)
def test_what_is_passed_over_is_told(text, note):
    [told] = load(text, "morris").notes
    assert note in told


REFUSED = [
    ((SAMPLES / "illegal-turn-7.pgn").read_text(), "games.txt, game 1, turn 7: f2 is occupied"),
    (PLAIN + PLAIN.replace("b6 b4", "b6 bb4"), r'game 2, turn 10: "bb4" is no move \(line 16\)'),
    (PLAIN.replace("1-0", "0-1"), "turn 25: the result is 0-1, but the board says 1-0"),
    (PLAIN.replace('"1-0"', '"0-1"'), "Result tag says 0-1, but the moves end with 1-0"),
    (PLAIN.replace('"1-0"', '"2-0"'), 'Result tag holds "2-0"'),
    (PLAIN.replace("e5xa1", "e5"), "turn 11: e5 closes a mill and must remove"),
    (PLAIN.replace("e5xa1", "e5xa1xa7"), "turn 11: xa7 is a second removal"),
    (PLAIN.replace("xc4 1-0", "xc4 b2-d2"), "turn 26: .* after the end of the game"),
    (PLAIN.replace("2. f6 a7 ", ""), "turn 3: the number 3 stands where 2 is due"),
    (PLAIN.replace("a7", "{a7", 1) + PLAIN, "comment that opens in line 7 is never closed"),
    (PLAIN.replace("a7", "(a7", 1), "variation that opens in line 7 is never closed"),
    (PLAIN.replace('"alpha"]', '"alpha'), "is no tag"),
    (PLAIN.replace("[Event", "[White"), "two different White tags"),
    (PLAIN.replace("nine-mens", "nine-man"), 'did you mean "nine-mens-morris"'),
    ('[FEN "O*******/********/******** b p p 1 8 0 9 0"] d6', "a FEN has 17 fields"),
    ('[Termination "blocked"] d6 1-0', "says blocked, but the game is not over"),
    ("d6 d2 1-0 f4", "f4 comes after the result"),
    ("d6 d2 1-0 0-1", "two results"),
    ("d6 d2\noops\nf4 b4", r'game 1, turn 3: "oops" is no move \(line 2\)'),
    ("1... d6", "starts with Black's move"),
    ('[Result "1-0"]\n\n' + PLAIN, "game 1: the game has no moves"),
    (PLAIN + PLAIN[:60].rpartition("\n")[0], "game 2: the game has no moves"),
    ("d6 d2\noops", 'turn 3: "oops" is no move'),
    ("dd6 d2\nf4 b4", 'turn 1: "dd6" is no move'),
    ("first d6 d2\nf4 b4", 'turn 1: "first" is no move'),
    ("d6 d2 f4-", "ends in the middle of the move"),
    ("1. 7 25", "turn 2: 25 is no point"),
    ("1. 7 15 2. d2", "turn 3: points are named by letters and by"),
    ("d6 d2 d6", "turn 3: d6 is occupied; it was read as nine-mens-morris"),
    ("", "holds no game"),
    ("Dear diary", "holds no game"),
    (b"PK\x03\x04", "zip archive"),
    (b"\x89PNG\0\0\0\0", "no text"),
    (gzip.compress(PLAIN.encode())[:-20], "gzip file is damaged"),
    (PLAIN.encode("utf-16")[:-1], "cut short"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[pair[1] for pair in REFUSED])
def test_what_cannot_be_read_is_refused_with_its_place_and_cause(content, message):
    with pytest.raises(ArenaError, match=message) as caught:
        load(content)
    assert str(caught.value).startswith("games.txt")


def test_a_slip_in_the_first_move_is_told_against_the_board_of_the_rest(workspace):
    (workspace / "slip.txt").write_text("d4 d6 f4 b4")
    with pytest.raises(ArenaError, match="turn 1: d4 is not a point of nine-mens-morris"):
        load_games(["slip.txt"])
