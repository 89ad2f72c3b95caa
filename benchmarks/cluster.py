"""A Dask cluster on this machine beside local workers, and what coordinating one costs."""

from dataclasses import replace
from pathlib import Path
from time import process_time

import psutil

from arena.tournament.request import Execution, TournamentOptions
from arena.tournament.session import start
from arena.workers.cluster import TASK_SECONDS
from benchmarks.engine import race
from benchmarks.loopback import loopback_cluster
from benchmarks.row import Row
from benchmarks.runner import RANDOM_BOTS
from benchmarks.timing import VARIANT, turn_rate

BOTS = ["mcts:playouts=1000", "alphabeta:nodes=15000"]  # a game takes a little over 50 ms


def cores_fed(execution: Execution, scheduler: psutil.Process, bots: list[str], games: int) -> str:
    """Each task keeps a core busy for half a second, and costs the two coordinating processes."""
    costs: list[tuple[float, float]] = []

    def record(_done: int, _status: str) -> None:
        costs.append((process_time(), sum(scheduler.cpu_times()[:2])))

    request = TournamentOptions(bots=bots, variants=[VARIANT], games=games, name=f"fed-{games}")
    with start(request, execution, lambda _: None) as session:
        session.play(record)
    steady = costs[len(costs) // 4 :]  # the first tasks are small
    ours, theirs = ((b - a) / (len(steady) - 1) for a, b in zip(steady[0], steady[-1], strict=True))
    return (
        f"With {' against '.join(bots)}, a task costs arena {1000 * ours:.1f} ms and the scheduler "
        f"{1000 * theirs:.1f} ms: they could feed {TASK_SECONDS / max(ours, theirs):,.0f} cores."
    )


def measure(workspace: Path) -> list[Row | str]:
    local = Execution(workspace=workspace, workers=2)
    with loopback_cluster(2) as (address, scheduler, _):
        remote = replace(local, workers=None, cluster=address)
        far, near = race(
            lambda _: turn_rate(remote, bots=BOTS, games=600),
            lambda _: turn_rate(local, bots=BOTS, games=600),
            rounds=3,
        )
        coordinator = psutil.Process(scheduler.pid)
        return [
            Row.at_least(0.9, "Two Dask workers", far, "two local workers", near, "turns/s"),
            cores_fed(remote, coordinator, BOTS, 400),
            cores_fed(remote, coordinator, RANDOM_BOTS, 600_000),
        ]
