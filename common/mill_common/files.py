"""Files that a crash leaves whole, and that two processes do not change at once."""

import errno
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# The start of a name that Windows keeps for a device, whatever its suffix.
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)", re.I)
_TEMPORARY = re.compile(r"\.(.+)\.([0-9]{1,9})\.tmp")
_PATIENCE = 3.0  # seconds; a virus scanner or an indexer soon lets go of a new file


def temporary_for(path: Path) -> Path:
    """Where this process prepares a file or a folder, before it takes the name."""
    return path.with_name(f".{path.name}.{os.getpid()}.tmp")


def write_atomically(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Replaces the file, or the one that it links to, once the content is safely on disk.

    It first removes the temporary copies of that file which killed processes left.
    """
    path = path.resolve()
    remove_abandoned(path.parent, lambda name: name == path.name)
    temporary = temporary_for(path)
    try:
        with temporary.open("wb") as stream:
            stream.writelines([content] if isinstance(content, bytes) else content)
            stream.flush()
            flush_to_disk(stream.fileno())
        rename(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def rename(source: Path, target: Path) -> None:
    """Gives a file or a folder its name. A file of that name is replaced, in one step.

    Every rename goes through here, since Windows refuses one while any program has the file open.
    """
    deadline = time.perf_counter() + _PATIENCE
    while True:
        try:
            source.replace(target)
            return
        except PermissionError as error:
            if not hasattr(error, "winerror"):
                raise
            if time.perf_counter() > deadline:
                cause = "it is open in another program, or read-only; close it and try again"
                raise PermissionError(errno.EACCES, cause, str(target)) from None
        time.sleep(0.02)


def flush_to_disk(descriptor: int) -> None:
    """Makes what was written outlast a power cut. A Mac's `fsync` stops at the drive's cache."""
    try:
        import fcntl

        fcntl.fcntl(descriptor, vars(fcntl)["F_FULLFSYNC"])
    except (ImportError, KeyError, OSError):  # another system, or a network drive
        os.fsync(descriptor)


def remove_abandoned(folder: Path, of: Callable[[str], bool] = bool) -> None:
    """Removes the temporaries whose process is gone. `of` picks them by the name they stand for."""
    for path in folder.glob(".*.tmp"):
        if (found := _TEMPORARY.fullmatch(path.name)) and of(found[1]):
            import shutil

            import psutil

            if not psutil.pid_exists(int(found[2])):
                shutil.rmtree(path, ignore_errors=True)
                with suppress(OSError):
                    path.unlink()


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits until no other process is within such a block for the path."""
    from filelock import FileLock  # slow to import, and most commands only read

    lock = path.with_name(f".{path.name}.lock")
    with FileLock(lock):
        try:
            yield
        finally:
            with suppress(OSError):
                lock.unlink()  # one who was waiting notices, and locks a new file


def exists(path: Path) -> bool:
    """False, too, for what can be no path, such as a name that is too long."""
    return os.path.exists(path)  # noqa: PTH110
