"""Functions, classes and objects as bots, and options that reach a constructor or name a file."""

import os
import random
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest

from arena import ArenaError, IllegalMoveError, Move, Position
from arena.players.bundle import Bundle
from arena.players.entrants import Entrant
from arena.players.lookup import resolve
from arena.players.standalone import open_bot
from arena.tournament.single_game import play_game
from running import play, write

START = Position.start("mlynek")
# All that a notebook's bot may be made of, in a `__main__` that has no file.
CELL = """
    import enum, functools, dataclasses, numpy as np, helper
    from random import choice
    from numpy.random import random

    GOOD = {"a1", "b2", "c3", "a3", "c1"}
    WEIGHTS = np.arange(9.0)

    class Mood(enum.Enum):
        CALM = 1

    @dataclasses.dataclass
    class Base:
        mood: Mood = Mood.CALM

    @functools.cache
    def worth(point, depth=1):
        return worth(point, 0) if depth else (point in GOOD) + (point in {"b2", "b1"})

    class Player(Base):
        @property
        def scale(self):
            return WEIGHTS.sum() * helper.factor()

        def choose_move(self, position):
            import late
            moves = position.legal_moves()
            best = max(moves, key=lambda move: worth(move.target) * self.scale + random())
            return choice([best, moves[late.INDEX]])
"""


def last(position):
    return position.legal_moves()[-1]


def naive(position):
    moves = position.legal_moves()
    return random.choice([moves[np.random.randint(len(moves))], moves[0]])


def nth(position, index):
    moves = position.legal_moves()
    return moves[index % len(moves)]


class Counting:
    def __init__(self, count=0):
        self.count = count

    def choose_move(self, position, context):
        self.count += context.rng.randrange(3)
        context.note(count=self.count)
        return nth(position, self.count)


def version(bot):
    return resolve(bot, Path()).player.version


def test_a_game_in_the_callers_process_is_the_tournaments_game(workspace):
    bots = {"naive": naive, "Counting": Counting, "nth:index=2": partial(nth, index=2)}
    bots |= {"other": partial(naive), "greedy": "greedy"}
    bots["other"].name = "other"
    logged = play(*bots.values())
    files = set(workspace.rglob("*"))
    assert len(logged) == 20
    for game in logged:
        again = play_game(bots[game.white], bots[game.black], "mlynek", game.seed)
        assert (again.white, again.result, again.moves) == (game.white, game.result, game.moves)
        assert again.notes == game.notes
    assert set(workspace.rglob("*")) == files


def test_a_game_leaves_the_callers_generators_alone():
    def draws(between):
        random.seed(5)
        np.random.seed(5)
        between()
        return random.random(), np.random.random()

    finders = list(sys.meta_path)
    assert draws(lambda: play_game(naive, naive, "achi")) == draws(lambda: None)
    assert sys.meta_path == finders
    assert len({play_game(naive, "random", "achi").seed for _ in range(3)}) == 3


def test_in_the_callers_process_a_fault_is_an_error():
    with pytest.raises(ZeroDivisionError):
        play_game("random", lambda position: 1 / 0, "achi")
    with pytest.raises(IllegalMoveError, match=r'lambda failed in ".* b 3 4 0": .*returned None'):
        play_game("random", lambda position: None, "achi")
    with pytest.raises(ArenaError, match="a bot is a name, a path, a function or a class, not 7"):
        play_game("random", 7, "achi")
    with pytest.raises(ArenaError, match="the class dict cannot play"):
        play_game("random", dict, "achi")


