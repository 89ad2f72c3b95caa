"""macOS, and any other Unix without Linux's /proc, prctl and affinity."""

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from time import thread_time as thread_clock

from arena.system.process_tree import (
    has_busy_thread,
    held_bytes,
    is_asleep,
    nameless_bytes,
    times,
    usable_memory,
)

__all__ = [
    "has_busy_thread",
    "held_bytes",
    "is_asleep",
    "nameless_bytes",
    "thread_clock",
    "times",
    "usable_memory",
]

MAX_WORKERS = sys.maxsize
WEAKER_GUARDS = (
    "some guards are weaker on this system than on Linux: a bot pays for the time in which it "
    "waits for a core, so close busy programs; a brief excess of memory may go unseen; and a "
    "process that a bot detaches from itself may outlive the run"
)
NO_SANDBOX = "--sandbox needs Linux; on this system, run strangers' bots in a virtual machine"


def usable_cores() -> int:
    return os.cpu_count() or 1


def own_core() -> AbstractContextManager[None]:
    return nullcontext()


def exceeds(pids: list[int], limit: int) -> bool:
    return held_bytes(pids) > limit


def children(pid: int, recursive: bool = False) -> list[int]:
    """Costs a scan of every process there is. An orphan is nobody's child."""
    import psutil

    try:
        return [child.pid for child in psutil.Process(pid).children(recursive)]
    except psutil.Error:
        return []


def descendants(pid: int) -> Iterator[int]:
    return iter(children(pid, recursive=True))


def adopt_orphans() -> None:
    """Cannot be had: only the bot's process group holds them."""


def die_with_parent() -> None:
    """Cannot be had."""


def limit_reserved_memory(size: int) -> None:
    """Cannot be had: the system does not enforce a limit on the data segment."""
