import json
import os
import resource
import signal
from pathlib import Path

import psutil
import pytest

from arena.players.names import REVISIONS
from arena.records.manifest import read_manifest
from arena.tournament.request import Execution, TournamentOptions
from arena.tournament.session import start
from in_process import run
from mill_common.errors import ArenaError
from running import essence, files_in, games_of, logged, marked, play, started, wait_for, write

# Plays as a naive bot does, but waits in its twentieth game while the file `gate` is there.
GATED = """
    import os, random, subprocess, time
    games = 0
    class Bot:
        def __init__(self):
            global games
            games += 1
        def choose_move(self, position, context):
            gate = context.options["gate"]
            if games == 20 and os.path.exists(gate):
                subprocess.run("trap '' TERM HUP; (setsid sleep 600 &)", shell=True)
                open(gate + "-reached", "w")
                while os.path.exists(gate):
                    time.sleep(0.01)
            return random.choice(position.legal_moves())
"""
FLAGS = ["--variant", "mlynek", "--games", 60, "--seed", 1, "--move-time", 200, "--no-report"]


@pytest.fixture
def gated(arena, workspace):
    """The words of a run that halts at the gate, and the games of an undisturbed one."""
    write("gated.py", GATED)
    arena("bot", "add", "gated.py", "--option", f"gate={workspace}/gate")
    calm = essence(play("gated", "random", name="calm", games=60))
    Path("gate").touch()
    return ["run", "gated", "random", "--name", "t", *FLAGS], calm


def at_the_gate():
    wait_for(lambda: Path("gate-reached").exists() and logged("t"))


def workers_of(runner):
    children = psutil.Process(runner.pid).children()
    return [worker for guardian in children for worker in guardian.children()]


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_a_stopped_run_leaves_no_process_and_resumes_to_the_same_games(
    arena, gated, number, status
):
    words, calm = gated
    with started(*words, "--workers", 2) as runner:
        at_the_gate()
        wait_for(lambda: any("sleep 600" in " ".join(found) for found in marked()))
        os.killpg(runner.pid, number)
        said = runner.communicate(timeout=60)[1]
        assert runner.returncode == status
    assert "Traceback" not in said
    assert number == signal.SIGKILL or "arena resume t" in said
    wait_for(lambda: not marked())
    assert list(Path("../tmp").iterdir()) == []
    assert 0 < logged("t") < 60
    Path("gate").unlink()
    Path("gated.py").unlink()
    arena("resume", "t", "--no-report")
    assert essence(games_of("t")) == calm


@pytest.mark.parametrize(
    "mode", ["--in-process", pytest.param("--sandbox", marks=pytest.mark.needs("bwrap"))]
)
def test_no_grandchild_outlives_a_killed_runner_in_any_mode(workspace, mode):
    bot = """
        import subprocess, time
        def choose_move(position):
            subprocess.run("(setsid sleep 612.5 &)", shell=True)
            time.sleep(600)
    """
    with started("run", write("parent.py", bot), "random", mode, "--workers", 1, *FLAGS) as runner:

        def family():
            return psutil.Process(runner.pid).children(recursive=True)

        wait_for(
            lambda: any(
                p.info["cmdline"] == ["sleep", "612.5"] and p in family()
                for p in psutil.process_iter(["cmdline"])
            )
        )
        everyone = family()
    wait_for(lambda: not [p for p in everyone if p.is_running() and p.status() != "zombie"])


def test_a_run_survives_its_workers_and_serves_readers_but_no_second_writer(arena, gated):
    words, calm = gated
    with started(*words, "--workers", 1) as runner:
        at_the_gate()
        assert "already running" in arena("resume", "t", status=1).stderr
        assert "gated" in arena("ratings", "t").stdout
        assert "gated" in arena("replay", "t", 1).stdout
        arena("report", "t")
        write("gated.py", "broken(")
        [worker] = workers_of(runner)
        worker.kill()
        Path("gate").unlink()
        assert runner.wait(timeout=90) == 0
    wait_for(lambda: not marked())
    assert essence(games_of("t")) == calm


def test_a_full_disk_stops_the_run_cleanly(arena):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    with started("run", "greedy", "random", "--name", "t", *FLAGS, preexec_fn=small_disk) as runner:
        said = runner.communicate(timeout=60)[1]
        assert runner.returncode == 1
    assert f"it holds {len(games_of('t'))} games, and `arena resume t`" in said
    assert "Stopped with" not in said
    assert "set aside in results/t/torn-1.txt" in arena("resume", "t", "--no-report").stderr
    assert essence(games_of("t")) == essence(play("greedy", "random", games=60, name="calm"))


