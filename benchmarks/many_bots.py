"""Many scripts, and a script with much data."""

import os
import subprocess
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import psutil

from arena.players.seats.roster import BUDGET_SETTING
from benchmarks.row import Row
from benchmarks.timing import ARENA, TRIVIAL, VARIANT

WORKERS = 2
DATA_MB = 320
_RUN = ["--variant", VARIANT, "--seed", "1", "--no-report"]
_COUNTS_LOADS = "with open({log!r}, 'a') as log: log.write('{name} ')\n"


class Cost(NamedTuple):
    cpu: float  # seconds, of all its processes
    largest: float  # MB, of the largest process
    together: float  # MB, of all of them, with what they share counted once
    temporary: float  # MB in the temporary folder, at most


def measure(workspace: Path, bots: int = 60) -> list[Row]:
    """For 600 bots, which take some minutes, call `measure_class`."""
    return [*measure_class(workspace, bots), *_data(workspace / "data")]


def measure_class(workspace: Path, bots: int) -> list[Row]:
    """Sixty bots play all against all; more play ten adaptive rounds.

    The peer keeps no waiting bot ready. It is slow, so its cost of a game is the difference
    between one adaptive round and three.
    """
    folder = workspace / f"class-{bots}"
    folder.mkdir()
    log = folder / "loads.txt"
    names = [f"bot{number}" for number in range(bots)]
    for name in names:
        script = _COUNTS_LOADS.format(log=str(log), name=name) + TRIVIAL
        (folder / f"{name}.py").write_text(script, encoding="utf-8")
    registry = "".join(f'[bots.{name}]\npath = "{name}.py"\n' for name in names)
    (folder / "arena.toml").write_text(registry, encoding="utf-8")
    run = ["run", *names, *_RUN, "--workers", str(WORKERS)]
    rounds = ["--pairing", "adaptive", "--rounds"]

    size = [*rounds, "10"] if bots > 60 else ["--games", "2"]
    ours = _cost([*run, "--name", "ours", *size], folder, watch=2 * (bots > 60))
    loads = Counter(log.read_text(encoding="utf-8").split())
    trying = _cost([*run, "--name", "short", *rounds, "1"], folder, {BUDGET_SETTING: "0"}).cpu
    more = _cost([*run, "--name", "longer", *rounds, "3"], folder, {BUDGET_SETTING: "0"}).cpu
    games = {name: _games(folder, name) for name in ("ours", "short", "longer")}
    each = (more - trying) / (games["longer"] - games["short"])
    row = Row.at_most(
        0.2,
        f"A game among {bots} scripts",
        1000 * ours.cpu / games["ours"],
        "a game with no bot kept ready",
        1000 * each,
        "ms of CPU a game, start included",
    )
    most, mean = max(loads.values()), loads.total() / bots
    note = f"On {WORKERS} workers a script loaded {mean:.1f} times, and at most {most}."
    held = Row.at_most(1, f"Memory of {bots} scripts", ours.together, "the limit", 4000, "MB")
    return [replace(row, note=note), *[held] * bool(ours.together)]


def _games(folder: Path, name: str) -> int:
    return (folder / "results" / name / "games.pgn").read_bytes().count(b"[GameId ")


def _data(folder: Path) -> list[Row]:
    (folder / "large").mkdir(parents=True)
    (folder / "large" / "bot.py").write_text(TRIVIAL, encoding="utf-8")
    with (folder / "large" / "book.bin").open("wb") as stream:
        stream.writelines(os.urandom(1 << 20) for _ in range(DATA_MB))
    run = ["run", "large", "random", *_RUN, "--games", "2000", "--workers", str(WORKERS)]
    cost = _cost(run, folder, watch=0.05)
    work = "A script with data"
    return [
        Row.at_most(1.05, f"{work}, temporary files", cost.temporary, "its data", DATA_MB, "MB"),
        Row.at_most(0.5, f"{work}, largest process", cost.largest, "its data", DATA_MB, "MB"),
    ]


def _cost(
    words: list[str], folder: Path, settings: dict[str, str] | None = None, watch: float = 0
) -> Cost:
    """Memory and disk are sampled every `watch` seconds, if at all. That is not counted."""
    temporary = folder / "tmp"
    temporary.mkdir(exist_ok=True)
    environment = os.environ | {"TMPDIR": str(temporary)} | (settings or {})
    before = os.times()
    largest = together = disk = 0
    quiet = subprocess.DEVNULL
    with psutil.Popen([*ARENA, *words], cwd=folder, env=environment, stdout=quiet) as run:
        while watch and run.poll() is None:
            with suppress(psutil.Error, OSError):
                family = [run, *run.children(recursive=True)]
                largest = max(largest, *(one.memory_info().rss for one in family))
                together = max(together, sum(map(_share, family)))
                files = [path.stat() for path in temporary.rglob("*")]
                disk = max(disk, sum({one.st_ino: one.st_size for one in files}.values()))
            time.sleep(watch)
        if run.wait():
            raise RuntimeError(f"arena {words[0]} failed")
    after = os.times()
    cpu = after.children_user + after.children_system
    sizes = (size / 2**20 for size in (largest, together, disk))
    return Cost(cpu - before.children_user - before.children_system, *sizes)


def _share(process: psutil.Process) -> int:
    try:
        return int(process.memory_full_info().pss)
    except psutil.Error:
        return 0
