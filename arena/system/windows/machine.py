"""The cores and the memory of a Windows machine, and what processes use of them."""

import sys
from contextlib import AbstractContextManager, nullcontext, suppress
from time import perf_counter as thread_clock  # a thread's own clock steps by 15.6 ms

from arena.system.process_tree import (
    has_busy_thread,
    held_bytes,
    is_asleep,
    nameless_bytes,
    times,
    usable_memory,
)

assert sys.platform == "win32"

__all__ = [
    "has_busy_thread",
    "held_bytes",
    "is_asleep",
    "nameless_bytes",
    "thread_clock",
    "times",
    "usable_memory",
]

MAX_WORKERS = 60  # one wait can watch at most 63 pipes
WEAKER_GUARDS = ""
NO_SANDBOX = "--sandbox needs Linux; on Windows, run strangers' bots in WSL 2 or a virtual machine"


def usable_cores() -> int:
    import psutil

    return max(1, min(MAX_WORKERS, len(psutil.Process().cpu_affinity() or ())))


def own_core() -> AbstractContextManager[None]:
    """No pinning: a bot pays here for its waits for a core, so it must be free to take any."""
    return nullcontext()


def exceeds(pids: list[int], limit: int) -> bool:
    import psutil

    total = 0
    for pid in pids:
        with suppress(psutil.Error):
            memory = psutil.Process(pid).memory_info()
            if memory.peak_wset > limit:
                return True
            total += memory.rss
    return total > limit
