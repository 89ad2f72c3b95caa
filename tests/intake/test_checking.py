"""What `bot check` and `bot add` read in a bot's code, and `bot check` with many bots."""

import json
import shlex
from pathlib import Path

import pytest

from arena.players.bundle import Bundle
from arena.players.inspection import find_pitfalls, uses_of
from downloads import BOT
from in_process import run
from running import games_of, write

BESIDE = {"helper.py": b"", "data/new.txt": b"", "train.py": b"import torch_9, mill_engine"}
BRIEF = "--variant", "achi", "--games", 2, "--workers", 1


def bundle(code):
    return Bundle({"bot.py": code.encode(), **BESIDE})


@pytest.mark.parametrize(
    ("code", "uses"),
    [
        ("from arena import Position, Move", ()),
        ("import arena\ndef search(): return arena.Position  # arena.search", ()),
        ("from arena import search as s, playouts", ("search", "playouts")),
        ("import arena as a\ndef f(p): return a.exact_value(p)", ("exact values",)),
        ("from arena import *\nplayouts(1)", ("playouts",)),
        ("from arena import *\ndef search(): search()", ()),
        ("from mill_engine.solving.api import oracle_for", ("exact values",)),
        ("from mill_bots import alphabeta", ("the engine",)),
        ("__import__('mill_engine.rules')", ("the engine",)),
        ("def f():\n    import train", ("the engine",)),
    ],
)
def test_what_a_bot_borrows_is_found(code, uses):
    assert uses_of(bundle(code), "bot.py") == uses


@pytest.mark.parametrize(
    ("code", "warning"),
    [
        ("open('log.txt', 'a')", "it writes log.txt, but in the sandbox"),
        ("Path('q.json').write_text('')", "it writes q.json"),
        ("np.save('q.npy', q)", "it writes q.npy"),
        ("logging.basicConfig(filename='x.log')", "it writes x.log"),
        ("from urllib.request import urlopen", "the sandbox has no network"),
        ("open('/home/ala/w.txt')", "outside its folder"),
        ("open(r'C:\\Users\\ala\\w.txt')", "outside its folder"),
        ("open('../w.txt')", "outside its folder"),
        ("Path.home()", "the home folder"),
        ("os.environ['API_KEY']", "the environment variable API_KEY"),
        ("def f():\n    import sklearn_9", "it imports sklearn_9, which is neither installed"),
        ("def f():\n    import Helper", "the file is helper.py, so import helper"),
        ("open(r'data\\new.txt')", 'only on Windows: write "data/new.txt"'),
        ("NAME = 'data\\new.txt'", 'only on Windows: write "data/new.txt"'),
        ("open('Data/New.txt')", "letter case matters: the file is data/new.txt"),
    ],
)
def test_a_pitfall_is_named_with_its_place(code, warning):
    (found,) = find_pitfalls(bundle(code), "bot.py")
    assert found.startswith(f"bot.py, line {len(code.splitlines())}: ") and warning in found


@pytest.mark.parametrize(
    "code",
    [
        "import helper, numpy, os.path, arena\nfrom . import helper",
        "open('data/new.txt'); open('./data/new.txt', 'rb'); path.open('r')",
        "open('/tmp/log', 'w'); os.environ.get('DEBUG'); os.environ['HOME']",
        "print('a\\\\b\\n'); re.compile(r'\\d+'); engine.load('fast'); self.save('best')",
        "try:\n    import numba_9\nexcept ImportError:\n    pass",
        "if __name__ == '__main__':\n    import train\n    open('w.txt', 'w')",
    ],
)
def test_sound_code_gets_no_warning(code):
    assert find_pitfalls(bundle(code), "bot.py") == []


def test_many_bots_are_checked_at_once(workspace):
    write("writer.py", "open(''.join(['q', '.txt']), 'w').write('1')\n" + BOT)
    write("late.py", "def choose_move(position):\n    import Helper")
    write("helper.py", "")
    write("broken.py", "def (")
    bots = "writer.py", "late.py", "broken.py", "nobody", "greedy"
    done = run("bot", "check", *bots, *BRIEF, "--format", "json", status=1)
    rows = {row["bot"]: row for row in json.loads(done.stdout)}
    assert {name: (row["games"], row["forfeits"]) for name, row in rows.items()} == {
        "writer": (2, 0),
        "late": (2, 2),
        "broken": (0, 0),
        "nobody": (0, 0),
        "greedy": (2, 0),
    }
    assert rows["writer"]["warnings"].startswith("it writes q.txt, but in the sandbox")
    assert "letter case matters" in rows["late"]["problem"]
    assert "SyntaxError" in rows["broken"]["problem"]
    assert "3 of 5 bots did not start or forfeited" in done.stderr
    assert not Path("results").exists()


def test_a_check_says_how_to_store_the_game_that_was_forfeited(workspace):
    write("my bot.py", "def choose_move(position): return position.legal_moves()[4]")
    shown = run("bot", "check", "my bot.py", *BRIEF, "--clock", "60+1", status=1).stdout
    assert "on a clock of 60+1 s" in shown
    command = shlex.split(shown.partition("`arena bot debug`: arena ")[2])
    run(*command, "--name", "again", "--no-report", "--workers", 1)
    assert f"Moves: {' '.join(games_of('again')[0].moves)}\n" in shown


def test_a_built_in_bot_has_a_slowest_move_too(workspace):
    shown = run("bot", "check", "alphabeta:depth=4", "greedy", *BRIEF).stdout
    row = next(line.split() for line in shown.splitlines() if line.startswith("alphabeta"))
    assert float(row[6]) > 0
    assert shown.endswith("All 2 bots played without a fault.\n")


def test_bot_new_leaves_no_file_on_a_full_disk_and_none_that_windows_forbids(
    workspace, monkeypatch
):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    assert "Windows does not allow" in run("bot", "new", "aux", status=2).stderr
    monkeypatch.setattr("os.fsync", full)
    assert "No space left" in run("bot", "new", "mine", status=1).stderr
    assert not list(workspace.iterdir())
