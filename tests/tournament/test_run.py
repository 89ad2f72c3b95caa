import json
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import arena as package
from arena import Position
from arena.players.bundle import Bundle
from arena.records.manifest import read_manifest
from arena.tournament.plan import repeat_command
from in_process import run
from mill_engine.solving.api import oracle_for
from running import essence, files_in, games_of, play, write
from samples import ROOT

AGAIN = ["--workers", 1, "--no-report"]
HOUSE = """
    lines = ["a1 b1 c1", "a2 b2 c2", "a3 b3 c3", "a1 a2 a3", "b1 b2 b3", "c1 c2 c3"]
    pieces = 3
    mill = "none"
    quiet_limit = 12
"""
REFUSED = [
    ("gredy random", 'no bot named "gredy"; did you mean "greedy"?'),
    ("random", "at least two bots"),
    ("random random", "entered twice"),
    ("random gone.py", "gone.py: no such file"),
    ("random greedy@never", 'no tournament or file named "never"'),
    ("random alphabeta:dept=3", 'did you mean "depth"'),
    ("random alphabeta:depth", "key=value"),
    ("random perfect", "perfect: "),
    ("random greedy --variant chess", 'no variant named "chess"'),
    ("random greedy --variant morris --variant nine-mens-morris", "named twice"),
    ("random greedy --games 3", "even number"),
    ("random greedy --games 0", "even number"),
    ("random greedy --name ../out", "it is a path"),
    ("random greedy --name 7", "bare number"),
    ("random greedy --name taken", "exists already"),
    ("random greedy --workers 0", "--workers"),
    ("random greedy --move-time nan", "--move-time"),
    ("random greedy --clock fast", "BASE+INC"),
    ("random greedy --in-process --sandbox", "leave out --in-process"),
    ("random greedy --in-process --memory 100", "leave out --in-process"),
    ("random greedy --opening-turns 150 --variant achi", "lower --opening-turns"),
    ("random greedy --opening-turns 2 --balanced-openings", "needs a solved variant"),
    ("random greedy --openings gone.txt", "gone.txt"),
]


@pytest.mark.parametrize(("words", "cause"), REFUSED)
def test_bad_input_gets_one_message_and_changes_nothing(workspace, words, cause):
    write("results/taken/notes.txt", "mine")
    before = files_in(workspace)
    done = run("run", *words.split(), status=2)
    assert done.stdout == "" and done.stderr.count("\n") == 1 and cause in done.stderr
    assert files_in(workspace) == before


def test_the_engines_own_games_are_those_that_the_referee_gets_from_the_scripts(workspace):
    settings = {"variants": ["achi", "morris"], "games": 6, "opening_turns": 3}
    inside = play("random", "greedy", "mcts:playouts=20", name="inside", **settings)
    manifest = Path("results/inside/tournament.json")
    data = json.loads(manifest.read_text())
    for player in data["players"]:
        snapshot = Path("results/inside/bots", f"{player['entry'][:-3]}-{player['version'][:7]}")
        snapshot.mkdir(parents=True)
        snapshot = Path(shutil.copy(ROOT / "bots" / player["entry"], snapshot))
        checksum = Bundle({snapshot.name: snapshot.read_bytes()}).digest()
        player |= {"kind": "script", "files": [snapshot.name], "checksum": checksum}
    manifest.write_text(json.dumps(data))
    Path("results/inside/games.pgn").write_text("")
    run("resume", "inside", "--no-report")
    assert essence(games_of("inside")) == essence(inside)


def test_the_recorded_command_repeats_the_run(workspace):
    flags = [
        "--games",
        4,
        "--variant",
        "Młynek:quiet_limit=30",
        "--opening-turns",
        2,
        "--no-report",
    ]
    run("run", write("my bot.py"), "greedy", "--gauntlet", "random", "--name", "one", *flags)
    run("resume", "one", "--add", "alphabeta:depth=2", "--games", 6, "--no-report")
    Path("my bot.py").unlink()
    run(*read_manifest(Path("results/one")).command[1:], "--name", "two", "--no-report")
    assert len(games_of("one")) == 18
    assert essence(games_of("two")) == essence(games_of("one"))


