import subprocess
import sys

import pytest

from arena.players.process.bot_process import Stopwatch
from arena.system import Times, times, usable_cores
from running import logs, play, wait_for, write

SHORT = "mlynek:quiet_limit=4"
THINKER = """
    import time
    def choose_move(position, context):
        until = time.process_time() + float(context.options["seconds"])
        while time.process_time() < until:
            pass
        return position.legal_moves()[0]
"""
HOG = """
    import hashlib, os, threading
    def burn():
        while True:
            hashlib.sha256(bytes(1 << 20))
    started = False
    def choose_move(position):
        global started
        if not started:
            started = True
            for _ in range(6):
                if os.fork() == 0:
                    os.setsid()
                    if os.fork():
                        os._exit(0)
                    wait_then_burn()
            threading.Thread(target=wait_then_burn, daemon=True).start()
        return position.legal_moves()[0]
    def wait_then_burn():
        threading.Event().wait(0.02)
        burn()
"""


def test_four_fifths_of_the_time_is_safe_with_all_workers_busy(workspace):
    bot = write("thinker.py", THINKER)
    workers = min(4, usable_cores())
    games = play(
        f"{bot}:seconds=0.08",
        "random",
        variants=SHORT,
        games=2 * workers,
        workers=workers,
        move_time=0.1,
    )
    assert [game.comment for game in games] == [""] * 2 * workers


def test_an_opponent_gets_no_computing_done_off_its_turn(workspace):
    watcher = """
        import os, time, psutil
        def hogs():
            worker = psutil.Process(os.getppid()).parent()
            return [p for p in worker.children(recursive=True) if p.ppid() != worker.pid
                    and p.pid != os.getpid()]
        def choose_move(position):
            time.sleep(0.2)
            print("states", len(hogs()) > 5, {process.status() for process in hogs()} - {"zombie"})
            return position.legal_moves()[0]
    """
    games = play(write("watcher.py", watcher), write("hog.py", HOG), variants=SHORT)
    assert [game.comment for game in games] == ["", ""]
    assert {line for line in logs().splitlines() if "True" in line} == {"states True {'stopped'}"}


def test_four_fifths_of_the_time_is_safe_beside_a_hog(workspace):
    bots = write("thinker.py", THINKER) + ":seconds=0.32", write("hog.py", HOG)
    games = play(*bots, variants="mlynek:quiet_limit=1", move_time=0.4)
    assert all(game.comment[:5] != ("White" if game.white[0] == "t" else "Black") for game in games)
    assert max(len(game.moves) for game in games) > 4


@pytest.mark.parametrize("in_process", [False, True])
def test_a_game_clock_runs_out_and_an_increment_refills_it(workspace, in_process):
    bot = write("thinker.py", THINKER) + ":seconds=0.1"
    settings = {"variants": "mlynek:quiet_limit=6", "move_time": None, "in_process": in_process}
    for game in play(bot, "random", clock="0.25", **settings):
        assert game.termination == "timeout"
        assert len(game.moves) <= 5
    assert [game.comment for game in play(bot, "random", clock="1+1", **settings)] == ["", ""]


def test_the_context_tells_the_time(workspace):
    bot = """
        import time
        def choose_move(position, context):
            first = context.seconds_left
            time.sleep(0.01)
            assert 0 < context.seconds_left <= first - 0.01 < 5
            assert context.increment == 2 and context.clock >= 50
            return position.legal_moves()[0]
    """
    games = play(write("timely.py", bot), "random", variants=SHORT, move_time=5, clock="50+2")
    assert [game.comment for game in games] == ["", ""]
    assert all(max(game.white_time, game.black_time) >= 0.03 for game in games)


@pytest.mark.parametrize(
    ("now", "expected", "computing", "queueing", "charged"),
    [
        (1.0, 1.0, 0.0, 0.0, 1.0),  # it slept
        (1.0, 1.0, 0.6, 0.4, 0.6),  # others had the core
        (1.0, 1.0, 1.01, 0.7, 1.0),  # its own children had the core
        (60.0, 0.1, 0.1, 0.0, 0.105),  # the machine was suspended
        (1.0, 1.0, 0.0, 1.0, 0.25),  # a wait is not excused for ever
    ],
)
def test_a_bot_pays_for_its_own_time_alone(now, expected, computing, queueing, charged):
    watch = Stopwatch(0.0, Times(0.0, 0.0))
    assert watch.charge(now, expected, Times(computing, queueing)) == pytest.approx(charged)


def test_waiting_for_a_core_counts_in_whichever_thread_thinks():
    code = """if True:
        import hashlib, os, threading
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        def burn():
            while True:
                hashlib.sha256(bytes(1 << 20))
        for _ in range(3):
            threading.Thread(target=burn, daemon=True).start()
        print(flush=True)
        os.read(0, 1)
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as bot:
        bot.stdout.readline()
        first = times([bot.pid]).queueing
        wait_for(lambda: times([bot.pid]).queueing > first + 0.3, seconds=20)


def test_more_workers_than_cores_get_a_warning(arena):
    words = ["run", "random", "greedy", "--games", 2, "--no-report", "--workers"]
    assert "workers share" in arena(*words, usable_cores() + 1).stderr
