"""A bot's time. No test here needs an idle machine: load can only make one take longer."""

import os
import subprocess
import sys

import pytest

from arena import Position
from arena.players.process.bot_process import Stopwatch
from arena.players.seat import Forfeit
from arena.players.standalone import open_bot
from arena.system import Times, times, usable_cores
from fake_clock import STEP, FakeClock
from running import logs, play, wait_for, write

START = Position.start("achi")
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
                os.wait()
            threading.Thread(target=wait_then_burn, daemon=True).start()
        return position.legal_moves()[0]
    def wait_then_burn():
        threading.Event().wait(0.02)
        while True:
            hashlib.sha256(bytes(1 << 20))
"""


def own_time(game):
    return game.black_time if game.white == "random" else game.white_time


def own_notes(game):
    return game.notes[game.white == "random" :: 2]


@pytest.fixture
def think(workspace):
    """Has a bot with a limit of 0.1 s answer after so long on a fake clock. Returns its charge."""
    signal = workspace / "answer"
    bot = f"""
        import os, time
        def choose_move(position):
            while not os.path.exists({str(signal)!r}):
                time.sleep(0.005)
            return position.legal_moves()[0]
    """

    def turn(clock, seconds, opponent=None):
        with open_bot(write("waiter.py", bot), START.variant, move_time=0.1) as waiter:
            waiter.driver.begin(START, 0, 0)
            waiter.driver.seat._limits.awake.update([opponent] if opponent else [])
            clock.runs = lambda: clock.now < seconds or bool(signal.touch())
            return waiter.driver.ask(START, []).spent

    return turn


@pytest.mark.parametrize("rivals", [0, 1, 3])
def test_four_fifths_of_the_time_is_safe_though_others_share_the_core(monkeypatch, think, rivals):
    share = 1 / (1 + rivals)
    clock = FakeClock(monkeypatch, computing=share, queueing=1 - share)
    assert think(clock, 0.08 / share) == pytest.approx(0.08, abs=2 * STEP)


@pytest.mark.parametrize(("computing", "queueing"), [(1, 0), (0, 0), (0.5, 0.5)])
def test_six_fifths_of_the_time_is_too_much(monkeypatch, think, computing, queueing):
    with pytest.raises(Forfeit, match=r"did not reply within 0\.1 s"):
        think(FakeClock(monkeypatch, computing, queueing), 0.12 / (1 - queueing))


def test_a_tournament_does_not_charge_the_wait_for_a_core(workspace):
    core = min(os.sched_getaffinity(0))
    bot = f"""
        import os, time
        def choose_move(position, context):
            began, waited = time.perf_counter(), waiting()
            while not context.moves and waiting() < waited + 0.5:
                os.sched_setaffinity(0, [{core}])
            context.note(wall=time.perf_counter() - began)
            return position.legal_moves()[0]
        def waiting():
            with open("/proc/self/schedstat") as file:
                return int(file.read().split()[1]) / 1e9
    """
    code = f"import os; os.sched_setaffinity(0, [{core}])\nwhile os.getppid() == {os.getpid()}: ..."
    with subprocess.Popen([sys.executable, "-c", code]) as rival:
        try:
            games = play(write("crowded.py", bot), "random", variants=SHORT, record_turns=True)
        finally:
            rival.kill()
    [first] = [game.notes[0] for game in games if game.black == "random"]
    assert first["time"] < first["wall"] - 0.2


def test_an_opponent_is_stopped_as_soon_as_a_bot_thinks(monkeypatch, think):
    clock, stops = FakeClock(monkeypatch), []

    class Opponent:
        def freeze(self):
            stops.append(clock.now)

    think(clock, 0.08, Opponent())
    assert stops[0] <= 2 * STEP


def test_an_opponent_gets_no_computing_done_off_its_turn(workspace):
    watcher = """
        import os, time, psutil
        def hogs():
            worker = psutil.Process(os.getppid()).parent()
            return [p for p in worker.children(recursive=True) if p.ppid() != worker.pid
                    and p.pid != os.getpid()]
        def states():
            return {psutil.Process(thread.id).status() for p in hogs() for thread in p.threads()}
        def choose_move(position):
            while states() - {"stopped"}:
                time.sleep(0.01)
            time.sleep(0.05)
            print("hogs", len(hogs()), states())
            return position.legal_moves()[0]
    """
    games = play(write("watcher.py", watcher), write("hog.py", HOG), variants=SHORT)
    assert [game.comment for game in games] == ["", ""]
    seen = {line for line in logs().splitlines() if line.startswith("hogs")}
    assert seen == {"hogs 7 {'stopped'}"}


@pytest.mark.parametrize("in_process", [False, True])
def test_a_game_clock_runs_out(workspace, in_process):
    bot = write("thinker.py", THINKER) + ":seconds=0.2"
    games = play(bot, "random", clock="0.25", move_time=None, in_process=in_process)
    assert [game.termination for game in games] == ["timeout"] * 2
    for game in games:
        assert own_time(game) == pytest.approx(0.25) and len(game.moves) <= 3


@pytest.mark.parametrize("in_process", [False, True])
def test_the_context_tells_a_clock_that_each_turn_drains_and_refills(workspace, in_process):
    bot = """
        import time
        def choose_move(position, context):
            first = context.seconds_left
            time.sleep(0.01)
            assert 0 < context.seconds_left <= first - 0.01 < 50
            assert context.increment == 2
            context.note(left=context.clock)
            return position.legal_moves()[0]
    """
    settings = {"move_time": 50, "clock": "90+2", "in_process": in_process, "record_turns": True}
    games = play(write("timely.py", bot), "random", variants=SHORT, **settings)
    assert [game.comment for game in games] == ["", ""]
    for game in games:
        turns = own_notes(game)
        spent = [turn["time"] for turn in turns]
        assert len(turns) >= 3 and min(spent) > 0
        assert own_time(game) == pytest.approx(sum(spent), abs=0.001)
        expected = [90 + 2 * count - sum(spent[:count]) for count in range(len(turns))]
        assert [turn["left"] for turn in turns] == pytest.approx(expected, abs=0.001)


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
        wait_for(lambda: times([bot.pid]).queueing > first + 0.3)


def test_more_workers_than_cores_get_a_warning(arena):
    words = ["run", "random", "greedy", "--games", 2, "--no-report", "--workers"]
    assert "workers share" in arena(*words, usable_cores() + 1).stderr
