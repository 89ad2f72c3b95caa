import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from arena import ArenaError
from arena.players.lookup import resolve
from arena.players.registry import Registration, read_registry, register
from running import NAIVE, essence, files_in, logs, play, write

STYLES = {
    "naive": NAIVE,
    "text": """
        def choose_move(position, context):
            return f" {context.rng.choice(position.legal_moves())}\\n".upper()
    """,
    "late_numpy": """
        def choose_move(position, depth=3):
            import numpy
            assert depth == 3
            moves = position.legal_moves()
            return moves[numpy.argmax(numpy.random.randn(len(moves)))]
    """,
    "hashing": """
        import random
        SALT = str(random.random())
        def choose_move(position, *, context):
            return min(position.legal_moves(), key=lambda move: hash(SALT + str(move)))
    """,
    "wrapped": """
        import argparse
        argparse.ArgumentParser().parse_args()
        class Bot:
            def __init__(self, at):
                self.at = at
            def choose_move(self, position):
                return position.legal_moves()[self.at]
        def choose_move(position):
            return Bot(-1).choose_move(position)
    """,
    "stateful": """
        from arena import Position
        class Bot:
            turns = 0
            def choose_move(self, position, context):
                replayed = Position.start(position.variant)
                for move in context.moves:
                    replayed = replayed.play(move)
                assert (replayed, replayed.repetitions) == (position, position.repetitions)
                assert self.turns == len(context.moves) // 2 - 1  # the opening has two turns
                self.turns += 1
                return position.legal_moves()[self.turns % len(position.legal_moves())]
    """,
}


def test_every_style_of_script_plays_the_same_games_however_it_is_run(workspace):
    bots = [write(f"{name}.py", text) for name, text in STYLES.items()]
    settings = {"variants": ["mlynek", "morris"], "games": 4, "opening_turns": 2}
    plain = play(*bots, name="plain", **settings)
    assert {game.comment for game in plain} == {""}
    assert essence(play(*bots[::-1], name="two", workers=2, **settings)) == essence(plain)
    assert essence(play(*bots, name="inside", in_process=True, **settings)) == essence(plain)
    assert essence(play(*bots, name="other", seed=2, **settings)) != essence(plain)


@pytest.mark.parametrize("in_process", [False, True])
def test_each_bot_gets_its_own_helpers_data_and_options(workspace, in_process):
    for name in ("ada", "bob"):
        write(f"{name}/engine.py", f"NAME = {name!r}")
        write(f"{name}/bots.py", "from engine import NAME")
        write(f"{name}/data/name.txt", name)
        bot = """
            def choose_move(position, context):
                import bots
                assert bots.NAME == open("data/name.txt").read() == context.options["name"]
                print(bots.NAME, "was here")
                return position.legal_moves()[0]
        """
        write(f"{name}/bot.py", bot)
    games = play("ada:name=ada", "bob/:name=bob", in_process=in_process)
    assert [(game.white, game.comment) for game in games] == [
        ("ada:name=ada", ""),
        ("bob:name=bob", ""),
    ]
    assert "ada was here" in logs() and "bob was here" in logs()


def test_a_lone_script_brings_only_what_it_imports(workspace):
    write("mine.py", "import random, helper\nfrom tools.deep import x\nimport loose.part")
    write("helper.py", "import importlib\nimportlib.import_module('late')")
    for name in (
        "late.py",
        "tools/__init__.py",
        "tools/deep.py",
        "tools/table.bin",
        "loose/part.py",
    ):
        write(name, "x = 1")
    for name in ("random.py", "rival.py", "loose/other.py", "results/old/games.pgn", "notes.txt"):
        write(name, "secret")
    assert resolve("mine.py", workspace).player.files == (
        *("helper.py", "late.py", "loose/part.py", "mine.py"),
        *("tools/__init__.py", "tools/deep.py", "tools/table.bin"),
    )


