"""`arena bot debug` plays a logged game again for one bot."""

import json
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from arena import __file__ as arena_file
from arena.cli.commands.debug import plain_verdict
from arena.players.debug.case import find_case
from arena.players.script.diagnosis import frames_before_ours, last_place, own_part
from arena.records.loading.game_set import debug_command
from arena.records.loading.sources import load_games
from arena.records.tournament import find_tournament
from editor import editor
from in_process import run
from running import games_of, logs, play, write
from samples import DATA
from terminal import on_terminal

FAULTS = ["raises", "illegal", "segfaults", "stops", "hoards", "later", "none"]
SHORT = "morris:quiet_limit=2"


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("debug")
    with chdir(folder):
        shutil.copy(DATA / "bots" / "faulty.py", ".")
        bots = [f"faulty.py:fault={fault}" for fault in FAULTS]
        play(*bots, gauntlet="random", name="t", variants=SHORT, opening_turns=2, memory=100)
        play("faulty.py:fault=hangs", "random", name="slow", variants=SHORT, move_time=0.5)
    return folder


@pytest.fixture
def game_of(played, workspace):
    """Finds a fault's game as White, or as Black, in a workspace of the test's own."""
    shutil.copytree(played, workspace, dirs_exist_ok=True)

    def find(fault, color="white"):
        return next(game for game in games_of("t") if getattr(game, color).endswith(f"={fault}"))

    return find


@pytest.fixture
def debug(capfd):
    """All that the command and the script's own process print."""

    def call(*words, status):
        said = run("bot", "debug", *words, status=status).output
        return said + "".join(capfd.readouterr())

    return call


def test_a_crash_comes_again_from_the_same_state_by_the_summarys_command(game_of, debug):
    game = game_of("raises", "black")
    Path("faulty.py").unlink()
    games = load_games(["t"])
    command = debug_command(games, games.frame.index[games.frame["id"] == game.id][0])
    said = debug(*shlex.split(command)[3:], status=1)
    assert f"asked 1\nTurn 4: {game.moves[3]}  turns=1\nasked 2\nTurn 6: {game.moves[5]}  " in said
    assert f"Position: {game.positions()[-1]}\n" in said
    assert 'in fail\n    position.play("z9")' in said and "mill_engine/" not in said
    assert "The fault came again at turn 8: IllegalMoveError" in said
    assert "depart" not in said


@pytest.mark.parametrize(
    ("fault", "shown"),
    [
        ("illegal", "The fault came again at turn 7: z9 is not a point"),
        ("segfaults", "in choose_move\nThe fault came again at turn 7: its process "),
        ("hoards", "The fault came again at turn 7: it used more than 100 MB"),
    ],
)
def test_every_kind_of_fault_comes_again(game_of, debug, fault, shown):
    assert shown in debug("t", game_of(fault).id, status=1)


def test_a_tournament_tells_where_a_script_died_in_the_scripts_own_terms(game_of):
    assert "; it was in fail (faulty.py, line " in game_of("segfaults").comment
    assert " in choose_move\n" in logs() and "C stack" not in logs() and "Binary file" not in logs()


@pytest.mark.parametrize(
    "c_frames",
    [
        '  Binary file "/bin/python", at +0x1a42 [0x55c6]\n  <truncated rest of calls>\n',
        "  <cannot get C stack on this system>\n",
    ],
)
def test_the_interpreters_own_stack_is_left_out(c_frames):
    heading = "Current thread 0x7f66 [python] (most recent call first):\n"
    frame, after = '  File "/bot/a.py", line 2 in f', "\nExtension modules: fast (total: 1)\n"
    c_stack = f"\nCurrent thread's C stack trace (most recent call first):\n{c_frames}"
    text = f"{heading}{frame}\n{c_stack}{after}"
    assert own_part(text, "/bot") == f'{heading}  File "a.py", line 2 in f\n{after}'
    assert last_place(text, "/bot") == "; it was in f (a.py, line 2)"
    assert frames_before_ours(text, Path("/bot")) == [frame]


def test_with_nobody_there_a_hang_ends_and_shows_its_line(game_of, debug):
    said = debug("slow", 1, status=1)
    line = Path("faulty.py").read_text().partition("sleep(600)")[0].count("\n") + 1
    assert f'File "faulty.py", line {line} in fail' in said
    assert "The fault came again at turn 5: it did not answer in its time" in said


def test_a_fault_that_needs_an_earlier_game_is_said_not_to_come(game_of, debug):
    said = debug("t", game_of("later", "black").id, status=0)
    assert "The fault did not come again.\nIts files are the same, so" in said


