"""`arena solve` from an empty cache, as whole commands; and the use of Nine Men's Morris tables.

`python -m benchmarks.solving RELEASE [N]` sets the endgames beside those of another `arena`.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks import solved_morris
from benchmarks.row import Row
from benchmarks.timing import ARENA, VARIANT, cost
from mill_engine.catalog import get_variant
from mill_engine.solving import plan
from mill_engine.solving.build import build_tables

SECONDS = {
    "mlynek": 1,
    "mlynek-diagonal": 1,
    "three-mens-morris": 1,
    "achi": 1,
    "six-mens-morris": 300,
    "nine-mens-morris --endgames 4": 60,
    "nine-mens-morris --endgames 5": 900,
}


def measure(workspace: Path) -> list[str]:
    lines = []
    for number, (words, limit) in enumerate(SECONDS.items()):
        with _cache(workspace / str(number)):
            seconds, megabytes = cost([*ARENA, "solve", *words.split()])
        row = Row.at_most(1, f"solve {words}", 1000 * seconds, "the limit", 1000 * limit, "ms")
        lines.append(f"{row} Peak memory {megabytes:,.0f} MB.")
    return lines + solved_morris.measure(workspace)


def beside(release: Path, most: int, workspace: Path) -> list[Row]:
    """CPU time for the endgames: the pass that a large table gets, and the whole command."""
    words = ["solve", VARIANT, "--endgames", str(most)]
    seconds = []
    for number, command in enumerate(([str(release)], ARENA)):
        with _cache(workspace / str(number)):
            before = _cpu_seconds()
            subprocess.run([*command, *words], check=True, capture_output=True)
            seconds.append(_cpu_seconds() - before)
    variant = get_variant(VARIANT)
    stages = plan.in_order(plan.explore(variant, plan.endgames(variant, most)))
    with _cache(workspace / "values"):
        before = _cpu_seconds()
        passes = [plan.Pass(stage, plan.limited(variant)) for stage in stages]
        build_tables(variant, passes, os.cpu_count() or 1)
        values = _cpu_seconds() - before
    theirs, whole = seconds
    peer = f"{release} {' '.join(words)}"
    return [
        Row.at_most(0.2, "win/draw/loss with stretches", values, peer, theirs, "s of CPU"),
        Row.at_most(1, "with turns to the end too", whole, peer, theirs, "s of CPU"),
    ]


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


@contextmanager
def _cache(folder: Path) -> Iterator[None]:
    with patch.dict(os.environ, MILL_ARENA_CACHE=str(folder)):
        yield


if __name__ == "__main__":
    with TemporaryDirectory(prefix="mill-benchmark-") as name:
        pieces = int(sys.argv[2]) if len(sys.argv) > 2 else 6
        print(*beside(Path(sys.argv[1]), pieces, Path(name)), sep="\n")
