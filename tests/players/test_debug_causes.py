"""`arena bot debug` finds the lines that keep a script from repeating its moves."""

import pytest

from arena.players.bundle import Bundle
from arena.players.debug.causes import find_causes

HELPER = "import numpy as np\nfrom random import Random as R\nTABLE = {}\n"


def causes(script, **helpers):
    files = {f"{name}.py": text.encode() for name, text in (helpers | {"a": script}).items()}
    return find_causes(Bundle(files), "a.py")


@pytest.mark.parametrize(
    ("script", "line", "start"),
    [
        ("import numpy as np\nG = np.random.default_rng()", 2, "np.random.default_rng() makes"),
        ("from numpy import random as r\nr.RandomState(seed=None)", 2, "r.RandomState() makes"),
        ("from numpy.random import *\nGenerator(\nPCG64())", 3, "PCG64() makes"),
        ("import random\nnew = random.Random\ndef f():\n new()", 4, "new() makes"),
        ("r = __import__('random')\nr.Random()", 2, "r.Random() makes"),
        ("import random\nfield(default_factory=random.Random)", 2, "random.Random makes"),
        ("from helper import R as S\nS()", 2, "S() makes"),
        ("from .helper import *\nR()", 2, "R() makes"),
        ("import helper\nhelper.np.random.seed()", 2, "helper.np.random.seed() throws away"),
        ("import random\ndef f(seed=None):\n random.Random(seed)", 3, "random.Random() may get"),
        ("from os import urandom as u\nu(4)", 2, "u() gives other values"),
        ("import secrets\nsecrets.choice([1])", 2, "secrets.choice() gives other values"),
        ("import uuid\nuuid.uuid4()", 2, "uuid.uuid4() gives other values"),
        ("import torch as t\nt.randn(3)", 2, "t.randn() draws from PyTorch's"),
        ("import random\nG = random.Random(1)\ndef f():\n G.random()", 2, "G is a generator"),
        (
            "import random\nclass Bot:\n g = random.Random(1)\n def f(self): self.g.random()",
            3,
            "g is",
        ),
        ("import random\ndef f(g=random.Random(1)):\n g.random()", 2, "g is a generator"),
        ("from time import monotonic as now\nnow()", 2, "now() depends on the clock"),
        ("from datetime import datetime\ndatetime.now()", 2, "datetime.now() depends"),
        ("def f(p, c):\n c.seconds_left", 2, "context.seconds_left depends"),
        ("from arena import search\nsearch(p, time=1)", 2, "search() depends"),
        ("from concurrent import futures as f\nf.ThreadPoolExecutor()", 2, "f.ThreadPoolEx"),
        ("import threading\nclass Ponder(threading.Thread): pass", 2, "Ponder works in parallel"),
        ("n, m = 0, 0\ndef f():\n global n\n n += 1", 1, "n keeps what earlier games"),
        ("T: dict = {}\ndef f(p):\n T[p][0] = 1", 1, "T keeps"),
        ("T = []\ndef f(p):\n t = T\n t.append(p)", 1, "T keeps"),
        ("T = [1]\ndef f(p):\n random.shuffle(T)", 1, "T keeps"),
        ("\ndef f(p, seen=set()):\n seen.add(p)", 2, "seen keeps"),
        ("class Bot:\n seen = []\n def f(self): self.seen.append(1)", 2, "seen keeps"),
        ("class Bot:\n n = 0\n def f(self): Bot.n += 1", 2, "n keeps"),
        ("class Tree: pass\nT = Tree()\ndef f(p):\n T.grow(p)", 2, "T keeps"),
        ("from functools import lru_cache\n@lru_cache(9)\ndef f(): pass", 2, "@lru_cache keeps"),
        ("sorted([], key=lambda x: id(x))", 1, "id() gives an address"),
    ],
)
def test_a_cause_is_found_under_any_name(script, line, start):
    [found] = causes(script, helper=HELPER)
    assert found.startswith(f"a.py, line {line}: {start}")


@pytest.mark.parametrize(
    "script",
    [
        "import random, numpy\nrandom.seed(1)\ndef f(): random.random(), numpy.random.rand()",
        "import numpy\ndef f(p, context): numpy.random.default_rng(context.seed).random()",
        "import random\nG = random.Random(1)\nKEYS = [G.random()]\ndef f(): return KEYS[0]",
        "import torch\ndef f(p, context): torch.manual_seed(context.seed), torch.rand(1)",
        "import time, unused_elsewhere\nif __name__ == '__main__':\n time.time()",
        "from arena import search\ndef f(p): search(p, depth=2)",
        "T = {}\nT[1] = 2\ndef f(p):\n T = {}\n T[p] = 1",
        "def f(p, seen=None):\n seen = seen or []\n seen.append(p)",
        "class Bot:\n s = None\n def __init__(self): self.s = []\n def f(self): self.s.append(1)",
        "def f(n=0): pass\ndef g():\n f.n.append(1)",
        "a = b\nb = a.a\na()",
        "def broken(:",
    ],
)
def test_code_that_repeats_itself_is_not_blamed(script):
    assert causes(script, unused="import os\nos.urandom(1)") == []


def test_a_helpers_lines_are_named_and_the_likeliest_come_first():
    script = "import time\nfrom helper import TABLE as T\ndef f(p):\n" + " T[p] = time.time()\n" * 5
    found = causes(script, helper=HELPER + "G = R()\n")
    assert [cause.partition(":")[0] for cause in found] == [
        *("helper.py, line 4", "a.py, line 4", "a.py, line 5", "a.py, line 6", "helper.py, line 3")
    ]
