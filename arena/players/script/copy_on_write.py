"""Gives a script its own copy of a file that the workers share, just before it writes to it."""

import os
import sys
from pathlib import Path
from typing import Any

from mill_common.files import rename

MARKER = "shares-files"  # beside the folder of a bot that has such files
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC


def copy_before_writing(folder: Path) -> None:
    """Sees what Python's own functions open. A C library's opening goes past it."""

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            if arguments[2] & _WRITING:
                _own_copy(arguments[0], folder, empty=bool(arguments[2] & os.O_TRUNC))
        elif event in ("os.truncate", "sqlite3.connect"):
            _own_copy(_database(arguments[0]), folder, empty=False)

    if folder.with_name(MARKER).exists():
        sys.addaudithook(watch)


def _database(name: Any) -> Any:
    """The path in an address such as `file:book.db?mode=rw`, or None if it is only read."""
    if not (isinstance(name, str) and name.startswith("file:")):
        return name
    path, _, query = name.removeprefix("file:").partition("?")
    return None if "mode=ro" in query else path


def _own_copy(name: Any, folder: Path, empty: bool) -> None:
    try:
        path = Path(os.fsdecode(name)).resolve()
        status = path.stat()
    except (OSError, TypeError, ValueError):  # a descriptor, or a file that is not there yet
        return
    if status.st_nlink < 2 or not path.is_file() or not path.is_relative_to(folder):
        return
    import shutil

    temporary = folder.with_name(f"copy-{os.urandom(8).hex()}")
    if empty:
        temporary.touch(status.st_mode & 0o777)
    else:
        shutil.copy2(path, temporary)
    rename(temporary, path)
