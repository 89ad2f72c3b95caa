"""Files and commands on Linux and macOS."""

import fcntl
import os
import resource
import shlex
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mill_common.files import flush_to_disk

_MOST_FILES = 8192


def open_file(path: Path, flags: int) -> int:
    """As `os.open`, for bytes that are written and read as they are."""
    return os.open(path, flags, 0o666)


def read_at(descriptor: int, size: int, offset: int) -> bytes:
    """Reads without moving the file's position, so that threads can share a descriptor."""
    return os.pread(descriptor, size, offset)


def lock(descriptor: int, *, shared: bool = False) -> None:
    """Locks an open file until it is closed. Raises BlockingIOError if another holds it.

    The lock keeps nobody from reading or writing.
    """
    fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)


@contextmanager
def folder_turn(folder: Path) -> Iterator[None]:
    """Waits until nobody else is within such a block for the folder."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        while _is_taken(descriptor):
            time.sleep(0.05)
        yield
    finally:
        os.close(descriptor)


def _is_taken(descriptor: int) -> bool:
    try:
        lock(descriptor)
    except OSError as error:  # some network drives have no locks, and then nobody waits
        return isinstance(error, BlockingIOError)
    return False


def sync_folder(folder: Path) -> None:
    """Makes new names in the folder outlast a power cut, where the file system can."""
    descriptor = os.open(folder, os.O_RDONLY)
    with suppress(OSError):
        flush_to_disk(descriptor)
    os.close(descriptor)


def name_fault(name: str) -> str:
    """Why no file here can have that name, beyond the rules that all systems share; or nothing."""
    return ""


def open_files_limit() -> int:
    """Lets this process have thousands of files open if it may, and says how many."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_FILES if hard == resource.RLIM_INFINITY else min(hard, _MOST_FILES)
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return wanted
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    except (OSError, ValueError):
        return soft
    return wanted


def split_command(text: str) -> list[str]:
    """Reads what `shlex.join` wrote, on any system. Raises ValueError for an open quote."""
    return shlex.split(text)


def join_command(words: Iterable[str]) -> str:
    """A command for a person to paste into this system's shell."""
    return shlex.join(words)


def is_executable(path: Path) -> bool:
    return os.access(path, os.X_OK)


def find_program(path: Path) -> Path:
    """The file that runs when a command begins with this path, which may lack its suffix."""
    return path