def test_the_current_file_is_told_where_it_departs_and_follows_the_log(game_of, debug):
    game = game_of("raises")
    other = next(move for move in game.positions()[4].legal_moves() if str(move) != game.moves[4])
    text = Path("faulty.py").read_text().replace('position.play("z9")', "print(position)")
    turn = "        if self.turns == 3:"
    write("faulty.py", text.replace(turn, f"        if self.turns == 2: return '{other}'\n{turn}"))
    said = debug("t", game.id, "--current", status=0)
    assert f"Turn 5: {other}, but the log has {game.moves[4]}" in said
    assert f"asked 3\n{game.positions()[-1]}\n" in said
    assert said.endswith(
        "at turn 5; the logged moves were played.\nThe fault did not come again.\n"
    )
    write("faulty.py", text.replace("games += 1", "games += '1'"))
    said = debug("t", game.id, "--current", status=1)
    assert "A fault that the log does not have came as it got ready: TypeError" in said


def test_away_from_a_terminal_a_turn_is_shown_and_is_the_last(game_of, debug):
    game = game_of("none")
    said = debug("t", game.id, "--turn=5", status=0)
    assert f"Position: {game.positions()[4]}\n\nasked 2\nTurn 5: " in said
    assert said.endswith("It played 2 turns without a fault, as in the log.\n")


def test_on_a_terminal_it_stops_before_the_turn_and_then_at_the_exception(game_of):
    with on_terminal("bot", "debug", "t", game_of("raises").id, "--turn=5") as terminal:
        terminal.press("", "-> self.turns += 1")
        terminal.press("p 'so far', self.turns, context.seconds_left > 15\n", "('so far', 1, True)")
        terminal.press("c\n", '-> position.play("z9")')
        terminal.press("p 'at last', self.turns\n", "('at last', 3)")
        assert terminal.finish("q\n") == 1


def test_on_a_terminal_a_hang_waits_for_ctrl_c(game_of):
    with on_terminal("bot", "debug", "slow", 1) as terminal:
        terminal.press("", "Turn 5 has had its 0.5 s, and is in fail")
        terminal.press("\x03", "-> time.sleep(600)")
        assert terminal.finish("q\n") == 130


def test_breakpoint_follows_pythonbreakpoint(game_of, debug, monkeypatch):
    game = game_of("stops")
    assert "`arena bot debug`" in game.comment
    monkeypatch.setenv("PYTHONBREAKPOINT", "traceback.print_stack")
    said = debug("t", game.id, status=0)
    assert "in fail\n    breakpoint()" in said and "The fault did not come again" in said


def test_a_breakpoint_with_nobody_there_is_the_same_fault_on_any_python(game_of, arena):
    for color in ("white", "black"):
        assert ": BdbQuit (faulty.py, line " in game_of("stops", color).comment
    said = arena("bot", "debug", "t", game_of("stops").id, status=1).stdout
    assert said.endswith("The debugger was quit.\n")


def test_under_a_debugger_a_breakpoint_in_the_authors_own_file_is_hit(game_of):
    line = Path("faulty.py").read_text().partition('position.play("z9")')[0].count("\n") + 1
    typed = f"break {Path('faulty.py').resolve()}:{line}\nc\np 'hit', self.turns\nc\nq\nq\n"
    words = [sys.executable, "-m", "pdb", "-m", "arena", "bot", "debug", "t"]
    words.append(str(game_of("raises").id))
    done = subprocess.run(words, input=typed, capture_output=True, text=True)
    assert "('hit', 3)" in done.stdout and "Uncaught exception" in done.stdout


def test_an_editor_that_skips_installed_code_stops_at_the_bots_first_line(game_of, tmp_path):
    installed = tmp_path / "site-packages"
    shutil.copytree(Path(arena_file).parent, installed / "arena")
    words = ["bot", "debug", "t", str(game_of("illegal").id), "--turn=5"]
    line = Path("faulty.py").read_text().partition("self.turns += 1")[0].count("\n") + 1
    launch = {"module": "arena", "args": words, "justMyCode": True}
    with editor(**launch, env={"PYTHONPATH": str(installed), "PYTHONHASHSEED": "0"}) as session:
        thread = session.event("stopped")["threadId"]
        [frame] = session.ask("stackTrace", threadId=thread)["stackFrames"]  # ours are hidden
        assert Path(frame["source"]["path"]) == Path("faulty.py").resolve()
        assert (frame["name"], frame["line"]) == ("choose_move", line)
        assert (
            session.ask("evaluate", expression="self.turns", frameId=frame["id"])["result"] == "1"
        )
        session.ask("continue", threadId=thread)
        session.event("terminated")
        assert "The fault came again at turn 7: z9" in session.printed()


