"""The memory, disk space and cores that this process may use.

In a container or under Slurm, Linux's control groups set limits. Both versions of them are read. A
limit holds for all the groups below its own, so the lowest one on the way up counts. Where there is
none, or no such files, a limit is infinite.
"""

import math
import re
import shutil
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from mill_common.errors import InputError

_SELF = Path("/proc/self")
_NO_LIMIT = 1 << 62  # version 1 writes a huge number where version 2 writes "max"


class TooLargeError(InputError):
    """A request that this machine cannot hold. The message gives its size."""


def check_room(what: str, memory: int, disk: int, folder: Path, advice: str = "") -> None:
    """Raises TooLargeError unless those bytes of memory, and of disk at the folder, are free."""
    check_memory(what, memory, advice)
    existing = nearest_existing(folder)
    _check_free(what, f"disk space in {existing}", disk, shutil.disk_usage(existing).free, advice)


def check_memory(what: str, memory: int, advice: str = "") -> None:
    _check_free(what, "memory", memory, free_memory(), advice)


def _check_free(what: str, kind: str, needed: int, free: int, advice: str) -> None:
    if needed > free:
        raise TooLargeError(
            f"{what} would need {size_text(needed)} of {kind}, "
            f"and {size_text(free)} is free{advice}"
        )


def nearest_existing(folder: Path) -> Path:
    return next(place for place in (folder, *folder.parents) if place.exists())


def free_memory() -> int:
    """What is available, within a container's limit and this process's own."""
    import psutil

    own = psutil.Process()
    limits = [psutil.virtual_memory().available, memory_left()]
    if hasattr(psutil, "RLIMIT_AS"):
        limit = own.rlimit(psutil.RLIMIT_AS)[0]
        if limit != psutil.RLIM_INFINITY:
            limits.append(max(0, limit - own.memory_info().vms))
    return int(min(limits))


def size_text(size: float) -> str:
    for unit in ("kB", "MB", "GB", "TB"):  # noqa: B007
        size /= 1000
        if size < 1000:
            break
    return f"{size:,.1f} {unit}"


def cpu_quota(process: Path = _SELF) -> float:
    """How many cores' worth of time the process may use. `process` is its folder in /proc."""
    quotas = [math.inf]
    for group in _groups("cpu", process):
        words = _text(group / "cpu.max").split() or [
            _text(group / "cpu.cfs_quota_us"),
            _text(group / "cpu.cfs_period_us"),
        ]
        quota, period = _number(words[0]), _number(words[-1])
        if 0 < period < math.inf:
            quotas.append(quota / period)
    return min(quotas)


def memory_limit(process: Path = _SELF) -> float:
    """The bytes that the process may hold, together with the others of its groups."""
    return min(map(_memory_limit, _groups("memory", process)), default=math.inf)


def memory_left(process: Path = _SELF) -> float:
    """What is not yet taken of that. Cached files count as free, since they give way."""
    left = math.inf
    for group in _groups("memory", process):
        used = re.search(r"^(?:anon|total_rss) (\d+)$", _text(group / "memory.stat"), re.M)
        left = min(left, _memory_limit(group) - (int(used[1]) if used else 0))
    return max(0, left)


def _memory_limit(group: Path) -> float:
    """Past `memory.high` a process is not killed, but it is slowed to a crawl."""
    names = ("memory.max", "memory.high", "memory.limit_in_bytes")
    return min(_number(_text(group / name)) for name in names)


def _groups(controller: str, process: Path) -> Iterator[Path]:
    """The folders of the process's group, and of all that can be seen above it."""
    own: dict[str, PurePosixPath] = {}  # by controller; version 2 names none
    for line in _text(process / "cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        own |= dict.fromkeys(controllers.split(","), PurePosixPath(path))
    for line in _text(process / "mountinfo").splitlines():
        place, _, system = line.partition(" - ")
        if system.startswith("cgroup2 "):
            group = own.get("")
        elif system.startswith("cgroup ") and controller in system.split()[-1].split(","):
            group = own.get(controller)
        else:
            continue
        root, mount = map(_unescaped, place.split()[3:5])
        if group and group.is_relative_to(root) and ".." not in group.parts:
            within = group.relative_to(root)  # a container sees only its own part of the tree
            yield from (Path(mount, step) for step in (within, *within.parents))


def _unescaped(path: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), path)


def _number(text: str) -> float:
    return int(text) if text.isdecimal() and int(text) < _NO_LIMIT else math.inf


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="surrogateescape").strip()
    except OSError:
        return ""
