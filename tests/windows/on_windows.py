"""Tests that run in a Windows Python, on the installed wheel. `make test-windows` names them."""

import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

import mill_engine.rules
from arena import system
from arena.players.process import channel
from in_process import run
from mill_common.files import write_atomically
from running import essence, games_of, logged, play, wait_for, write

# Plays as a naive bot does, but in its tenth game it starts a detached grandchild, tells all
# their ids, and hangs in C if the file `gate` is there.
GATED = """
    import os, random, re, subprocess, sys
    DETACH = (
        "import subprocess, sys; "
        "print(subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'], "
        "stdout=subprocess.DEVNULL, creationflags=subprocess.DETACHED_PROCESS).pid)"
    )
    games = 0
    class Bot:
        def __init__(self):
            global games
            games += 1
        def choose_move(self, position, context):
            gate = context.options["gate"]
            if games == 10 and os.path.exists(gate):
                orphan = int(subprocess.check_output([sys.executable, "-c", DETACH]))
                with open(gate + "-pids", "w") as told:
                    print(os.getpid(), orphan, file=told)
                re.match("(a+)+$", "a" * 80 + "b")
            return random.choice(position.legal_moves())
"""
FLAGS = ["--variant", "mlynek", "--games", 30, "--seed", 1, "--move-time", 500, "--workers", 1]
PROGRAM = """
    import sys
    for line in sys.stdin:
        word, *rest = line.split()
        if word == "newgame":
            print("ready", flush=True)
        elif word == "legal":
            legal = rest
        elif word == "go":
            print("thinking... ", end="")
            print("move", rest[0], legal[0], flush=True)
"""


@contextmanager
def at_the_gate(*more):
    """Gives a run that has halted, and the processes that must end with it."""
    write("gated.py", GATED)
    run("bot", "add", "gated.py", "--option", f"gate={Path('gate').absolute()}")
    Path("gate").touch()
    told = Path("gate-pids")
    words = ["run", "gated", "random", "--name", "t", "--no-report", *FLAGS, *more]
    # Not the virtual environment's python.exe, whose own Job Object would do our work.
    with subprocess.Popen(
        [sys._base_executable, "-P", "-m", "arena", *map(str, words)],
        env=os.environ | {"__PYVENV_LAUNCHER__": sys.executable},
    ) as runner:
        try:
            wait_for(lambda: told.exists() and told.read_text() and logged("t"), seconds=200)
            yield runner, [psutil.Process(int(pid)) for pid in told.read_text().split()]
        finally:
            runner.kill()


def all_gone(processes):
    wait_for(lambda: not any(process.is_running() for process in processes))


def test_it_is_the_compiled_wheel_that_is_tested():
    for module in (mill_engine.rules, channel):
        assert module.__file__.endswith(".pyd") and "site-packages" in module.__file__


@pytest.mark.parametrize("mode", [(), ("--in-process",)])
def test_a_killed_run_leaves_no_process_and_resumes_to_the_same_games(
    arena, workspace, monkeypatch, mode
):
    temporary = workspace.parent / "tmp"
    temporary.mkdir()
    monkeypatch.setenv("TEMP", str(temporary))
    with at_the_gate(*mode) as (_, theirs):
        assert "already running" in run("resume", "t", status=1).output
        assert "gated" in run("games", "t").output
    all_gone(theirs)
    assert 0 < logged("t") < 30
    Path("gate").unlink()
    with Path("results/t/games.pgn").open("ab") as log:
        log.write(b'[Event "torn')
    assert "torn-1.txt" in arena("resume", "t", "--no-report").stderr
    assert list(temporary.iterdir()) == []
    assert essence(games_of("t")) == essence(play("gated", "random", name="calm", games=30))
    assert b"\r" not in Path("results/t/games.pgn").read_bytes()


def test_a_run_survives_its_worker_whose_bots_do_not(workspace):
    with at_the_gate() as (runner, theirs):
        Path("gate").unlink()
        theirs[0].parent().kill()
        all_gone(theirs)
        assert runner.wait(200) == 0
    assert essence(games_of("t")) == essence(play("gated", "random", name="calm", games=30))