def test_a_version_follows_the_bots_files_and_no_others(workspace):
    write("mine.py", "import helper")
    write("helper.py", "x = 1")
    first = resolve("mine.py", workspace).player.version
    write("rival.py")
    assert resolve("mine.py", workspace).player.version == first
    write("helper.py", "x = 2")
    assert resolve("mine.py", workspace).player.version != first


def test_a_folder_leaves_out_clutter_and_refuses_a_link_that_leads_out(workspace):
    for name in ("bot.py", "book.txt", ".git/HEAD", "__pycache__/x.pyc", "env/pyvenv.cfg"):
        write(f"entry/{name}")
    assert resolve("entry", workspace).player.files == ("book.txt", "bot.py")
    Path("entry/marks.txt").symlink_to(workspace / write("marks.txt"))
    with pytest.raises(ArenaError, match=r"marks\.txt is a link that leads out"):
        resolve("entry", workspace)


def test_a_snapshot_can_meet_the_script_that_it_became(workspace):
    play(write("mybot.py"), "alphabeta:nodes=50,depth=2", name="monday")
    with pytest.raises(ArenaError, match="entered twice"):
        play("mybot.py", "mybot@monday")
    old = resolve("mybot@monday", workspace).player
    write("mybot.py", "def choose_move(position): return 'a9'")
    games = play("mybot.py", "mybot@monday", name="tuesday")
    for game in games:
        winner = game.white if game.result == "1-0" else game.black
        assert (winner, game.termination) == ("mybot@monday", "illegal-move")
        assert {game.white, game.black} == {"mybot", "mybot@monday"}
    for spec in (f"mybot@{old.version[:7]}@tuesday", "mybot@monday@tuesday"):
        assert resolve(spec, workspace).player == replace(old, origin="tuesday")
    assert resolve("mybot@tuesday", workspace).bundle == resolve("mybot.py", workspace).bundle
    for spec in ("alphabeta@monday", "alphabeta:depth=2,nodes=50@monday"):
        assert resolve(spec, workspace).player.name == "alphabeta:depth=2,nodes=50"


@pytest.mark.parametrize("in_process", [False, True])
def test_a_snapshot_keeps_its_helpers_with_the_workspace_on_the_path(
    workspace, monkeypatch, in_process
):
    write("helper.py", "PICK = 0")
    bot = "from helper import PICK\ndef choose_move(p): return p.legal_moves()[PICK]"
    before = play(write("mine.py", bot), "random", name="monday")
    write("helper.py", "PICK = None")
    monkeypatch.setenv("PYTHONPATH", str(workspace))
    monkeypatch.syspath_prepend(workspace)
    assert essence(play("mine@monday", "random", in_process=in_process)) == essence(before)


def test_importing_arena_loads_nothing_heavy():
    code = "from arena import Position, Move, Color; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert "mill_engine.position" in loaded
    assert not {"pandas", "matplotlib", "numpy", "click"}.intersection(loaded)


def test_new_add_list_check_remove(arena):
    arena("bot", "new", "mybot")
    assert "exists already" in arena("bot", "new", "mybot", status=2).stderr
    write("book.txt", "d2")
    assert "book.txt, mybot.py" in arena("bot", "add", "mybot.py", "--include", "book.txt").stdout
    assert "is taken by mybot.py" in arena("bot", "add", "mybot.py", status=2).stderr
    rows = json.loads(arena("bot", "list", "--format", "json").stdout)
    assert [row["name"] for row in rows][:2] == ["mybot", "random"]
    assert "12 games without a fault" in arena("bot", "check", "mybot").stdout
    write("mybot.py", "def choose_move(position):\n    print('thinking')\n    return [][0]\n")
    shown = arena("bot", "check", "mybot", status=1).stdout
    assert all(text in shown for text in ('File "mybot.py", line 3', "thinking", "Slowest move"))
    assert "script.py" not in shown
    write("mybot.py", "def choose_move(position):\n    while True: pass\n")
    brief = ["--variant", "achi", "--games", 2, "--move-time", 0.1]
    shown = arena("bot", "check", "mybot", *brief, status=1).stdout
    assert "did not reply" in shown and "script.py" not in shown and "mill-arena-" not in shown
    arena("bot", "remove", "mybot")
    assert "no registered bot" in arena("bot", "remove", "mybot", status=2).stderr
    assert Path("mybot.py").exists()


