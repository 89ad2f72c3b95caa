"""Whether this machine has room for some tables."""

import shutil
from pathlib import Path

from mill_common.errors import InputError
from mill_engine.machine import memory_left


class TooLargeError(InputError):
    """A request that this machine cannot hold. The message gives its size."""


def check_room(what: str, memory: int, disk: int, folder: Path, advice: str = "") -> None:
    """Raises TooLargeError unless those bytes of memory, and of disk at the folder, are free."""
    existing = next(place for place in (folder, *folder.parents) if place.exists())
    for kind, needed, free in (
        ("memory", memory, free_memory()),
        (f"disk space in {existing}", disk, shutil.disk_usage(existing).free),
    ):
        if needed > free:
            raise TooLargeError(
                f"{what} would need {size_text(needed)} of {kind}, "
                f"and {size_text(free)} is free{advice}"
            )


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
