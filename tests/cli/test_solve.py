"""`arena solve` and `arena analyze`, as a user runs them."""

import csv
import json
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

import in_process
from arena.analysis.rows import Analysis
from arena.records.loading.sources import load_games
from logged import write_tournament
from played import game_of
from samples import COUNTS, DATA, uncompiled


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MILL_ARENA_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def run(workspace):
    return in_process.run


@pytest.fixture
def tournament(workspace):
    games = [
        game_of("three-mens-morris", "a1 b2 a2 c1 a3"),
        game_of("three-mens-morris", "b2 a1 a2 b1 c2", id=2, white="beta", black="alpha"),
        game_of("twelve-mens-morris", "a1 a4", id=3, result="0-1", termination="crash"),
    ]
    games = [replace(game, seed=1, round=1, pair=(game.id + 1) // 2) for game in games]
    write_tournament(workspace / "results" / "spring", games)


def test_solve_gives_the_value_the_counts_and_every_first_move(run):
    [row] = json.loads(run("solve", "Three Men's Morris", "--format", "json").stdout)
    expected = dict(COUNTS["three-mens-morris"]["solved"])
    first_moves = expected.pop("first_moves")
    assert row.items() >= expected.items()
    assert {move["move"]: move["value"] for move in row["moves"]}.items() >= first_moves.items()
    assert row["moves"][0] == {"move": "b2", "value": "win", "turns_to_end": 9}


def test_solve_names_the_rules_of_its_random_odds(run):
    text = run("solve", "mlynek").stdout
    assert "Młynek: a draw with best play." in text
    assert "with repetitions=0: White wins 9.0929%, Black wins 9.1417%" in text


def test_solve_takes_a_users_variant(run):
    text = run("solve", DATA / "variants" / "pong-hau-ki.toml").stdout
    assert "a draw with best play" in text
    assert "56 positions can be reached" in text


def test_solve_values_the_moves_of_a_position(run):
    text = "WW./BB./.../....../.../.../W.B b 0 0 0"
    done = run("solve", "morris", "--position", text, "--format", "csv")
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert len(rows) == 56
    assert (rows[0]["value"], rows[0]["turns_to_end"]) == ("win", "1")
    assert {row["move"][:6] for row in rows if row["move_turns_to_end"] == "1"} == {"g1-f6x"}


def test_solve_says_when_the_game_is_over(run):
    text = run("solve", "achi", "--position", "WWW/BB./... b 1 2 0").stdout
    assert "the game is over, 1-0 (mill)" in text


def test_solve_lists_endgames_and_mends_a_damaged_one(run, cache):
    words = ("solve", "morris", "--endgames", 3, "--format", "json")
    first = run(*words)
    [row] = json.loads(first.stdout)
    assert row.items() >= COUNTS["nine-mens-morris"]["endgames"]["3v3"].items()
    [table] = cache.rglob("*.lengths")
    table.write_bytes(table.read_bytes()[:-9])
    again = run(*words)
    assert again.stdout == first.stdout
    assert f"{table} is damaged" in again.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([DATA / "variants" / "four-squares.toml", "--endgames", 9], "B of memory"),
        (["morris", "--endgames", 2], "have 3 to 9 pieces a side"),
        (["mlynek", "--endgames", 3], "it has no endgames"),
        (["achi", "--position", "WW/... w"], "is no position of achi"),
        (["achi", "--position", "", "--endgames", 3], "not both"),
    ],
)
def test_solve_refuses_with_the_cause_and_writes_nothing(arena, cache, words, message):
    assert message in arena("solve", *words, status=2).stderr
    assert not cache.exists()


def test_ctrl_c_ends_a_build_and_keeps_the_finished_tables(cache):
    command = [sys.executable, "-m", "arena", "solve", "morris", "--endgames", "5"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as build:
        while build.poll() is None and not list(cache.rglob("3v3.stretches")):
            time.sleep(0.01)
        build.send_signal(signal.SIGINT)
        said = build.communicate()[1]
    assert said.startswith("Building 9 tables: about ")
    assert said.endswith("Interrupted.\n")
    assert build.returncode == 130
    names = {file.name for file in cache.rglob("*")}
    assert "3v3.lengths" in names
    assert "5v5.stretches" not in names and not any(name.endswith(".tmp") for name in names)


def test_the_uncompiled_engine_gives_the_same_answers(arena, tmp_path):
    env = uncompiled(tmp_path / "plain")
    assert "not compiled" in arena("--version", env=env).stdout
    words = ("solve", "achi:mill=remove,quiet_limit=5", "--format", "csv")
    assert arena(*words, env=env).stdout == arena(*words).stdout
    bot = "perfect:error=0.4,traps=true"
    words = (
        "simulate",
        "3mm:repetitions=2",
        "--bot",
        bot,
        "--seed=1",
        "--workers=1",
        "--games=200",
    )
    ours, theirs = (json.loads(arena(*words, "--format=json", env=e).stdout)[0] for e in ({}, env))
    assert (ours["turns"], ours["score"]) == (theirs["turns"], theirs["score"])


def test_analyze_shows_each_bot_and_the_deciding_turns(run, tournament):
    done = run("analyze")
    lines = [line.split() for line in done.stdout.splitlines()]
    assert ["three-mens-morris", "alpha", "5", "100.0%", "40.00%", "1", "0", "2"] in lines
    assert "1 three-mens-morris 1-0 4 beta c1 win to loss a3".split() in lines  # noqa: SIM905
    assert "No move of twelve-mens-morris can be graded" in done.stderr
    assert '"arena analyze --estimate" reviews' in done.stderr


def test_analyze_lists_games_and_moves(run, tournament):
    games = json.loads(run("analyze", "spring", "--by", "game", "--format", "json").stdout)
    assert [(row["id"], row["turn"], row["better"]) for row in games] == [
        (1, 4, "a3"),
        (2, 4, "c2"),
        (3, None, None),
    ]
    moves = json.loads(run("analyze", "--game", 1, "--format", "json").stdout)
    assert [row["better"] for row in moves] == ["b2", None, "a3", "a3", None]
    assert [row["turn"] for row in moves if row["decided"]] == [4]


def test_analyze_labels_an_estimate_and_gives_the_same_on_any_number_of_workers(run, tournament):
    text = run("analyze", "--estimate", "--game", 1, "--workers", 1).stdout
    assert "Turn 4: beta played c1, and its estimate fell from 100% to 0%" in text
    assert "These are estimates, not exact grades" in text
    words = ("analyze", "--estimate", "--nodes", 500, "--by", "game", "--format", "json")
    rows = json.loads(run(*words, "--workers", 2).stdout)
    games = load_games([Path("results/spring")])
    analysis = Analysis(games, by="game", estimate=True, nodes=500, workers=1)
    assert rows == list(analysis.rows(analysis.reviews()))
    assert [row["turn"] for row in rows] == [4, 4, None]


def test_analyze_refuses_an_unknown_bot_or_game(arena, tournament):
    assert 'did you mean "alpha"' in arena("analyze", "--bot", "alfa", status=2).stderr
    assert "there is no game 9" in arena("analyze", "--game", 9, status=2).stderr


def test_analyze_finds_a_bot_as_games_does(run, tournament):
    assert "three-mens-morris" in run("analyze", "--bot", "ALPHA").stdout
