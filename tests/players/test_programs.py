import shlex
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from arena.players.bundle import Bundle
from arena.players.process.bot_process import BotLimits, BotProcess
from arena.players.process.captured_output import Output
from arena.players.process.working_copy import WorkingCopy
from in_process import run
from running import essence, logs, play, write
from samples import ROOT

PYTHON = shlex.quote(sys.executable)
PROGRAM = """
    import sys, time
    for line in sys.stdin:
        print("heard", line.strip(), file=sys.stderr)
        word, *rest = line.split()
        if word == "option":
            habit = rest[0].partition("=")[2]
        elif word == "newgame":
            print("ready or not\\nready")
        elif word == "legal":
            legal = rest
        elif word == "go":
            print("move ordering done\\nmove 0 z9\\n" + "#" * 200_000 * (rest[0] == "6"))
            if habit == "exits":
                sys.exit(7)
            if habit != "silent":
                print("move", rest[0], "z9" if habit == "illegal" else legal[0], end="\\r\\n")
        sys.stdout.flush()
"""


@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=pytest.mark.needs("bwrap"))])
@pytest.mark.needs("node")
def test_the_starters_in_c_and_javascript_play_alike_from_their_snapshots(workspace, sandbox):
    for language in ("js", "c"):
        run("bot", "new", language, "--language", language)
    shutil.copy("js/bot.js", "taker.js")
    subprocess.run(["cc", "-Wall", "-Werror", "-o", "taker", "c/bot.c"], check=True)
    run("bot", "add", "--name", "taker", "--command", "./taker")
    settings = {"variants": ["mlynek", "morris"], "sandbox": sandbox}
    in_c = play("taker", "random", name="c", **settings)
    assert {game.comment for game in in_c} == {""}
    run("bot", "add", "--name", "taker", "--command", "node taker.js", "--replace")
    assert essence(play("taker", "random", name="js", **settings)) == essence(in_c)
    Path("taker").unlink()
    assert essence(play("taker@c", "random", name="again", **settings)) == essence(in_c)


def test_a_request_that_is_larger_than_its_pipe_is_no_fault_of_the_program(workspace):
    command = ["sh", "-c", "head -c 300000 | wc -c"]
    (workspace / "packed").write_bytes(Bundle({}).pack())
    copy = WorkingCopy(workspace / "packed")
    copy.prepare()
    with closing(BotProcess(copy, command, BotLimits(100, 30), Output())) as process:
        process.await_start()
        process.start_clock(60, 1)
        process.tell("x" * 300_000)
        assert process.read_line() == b"300000"


def test_a_program_is_told_all_that_it_needs_and_its_chatter_is_no_move(workspace):
    write("talk.py", PROGRAM)
    run("bot", "add", "--name", "talk", "--command", f"{PYTHON} talk.py", "--option", "habit=no")
    games = play("talk", "random", variants="mlynek:quiet_limit=1", move_time=None, clock="9+1")
    assert [game.comment for game in games] == ["", ""]
    heard = [line[6:] for line in logs().splitlines() if line.startswith("heard ")]
    assert heard[heard.index("protocol 1") :][:4] == [
        *("protocol 1", "option habit=no", "variant mlynek:quiet_limit=1"),
        "points a3 b3 c3 a2 b2 c2 a1 b1 c1",
    ]
    assert f"last {games[0].moves[0]}" in heard
    assert {"color black", "time 9000", "clock 9000 1000", "go 2"} <= set(heard)


@pytest.mark.parametrize(
    ("habit", "termination"),
    [("exits", "crash"), ("silent", "timeout"), ("illegal", "illegal-move")],
)
def test_a_program_forfeits_as_a_script_does(workspace, habit, termination):
    write("talk.py", PROGRAM)
    run("bot", "add", "--name", "talk", "--command", f"{PYTHON} talk.py")
    games = play(f"talk:habit={habit}", "random", move_time=0.5)
    assert [(game.termination, game.result) for game in games] == [
        (termination, "1-0"),
        (termination, "0-1"),
    ]


def test_a_command_never_meets_a_shell(workspace):
    write("talk.py", PROGRAM)
    command = f"{PYTHON} talk.py ; touch {workspace}/a $(touch {workspace}/b) > {workspace}/c"
    run("bot", "add", "--name", "talk", "--command", command)
    assert sorted(path.name for path in workspace.iterdir()) == ["arena.toml", "talk.py"]
    done = run("bot", "add", "--name", "gone", "--command", "no-such-program", status=2)
    assert 'cannot find the program "no-such-program"' in done.stderr


def test_the_openspiel_example_beats_random(workspace):
    bot = f"{ROOT}/examples/openspiel_mcts.py:simulations=40"
    games = play(bot, "random", variants="morris")
    assert [(game.result, game.comment) for game in games] == [("1-0", ""), ("0-1", "")]
