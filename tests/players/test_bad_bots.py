import re
import sys
from pathlib import Path
from textwrap import dedent, indent

import pytest

from arena import ArenaError
from mill_engine.endings import FORFEITS
from running import NAIVE, ROGUE, essence, files_in, games_of, logs, play, write

ON_WINDOWS = sys.platform == "win32"
BRIEF = 1.5 if ON_WINDOWS else 0.3  # there a bot pays for its waits for a core
WITHIN = f"within {BRIEF} s"
FAULTS = {
    "raises": ("crash", r"ZeroDivisionError: division by zero \(rogue.py, line \d+\)"),
    "exits": ("crash", "SystemExit"),
    "exits_hard": ("crash", "exit status 0"),
    "interrupts": ("crash", "KeyboardInterrupt"),
    "recurses": ("crash", "RecursionError"),
    "segfaults": ("crash", "SIGSEGV.*; it was in segfaults"),
    "kills_itself": ("crash", "SIGKILL"),
    "forks_and_exits": ("crash", "exit status 3"),
    "reads_input": ("crash", "EOFError"),
    "eats_memory": ("crash", "more than 150 MB"),
    "eats_memory_briefly": ("crash", "more than 150 MB"),
    "eats_memory_in_children": ("crash", "more than 150 MB"),
    "stops_itself": ("timeout", WITHIN),
    "loops": ("timeout", rf"{WITHIN}; it was in loops \(rogue.py, line \d+\)"),
    "loops_in_c": ("timeout", f"{WITHIN}; it was in loops_in_c"),
    "loops_deaf": ("timeout", WITHIN),
    "loops_printing": ("timeout", WITHIN),
    "returns_none": ("illegal-move", "returned None"),
    "returns_list": ("illegal-move", "type list"),
    "returns_illegal": ("illegal-move", "is occupied"),
    "returns_garbage": ("illegal-move", "is no move"),
    "returns_huge": ("illegal-move", "is no move"),
    "patches_arena": ("illegal-move", "z9 is not a point"),
}
if ON_WINDOWS:
    FAULTS["segfaults"] = ("crash", r"an access violation \(0xC0000005\); it was in segfaults")
    FAULTS["kills_itself"] = ("crash", "exit status 9")
