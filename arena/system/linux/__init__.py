"""What Linux has beyond POSIX."""

import math
import os
import resource
import signal
import sys
from time import thread_time as thread_clock

from arena.system.linux.pinning import own_core
from arena.system.linux.proc import (
    children,
    descendants,
    exceeds,
    has_busy_thread,
    held_bytes,
    is_asleep,
    nameless_bytes,
    times,
)

__all__ = [
    "children",
    "descendants",
    "exceeds",
    "has_busy_thread",
    "held_bytes",
    "is_asleep",
    "nameless_bytes",
    "own_core",
    "thread_clock",
    "times",
]

MAX_WORKERS = sys.maxsize
WEAKER_GUARDS = ""  # what a run must warn of
NO_SANDBOX = ""  # why there can be none
_SET_PDEATHSIG = 1
_SET_CHILD_SUBREAPER = 36


def usable_cores() -> int:
    """The cores left to us by the affinity mask and by the CPU quotas of our control groups."""
    from mill_engine.machine import cpu_quota

    return max(1, math.floor(min(len(os.sched_getaffinity(0)), cpu_quota())))


def usable_memory() -> int:
    """The machine's bytes, or the lowest limit of our control groups."""
    from mill_engine.machine import memory_limit

    return int(min(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), memory_limit()))


def adopt_orphans() -> None:
    _prctl(_SET_CHILD_SUBREAPER, 1)


def die_with_parent() -> None:
    _prctl(_SET_PDEATHSIG, signal.SIGKILL)


def limit_reserved_memory(size: int) -> None:
    _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
    if not 0 <= ceiling <= size:
        resource.setrlimit(resource.RLIMIT_DATA, (size, size))


def _prctl(option: int, value: int) -> None:
    import ctypes

    ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))
