"""Measures processes through psutil, for the systems that have no /proc to read."""

from contextlib import suppress
from time import sleep

from arena.system.process_tree import Times

_SAMPLE = 0.05  # seconds; a few of the steps in which a system reports computing time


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
