"""What Linux has beyond POSIX: pinning, and /proc, where a process that is gone counts as 0.

The workers of all runs tell each other which cores they hold. That does not reach into another
container, or to other programs, so a worker also leaves a core that it finds it has to share.
"""

import math
import os
import random
import re
import resource
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from time import perf_counter
from time import thread_time as thread_clock
from typing import NamedTuple

from arena.system import process_tree as process_tree
from arena.system.process_tree import Times

__all__ = ["thread_clock"]
MAX_WORKERS = sys.maxsize
WEAKER_GUARDS = ""  # what a run must warn of
NO_SANDBOX = ""  # why there can be none
_SET_PDEATHSIG = 1
_SET_CHILD_SUBREAPER = 36
# Most kernels list each thread's children, which spares psutil's scan of every process there is.
_LISTED = os.access(f"/proc/self/task/{os.getpid()}/children", os.R_OK)
_TIME_FIELDS = slice(11, 15)  # in `stat`, after the name: utime, stime, cutime and cstime
_LOOK = 1.0  # seconds between looks at the cores, on average
_SHARED = 0.25  # others take this share of a core's time, or more
_FREE = 0.75  # a core is idle for this share of the time, or more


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


def read_proc(path: str) -> bytes:
    """A file under /proc. A plain descriptor takes half the time of `open`."""
    text = b""
    try:
        descriptor = os.open(f"/proc/{path}", os.O_RDONLY)
        try:
            while more := os.read(descriptor, 8192):
                text += more
        finally:
            os.close(descriptor)
    except OSError:
        return b""
    return text


def threads(pid: int) -> list[str]:
    try:
        return os.listdir(f"/proc/{pid}/task")  # noqa: PTH208
    except OSError:
        return []


def children(pid: int) -> list[int]:
    if _LISTED:
        lists = (read_proc(f"{pid}/task/{thread}/children") for thread in threads(pid))
        return [int(child) for listed in lists for child in listed.split()]
    import psutil

    try:
        return [child.pid for child in psutil.Process(pid).children()]
    except psutil.Error:
        return []


def descendants(pid: int) -> Iterator[int]:
    """Each process before its children are looked for, so that a caller can stop it first."""
    waiting = children(pid)
    while waiting:
        child = waiting.pop()
        yield child
        waiting += children(child)


def times(pids: list[int]) -> Times:
    """Any thread may be the one that thinks: Java's is not the first, nor is a shell's child."""
    queueing = 0.0
    for pid in pids:
        for thread in threads(pid):
            if schedule := read_proc(f"{pid}/task/{thread}/schedstat").split():
                queueing += int(schedule[1]) / 1e9
    return Times(computing_time(pids), queueing)


def computing_time(pids: list[int]) -> float:
    """The seconds of the processes, and of the children that they have waited for."""
    rows = (read_proc(f"{pid}/stat").rpartition(b")")[2].split() for pid in pids)
    return sum(int(ticks) for row in rows for ticks in row[_TIME_FIELDS]) / os.sysconf("SC_CLK_TCK")


def exceeds(pids: list[int], limit: int) -> bool:
    """Whether the processes hold more than `limit` resident bytes, or one of them ever has."""
    peaks = _kilobytes(pids, "status", rb"VmHWM:\s*(\d+)")
    if not peaks:
        return process_tree.held_bytes(pids) > limit
    if max(peaks) << 10 > limit:
        return True
    if sum(peaks) << 10 <= limit:
        return False
    import psutil

    total = 0
    for pid in pids:
        with suppress(psutil.Error):
            # Proportional sizes count the pages that forked processes share only once.
            total += psutil.Process(pid).memory_full_info().pss
    return total > limit


def _kilobytes(pids: list[int], file: str, pattern: bytes) -> list[int]:
    found = (re.search(pattern, read_proc(f"{pid}/{file}")) for pid in pids)
    return [int(size[1]) for size in found if size]


def held_bytes(pids: list[int]) -> int:
    """Resident memory, without that of files such as shared libraries."""
    sizes = (read_proc(f"{pid}/statm").split() for pid in pids)
    return os.sysconf("SC_PAGE_SIZE") * sum(int(size[1]) - int(size[2]) for size in sizes if size)