HABITS = ["prints", "silences_itself", "changes_folder", "starts_threads", "starts_children"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_costs_its_own_game_and_no_other(workspace, fault):
    termination, reason = FAULTS[fault]
    move_time = BRIEF if termination == "timeout" else 20
    games = play(f"{ROGUE}:does={fault}", "random", games=4, move_time=move_time, memory=150)
    assert len(games) == 4
    for game in games:
        if game.white == "random":
            assert game.termination not in FORFEITS
        else:
            assert (game.termination, game.result, len(game.moves)) == (termination, "0-1", 2)
            assert re.search(f"White forfeits at turn 3: .*{reason}", game.comment)
            assert len(game.comment) < 500
            assert f"== game {game.id}: {game.comment}\n-- turn 3\nlast words" in logs()


@pytest.mark.parametrize(("fault", "place"), [("loops", "in loops"), ("segfaults", "in segfaults")])
def test_the_log_shows_where_a_bot_hung_or_died(workspace, fault, place):
    play(f"{ROGUE}:does={fault}", "random", move_time=2 * BRIEF)
    assert place in logs()
    assert "Aborted" not in logs() and "turns.py" not in logs()


@pytest.mark.parametrize("habit", HABITS)
def test_a_noisy_or_busy_bot_just_works(workspace, habit):
    games = play(f"{ROGUE}:does={habit}", "random", games=4)
    assert [game.comment for game in games] == [""] * 4
    assert "\x1b" not in logs()
    assert 0 < len(logs()) < 200_000


def test_a_log_is_capped_but_still_takes_forfeits(workspace):
    bot = """
        games = 0
        class Bot:
            def __init__(self):
                global games
                games += 1
                print("x" * 100_000)
            def choose_move(self, position):
                assert games != 150, "the late fault"
                return position.legal_moves()[0]
    """
    play(write("talker.py", bot), "random", games=150)
    assert 1 << 20 < len(logs()) < 1.1 * (1 << 20)
    assert "AssertionError: the late fault" in logs()


def test_a_bots_message_stays_text(arena):
    done = arena("run", f"{ROGUE}:does=raises_escapes", "random", "--games", 2, "--no-report")
    assert "forfeited 3 games (crash: 3)" in done.stdout
    assert "\\x1b[31m[bold]" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr + logs()
    replay = re.search("Replay it: arena (.*)", done.stdout)[1]
    assert "ValueError" in arena(*replay.split()).stdout
    arena("verify")


def test_a_bot_cannot_change_its_snapshot(arena):
    play(f"{ROGUE}:does=rewrites_itself", "random", name="t")
    [snapshot] = Path("results/t/bots").glob("*/rogue.py")
    assert snapshot.read_bytes() == ROGUE.read_bytes()


def test_a_bot_may_be_named_like_a_module_and_lie_among_such(arena):
    write("random.py")
    write("json.py", "raise SystemExit('a rival was imported')")
    write("tempfile.py", "raise SystemExit('a rival was imported')")
    arena("run", "random.py", "random", "--games", 2, "--name", "t", "--no-report")
    assert {(game.white, game.comment) for game in games_of("t")} == {
        ("random.py", ""),
        ("random", ""),
    }


def test_start_up_is_off_the_clock(workspace):
    bot = f"""
        import time
        time.sleep({2 * BRIEF})
        import numpy

        class Bot:
            def __init__(self):
                time.sleep({2 * BRIEF})
            def choose_move(self, position):
                return position.legal_moves()[0]
    """
    games = play(write("slow.py", bot), "random", move_time=BRIEF)
    assert [game.comment for game in games] == ["", ""]


def test_every_bot_that_cannot_start_is_named_before_anything_is_written(workspace):
    limit = 8 if ON_WINDOWS else 2
    bots = {
        write("typo.py", "x = 1\ndef choose_move(:\n"): r"SyntaxError: .* \(typo.py, line 2\)",
        write("empty.py", "x = 1"): "defines no function choose_move",
        write("hangs.py", "while True: pass"): f"get ready within {limit} s.*hangs.py, line 1",
        write("needy.py", "import no_such_module"): "No module named 'no_such_module'",
        write("armless.py", "def choose_move(): pass"): "needs a parameter",
        write(
            "stiff.py", "class Bot:\n def __init__(s, x): ...\n def choose_move(s, p): ..."
        ): "'x'",
    }
    write("sound.py")
    before = files_in(workspace)
    with pytest.raises(ArenaError) as raised:
        play(*bots, "sound.py", start_time=limit)
    for path, reason in bots.items():
        assert re.search(f"{Path(path).stem} cannot start: .*{reason}", str(raised.value))
    assert "sound" not in str(raised.value)
    assert files_in(workspace) == before


@pytest.mark.skipif(ON_WINDOWS, reason="a killed process cannot be told from one that exits")
def test_a_bot_killed_from_outside_plays_that_game_again(workspace):
    once = f"""
        import os, pathlib, random
        def choose_move(position, context):
            mark = pathlib.Path({str(workspace / "mark")!r})
            if len(context.moves) > 4 and not mark.exists():
                mark.touch()
                os.kill(os.getpid(), 9)
            return random.choice(position.legal_moves())
    """
    disturbed = play(write("a/bot/bot.py", once), "random", name="a")
    assert (workspace / "mark").exists()
    assert essence(disturbed) == essence(play(write("b/bot/bot.py", NAIVE), "random", name="b"))


@pytest.mark.skipif(ON_WINDOWS, reason="nothing forks there")
def test_the_death_of_the_fork_server_costs_no_game(workspace):
    killer = """
        import os, psutil
        above = psutil.Process().parent().parent()
        if "arena.players.process.guardian" in above.cmdline():
            above.kill()
    """
    bots = write("a/killer.py", indent(dedent(killer), "    ") + NAIVE), write("a/other.py")
    disturbed = play(*bots, name="a")
    assert essence(disturbed) == essence(play(write("b/killer.py"), write("b/other.py"), name="b"))


@pytest.mark.parametrize("failing", ["the server", "the guardian"])
def test_a_failure_to_make_a_process_is_ours_and_is_not_scored(arena, workspace, failing):
    full = f"""
        import os, sys
        begun = os.path.exists({str(workspace / "results")!r})
        if begun and "arena.players.process.guardian" in sys.orig_argv:
            def fork(real=getattr(os, "fork", None), server=os.getpid()):
                if real and {failing == "the guardian"} and os.getpid() == server:
                    return real()
                raise BlockingIOError(11, "no more processes")
            if sys.platform == "win32":
                import msvcrt
                msvcrt.open_osfhandle = lambda *_: fork()
            else:
                os.fork = fork
    """
    write("site/sitecustomize.py", full)
    words = ["run", write("sound.py"), "random", "--name", "t"]
    said = arena(*words, status=1, env={"PYTHONPATH": "site"}).stderr
    assert "cannot make a process for a bot" in said and "no more processes" in said
    assert games_of("t") == []
