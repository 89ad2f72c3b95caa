"""What each system must be able to do with a bot's process and all that this starts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

PIPE_BYTES = 1 << 20
CANNOT_RUN = 127  # the exit status of a program that did not start, as in a shell
Pipe = Any  # our end of one, for `read_pipe` or `write_pipe`
# Waits up to so many milliseconds, and gives a (pipe, event) for each pipe that can be read.
Poll = Callable[[int], list[tuple[Pipe, int]]]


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
    def all_pids(self) -> list[int]:
        """Those, and any of ours that serve this bot alone."""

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
