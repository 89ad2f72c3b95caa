"""What each system must be able to do with a bot's processes, and psutil's measures of them.

Those serve the systems that have no /proc to read.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import sleep
from typing import Any, NamedTuple

PIPE_BYTES = 1 << 20
CANNOT_RUN = 127  # the exit status of a program that did not start, as in a shell
Pipe = Any  # our end of one, for `read_pipe` or `write_pipe`
# Waits up to so many milliseconds, and gives a (pipe, event) for each pipe that can be read.
Poll = Callable[[int], list[tuple[Pipe, int]]]
_SAMPLE = 0.05  # seconds; a few of the steps in which a system reports computing time


class Times(NamedTuple):
    computing: float  # seconds on a core, of all the processes
    queueing: float  # seconds in which their threads were ready but had no core


class ProcessEnd(NamedTuple):
    how: str  # completes "its process ..."
    from_outside: bool = False  # whether someone else may have ended it

    @staticmethod
    def with_status(status: int) -> "ProcessEnd":
        return ProcessEnd(f"ended with exit status {status}")


class Launch(NamedTuple):
    """A program talks on its standard streams, and a script's host on two pipes of its own."""

    guardian: str  # the module to run first, which calls `become_bot`
    command: Sequence[str]  # empty for a script
    arguments: Sequence[str]  # for a script's host, after its two descriptors
    folder: Path
    environment: Mapping[str, str]
    # Gives the command that runs the bot in a sandbox, from all the arguments of a host.
    sandboxed: Callable[[Sequence[str]], list[str]] | None = None


class BaseProcessTree(ABC):
    """None of the processes outlives the one that made them, however that ends.

    `replies` yields an empty line before any of the bot's code runs. It closes once the first
    process has ended, and then all the others are gone too.
    """

    requests: Pipe  # a write that would have to wait raises BlockingIOError
    replies: Pipe
    printed: Pipe

    @abstractmethod
    def poller(self, *pipes: Pipe) -> Poll:
        """A function that waits for some of `replies` and `printed`."""

    @abstractmethod
    def pids(self) -> list[int]:
        """The bot's living processes."""

    @abstractmethod
    def has_read_all(self) -> bool:
        """Whether nothing is left in `requests`."""

    @abstractmethod
    def freeze(self) -> None:
        """Stops every thread of every process until `thaw`."""

    @abstractmethod
    def thaw(self) -> None:
        """Does nothing unless they are frozen."""

    @abstractmethod
    def show_stack(self) -> bool:
        """Asks a script's host to print where it is, and to end. False if it is gone."""

    @abstractmethod
    def ending(self, seconds: float) -> ProcessEnd | None:
        """How the first process ended, or None if it has not after that long."""

    @abstractmethod
    def close_requests(self) -> None:
        """Once is enough, and twice does no harm."""

    @abstractmethod
    def kill(self) -> None:
        """Returns once all are gone. What they printed can still be read."""

    @abstractmethod
    def close(self) -> None:
        """Frees the pipes, after `kill`."""


def times(pids: list[int]) -> Times:
    """These systems do not tell how long a thread has waited for a core."""
    import psutil

    computing = 0.0
    for pid in pids:
        with suppress(psutil.Error):
            computing += sum(psutil.Process(pid).cpu_times()[:4])
    return Times(computing, 0.0)


def held_bytes(pids: list[int]) -> int:
    """Resident memory. Pages that the processes share count once for each."""
    import psutil

    total = 0
    for pid in pids:
        with suppress(psutil.Error):
            total += psutil.Process(pid).memory_info().rss
    return total


def is_asleep(pids: list[int]) -> bool:
    """Whether the processes compute nothing for a moment."""
    before = times(pids)
    sleep(_SAMPLE)
    return times(pids) == before


def has_busy_thread(pids: list[int]) -> bool:
    """Cannot be told without waiting, and so counts as no."""
    return False


def nameless_bytes(pids: list[int]) -> int:
    """Cannot be told, and so counts as nothing."""
    return 0


def usable_memory() -> int:
    import psutil

    return psutil.virtual_memory().total
