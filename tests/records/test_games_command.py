import csv
import json
from pathlib import Path

import pytest

from arena.records.pgn_writer import format_game
from in_process import run
from logged import forfeit, logged_game, write_tournament
from samples import DATA

ODD = "=1+1 \x1b[31m[bold]"
GAMES = [
    logged_game(1),  # alpha is White, and loses
    logged_game(2),  # beta is White, and wins
    logged_game(3, "mlynek", ("alpha", "mcts:playouts=5")),  # a draw
    forfeit(4, "=boom", "mlynek", players=(ODD, "beta")),  # beta is White, and wins
]


@pytest.fixture(autouse=True)
def spring(workspace):
    write_tournament(Path("results/spring"), GAMES[::-1])


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ("", [1, 2, 3, 4]),
        ("--bot alpha", [1, 2, 3]),
        ("--bot alpha --bot beta", [1, 2]),
        ("--bot alpha --bot alpha", []),
        ("--bot mcts", [3]),
        ("--white beta --black alpha", [2]),
        ("--variant grinder", [3, 4]),
        ("--result draw --result 0-1", [1, 3]),
        ("--bot alpha --result loss", [1, 2]),
        ("--bot alpha --result win", []),
        ("--termination forfeit", [4]),
        ("--termination Two_Pieces --limit 1", [1]),
        ("--game 4 --game 2", [2, 4]),
    ],
)
def test_games_are_filtered(options, ids):
    rows = json.loads(run("games", *options.split(), "--format", "json").stdout)
    assert [row["id"] for row in rows] == ids
    assert [row["moves"] for row in rows] == [" ".join(GAMES[id - 1].moves) for id in ids]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--bot alpah", 'did you mean "alpha"'),
        ("--variant mlynk", 'did you mean "mlynek"'),
        ("--result drew", 'did you mean "draw"'),
        ("--termination timout", 'did you mean "timeout"'),
        ("--result win", "needs --bot"),
        ("--bot alpha --bot beta --bot mcts", "at most twice"),
        ("--game 9", "no game 9"),
        ("--sanmill", "Sanmill does not play mlynek"),
    ],
)
def test_a_slip_in_a_filter_is_refused(options, message):
    done = run("games", *options.split(), status=2)
    assert (message in done.stderr, done.stdout) == (True, "")


def test_names_stay_text_in_the_table_and_in_csv():
    table = run("games").stdout.splitlines()
    assert r"=1+1 \x1b[31m[bold]" in table[5]
    assert len({len(line) for line in table}) == 1
    *_, row = csv.DictReader(run("games", "--format", "csv").stdout.splitlines())
    assert (row["black"][:2], row["comment"]) == ("'=", "'=boom")


def test_exported_pgn_is_the_log_in_order_and_is_a_source(arena):
    exported = arena("games", "--format", "pgn").stdout
    assert exported == "".join(map(format_game, GAMES))
    Path("out.pgn").write_text(exported)
    assert run("games", "out.pgn", "--format", "json").stdout == (
        run("games", "--format", "json").stdout
    )


def test_sanmills_own_export_is_written_back_with_its_variant_and_ply_count():
    path = DATA / "records" / "sanmill.pgn"
    written = run("games", path, "--format", "pgn", "--sanmill").stdout
    theirs = path.read_text().replace("2026.1.2", "2026.01.02").replace('"Sanmill"', '"?"')
    assert written.split() == theirs.split()


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("morabaraba", "Morabaraba"),
        ("one-time-mill", "Russian Mill"),
        ("cham-gonu", "Cham Gonu"),
        ("cheng-san-qi", "Cheng San Qi"),
    ],
)
def test_sanmills_name_for_a_variant_is_read_and_written(ours, theirs):
    tag = f'[Variant "{theirs}"]'
    Path("game.pgn").write_text(f"{tag}\n\n1. a1 b2 2. a4 b4 3. a7xb2 *\n")
    assert f'[Variant "{ours}"]' in run("games", "game.pgn", "--format", "pgn").stdout
    assert tag in run("games", "game.pgn", "--sanmill").stdout
