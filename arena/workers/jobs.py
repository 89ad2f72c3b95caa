"""Numbered work for workers, and the queue that sees each number done exactly once."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol, TypeVar

from mill_common.errors import ArenaError

R = TypeVar("R", covariant=True)
MAX_LOSSES = 5  # of workers on one and the same number

Spans = Iterable[range | None]  # None: what comes next depends on results that are still out
TimeLeft = Callable[[], float]  # in seconds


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
