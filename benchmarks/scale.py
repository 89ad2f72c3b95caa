"""A million games: the runner's memory, and the time to rate them."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import trueskill

from arena.records.loading.sources import load_games
from arena.records.log.index import INDEX_FILE
from arena.records.log.writer import is_being_written
from benchmarks.row import Row
from benchmarks.runner import RANDOM_BOTS
from benchmarks.timing import ARENA, VARIANT, cost

GAMES = 1_000_000


def running_memory(workspace: Path, games: int) -> float:
    """The peak megabytes of the runner and its two workers together, while games are played."""
    words = ["run", *RANDOM_BOTS, "--variant", VARIANT, "--games", str(games), "--workers", "2"]
    words += ["--name", f"games-{games}", "--seed", "1", "--no-report"]
    quiet = subprocess.DEVNULL
    peak = 0
    with subprocess.Popen([*ARENA, *words], cwd=workspace, stdout=quiet, stderr=quiet) as runner:
        while runner.poll() is None:
            with suppress(psutil.Error):
                process = psutil.Process(runner.pid)
                family = [process, *process.children(recursive=True)]
                total = sum(member.memory_info().rss for member in family)
                if is_being_written(workspace / "results" / f"games-{games}"):
                    peak = max(peak, total)
            time.sleep(0.05)
    if runner.returncode:
        raise RuntimeError(f"the run of {games:,} games failed")
    return peak / 2**20


def rate_one_by_one(folder: Path) -> float:
    """Games a second. Each costs the same, so a tenth of them is enough to tell."""
    frame = load_games([folder]).frame[: GAMES // 10]
    games = list(zip(frame["white"], frame["black"], frame["score"], strict=True))
    model = trueskill.TrueSkill()
    skills = {name: model.create_rating() for name in frame["white"].cat.categories}
    began = time.monotonic()
    for white, black, score in games:
        winner, loser = (black, white) if score == 0 else (white, black)
        skills[winner], skills[loser] = trueskill.rate_1vs1(
            skills[winner], skills[loser], drawn=score == 0.5, env=model
        )
    return len(games) / (time.monotonic() - began)


def measure(workspace: Path) -> list[Row]:
    small, large = (running_memory(workspace, games) for games in (GAMES // 10, GAMES))
    work = "Memory of the runner and two workers while they play"
    rows = [Row.at_most(1.2, work, large, "100,000 games", small, "MB")]
    folder = workspace / "results" / f"games-{GAMES}"
    peer = rate_one_by_one(folder)
    peak = 0.0
    for state in ("with the index", "with the index deleted"):
        if "deleted" in state:
            (folder / INDEX_FILE).unlink()
        costs = [cost([*ARENA, name, str(folder)]) for name in ("ratings", "advantage")]
        ours = GAMES / sum(seconds for seconds, _ in costs)
        peak = max(peak, *(megabytes for _, megabytes in costs))
        work = f"ratings and advantage, {state}"
        rows.append(Row.at_least(20, work, ours, "trueskill.rate_1vs1", peer, "games/s"))
    rows.append(Row.at_most(1, "Their peak memory", peak, "the limit", 500, "MB"))
    seconds, _ = cost([*ARENA, "report", str(folder)], workspace)
    rows.append(Row.at_most(1, "Their report", seconds, "the limit", 30, "s"))
    size = (workspace / "reports" / folder.name / "index.html").stat().st_size / 1000
    return [*rows, Row.at_most(1, "Its page", size, "the limit", 10_000, "kB")]
