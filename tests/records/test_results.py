"""Results without moves, tables, and what Sanmill scores or tags in its own way."""

from pathlib import Path

import pytest

from arena.records.game import UNSPECIFIED
from arena.records.loading.sources import load_games
from in_process import run
from logged import forfeit, logged_game, write_tournament
from mill_common.errors import ArenaError, UsageError

RESULTS = [("Ant", "Bee", "1-0"), ("Bee", "Ant", "1/2-1/2"), ("Ant", "Bee", "0-1")]
TAGS = ['[White "{}"]\n[Black "{}"]\n[Result "{}"]\n'.format(*game) for game in RESULTS]
CSV = "white,black,result\n" + "".join(",".join(game) + "\n" for game in RESULTS)
FULL_BOARD = (
    '[Variant "Twelve Men\'s Morris"] 1. b6 d6 2. g7 b2 3. g1 f4 4. f2 c4 5. e5 f6 6. d2 b4 '
    "7. c3 d5 8. c5 d1 9. a4 a1 10. e4 a7 11. d7 g4 12. d3 e3 "
)

pytestmark = pytest.mark.usefixtures("workspace")


def load(content, variant=None):
    Path("games.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_games(["games.txt"], variant=variant)


def scored(*results):
    return "White,Black,Result\nAnt,Bee,{}\nBee,Ant,{}\nAnt,Bee,{}\n".format(*results)


def objects(between):
    return between.join(
        '{{"white": "{}", "black": "{}", "result": "{}"}}'.format(*g) for g in RESULTS
    )


WRITTEN = {
    "tags": "".join(TAGS),
    "tags and blank lines": "\n".join(TAGS),
    "tags and results": "".join(
        f"{tags}\n{game[2]}\n" for tags, game in zip(TAGS, RESULTS, strict=True)
    ),
    "csv": CSV,
    "Excel": ("\ufeffsep=;\n" + CSV.replace(",", ";") + ";;\n").replace("\n", "\r\n"),
    "Unicode text": CSV.replace(",", "\t").encode("utf-16"),
    "title and total": f"Spring cup,,\n,,\n{CSV}Total,,\n",
    "quoted": "".join('"' + line.replace(",", '", "') + '"\n' for line in CSV.splitlines()),
    "Markdown": CSV.replace("result\n", "result\n---,---,---\n").replace(",", " | "),
    "joined": CSV.replace(
        "Bee,Ant,1/2-1/2\nAnt,Bee,0-1", "Result,Black,White\n½,Ant,Bee\n0:1,Bee,Ant"
    ),
    "scores": scored("1", '"0,5"', "0.0"),
    "taken for dates": scored("Jan-00", "'1/2-1/2", "00:01"),
    "winners": scored("ant", "draw", "Bee").replace("Result", "Winner"),
    "json": f"[{objects(',')}]",
    "json lines": "```json\n" + objects("\n") + "\n```",
}


@pytest.mark.parametrize("content", WRITTEN.values(), ids=WRITTEN)
def test_however_they_are_written_they_are_the_same_results(content):
    games = load(content)
    read = list(games.games(games.frame.index))
    assert [(game.white, game.black, game.result) for game in read] == RESULTS
    assert {(game.variant, game.termination, game.has_moves) for game in read} == {
        (UNSPECIFIED, "unknown", False)
    }


def test_results_take_the_variant_that_is_named():
    assert list(load(CSV, "achi").variants) == ["achi"]
    mixed = "variant,white,black,result\nMorris,a,b,1-0\n,a,b,0-1"
    assert list(load(mixed).frame["variant"]) == ["nine-mens-morris", "unspecified"]
    assert list(load(mixed, "unspecified").frame["id"]) == [2]


@pytest.mark.parametrize("form", ["csv", "json"])
def test_our_own_tables_come_back_as_they_were(form):
    games = [logged_game(n, "mlynek", ("=a, b", 'c "d"'), opening_turns=2) for n in range(1, 301)]
    write_tournament(Path("results/spring"), [*games, forfeit(301, "-1 is no move")])
    exported = run("games", "--format", form).stdout
    Path("out").write_text(exported)
    assert run("games", "out", "--format", form).stdout == exported
    keys = ["white", "score", "pair", "opening", "moves_hash"]
    assert load_games(["out"]).frame[keys].equals(load_games([]).frame[keys])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (scored("1-0", "2-Jan", "0-1"), r'game 2: "2-Jan" is no result; .* dates \(line 3\)'),
        (scored("1-0", "0,5", "0-1"), r"more cells than the header.* \(line 3\)"),
        ("white,black,result,Result\n", "two columns hold result"),
        ("white,black\nAnt,Bee", "needs the columns white, black and result"),
        ("white,black,result,moves\na,b,1-0,d2 d2", r"turn 2: d2 is occupied.* \(line 2\)"),
        ('[\n{"white": "a", "result": "1-0"}]', r"needs the columns .* \(line 2\)"),
        (f"[{objects(',')[:-9]}", "game 3: the JSON is damaged"),
    ],
)
def test_a_table_that_cannot_be_read_is_refused_with_the_cause(content, message):
    with pytest.raises(ArenaError, match=message):
        load(content)


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (CSV + "ant,Bee,1-0", '"Ant" and "ant" count as two players'),
        (CSV + "Cat,,", "line 5 names no two players"),
        (scored("1", "draw", "0-1"), "was read as White's score"),
        (TAGS[0] + "1. d2 1-0\n" + TAGS[1], "game 2 has no moves, and counts by its result alone"),
        (FULL_BOARD + "0-1", "the loss that Sanmill makes of it"),
    ],
)
def test_what_was_assumed_is_told(content, note):
    [told] = load(content).notes
    assert note in told


def test_a_full_board_is_a_draw_or_sanmills_loss_but_no_win():
    for written, result in (("", "1/2-1/2"), ("0-1", "0-1")):
        game = load(FULL_BOARD + written).game(0)
        assert (game.result, game.termination) == (result, "full-board")
    with pytest.raises(ArenaError, match="the board says 1/2-1/2"):
        load(FULL_BOARD + "1-0")


def test_the_variant_overrides_a_tag_only_where_it_would_find_no_game():
    rules = "twelve-mens-morris:flying=false"
    games = load(FULL_BOARD, rules)
    assert (list(games.variants), games.narrowed) == ([rules], False)
    assert "though its Variant tag says" in games.notes[0]
    assert list(load('[Variant "Dooz"] a1', "achi").variants) == ["achi"]
    mixed = '[Variant "achi"] [GameId "7"] a1\n[Variant "mlynek"] [GameId "9"] b1'
    games = load(mixed, "mlynek")
    assert (list(games.frame["id"]), games.narrowed) == ([9], True)
    with pytest.raises(UsageError, match="they are of achi, mlynek"):
        load(mixed, "morris")


@pytest.mark.parametrize("other", ["ANT", "Ant.", "\uff21nt"])
def test_two_spellings_of_a_name_stay_two_players_with_a_warning(tmp_path, other):
    table = tmp_path / "typed.csv"
    table.write_text(f"white,black,result\nAnt,Bee,1-0\nBee,{other},0-1\n", encoding="utf-8")
    games = load_games([table])
    [warning] = games.notes
    assert '"Ant"' in warning and f'"{other}"' in warning and "Bee" not in warning
    assert len(games.frame["white"].cat.categories) == 3