def test_every_pairing_gets_the_same_unfinished_openings(workspace):
    games = play("random", "greedy", "mcts:playouts=5", variants="achi", games=40, opening_turns=6)
    openings = defaultdict(set)
    for game in games:
        assert game.opening_turns == 6 < len(game.moves)
        openings[(game.round + 1) // 2].add(game.moves[:6])
    assert [len(found) for found in openings.values()] == [1] * 20
    assert len(set.union(*openings.values())) > 15


def test_an_openings_file_is_used_in_order_and_stored(workspace):
    write("book.txt", "b2 a1\n1. a1 c3\n")
    play("random", "greedy", name="t", openings="book.txt")
    Path("book.txt").unlink()
    run("resume", "t", "--games", 6, "--no-report")
    assert [game.moves[0] for game in games_of("t")] == ["b2", "b2", "a1", "a1", "b2", "b2"]


def test_balanced_openings_are_drawn_and_flagged(workspace):
    settings = {"variants": "three-mens-morris", "games": 40, "opening_turns": 2}
    assert {game.result for game in play("perfect", "perfect:traps=true", **settings)} != {
        "1/2-1/2"
    }
    games = play("perfect", "perfect:traps=true", balanced_openings=True, **settings)
    assert {game.result for game in games} == {"1/2-1/2"}
    start = Position.start("three-mens-morris")
    for game in games:
        assert (
            oracle_for(start.variant).probe(start.play(game.moves[0]).play(game.moves[1])).value
            == "draw"
        )
    assert "balanced" in run("advantage").stdout.lower()


def test_python_gives_the_frames_that_the_commands_print(workspace):
    results = package.run_tournament(
        ["random", "greedy"], games=10, seed=1, name="t", workspace=workspace
    )
    for command, frame in (("ratings", results.ratings()), ("advantage", results.advantage())):
        printed = json.loads(run(command, "--format", "json").stdout)
        assert [row["low"] for row in printed] == pytest.approx(list(frame["low"]))
    printed = json.loads(run("games", "--format", "json").stdout)
    assert [row["moves"] for row in printed] == list(package.load("t").games()["moves"])
    assert package.load(variant="morris").games(moves=False).shape[0] == 10


def test_a_python_program_needs_no_main_guard(workspace):
    write("study.py", "import arena\nprint(arena.run_tournament(['random', 'greedy'], name='t'))")
    assert subprocess.check_output([sys.executable, "study.py"]) == b"<Results 't': 60 games>\n"


def test_a_script_that_kills_every_worker_stops_the_run_and_is_not_scored(workspace):
    write("deadly.py", "import os\ndef choose_move(position): os._exit(1)")
    done = run(
        "run", "deadly.py", "random", "--in-process", "--workers", 1, "--name", "t", status=1
    )
    assert "5 workers died on game 1, deadly against random" in done.stderr
    assert games_of("t") == []


def test_numbers_out_of_an_array_are_taken_as_numbers(workspace):
    given = play("random", "greedy", games=np.int64(4), seed=np.int64(3), move_time=np.float32(2))
    assert essence(given) == essence(play("random", "greedy", games=4, seed=3))


def test_varied_openings_give_each_pairing_its_own_and_each_pair_one(workspace):
    bots = "random", "greedy", "random:copy=2"
    games = play(*bots, variants="morris", games=4, opening_turns=4, vary_openings=True, name="t")
    assert len({game.opening for game in games}) == 6
    assert all(
        one.opening == other.opening for one, other in zip(games[::2], games[1::2], strict=True)
    )
    run("verify", "t")
    assert "give one" in run("run", *bots, "--vary-openings", status=2).stderr


def test_a_gauntlet_may_have_several_bots(workspace):
    games = play("random", "random:copy=2", gauntlet=["greedy", "greedy:copy=2"], name="t")
    pairings = {frozenset((game.white, game.black)) for game in games}
    assert len(pairings) == 5 and {"random", "random:copy=2"} not in pairings
    assert "0 games" not in run("resume", "t", "--drop", "greedy", "--games", 4, *AGAIN).stderr
    assert len(games_of("t")) == 14


def test_set_positions_are_played_and_repeated_from_the_stored_tournament_alone(workspace):
    write("book.txt", "W../.B./... w 2 2 0\nW../.B./W.. b 1 2 0\n")
    write("house.toml", HOUSE)
    first = play(
        write("ada.py"), "greedy", variants="house.toml", openings="book.txt", games=4, name="t"
    )
    assert [game.start[:11] for game in first] == ["W../.B./..."] * 2 + ["W../.B./W.."] * 2
    run("verify", "t")
    for name in ("book.txt", "house.toml", "ada.py"):
        write(name, "changed")
    folder = Path("results/t").rename("results/renamed")
    run(*repeat_command(read_manifest(folder), folder)[1:], "--name", "again", *AGAIN)
    assert essence(games_of("again")) == essence(first)


def test_the_method_reaches_the_standings_and_the_report(workspace):
    words = ["random", "greedy", "--variant", "achi", "--games", 4, "--name", "t", "--workers", 1]
    assert "Elo points" in run("run", *words, "--method", "elo").stdout
    assert "Elo points" in Path("reports/t/index.html").read_text(encoding="utf-8")
    assert "Elo points" in run("resume", "t", "--method", "elo", *AGAIN).stdout


def test_bots_exit_cleanly_when_the_run_is_over(workspace):
    bot = """
        import atexit, pathlib
        def choose_move(position, context):
            atexit.register(pathlib.Path(context.options["mark"]).touch)
            return position.legal_moves()[0]
    """
    write("tidy.py", bot)
    write(
        "arena.toml", f"[bots.tidy]\npath = 'tidy.py'\noptions = {{mark = '{workspace / 'mark'}'}}"
    )
    play("tidy", "random")
    assert Path("mark").exists()


def test_one_worker_plays_the_games_in_their_order_however_long_each_takes(workspace):
    uneven = """
        import random, time

        def choose_move(position):
            time.sleep(0.025 * (random.random() < 0.01))
            return random.choice(position.legal_moves())
    """
    play(write("uneven.py", uneven), "random", games=200, name="t")
    ids = re.findall(r'GameId "(\d+)"', Path("results/t/games.pgn").read_text())
    assert list(map(int, ids)) == list(range(1, 201))
