"""The cost of refereeing, logging and starting up, timed on the wall."""

import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from arena import Position
from arena.players.entrants import bundles
from arena.players.lookup import resolve
from arena.players.seat import GameStart
from arena.players.seats.roster import Roster
from arena.records.manifest import Settings
from arena.system.posix import fork_server
from arena.tournament.request import Execution
from benchmarks.engine import open_spiel_random_games, race, timed
from benchmarks.row import Row
from benchmarks.timing import ARENA, VARIANT, cost, one_core, trivial_bots, turn_rate

STARTING = "Starting a bot's process, after a worker's first"
ROUNDS = 5
RANDOM_BOTS = ["random", "random:copy=2"]


def pipe_round_trip(_round: int) -> float:
    """Nanoseconds for a line to go to another Python process and back."""
    echo = "import os\nwhile line := os.read(0, 64): os.write(1, line)"
    trips = 100_000
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", echo], stdin=pipe, stdout=pipe) as child:
        assert child.stdin and child.stdout
        there, back = child.stdin.fileno(), child.stdout.fileno()
        os.write(there, b"\n")
        os.read(back, 64)
        began = time.perf_counter()
        for _ in range(trips):
            os.write(there, b"d2-d3\n")
            os.read(back, 64)
        return (time.perf_counter() - began) / trips * 1e9


def script_turn(workspace: Path) -> Row:
    bots, execution = trivial_bots(workspace), Execution(workspace=workspace, workers=1)
    with one_core():
        ours, peer = race(
            lambda _: 1e9 / turn_rate(execution, bots=bots, games=600),
            pipe_round_trip,
        )
    work = "A turn between two trivial scripts, logged"
    return Row.at_most(3, work, ours, "a bare pipe round trip", peer, "ns")


def logged_random(workspace: Path) -> Row:
    execution = Execution(workspace=workspace, workers=1)
    with one_core():
        ours, peer = race(
            lambda _: turn_rate(execution, bots=RANDOM_BOTS, games=100_000),
            timed(open_spiel_random_games),
            rounds=ROUNDS,
        )
    work = "A logged tournament of random bots"
    return Row.at_least(1, work, ours, "OpenSpiel's C++ loop (actions)", peer, "turns/s")


def two_workers(workspace: Path, what: str, bots: list[str], games: int) -> Row:
    def rate(workers: int) -> float:
        execution = Execution(workspace=workspace, workers=workers)
        return turn_rate(execution, bots=bots, games=games)

    two, one = race(lambda _: rate(2), lambda _: rate(1), rounds=ROUNDS)
    return Row.at_least(1.8, f"Two workers, {what}", two, "one worker", one, "turns/s")


def start_up(workspace: Path) -> list[Row]:
    entrant = resolve(trivial_bots(workspace)[0], workspace)
    for version, parcel in bundles([entrant]).items():
        (workspace / version).write_bytes(parcel)
    start = GameStart(Position.start(VARIANT), 0, 0)

    fork_server.keep_running()

    def bot(_round: int) -> float:
        with closing(Roster(Settings(), workspace)) as roster:
            began = time.perf_counter()
            roster.seat(entrant.player).begin(start)
            return 1000 * (time.perf_counter() - began)

    helping, starting, peer = race(
        lambda _: 1000 * cost([*ARENA, "--help"])[0],
        bot,
        lambda _: 1000 * cost([sys.executable, "-c", "import pandas"])[0],
    )
    return [
        Row.at_most(0.5, work, ours, "import pandas", peer, "ms")
        for work, ours in (("arena --help", helping), (STARTING, starting))
    ]


def measure(workspace: Path) -> list[Row]:
    return [
        script_turn(workspace),
        logged_random(workspace),
        two_workers(workspace, "mcts against alphabeta", ["mcts", "alphabeta"], 160),
        two_workers(workspace, "trivial scripts", trivial_bots(workspace), 2400),
        two_workers(workspace, "random bots", RANDOM_BOTS, 200_000),
        *start_up(workspace),
    ]