def test_pdb_by_name_stops_at_the_first_line_of_a_decorated_bot(workspace, arena):
    script = """
        from contextlib import contextmanager

        @contextmanager(lambda: (yield))()
        def choose_move(position):
            moves = position.legal_moves()
            return moves[0]
    """
    game = play(write("wrapped.py", script), "random")[0]
    named = {"PYTHONBREAKPOINT": "pdb.set_trace"}
    said = arena("bot", "debug", game.id, "--turn=2", stdin="c\n", env=named).stdout
    assert "wrapped.py(5)choose_move()\n-> moves = position.legal_moves()" in said


def test_a_bot_that_does_not_repeat_itself_is_shown_the_line(workspace, debug):
    script = """
        import numpy

        RNG = numpy.random.default_rng()


        def choose_move(position):
            moves = position.legal_moves()
            return moves[RNG.integers(len(moves))]
    """
    # It has no seed, but its nine placements agree by chance less than once in 10**10 runs.
    game = play(write("own_rng.py", script), "random", variants="morris")[0]
    cause = "\n  own_rng.py, line 3: numpy.random.default_rng() makes a generator with no seed"
    assert cause in debug(game.id, status=0)


def test_the_causes_come_before_a_fault_too(workspace, debug):
    script = """
        asked = []

        def choose_move(position):
            asked.append(position)
            if position.in_hand(position.turn) == 1:
                raise ValueError
            return position.legal_moves()[len(asked)]
    """
    second = play(write("late.py", script), "random")[1]
    said = debug(second.id, status=1)
    assert "\n  late.py, line 1: asked keeps what earlier games left in it" in said
    assert said.endswith("of self.\nThe fault came again at turn 6: ValueError\n")


def test_what_cannot_be_debugged_is_refused_with_the_cause(game_of, debug):
    number = game_of("raises").id
    assert "its turns were: 3, 5, 7" in debug("t", number, "--turn=4", status=2)
    assert "random is no script" in debug("t", number, "--bot=random", status=2)
    assert "does not name one bot" in debug("t", number, "--bot=other", status=2)
    assert "has no game 99" in debug("t", 99, status=2)
    assert "name the game too" in debug("t", status=2)
    shutil.copy("results/t/games.pgn", "loose.pgn")
    assert "holds games but no bots" in debug("loose.pgn", 1, status=2)
    Path("faulty.py").unlink()
    assert "--current cannot find faulty" in debug("t", number, "--current", status=2)


def test_a_sandboxed_bot_needs_the_flag(game_of, debug):
    path = Path("results/t/tournament.json")
    manifest = json.loads(path.read_text())
    manifest["settings"]["sandbox"] = True
    path.write_text(json.dumps(manifest))
    number = game_of("illegal").id
    refusal = debug("t", number, status=2)
    assert "add --no-sandbox" in refusal and "asked" not in refusal
    assert "asked 3" in debug("t", number, "--no-sandbox", status=1)


def test_the_sandbox_is_named_as_a_cause_of_a_fault_that_does_not_come_again(game_of):
    game = game_of("illegal")
    case = find_case(find_tournament("t", Path()), game, None, None)
    for sandbox in (False, True):
        played = replace(case, settings=replace(case.settings, sandbox=sandbox))
        said = plain_verdict(played, case.player, SimpleNamespace(departures=[]), last=999)
        assert "did not come again" in said
        assert ("the sandbox that it played in" in said) == sandbox


def test_a_program_is_shown_line_by_line(workspace, debug):
    program = """
        import sys
        for line in sys.stdin:
            word, *rest = line.split()
            if word == "newgame":
                print("ready", flush=True)
            elif word == "go":
                print("hm", file=sys.stderr, flush=True)
                print("move", rest[0], "a1", flush=True)
    """
    command = shlex.join([sys.executable, write("a.py", program)])
    run("bot", "add", "--name", "a", "--command", command)
    play("a", "random", name="t")
    said = debug(1, status=1)
    assert "> newgame\n< ready\n> position .../.../... w 3 3 0\n" in said
    assert "| hm\n< move 1 a1\nTurn 1: a1\n" in said
    assert "The fault came again at turn 3: " in said
