"""A bot loses only by its own fault, and only the game in which it made it."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from time import sleep
from types import SimpleNamespace

import psutil
import pytest

from arena import ArenaError, Position
from arena.players.process.bot_process import BotLimits
from arena.players.seat import GameStart
from arena.players.seats.builtin import BuiltinSeat
from arena.players.standalone import open_bot
from arena.players.turn import TurnRequest
from fake_clock import FakeClock
from in_process import run
from running import games_of, logs, play, started, wait_for, write
from samples import DATA

HONEST = DATA / "bots" / "honest"
PYTHON = shlex.quote(sys.executable)
SHORT = "mlynek:quiet_limit=2"


def comments(*bots, **settings):
    return [game.comment for game in play(*bots, "random", **{"variants": SHORT} | settings)]


def test_the_last_games_bot_is_freed_though_a_cycle_holds_it(workspace):
    bot = write("cached.py", (HONEST / "cached.py").read_text() + "\nprint('loaded')\n")
    assert comments(bot, memory=200, games=4) == [""] * 4
    assert logs().count("loaded") == 1 and logs().startswith("== game 1\n")


def test_memory_left_by_earlier_games_costs_a_restart_and_no_game(workspace):
    bot = """
        kept = []
        print("loaded")
        def choose_move(position, context):
            if len(context.moves) < 2:
                kept.append(b"x" * (30 << 20))
            return position.legal_moves()[0]
    """
    assert comments(write("leaky.py", bot), memory=100, games=4) == [""] * 4
    assert logs().count("loaded") == 2


def torn(mark, slip):
    """A bot that slips once, with its file open, and makes the mark just before."""
    bot = f"""
        import json, os, time
        class Bot:
            def __init__(self):
                self.seen = json.load(open("q.json")) if os.path.exists("q.json") else []
            def choose_move(self, position):
                with open("q.json", "w") as file:
                    if not os.path.exists({str(mark)!r}):
                        open({str(mark)!r}, "w").close()
                        {slip}
                    json.dump(self.seen, file)
                return position.legal_moves()[0]
    """
    return write("torn.py", bot)


def test_a_file_left_half_written_by_a_crash_spoils_no_later_game(workspace):
    lost = comments(torn(workspace / "mark", "1 / 0"), games=4)
    assert "ZeroDivisionError" in lost[0] and lost[1:] == [""] * 3


def test_a_file_left_half_written_by_a_timeout_spoils_no_later_game(workspace, monkeypatch):
    mark, start, clock = workspace / "mark", Position.start("achi"), FakeClock(monkeypatch)
    with open_bot(torn(mark, "time.sleep(60)"), start.variant, move_time=0.1) as bot:
        clock.runs = mark.exists
        with pytest.raises(ArenaError, match="did not reply within"):
            bot.choose(start)
        clock.runs = lambda: False
        assert [bot.choose(start) for _ in range(2)] == [start.legal_moves()[0]] * 2


@pytest.mark.parametrize("in_process", [False, True])
def test_scripts_that_fork_unpickle_or_import_relatively_just_work(workspace, in_process):
    shutil.copytree(HONEST, ".", dirs_exist_ok=True)
    subprocess.run([sys.executable, "bot.py"], cwd="pickled", check=True)
    shutil.copytree("relative", "other")
    write("other/helper.py", "def pick(p): print('the other'); return p.legal_moves()[-1]")
    falls_through = """
        import os
        def choose_move(position):
            if child := os.fork():
                os.waitpid(child, 0)
            return position.legal_moves()[0] if child else "z9"
    """
    bots = "forks.py", "pickled", "relative", "other", write("twin.py", falls_through)
    assert set(comments(*bots, in_process=in_process)) == {""}
    assert "the other" in Path(next(Path("results").glob("*/logs/other.log"))).read_text()
    assert not list(Path("results").glob("*/logs/relative.log"))


@pytest.mark.parametrize(
    ("name", "top"), [("my-bot.py", ""), ("random.py", ""), ("v1.2.py", "from . import helper")]
)
def test_a_spawned_pool_finds_a_script_of_any_name(workspace, name, top):
    bot = f"""
        import multiprocessing, pickle
        {top}
        class Table: ...
        assert pickle.loads(b"c__main__\\nTable\\n.") is Table
        def first(texts):
            return texts[0]
        pools = []
        def choose_move(position):
            pools[:] = pools or [multiprocessing.get_context("spawn").Pool(1)]
            return pools[0].apply(first, [list(map(str, position.legal_moves()))])
    """
    write("helper.py", "")
    assert comments(write(name, bot)) == ["", ""]


def test_an_answer_may_follow_text_that_lacks_its_newline(workspace):
    shutil.copy(HONEST / "dots.py", ".")
    talker = """
        import sys, time
        for line in sys.stdin:
            word, *rest = line.split()
            if word == "newgame":
                print("loading... ready", flush=True)
            elif word == "legal":
                legal = rest
            elif word == "go":
                print("weighing move", rest[0], "c9", flush=True)
                time.sleep(0.01)
                print("move", rest[0], legal[0], flush=True)
    """
    write("talker.py", talker)
    for name in ("dots", "talker"):
        run("bot", "add", "--name", name, "--command", f"{PYTHON} {name}.py")
    assert set(comments("dots", "talker")) == {""}


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize("place", ["tempfile.gettempdir()", "os.environ['SHARED']"])
def test_a_bot_that_fills_the_disk_makes_no_other_forfeit(workspace, tmp_path, place):
    filler = f"""
        import contextlib, os, tempfile
        def choose_move(position):
            with contextlib.suppress(OSError), open({place} + "/junk", "ab") as file:
                file.write(bytes(20 << 20))
            return position.legal_moves()[0]
    """
    honest = """
        import os, tempfile
        def choose_move(position):
            with tempfile.TemporaryFile(dir=os.environ['TMPDIR']) as file:
                file.write(bytes(50_000))
            return position.legal_moves()[0]
    """
    small = tmp_path / "small"
    small.mkdir()
    words = ["bwrap", "--dev-bind", "/", "/", "--size", str(8 << 20), "--tmpfs", small]
    words += [sys.executable, "-Pm", "arena", "run", write("filler.py", filler)]
    words += [write("honest.py", honest), "--games=2", "--variant=achi", "--workers=1"]
    settings = os.environ | {"TMPDIR": str(small), "SHARED": str(small)}
    words += ["--name=t", "--move-time=20", "--no-report"]
    done = subprocess.run(words, env=settings, capture_output=True, text=True)
    if "SHARED" in place:
        assert done.returncode == 1 and "is full, so bots fail" in done.stderr
        assert games_of("t") == []
    else:
        assert [(game.white, game.comment) for game in games_of("t")] == [
            ("filler", "White forfeits at turn 1: it filled the disk of the temporary folder"),
            ("honest", "Black forfeits at turn 2: it filled the disk of the temporary folder"),
        ]


def test_stopping_the_whole_run_is_charged_to_no_script_in_the_worker(workspace):
    bot = f"""
        import os
        def choose_move(position):
            if not os.path.exists({str(workspace / "pid")!r}):
                with open({str(workspace / "pid")!r}, "w") as file:
                    file.write(str(os.getpid()))
                os.kill(os.getpid(), {signal.SIGSTOP.value})
            return position.legal_moves()[0]
    """
    words = ["run", write("paused.py", bot), "random", "--in-process", "--move-time=2"]
    with started(
        *words, "--games=2", "--variant=achi", "--workers=1", "--name=t", "--no-report"
    ) as process:
        worker = psutil.Process(
            int(wait_for(lambda: Path("pid").exists() and Path("pid").read_text()))
        )
        wait_for(lambda: worker.status() == "stopped")
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(2.5)
        worker.resume()
        assert process.wait() == 0
    assert [game.comment for game in games_of("t")] == ["", ""]


def test_a_built_in_bot_pays_for_no_wait():
    seat, start = BuiltinSeat("random", {}, BotLimits(100, 1)), Position.start("achi")
    seat.begin(GameStart(start, 0, 0))
    for instant in (False, True):
        seat._policy = SimpleNamespace(instant=instant, move=lambda *_: sleep(0.1) or "a1")
        assert seat.play(TurnRequest(start, [], 1, 10)).spent < 0.05


def test_a_program_gets_the_end_of_its_input_and_then_a_moment(workspace):
    tail = f"open({str(workspace / 'diary')!r}, 'a').write('bye ')\nimport time; time.sleep(600)"
    write("dots.py", (HONEST / "dots.py").read_text() + tail)
    run("bot", "add", "--name", "dots", "--command", f"{PYTHON} dots.py")
    assert Path("diary").read_text() == "bye "


def test_a_file_that_a_script_names_and_lacks_gets_a_warning(workspace):
    bot = """
        import os
        BOOK, WEIGHTS = "book.txt", os.path.join("nets", "small.bin")
        def choose_move(position):
            return position.legal_moves()[len(["docs", "missing.txt", "", ".", "my bot.py"]) * 0]
    """
    for name in ("book.txt", "nets/small.bin", "docs/plan.txt"):
        write(f"sub/{name}", "x")
    said = run("bot", "add", write("sub/my bot.py", bot), "--name", "mine").stderr
    assert "mine names book.txt, nets, but" in " ".join(said.split())
    assert "mine names" in run("bot", "check", "mine", "--variant=achi", "--move-time=20").stderr
    assert run(*shlex.split(said.partition("with: arena ")[2])).stderr == ""


def test_bot_check_times_a_built_in_bot_and_takes_a_clock(workspace):
    said = run(
        "bot", "check", "alphabeta:nodes=20000", "--variant=morris", "--games=2", "--clock=60+1"
    )
    slowest, _, rest = said.stdout.partition("Slowest move: ")[2].partition(" ms")
    assert float(slowest) > 0.1 and rest.startswith(", on a clock of 60+1 s")