def test_an_object_plays_as_itself_and_a_class_is_made_for_each_game():
    agent = Counting()
    game = play_game(agent, partial(Counting, count=100), "achi", 1)
    assert agent.count == game.notes[(len(game.moves) - 1) // 2 * 2]["count"] > 0
    assert game.black == "Counting:count=100" and game.notes[1]["count"] >= 100


def test_any_bot_can_be_asked_for_one_move(workspace):
    position = Position.parse("achi", ".../W../WB. b 2 3 0")
    script = write("first.py", "def choose_move(position): return position.legal_moves()[0]")
    for bot, move in [(last, "c3"), ("alphabeta:depth=2", "a3"), (Path(script), "a3")]:
        with open_bot(bot, position.variant) as player:
            assert player.choose(position) == Move.parse(move)
    with (
        open_bot(lambda position: "a1", START.variant) as player,
        pytest.raises(IllegalMoveError, match="lambda failed in"),
    ):
        player.choose(position)


def test_a_cells_bot_has_one_version_in_every_session_and_resumes_without_it(arena):
    def session(cell, hash_seed, then):
        code = f"{dedent(cell)}\nimport arena, pathlib\n{then}"
        settings = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.check_output([sys.executable, "-c", code], env=settings, text=True)

    write("helper.py", "def factor(): return 2")
    write("late.py", "INDEX = -1")
    show = "from arena.players.lookup import resolve\n"
    show += "print(resolve(Player, pathlib.Path()).player.version)\n"
    run = "arena.run_tournament([Player, 'random'], variants='achi', games=2, name='t', workers=1)"
    first = session(CELL, "1", show + run)
    assert session("\n\n    # moved down" + CELL, "2", show) == first
    for name in ("helper.py", "late.py"):
        Path(name).unlink()
    said = arena("resume", "t", "--games=4", "--workers=1", "--no-report").stdout
    assert "forfeit" not in said
    assert Path("results/t/games.pgn").read_text().count("[GameId") == 4
    assert first[:7] in next(Path("results/t/bots").iterdir()).name


def test_a_version_follows_all_that_a_function_uses_and_nothing_else(workspace):
    def made(old="", new=""):
        cell = """
            import numpy as np
            TABLE, UNUSED = np.zeros(3), 1
            def inner(k=1): return k + 5
            def make(held):
                def bot(position): return TABLE, inner(), held
                return bot
            bot = make({"x": [7]})
        """
        names = {"__name__": "__main__"}
        exec(dedent(cell).replace(old, new), names)
        return version(names["bot"])

    changes = [("zeros", "ones"), ("k=1", "k=2"), ("+ 5", "+ 6"), ("+ 5", "- 5"), ("[7]", "[7.0]")]
    assert len({made(), *(made(*change) for change in changes)}) == 1 + len(changes)
    assert made("), 1", "), 2") == made("import", "\n\nimport") == made()
    assert version(Counting(1)) == version(Counting(1)) != version(Counting(2))


def test_a_tensor_counts_by_its_numbers_and_not_by_its_address(workspace):
    class Tensor:
        dtype = "float32"

        def __init__(self, number):
            self.number, self.address = number, id(self)

        def numpy(self):
            return np.array([self.number])

        detach = cpu = double = lambda self: self

    one, same, other = (partial(nth, index=Tensor(number)) for number in (1, 1, 2))
    assert version(one) == version(same) != version(other)


def test_a_saved_function_names_its_line_and_keeps_no_other(workspace):
    def broken(position):
        return Path("book.txt").read_text()

    [game, _] = play(broken, "random", name="t")
    line = broken.__code__.co_firstlineno + 1
    assert f"(source/test_functions.py, line {line}); a function plays in an empty" in game.comment
    [source] = Path("results/t/bots").glob("*/source/*")
    assert source.read_text().split() == (
        ["def", "broken(position):", "return", 'Path("book.txt").read_text()']
    )


def test_what_cannot_be_saved_or_loaded_is_refused_with_the_cause(workspace):
    lock = threading.Lock()
    with pytest.raises(ArenaError, match=r"lambda cannot be sent to a process .*_thread\.lock"):
        version(lambda position: lock)
    saved = resolve(last, workspace)
    old = b"Python 3.1\n" + saved.bundle.files["bot.pickle"].partition(b"\n")[2]
    with (
        open_bot(Entrant(saved.player, Bundle({"bot.pickle": old})), START.variant) as player,
        pytest.raises(ArenaError, match=r"saved as bytecode of Python 3\.1, which Python 3"),
    ):
        player.choose(START)


NET = """
    import time
    class Bot:
        def __init__(self, options):
            self.index = int(open(options["weights"]).read())
            time.sleep(float(options.get("load", 0)))
        def choose_move(self, position):
            return position.legal_moves()[self.index]
"""


def test_a_constructor_gets_its_options_and_their_file_off_the_clock(workspace):
    write("nets/last.txt", "-1")
    bot = f"{write('net.py', NET)}:weights=nets/last.txt,load=0.6"
    games = play(bot, "random", move_time=0.5)
    assert [game.comment for game in games] == ["", ""]
    assert games[0].moves[0] == "c3"


def test_a_constructors_own_default_stands_where_no_option_is_given():
    class Bot:
        def __init__(self, options=(("index", "-1"),)):
            self.index = int(dict(options)["index"])

        def choose_move(self, position):
            return nth(position, self.index)

    assert play_game(Bot, "random", "mlynek").moves[0] == "c3"


@pytest.mark.parametrize(
    ("script", "bot", "folder"),
    [("sub/net.py", "sub/net.py", "sub/"), ("sub/net.py", "sub/net.py", ""), ("n/bot.py", "n", "")],
)
def test_a_further_checkpoint_changes_no_version(workspace, script, bot, folder):
    write(script, NET)
    write(f"{folder}nets/1.txt", "0")
    first = resolve(f"{bot}:weights=nets/1.txt", workspace)
    write(f"{folder}nets/2.txt", "1")
    assert resolve(f"{bot}:weights=nets/1.txt", workspace) == first
    assert set(first.player.files) == {Path(script).name, "nets/1.txt"}
    write(f"{folder}nets/1.txt", "2")
    assert version(f"{bot}:weights=nets/1.txt") != first.player.version


def test_an_option_that_is_no_path_within_brings_no_file(workspace):
    for name in ("net.py", "deep", "docs/a.txt", "../outside.txt"):
        write(name)
    spec = "net.py:a=deep,b=docs,c=../outside.txt,d=./,e=0.5,f=/"
    assert version(spec) == version("net.py")
