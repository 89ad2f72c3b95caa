"""`arena serve`: a page among a million games, 60 viewers, and what following costs a run."""

import http.client
import re
import statistics
import subprocess
import threading
import time
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import psutil

from arena import run_tournament
from arena.records.manifest import LOG_FILE
from arena.serve.live import LIVE, PAUSE
from arena.serve.snapshot import LogCounter
from arena.system import usable_cores
from benchmarks.row import Row
from benchmarks.timing import ARENA, VARIANT

GAMES = 1_000_000
VIEWERS = 60
SECONDS = 20  # for which each run is measured
BOTS = [f"random:copy={number}" for number in range(1, 6)]
SEARCHERS = [f"alphabeta:nodes=2000,copy={number}" for number in range(1, 6)]
_NUMBERED = re.compile(rb'\[(GameId|Round|Pair) "(\d+)"\]')
_LISTS = (
    "?page=9999",
    f"?bot={BOTS[0]}&page=4000",
    f"?bot={BOTS[0]}&against={BOTS[1]}&result=loss&ending=blocked&variant=mlynek&page=50",
    f"/{GAMES // 2}?result=draw",
)


class Server(NamedTuple):
    port: int
    process: psutil.Process

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)

    def cpu_seconds(self) -> float:
        return float(sum(self.process.cpu_times()[:2]))


class Look(NamedTuple):
    """One request of a viewer: when its answer came, how long that took, and the games in it."""

    moment: float
    seconds: float
    games: int


