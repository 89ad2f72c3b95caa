"""Files from cutechess, fastchess and the like: their results, and their Termination tags."""

import pytest

import arena
from in_process import run
from running import write
from serving import served, tables_of

GAME = '[White "{}"]\n[Black "{}"]\n[Result "{}"]\n{}\n\n{}\n\n'
FEN = '[FEN "4k3/8/8/8/8/8/4P3/4K3 b - - 0 1"]\n[SetUp "1"]\n[PlyCount "2"]'
CHESS = "".join(
    GAME.format(*game)
    for game in [
        ("New", "Old", "1-0", "", "1. e4 {+0.30/12\n[%clk 0:01]} e5 (1... c5 0-1) 2. 0-0 $1 1-0"),
        ("Old", "New", "0-1", '[Termination "stalled connection"]', "1. d4 d5 ; [White\n0-1"),
        ("New", "Old", "1/2-1/2", FEN, "1... Kd7 2. e4 1/2-1/2"),
        ("Old", "New", "1-0", '[Variant "crazyhouse"]\n[Termination "abandoned"]', "1. P@e4"),
        ("New", "Old", "*", '[Termination "unterminated"]', "*"),
    ]
)


def test_results_only_rates_any_game_by_its_tags(workspace):
    with pytest.warns(UserWarning, match="game 4 is of another variant"):
        results = arena.load(write("chess.pgn", CHESS), results_only=True)
    records = results.ratings()[["bot", "wins", "draws", "losses", "forfeits"]]
    assert records.to_numpy().tolist() == [["New", 2, 1, 1, 1], ["Old", 1, 1, 2, 1]]
    endings = ["unknown", "timeout", "unknown", "crash", "unfinished"]
    assert list(results.games()["termination"]) == endings
    assert "62.5%" in run("ratings", "chess.pgn", "--results-only").stdout
    with served(workspace, sources=["chess.pgn"], results_only=True) as site:
        assert tables_of(site.get("/results/chess.pgn"))[0][0]["Score"] == "62.5%"


def test_results_only_skips_the_moves_of_a_table(workspace):
    write("t.csv", "white,black,result,moves\nNew,Old,1-0,1. Nf3 Nf6\n")
    assert list(arena.load("t.csv", results_only=True).ratings()["wins"]) == [1, 0]


@pytest.mark.parametrize("tags", ["", FEN, '[Variant "chess960"]'])
@pytest.mark.parametrize("moves", ["1. e4 e5 2. Nf3 1-0", "1. d4 d5 1-0"])
def test_without_the_flag_the_error_names_it(workspace, tags, moves):
    write("chess.pgn", GAME.format("New", "Old", "1-0", tags, moves))
    with pytest.raises(arena.ArenaError, match="add --results-only"):
        arena.load("chess.pgn")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1. e4 e5 1-0\n", "needs the tags White, Black and Result"),
        (GAME.format("a", "b", "1-0", "", "1. e4 0-1"), "says 1-0, but the moves end with 0-1"),
        (GAME.format("a", "b", "1-0", "", "1. e4 1-0\n1. d4 1-0"), "no tags to name its players"),
        (GAME.format("a", "b", "1-0", "", "1. e4 {cut") * 2, "never closed"),
    ],
)
def test_results_that_are_in_doubt_are_refused(workspace, text, cause):
    assert cause in run("ratings", write("x.pgn", text), "--results-only", status=1).stderr


@pytest.mark.parametrize(
    ("tag", "result", "ending"),
    [
        ("adjudication", "1-0", "adjudication"),
        ("adjudication", "1/2-1/2", "adjudication"),
        ("stalled connection", "0-1", "timeout"),
        ("Time forfeit", "1/2-1/2", "adjudication"),
        ("abandoned", "1-0", "crash"),
        ("illegal move", "0-1", "illegal-move"),
        ("unterminated", "*", "unfinished"),
        ("normal", "1-0", "resignation"),
        ("a won by resignation", "1-0", "resignation"),
        ("emergency", "1-0", "unknown"),
    ],
)
def test_a_foreign_termination_keeps_its_meaning_through_an_export(workspace, tag, result, ending):
    tags = f'[Variant "morris"]\n[Termination "{tag}"]'
    first = arena.load(write("x.pgn", GAME.format("a", "b", result, tags, f"1. d2 d6 {result}")))
    again = arena.load(write("y.pgn", first.pgn()))
    assert (first.game(1).termination, again.game(1).termination) == (ending, ending)
