"""`arena solve` from an empty cache, as whole commands; and the use of Nine Men's Morris tables.

`python -m benchmarks.solving RELEASE [N]` sets the endgames beside those of another `arena`.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks import solved_morris
from benchmarks.row import Row
from benchmarks.timing import ARENA, VARIANT, cost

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
    """The endgames: CPU time beside the release's, and the clock's time on one core and on two."""
    words = ["solve", VARIANT, "--endgames", str(most)]
    costs = []
    for number, (command, workers) in enumerate((([str(release)], 2), (ARENA, 2), (ARENA, 1))):
        with _cache(workspace / str(number)):
            before = _cpu_seconds()
            seconds, _ = cost([*command, *words, "--workers", str(workers)])
            costs.append((_cpu_seconds() - before, seconds))
    (theirs, _), (ours, on_two), (_, on_one) = costs
    work = f"Up to {most}v{most}"
    return [
        Row.at_most(0.5, work, ours, str(release), theirs, "s of CPU"),
        Row.at_most(0.55, f"{work} on two cores", on_two, "on one", on_one, "s"),
    ]


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


@contextmanager
def _cache(folder: Path) -> Iterator[None]:
    with patch.dict(os.environ, MILL_ARENA_CACHE=str(folder)):
        yield


if __name__ == "__main__":
    with TemporaryDirectory(prefix="mill-benchmark-") as name:
        pieces = int(sys.argv[2]) if len(sys.argv) > 2 else 7
        print(*beside(Path(sys.argv[1]), pieces, Path(name)), sep="\n")
