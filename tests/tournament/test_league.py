"""Adaptive tournaments, nights and `resume --sync`, played for real."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from arena.records.loading.sources import load_games
from arena.records.manifest import read_manifest
from arena.tournament.plan import repeat_command
from in_process import run
from running import NAIVE, essence, files_in, games_of, write

BOTS = ["random", "greedy", "alphabeta:depth=1", "alphabeta:depth=2", "mcts:playouts=5"]
QUICK = ["--seed", 1, "--move-time", 60, "--workers", 1, "--no-report"]
LEAGUE = ["--pairing", "adaptive", "--variant", "achi", "--variant", "six-mens-morris", *QUICK]
AGAIN = ["--workers", 1, "--no-report"]
FIRST = "def choose_move(position): return position.legal_moves()[0]"


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("league"))
        run("run", *BOTS, *LEAGUE, "--rounds", 6, "--name", "calm")
    return folder / "results" / "calm"


@pytest.fixture
def league(played, workspace):
    """A copy of a finished league: six rounds of two pairings in two variants."""
    return Path(shutil.copytree(played, "results/t"))


def by_id(source):
    return [(game.id, game.white, game.black, game.seed, game.moves) for game in games_of(source)]


def register(**scripts):
    entries = (
        f'[bots.{name}]\npath = "{write(f"{name}.py", text)}"\n' for name, text in scripts.items()
    )
    Path("arena.toml").write_text("\n".join(entries))


def active(name="t"):
    return sorted(player.name for player in read_manifest(Path("results", name)).active)


def test_a_league_has_varied_openings_and_passes_verify(league):
    games = games_of("t")
    assert [game.id for game in games] == list(range(1, 49))
    assert {game.opening_turns for game in games} == {4}
    assert len({game.opening for game in games}) == 24
    assert "found no fault" in run("verify", "t").stdout
    assert json.loads((league / "tournament.json").read_text())["format"] == 2


def test_its_command_gives_the_same_games_with_more_workers(league):
    words = repeat_command(read_manifest(league), league)
    run(*words[1:], "--name", "two", "--workers", 2, "--no-report")
    assert by_id("two") == by_id("t")


def test_after_a_kill_in_a_round_it_resumes_to_the_same_games(league):
    calm = by_id("t")
    log, rounds = league / "games.pgn", league / "rounds.jsonl"
    whole = rounds.read_bytes()
    log.write_bytes(log.read_bytes().partition(b'[GameId "20"]')[0])
    rounds.write_bytes(b"".join(whole.splitlines(True)[:4])[:-9].replace(b"\n", b"\r\n"))
    assert "19 of the 48 games planned" in run("verify", "t").stderr
    assert "29 games to play" in run("resume", "t", *AGAIN).stderr
    assert by_id("t") == calm
    assert rounds.read_bytes().replace(b"\r", b"") == whole


def test_rounds_that_lack_only_their_last_newline_are_all_kept(league):
    whole = (rounds := league / "rounds.jsonl").read_bytes()
    rounds.write_bytes(whole[:-1])
    run("resume", "t", "--rounds", 8, *AGAIN)
    assert rounds.read_bytes().startswith(whole) and rounds.read_bytes().count(b"\n") == 8
    assert "checked 64 games" in run("verify", "t").stdout


def test_verify_holds_the_games_against_the_stored_rounds(league):
    lines = (league / "rounds.jsonl").read_text().splitlines(True)
    first = json.loads(lines[0])
    first["pairings"].reverse()
    (league / "rounds.jsonl").write_text("".join([json.dumps(first) + "\n", *lines[1:]]))
    assert "but rounds.jsonl plans" in run("verify", "t", status=1).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "holds game 48, but"), ('{"stage": 0, "pairings": [["x", "y"]]}\n', "damaged at line 1")],
)
def test_lost_or_damaged_rounds_are_named_and_nothing_changes(league, workspace, text, cause):
    (league / "rounds.jsonl").write_text(text)
    before = files_in(workspace)
    assert cause in run("resume", "t", "--rounds", 9, status=1).stderr
    assert files_in(workspace) == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("resume t --rounds 5", "cannot fall below the 6"),
        ("resume t --games 4", "give --rounds or --budget"),
        ("run random greedy --rounds 3", "goes with --pairing adaptive"),
        ("run random greedy --pairing adaptive --rounds 0", "--rounds must be"),
        ("run random greedy --pairing adaptive --gauntlet mcts", "no gauntlet"),
    ],
)
def test_settings_of_the_other_pairing_are_refused(league, words, cause):
    assert cause in run(*words.split(), status=2).stderr


def test_more_rounds_make_a_night_and_a_dropped_bot_plays_none_of_them(league):
    estimate = run(
        "resume", "t", "--rounds", 8, "--drop", "random", "--dry-run", "--format", "json"
    )
    assert json.loads(estimate.stdout)[0]["games"] == 16
    run("resume", "t", "--rounds", 8, "--drop", "random", *AGAIN)
    frame = load_games(["t"]).frame
    assert Counter(frame["night"]) == {0: 48, 1: 16}
    assert "random" not in set(frame["white"][frame["night"] == 1])
    assert list(load_games(["t"], variant="achi").frame["night"]) == [0] * 24 + [1] * 8
    run("verify", "t")


def test_three_nights_of_a_class_in_which_some_submissions_do_not_start(workspace):
    register(ada=NAIVE, bob=NAIVE, cy="import no_such_module", dee=NAIVE, gone=NAIVE)
    Path("gone.py").unlink()
    words = ["--pairing", "adaptive", "--variant", "achi", "--rounds", 2, "--name", "t", *QUICK]
    said = run("run", "ada", "bob", "cy", "dee", "random", *words).stderr
    assert "cy is left out" in said and "no_such_module" in said
    assert active() == ["ada", "bob", "dee", "random"]

    register(ada=FIRST, bob="broken(", cy=NAIVE, dee=NAIVE, eve=NAIVE, gone=NAIVE)
    Path("gone.py").unlink()
    said = run("resume", "t", "--dry-run").stdout
    assert "ada, bob have changed" in said and "--sync" in said
    said = run("resume", "t", "--sync", "--drop", "dee", *AGAIN).stderr
    assert "New: cy, eve." in said and "old version retired: ada." in said
    assert "bob plays on as it was" in said and "gone is left out" in said
    manifest = read_manifest(Path("results/t"))
    assert active() == ["ada", "bob", "cy", "eve", "random"] and [*manifest.left_out] == ["gone"]
    frame = load_games(["t"]).frame
    new_ada = manifest.players[4].versioned_name
    assert {new_ada, "cy", "eve"} <= set(frame["white"][frame["night"] == 1])

    register(ada=NAIVE, bob=NAIVE, cy=NAIVE, dee=FIRST, eve=NAIVE)
    run("resume", "t", "--sync", *AGAIN)
    manifest = read_manifest(Path("results/t"))
    assert manifest.stages[-1].players == ("ada", "bob", "random", "cy", "eve")
    assert len(manifest.players) == 7  # ada's first version came back, and dee stayed out
    run("verify", "t")


def test_sync_gives_a_gauntlet_s_bot_its_place_and_plays_only_its_games(workspace):
    write("mine.py")
    words = ["random", "greedy", "--gauntlet", "mine.py", "--variant", "achi", "--games", 2]
    run("run", *words, "--name", "t", *QUICK)
    before = essence(games_of("t"))
    write("mine.py", FIRST)
    assert "4 games to play" in run("resume", "t", "--sync", *AGAIN).stderr
    assert len(games_of("t")) == 2 * len(before) == 8
    assert "No bot is new or has changed" in run("resume", "t", "--sync", "--dry-run").stdout
    assert "none would be left" in run("resume", "t", "--drop", "mine", status=2).stderr
