"""What the benchmarks of whole tournaments share."""

import itertools
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from arena.records.loading.sources import load_games
from arena.tournament.request import Execution, TournamentOptions
from arena.tournament.session import start

ARENA = [sys.executable, "-P", "-m", "arena"]
VARIANT = "nine-mens-morris"
TRIVIAL = "import random\ndef choose_move(position): return random.choice(position.legal_moves())\n"
_numbers = itertools.count()


@contextmanager
def one_core() -> Iterator[None]:
    """Keeps this process and all that it starts on a single core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def trivial_bots(workspace: Path) -> list[str]:
    for name in ("one.py", "two.py"):
        (workspace / name).write_text(TRIVIAL)
    return ["one.py", "two.py"]


def turn_rate(execution: Execution, **options: Any) -> float:
    """Turns a second of a logged tournament, from its first game to its log being synced."""
    request = TournamentOptions(variants=[VARIANT], seed=1, name=f"run-{next(_numbers)}", **options)
    moments: list[float] = []
    with start(request, execution, lambda _: None) as session:
        session.play(lambda _done, _status: moments.append(time.monotonic()))
    seconds = time.monotonic() - moments[0]
    turns = int(load_games([session.folder]).frame["turns"].sum())
    shutil.rmtree(session.folder)
    return turns / seconds


def cost(command: list[str], folder: Path | None = None) -> tuple[float, float]:
    """A command's seconds on the wall, and its peak resident megabytes."""
    # A child starts out with its parent's peak, so a small process of its own does the measuring.
    meter = (
        "import os, subprocess, sys, time\n"
        "began = time.monotonic()\n"
        "quiet = subprocess.DEVNULL\n"
        "child = subprocess.Popen(sys.argv[1:], stdout=quiet, stderr=quiet)\n"
        "_, status, usage = os.wait4(child.pid, 0)\n"
        "print(time.monotonic() - began, usage.ru_maxrss / 1024)\n"
        "sys.exit(status != 0)"
    )
    printed = subprocess.check_output([sys.executable, "-c", meter, *command], cwd=folder)
    seconds, megabytes = map(float, printed.split())
    return seconds, megabytes
