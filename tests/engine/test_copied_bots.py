"""A user's copy of a built-in bot's script, of any release, plays as the built-in bot does."""

import runpy
import shutil
from types import SimpleNamespace

import pytest

from arena import Position
from arena.players.seats.builtin import builtin_policy
from samples import DATA, ROOT

RELEASES = {"first release": DATA / "released-bots", "second release": DATA / "released-bots-2"}


@pytest.mark.parametrize("folder", [*RELEASES.values(), ROOT / "bots"], ids=[*RELEASES, "today's"])
@pytest.mark.parametrize(
    "spec", ["random", "greedy", "mcts:playouts=20", "alphabeta:tables=true", "perfect:error=0.5"]
)
def test_a_copy_makes_the_moves_of_the_built_in_bot(folder, spec):
    name, _, option = spec.partition(":")
    options = dict([option.split("=")] if option else [])
    position, moves = Position.start("mlynek-diagonal"), []
    copy = runpy.run_path(folder / f"{name}.py")["Bot"]()
    original = builtin_policy(spec, position.variant)
    while position.outcome is None:
        context = SimpleNamespace(seed=3, moves=moves, options=options, seconds_left=1e9)
        move = copy.choose_move(position, context)
        assert move == original.move(position, 3, len(moves), 1e9)
        position = position.play(move)
        moves.append(move)


@pytest.mark.parametrize("folder", RELEASES.values(), ids=RELEASES)
def test_a_released_copy_plays_in_a_tournament(arena, workspace, folder):
    shutil.copy(folder / "alphabeta.py", workspace / "mine.py")
    words = ("--variant", "achi", "--games", 2, "--workers", 1, "--move-time", 30, "--seed", 1)
    arena("run", "mine.py", "random", *words, "--name", "copied")
    log = (workspace / "results" / "copied" / "games.pgn").read_text()
    assert log.count('[Termination "mill"]') == 2
