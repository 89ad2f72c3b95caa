"""The compiled buffers, whose sizes Cython wants as literals, have room for the limits.

Bounds checks are off, so a buffer that is too small would corrupt memory in silence.
"""

import re
from itertools import product

import pytest

from mill_engine.rules import MAX_MOVES, MAX_POINTS, MAX_QUIET
from mill_engine.search.alphabeta import MAX_DEPTH
from samples import ROOT

ENGINE = ROOT / "engine" / "mill_engine"


def sizes(path, name):
    """Of the C arrays of that name, and of the lists that stand in for them when uncompiled."""
    types = path.with_suffix(".pxd").read_text()
    compiled = re.findall(rf"\[(\d+)\] {name}\b", types)
    compiled += re.findall(rf"\b{name}=[\w.]+\[(\d+)\]", types)
    assert compiled, f"{path.name} declares no array {name}"
    return list(map(int, compiled + re.findall(rf"\b{name} = \[0\] \* (\d+)", path.read_text())))


def test_no_position_has_more_than_max_moves():
    counts = product(range(MAX_POINTS + 1), repeat=2)
    most = max((own + 1) * (MAX_POINTS - own - opp) * max(opp, 1) for own, opp in counts)
    assert most == 1331 <= MAX_MOVES


def test_every_list_of_moves_has_room_for_max_moves():
    filled = {
        (path, name)
        for path in ENGINE.rglob("*.py")
        for name in re.findall(r"\.generate\([^()]*?(\w+),\s+0\s*\)", path.read_text())
    }
    assert len(filled) >= 6
    for path, name in filled:
        assert min(sizes(path, name)) >= MAX_MOVES, (path.name, name)


@pytest.mark.parametrize(
    ("file", "name", "needed"),
    [
        ("playout.py", "boards", MAX_QUIET + 1),
        ("search/alphabeta.py", "path", MAX_QUIET + MAX_DEPTH + 1),
        ("search/alphabeta.py", "lines", MAX_DEPTH + 1),
        ("search/alphabeta.py", "killers", MAX_DEPTH + 1),
    ],
)
def test_histories_have_room_for_the_longest_line(file, name, needed):
    assert min(sizes(ENGINE / file, name)) >= needed
