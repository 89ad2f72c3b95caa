"""Kills the runner, workers and bots at random over one tournament, and compares the games."""

import random
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from arena.records.loading.sources import load_games
from arena.records.log.writer import is_being_written
from benchmarks.timing import ARENA, trivial_bots

STEP = 200  # games per pairing and variant; raised by as many whenever the kills outlast them
_FLAGS = ["--workers", "2", "--no-report"]


def soak(workspace: Path, kills: int, seed: int) -> tuple[bool, str]:
    """Whether all went well, and what happened."""
    rng = random.Random(seed)
    run = ["run", *trivial_bots(workspace), "greedy", "--seed", "1", "--move-time", "30"]
    folder = workspace / "results" / "soaked"
    done: Counter[str] = Counter()
    seen: set[psutil.Process] = set()
    games = 20 * STEP
    while done.total() < kills:
        words = ["resume", "soaked"] if folder.exists() else [*run, "--name", "soaked"]
        with _launch(workspace, *words, "--games", str(games)) as runner:
            while runner.poll() is None:
                time.sleep(rng.uniform(0.05, 0.8))
                if done.total() < kills and is_being_written(folder):
                    with suppress(psutil.Error):
                        done.update(_kill_one(psutil.Process(runner.pid), rng, seen))
        if runner.returncode == 0:
            games += STEP * (done.total() < kills)
        elif runner.returncode not in (-9, -15, 130, 143):
            return False, f"a run ended with status {runner.returncode} after {done.total()} kills"
    for words in (["resume", "soaked"], [*run, "--name", "calm"]):
        if _launch(workspace, *words, "--games", str(games)).wait():
            return False, f"arena {words[0]} failed"
    left = [one for one in seen if one.is_running() and one.status() != psutil.STATUS_ZOMBIE]
    soaked, calm = (_games(workspace / "results" / name) for name in ("soaked", "calm"))
    differing = ((soaked - calm) + (calm - soaked)).total()
    return not (left or differing), (
        f"{done.total()} kills ({', '.join(f'{what}: {n}' for what, n in sorted(done.items()))}) "
        f"over {soaked.total():,} games. Games missing, doubled or different: {differing}. "
        f"Processes left of {len(seen):,} seen: {len(left)}."
    )


def _launch(workspace: Path, *words: str) -> "subprocess.Popen[bytes]":
    quiet = subprocess.DEVNULL
    return subprocess.Popen([*ARENA, *words, *_FLAGS], cwd=workspace, stdout=quiet, stderr=quiet)


def _kill_one(runner: psutil.Process, rng: random.Random, seen: set[psutil.Process]) -> list[str]:
    generations = [[runner]]
    for _ in range(5):
        generations.append([child for one in generations[-1] for child in one.children()])
        seen.update(generations[-1])
    generations[1] = [one for one in generations[1] if one.children()]
    roles = ("runner", "worker's guardian", "worker", "fork server", "bot's guardian", "bot")
    depth = rng.choices(range(6), weights=(2, 1, 3, 1, 1, 4))[0]
    if not generations[depth]:
        return []
    signals = (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT)
    rng.choice(generations[depth]).send_signal(
        rng.choice(signals) if depth == 0 else signal.SIGKILL
    )
    return [roles[depth]]


def _games(folder: Path) -> Counter[tuple[object, ...]]:
    columns = ["variant", "white", "black", "round", "moves_hash", "result", "termination"]
    return Counter(load_games([folder]).frame[columns].itertuples(index=False, name=None))