def test_a_league_grows_by_only_its_new_games(workspace):
    play(write("ada.py"), "random", "greedy", name="league", games=4)
    log = Path("results/league/games.pgn")
    first = log.read_bytes()
    assert "0 games to play" in run("resume", "--no-report").stderr
    done = run("resume", "league", "--add", write("bob.py"), "--games", 6, "--no-report")
    assert "24 games to play" in done.stderr
    assert log.read_bytes().startswith(first)
    whole = play("bob.py", "ada.py", "random", "greedy", name="whole", games=6)
    assert essence(games_of("league")) == essence(whole)

    write("ada.py", "def choose_move(position): return position.legal_moves()[0]")
    done = run("resume", "league", "--drop", "ada", "--add", "ada.py", "--no-report")
    assert "18 games to play" in done.stderr
    rows = json.loads(run("ratings", "league", "whole", "--format", "json").stdout)
    assert sorted(row["games"] for row in rows if row["bot"].startswith("ada@")) == [18, 36]
    run("verify", "league")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--games 2", "cannot fall below 4"),
        ("--games 5", "even number"),
        ("--drop gredy", 'did you mean "greedy"'),
        ("--drop greedy", "at least two bots"),
        ("--add nobody", 'no bot named "nobody"'),
    ],
)
def test_a_wrong_change_leaves_the_tournament_alone(workspace, words, cause):
    play("random", "greedy", name="t", games=4)
    before = files_in(workspace)
    assert cause in run("resume", "t", *words.split(), status=2).stderr
    assert files_in(workspace) == before


def test_a_changed_snapshot_or_a_newer_format_is_refused(workspace):
    play(write("ada.py"), "random", name="t")
    [snapshot] = Path("results/t/bots").glob("*/ada.py")
    snapshot.write_text(snapshot.read_text() + "# improved")
    assert "no longer holds the files" in run("resume", "t", "--games", 4, status=1).stderr
    manifest = Path("results/t/tournament.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 4}))
    assert '"t" has format 4' in run("resume", "t", status=1).stderr


def test_the_recorded_command_repeats_a_league_with_two_versions_of_a_bot(workspace):
    play("random", gauntlet=write("mine.py"), name="league")
    write("mine.py", "def choose_move(position): return position.legal_moves()[0]")
    run("resume", "league", "--add", "mine.py", "--no-report")
    run(*read_manifest(Path("results/league")).command[1:], "--name", "again", "--no-report")
    first, again = (sorted((g.seed, g.moves) for g in games_of(x)) for x in ("league", "again"))
    assert first == again and len(first) == 4


def test_a_built_in_bot_of_another_revision_enters_as_a_new_player(workspace, monkeypatch):
    play("random", "greedy", "random:copy=2", name="t")
    run("match", "random", "greedy", "--games", 2, "--name", "m", "--workers", 1, "--no-report")
    monkeypatch.setitem(REVISIONS, "greedy", 2)
    said = run("resume", "t", "--workers", 1, "--no-report").stderr
    assert "another revision of the built-in bot greedy" in said and "4 games to play" in said
    manifest = read_manifest(Path("results/t"))
    old, new = (player for player in manifest.players if player.name == "greedy")
    assert old.version != new.version and new in manifest.active and old not in manifest.active
    assert "revision" not in run("resume", "t", "--dry-run").stderr
    assert "the match cannot go on" in run("resume", "m", "--games", 4, status=1).stderr


def test_a_run_whose_log_is_replaced_stops_with_the_cause_and_resumes(workspace):
    options = TournamentOptions(bots=["random", "greedy"], variants="achi", games=60, name="t")
    log = Path("results/t/games.pgn")

    def save_as_an_editor(_done, _status):
        Path("copy").write_bytes(log.read_bytes())
        Path("copy").replace(log)

    with (
        pytest.raises(ArenaError, match=r"was replaced during the run.*it holds 1 game,"),
        start(options, Execution(workers=1), print) as session,
    ):
        session.play(save_as_an_editor)
    assert "59 games to play" in run("resume", "t", "--workers", 1, "--no-report").stderr
    assert len(games_of("t")) == 60


def test_a_checkout_with_crlf_resumes_and_loses_a_dead_run_s_drafts(workspace):
    play(write("ada.py"), "random", name="t")
    for path in filter(Path.is_file, Path("results/t").rglob("*")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    write("results/t/.tournament.json.999999999.tmp", "{")
    write("results/.other.999999999.tmp/games.pgn", "")
    said = run("resume", "t", "--games", 4, "--workers", 1, "--no-report").stderr
    assert "changed" not in said and not list(Path("results").rglob("*.tmp"))
    assert "checked 4 games" in run("verify", "t").stdout