def nameless_bytes(pids: list[int]) -> int:
    """What the processes hold in open files that are in no folder, as `TemporaryFile`'s are."""
    sizes = {}
    for pid in pids:
        with suppress(OSError):
            for link in Path(f"/proc/{pid}/fd").iterdir():
                status = link.stat()
                sizes[status.st_ino] = 0 if status.st_nlink else status.st_size
    return sum(sizes.values())


def has_busy_thread(pids: list[int]) -> bool:
    """Whether the processes have several threads, of which one runs."""
    return _runs(pids, fewest=2)


def is_asleep(pids: list[int]) -> bool:
    return not _runs(pids, fewest=1)


def _runs(pids: list[int], fewest: int) -> bool:
    found = [f"{pid}/task/{thread}/stat" for pid in pids for thread in threads(pid)]
    return len(found) >= fewest and any(b") R " in read_proc(path) for path in found)


class Reading(NamedTuple):
    """Seconds, each from a beginning of its own."""

    moment: float
    ours: float  # that this process and all below it have computed
    idle: Mapping[int, float]  # by core


def better_cores(core: int, before: Reading, after: Reading) -> list[int]:
    """The cores that were free between two readings, if ours was shared then."""
    elapsed = after.moment - before.moment
    idle = {
        number: (after.idle[number] - before.idle[number]) / elapsed
        for number in after.idle.keys() & before.idle.keys()
    }
    others = 1 - idle.get(core, 1) - (after.ours - before.ours) / elapsed
    return sorted(number for number in idle if idle[number] >= _FREE) if others >= _SHARED else []


@contextmanager
def own_core() -> Iterator[None]:
    """Pins this process to an unclaimed core, where its pipes are several times quicker."""
    import psutil

    allowed = os.sched_getaffinity(0)
    pin = _Pin(allowed)
    present = psutil.Process().cpu_num()
    done = threading.Event()
    watcher = threading.Thread(target=pin.watch, args=(done,), name="pinning", daemon=True)
    with pin.claim:
        if (pin.move([present]) or pin.move(allowed)) and len(allowed) > 1:
            watcher.start()
        try:
            yield
        finally:
            done.set()


class _Pin:
    def __init__(self, allowed: set[int]) -> None:
        self._allowed = allowed
        self._core = -1
        self._chance = random.SystemRandom()  # the global generator belongs to a script
        self.claim = ExitStack()

    def move(self, cores: Iterable[int]) -> bool:
        """Takes any of the cores that nobody has claimed, with all the processes below us.

        A claim is a name in the abstract socket namespace: all users see it, and it dies with us.
        """
        import socket

        choice = sorted(self._allowed.intersection(cores))
        for core in self._chance.sample(choice, len(choice)):
            with suppress(OSError), socket.socket(socket.AF_UNIX) as claim:
                claim.bind(f"\0mill-arena-core-{core}")
                os.sched_setaffinity(0, {core})
                self.claim.close()
                self.claim.enter_context(claim.dup())
                self._core = core
                for thread in (thread for pid in _tree() for thread in threads(pid)):
                    with suppress(OSError):
                        os.sched_setaffinity(int(thread), {core})
                return True
        return False

    def watch(self, done: threading.Event) -> None:
        """Looks at odd moments, so that two who share a core do not leave it together."""
        before = _read()
        while not done.wait(_LOOK * self._chance.uniform(0.5, 1.5)):
            after = _read()
            self.move(better_cores(self._core, before, after))
            before = after


def _tree() -> list[int]:
    return [os.getpid(), *descendants(os.getpid())]


def _read() -> Reading:
    ticks = os.sysconf("SC_CLK_TCK")
    rows = (line.split() for line in read_proc("stat").splitlines() if line.startswith(b"cpu"))
    # After a core's name come its ticks: user, nice, system, idle and waiting for a disk.
    idle = {int(row[0][3:]): (int(row[4]) + int(row[5])) / ticks for row in rows if row[0][3:]}
    return Reading(perf_counter(), computing_time(_tree()), idle)