def test_a_broken_submission_does_not_stop_the_rest(arena):
    for name in ("Ola Łuk", "=1+1", "jan@school", "<b>[red]", "a\\b ", "cp1250 \udcb3"):
        write(f"submissions/{name}/bot.py")
    write("submissions/nested/nested/bot.py")
    write("submissions/reader/bot.py", "open('book.txt')")
    write("submissions/broken/bot.py", "def (")
    write("submissions/greedy/bot.py")
    write("submissions/lost/main.py")
    done = arena("bot", "add", *sorted(Path("submissions").iterdir()), status=1)
    for text in ("line 1", "reserved", "no bot.py", "it has nested/bot.py", "UTF-8", "--include"):
        assert text in done.stderr
    assert "added 5 bots" in done.stderr
    done = arena("run", "--games", 2, "--variant", "achi", "--format", "json", "--no-report")
    assert {row["bot"] for row in json.loads(done.stdout)} == {
        *("Ola Łuk", "=1+1", "jan_school", "<b>[red]", "a_b"),
        *("random", "greedy", "mcts", "alphabeta"),
    }


def test_the_registry_keeps_comments_and_reads_what_people_type(arena):
    write("one.py")
    write("sub/two.py")
    typed = "# our class\r\n[Bots.two]\r\nPath = “sub\\\\two.py”\r\n"
    Path("arena.toml").write_bytes(typed.encode("utf-16"))
    arena("bot", "add", "one.py")
    assert "# our class" in Path("arena.toml").read_text()
    assert [resolve(name, Path()).player.entry for name in ("one", "two")] == ["one.py", "two.py"]


def test_editing_a_registry_of_dotted_keys_loses_no_bot(workspace):
    write("arena.toml", '# ours\nbots.a.path = "a.py"\nbots.b.path = "b.py"\n')
    register(workspace, Registration(name="c", path="c.py", options={"x": "1"}), replace=False)
    register(workspace, Registration(name="a", path="new.py", options={"x": "1"}), replace=True)
    paths = {name: bot.path for name, bot in read_registry(workspace).items()}
    assert paths == {"a": "new.py", "b": "b.py", "c": "c.py"}
    assert "# ours" in Path("arena.toml").read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[bots.a\npath = "a.py"', "line 1"),
        ("bots = 3", '"bots" must be a table'),
        ('[bots.a]\npth = "a.py"', 'did you mean "path"'),
        ("[bots.a]\npath = 3", "must be text"),
        ('[bots.random]\npath = "a.py"', "reserved"),
        ("format = 2", "upgrade mill-arena"),
    ],
)
def test_a_damaged_registry_is_named_and_left_alone(arena, workspace, text, cause):
    write("arena.toml", text)
    write("b.py")
    before = files_in(workspace)
    message = arena("bot", "add", "b.py", status=1).stderr
    assert message.startswith("Error: arena.toml: ") and cause in message
    assert files_in(workspace) == before


def test_numeric_libraries_get_one_thread(workspace, monkeypatch):
    monkeypatch.setitem(os.environ, "OPENBLAS_NUM_THREADS", "8")
    bot = """
        import numpy, psutil
        def choose_move(position):
            numpy.ones((300, 300)) @ numpy.ones((300, 300))
            assert psutil.Process().num_threads() == 1
            return position.legal_moves()[0]
    """
    assert [game.comment for game in play(write("matrix.py", bot), "random")] == ["", ""]
