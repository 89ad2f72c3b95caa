"""Numbered work, the queue that sees each number done exactly once, and a worker to do it."""

import os
import pickle
import shutil
import sys
import threading
import time
import traceback
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from types import ModuleType
from typing import Any, Protocol, TypeVar

import multiprocess

from arena import system
from arena.players.process.sandbox import child_settings
from mill_common.errors import ArenaError

R = TypeVar("R", covariant=True)
MAX_LOSSES = 5  # of workers on one and the same number

Spans = Iterable[range | None]  # None: what comes next depends on results that are still out
TimeLeft = Callable[[], float]  # in seconds
_SPAWN = multiprocess.get_context("spawn")


_spawning = threading.Lock()


class Job(Protocol[R]):
    """Picklable. The same number must give the same result in any worker."""

    def open(
        self, scratch: Path
    ) -> AbstractContextManager[Callable[[range, float], tuple[int, R]]]:
        """Gives `work(chunk, seconds)`, which does the chunk's first numbers and says how many.

        It does at least one, and may stop once the seconds have passed. `scratch` is a private
        folder that holds the bundles and is deleted afterwards.
        """


class WorkLost(ArenaError):
    """Every worker that was given this number died."""

    def __init__(self, number: int, cause: str) -> None:
        super().__init__(
            f"{MAX_LOSSES} workers died on the same piece of work: number {number}, {cause}"
        )
        self.number = number
        self.cause = cause


class Backlog:
    """Cuts spans into chunks of about `seconds` of work, and takes back what was not done."""

    def __init__(self, spans: Spans, seconds: float) -> None:
        self.seconds = seconds
        self._spans = (span for span in spans if span is None or span)
        self._front: deque[range] = deque()
        self._size = 1
        self._losses: Counter[int] = Counter()

    def take(self) -> range | None:
        span = self._front.popleft() if self._front else next(self._spans, None)
        if span is None:
            return None
        self.give_back(span[self._size :])
        return span[: self._size]

    def finish(self, chunk: range, count: int, seconds: float) -> range:
        """Takes note that the chunk's first numbers took that long, and returns them."""
        self.give_back(chunk[count:])
        self._size = max(1, min(8 * self._size, int(count * self.seconds / max(seconds, 1e-6))))
        return chunk[:count]

    def lose(self, chunk: range, cause: str) -> None:
        """Takes back the chunk of a worker that died. Gives up on a number that kills them all."""
        self._losses[chunk.start] += 1
        if self._losses[chunk.start] >= MAX_LOSSES and len(chunk) == 1:
            raise WorkLost(chunk.start, cause)
        self._size = 1
        self.give_back(chunk)

    def give_back(self, chunk: range) -> None:
        if chunk:
            self._front.appendleft(chunk)


class WorkerDied(Exception):
    """Its work is not lost: another worker can do it again."""


class Worker:
    """Neither it nor anything that it starts outlives this process."""

    def __init__(self, job: Job[Any], bundles: Mapping[str, bytes]) -> None:
        orders, self._orders = _SPAWN.Pipe(duplex=False)
        self.connection, answers = _SPAWN.Pipe(duplex=False)
        system.widen(answers.fileno())  # so that the worker need not wait for us to read
        lifeline, our_lifeline = _SPAWN.Pipe(duplex=False)
        self._scratch = mkdtemp(prefix="mill-arena-")
        try:
            for name, content in {**bundles, "job": pickle.dumps(job)}.items():
                Path(self._scratch, name).write_bytes(content)
            theirs = (orders, answers, lifeline, self._scratch)
            self._process = _SPAWN.Process(target=_serve, args=theirs)
            with _clean_start():
                self._process.start()
            self._guard = system.WorkerGuard(self._process, our_lifeline, Path(self._scratch))
        except BaseException:
            shutil.rmtree(self._scratch, ignore_errors=True)
            raise
        finally:
            for end in (orders, answers, lifeline):
                end.close()

    def send(self, chunk: range, seconds: float) -> None:
        with suppress(OSError):  # `receive` will tell
            self._orders.send_bytes(pickle.dumps((chunk, seconds)))

    def receive(self) -> tuple[int, float, Any]:
        """How many numbers of the chunk were done, in how long, and their result."""
        try:
            answer = pickle.loads(self.connection.recv_bytes())
        except (EOFError, OSError):
            self.close()
            raise WorkerDied(f"exit status {self._process.exitcode}") from None
        if isinstance(answer, Exception):
            raise answer
        count, seconds, result = answer
        return count, seconds, result

    def finish(self) -> None:
        """Lets the worker close its job once its chunks are done, so that bots exit cleanly."""
        self._orders.close()

    def wait(self, seconds: float) -> None:
        """Returns when the worker has ended, or after that long."""
        self._process.join(seconds)

    def dismiss(self) -> None:
        """Ends the worker at once, without waiting."""
        self._guard.dismiss()

    def close(self) -> None:
        """Returns once the worker and all that it started are gone."""
        self._guard.close()
        self.connection.close()
        self._orders.close()
        shutil.rmtree(self._scratch, ignore_errors=True)


@contextmanager
def _clean_start() -> Iterator[None]:
    """Keeps the caller's main script, the current folder's modules and Ctrl-C from a new child."""
    with _spawning, system.starting_worker():
        settings = child_settings() | {"PYTHONSAFEPATH": "1"}
        before = {name: os.environ.get(name) for name in settings}
        main, path = sys.modules["__main__"], sys.path
        os.environ.update(settings)
        sys.modules["__main__"] = ModuleType("__main__")
        sys.path = sorted(path, key=lambda entry: not entry.startswith(sys.base_prefix))
        try:
            yield
        finally:
            sys.modules["__main__"], sys.path = main, path
            for name, value in before.items():
                if value is None:
                    del os.environ[name]
                else:
                    os.environ[name] = value


def _until_closed(orders: Any) -> Iterator[tuple[range, float]]:
    with suppress(EOFError, BrokenPipeError):
        while True:
            yield pickle.loads(orders.recv_bytes())


def _serve(orders: Any, answers: Any, lifeline: Any, scratch: str) -> None:
    system.become_worker(lifeline, (orders, answers), Path(scratch))
    os.environ.pop("PYTHONSAFEPATH", None)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with suppress(OSError):  # a program with a window has no standard error
        os.dup2(2, 1)  # standard output is for the runner's data alone
    try:
        job = pickle.loads(Path(scratch, "job").read_bytes())
        with job.open(Path(scratch)) as work:
            for chunk, seconds in _until_closed(orders):
                began = time.perf_counter()
                count, result = work(chunk, seconds)
                answers.send_bytes(pickle.dumps((count, time.perf_counter() - began, result)))
    except Exception as error:
        if not isinstance(error, ArenaError | OSError):
            error = RuntimeError(f"a worker failed:\n{traceback.format_exc()}")
        with suppress(OSError):
            answers.send_bytes(pickle.dumps(error))
    finally:
        os._exit(1)