@contextmanager
def serving(workspace: Path) -> Iterator[Server]:
    """A classroom's server, on loopback."""
    words = [*ARENA, "serve", "--host", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(
        words, cwd=workspace, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            assert process.stdout
            port = urlsplit(process.stdout.readline().split()[2]).port
            yield Server(port or 0, psutil.Process(process.pid))
        finally:
            process.kill()


def fetch(
    connection: http.client.HTTPConnection, address: str, live: bool = False
) -> tuple[float, str, float]:
    """The seconds that it took, the text, and any pause that the server asks for."""
    began = time.monotonic()
    connection.request("GET", address, headers={LIVE: "1"} if live else {})
    response = connection.getresponse()
    text = response.read().decode()
    if response.status != 200:
        raise RuntimeError(f"{address} was answered with {response.status}: {text}")
    return time.monotonic() - began, text, float(response.headers.get(PAUSE, 0))


def write_million(workspace: Path) -> None:
    """A thousand real games, written a thousand times under new numbers."""
    run_tournament(BOTS, variants="mlynek", games=100, name="many", seed=1, workspace=workspace)
    log = workspace / "results" / "many" / LOG_FILE
    text = log.read_bytes()
    numbers = [int(found[2]) for found in _NUMBERED.finditer(text)]
    template = _NUMBERED.sub(rb'[\1 "%d"]', text.replace(b"%", b"%%"))
    with log.open("ab") as stream:
        for done in range(1000, GAMES, 1000):
            stream.write(template % tuple(number + done for number in numbers))


def among_a_million(workspace: Path) -> Row:
    write_million(workspace)
    with serving(workspace) as server, closing(server.connect()) as connection:
        loading, *_ = fetch(connection, "/results/many/games")
        before = server.cpu_seconds()
        times = [fetch(connection, f"/results/many/games{query}")[0] for query in _LISTS]
        cpu = (server.cpu_seconds() - before) / len(times)
        megabytes = server.process.memory_info().rss / 2**20
    work = f"The slowest of {len(times)} pages among a million games"
    row = Row.at_most(1, work, 1000 * max(times), "the limit", 1000, "ms")
    note = f"{1000 * cpu:.0f} ms of CPU a page; loaded in {loading:.1f} s, into {megabytes:.0f} MB."
    return replace(row, note=note)


@contextmanager
def running(workspace: Path, name: str, bots: list[str]) -> Iterator[LogCounter]:
    """On all cores, for longer than it is wanted."""
    words = ["run", *bots, f"--variant={VARIANT}", "--games=1000000", f"--name={name}", "--seed=1"]
    quiet = subprocess.DEVNULL
    folder = workspace / "results" / name
    with subprocess.Popen([*ARENA, *words], cwd=workspace, stdout=quiet, stderr=quiet) as runner:
        try:
            while not (folder.exists() and (folder / LOG_FILE).stat().st_size):
                if runner.poll() is not None:
                    raise RuntimeError("the run failed")
                time.sleep(0.05)
            yield LogCounter(folder)
        finally:
            runner.kill()


def view(server: Server, name: str, start: float, until: float, looks: list[Look]) -> None:
    """Asks for the standings again and again, as their page does."""
    with closing(server.connect()) as connection:
        while start < until:
            time.sleep(max(0, start - time.monotonic()))
            seconds, text, pause = fetch(connection, f"/results/{name}", live=True)
            shown = re.search(r"([\d,]+) of [\d,]+ games", text)
            looks.append(
                Look(time.monotonic(), seconds, int(shown[1].replace(",", "")) if shown else 0)
            )
            start = time.monotonic() + pause


class Watched(NamedTuple):
    games_a_second: float
    server_share: float  # of all the cores' time
    page_seconds: list[float]
    lag: float  # the longest that a logged game was missing from a viewer's page


def watch(workspace: Path, server: Server, bots: list[str], viewers: int) -> Watched:
    name = f"by-{viewers}"
    with running(workspace, name, bots) as counter:
        if viewers:
            with closing(server.connect()) as connection:
                fetch(connection, f"/results/{name}")
        began, cpu = time.monotonic(), server.cpu_seconds()
        seen: list[list[Look]] = [[] for _ in range(viewers)]
        threads = [
            threading.Thread(
                target=view, args=(server, name, began + at / viewers, began + SECONDS, looks)
            )
            for at, looks in enumerate(seen)
        ]
        for thread in threads:
            thread.start()
        logged, moments = [], []
        while time.monotonic() < began + SECONDS or any(thread.is_alive() for thread in threads):
            moments.append(time.monotonic())
            logged.append(counter.count().results.total())
            time.sleep(0.1)
        share = (server.cpu_seconds() - cpu) / (time.monotonic() - began) / usable_cores()
    if any(len(looks) < 2 for looks in seen):
        raise RuntimeError("a viewer was not served")
    lags = [
        look.moment - moments[min(bisect_right(logged, before.games), len(moments) - 1)]
        for looks in seen
        for before, look in pairwise(looks)
    ]
    rate = (logged[-1] - logged[0]) / (moments[-1] - moments[0])
    return Watched(
        rate, share, [look.seconds for looks in seen for look in looks], max(lags, default=0)
    )


def following(workspace: Path, kind: str, bots: list[str]) -> list[Row]:
    workspace.mkdir()
    with serving(workspace) as server:
        alone, one, crowd = (watch(workspace, server, bots, n) for n in (0, 1, VIEWERS))
    rows = []
    for who, run in (("one viewer", one), (f"{VIEWERS} viewers", crowd)):
        row = Row.at_least(
            0.95,
            f"A run of {kind} with {who}",
            run.games_a_second,
            "with none",
            alone.games_a_second,
            "games/s",
        )
        rows.append(replace(row, note=f"The server took {run.server_share:.1%} of the cores."))
    slow = 1000 * statistics.quantiles(crowd.page_seconds, n=20)[-1]
    work = f"Its standings for {VIEWERS} viewers"
    return [
        *rows,
        Row.at_most(1, f"{work}, 95th percentile", slow, "the limit", 1000, "ms"),
        Row.at_most(1, f"{work}, most behind the log", 1000 * crowd.lag, "the limit", 2000, "ms"),
    ]


def measure(workspace: Path) -> list[Row]:
    return [
        *following(workspace / "slow", "searching bots", SEARCHERS),
        *following(workspace / "quick", "random bots", BOTS),
        among_a_million(workspace),
    ]