def test_paths_may_have_drive_letters_backslashes_and_spaces(workspace):
    script = workspace / write("my bots/żuk.py")
    talker = workspace / write("my bots/talk.py", PROGRAM)
    write("my bots/talk.bat", f'@"{sys.executable}" talk.py\n')
    run("bot", "add", "--name", "talk", "--command", f'{sys.executable} "{talker}"')
    run("bot", "add", "my bots", "--name", "batch", "--command", r".\talk")
    games = play(f"{script}:mood=good", "talk", "batch", name="t")
    assert {game.white for game in games} == {"żuk:mood=good", "talk", "batch"}
    assert {game.comment for game in games} == {""}
    for source in (workspace / "results" / "t", "results/t", r"results\t\games.pgn"):
        assert len(json.loads(run("games", source, "--format", "json").stdout)) == 6


def test_a_bot_on_another_drive_plays(workspace):
    elsewhere = Path(__file__).parents[1] / "data" / "bots" / "honest" / "relative"
    assert elsewhere.drive != workspace.drive
    run("bot", "add", elsewhere)
    assert {game.comment for game in play("relative", "random")} == {""}


@pytest.mark.parametrize("name", ["con", "NUL.x", "what?", "a|b", "end."])
def test_a_name_that_windows_forbids_is_refused(workspace, name):
    assert "Windows" in run("run", "random", "greedy", "--name", name, status=2).output
    assert not Path("results").exists()


def test_a_bot_may_be_named_like_a_device_and_reads_utf_8(workspace):
    write(
        "talker/bot.py",
        """
        def choose_move(position):
            print(open("word.txt").read())
            return position.legal_moves()[0]
        """,
    )
    Path("talker/word.txt").write_bytes("żółć".encode())
    run("bot", "add", "talker", "--name", "aux")
    play("aux", "random")
    assert "żółć".encode() in next(Path("results").glob("*/logs/*")).read_bytes()


def test_a_pipe_gets_utf_8_and_plain_newlines(workspace):
    play(write("żuk.py"), "random", name="t")
    command = [sys.executable, "-P", "-m", "arena", "games", "--format", "csv"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    assert "żuk".encode() in printed and b"\r" not in printed


def test_a_listing_ends_quietly_when_its_reader_leaves(workspace):
    play("greedy", "random", name="t", games=200)
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-P", "-m", "arena", "games", "--format", "pgn"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")


def test_an_open_file_is_waited_for_and_never_lost(workspace):
    path = Path(write("table.csv", "old"))
    with path.open() as reader:
        with pytest.raises(PermissionError, match="open in another program"):
            write_atomically(path, b"new")
        assert os.listdir() == ["table.csv"] and reader.read() == "old"  # noqa: PTH208
        threading.Timer(0.2, reader.close).start()
        write_atomically(path, b"new")
    assert path.read_text() == "new"


def test_the_clock_is_fine_and_the_same_in_a_bot(workspace):
    bot = """
        def choose_move(position, context):
            seen = {context.seconds_left for _ in range(2000)}
            assert len(seen) > 100 and 10 < min(seen) < max(seen) <= 20, seen
            return position.legal_moves()[0]
    """
    assert {game.comment for game in play(write("timed.py", bot), "random")} == {""}


def test_commands_are_shown_as_powershell_reads_them():
    words = ["arena", r"C:\bots\a.py", "my bot", "a:x=1,y=2", "$x", "it's $5", "@t"]
    assert system.join_command(words) == (
        r"""arena C:\bots\a.py "my bot" "a:x=1,y=2" '$x' 'it''s $5' "@t" """.strip()
    )


def test_the_sandbox_is_refused_without_a_word_of_apt(workspace):
    said = run("run", write("naive.py"), "random", "--sandbox", status=1).output
    assert "needs Linux" in said and "apt" not in said


def test_the_engine_runs_uncompiled_too(workspace):
    for package in (mill_engine, sys.modules["arena"]):
        source = Path(package.__file__).parent
        shutil.copytree(source, Path("plain", source.name), ignore=shutil.ignore_patterns("*.pyd"))
    words = ["run", write("naive.py"), "greedy", "--variant", "mlynek", "--games", "2"]
    done = subprocess.run(
        [sys.executable, "-P", "-m", "arena", *words, "--seed", "1", "--name", "t", "--no-report"],
        env=os.environ | {"PYTHONPATH": "plain"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "not compiled" in done.stderr
    assert essence(games_of("t")) == essence(play("naive.py", "greedy", name="compiled"))
