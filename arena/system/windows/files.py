"""Files and commands on Windows, where a backslash belongs to a path."""

import _winapi
import ctypes
import errno
import msvcrt
import os
import re
import shlex
import sys
import threading
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.system.windows import api
from mill_common.files import WINDOWS_DEVICE

assert sys.platform == "win32"

_LOCKED_BYTE = 1 << 62  # far beyond any content, since a lock bars others from what it covers
_AT_ONCE, _EXCLUSIVE = 1, 2
_LOCK_VIOLATION = 33
_FORBIDDEN = re.compile(r'[<>:"|?*\\\x00-\x1f]')
_seeking = threading.Lock()
_PLAIN = re.compile(r"(?!@)[\w@+=:./\\-]+")
_SAFE_IN_DOUBLE_QUOTES = re.compile(r'[^"“”„$`%!]+(?<!\\)')
_SINGLE_QUOTE = re.compile("['‘’‚‛]")  # PowerShell takes them all for one


def open_file(path: Path, flags: int) -> int:
    return os.open(path, flags | os.O_BINARY, 0o666)


def read_at(descriptor: int, size: int, offset: int) -> bytes:
    with _seeking:
        position = os.lseek(descriptor, 0, os.SEEK_CUR)
        try:
            os.lseek(descriptor, offset, os.SEEK_SET)
            return os.read(descriptor, size)
        finally:
            os.lseek(descriptor, position, os.SEEK_SET)


def lock(descriptor: int, *, shared: bool = False) -> None:
    flags = _AT_ONCE if shared else _AT_ONCE | _EXCLUSIVE
    place = api.Overlapped(Offset=_LOCKED_BYTE)
    try:
        api.LockFileEx(msvcrt.get_osfhandle(descriptor), flags, 0, 1, 0, ctypes.byref(place))
    except OSError as error:
        if error.winerror == _LOCK_VIOLATION:
            raise BlockingIOError(errno.EAGAIN, error.strerror) from None
        raise


@contextmanager
def folder_turn(folder: Path) -> Iterator[None]:
    """A folder cannot be locked, so a mutex that is named after it stands in."""
    name = zlib.crc32(os.fsencode(os.path.normcase(folder.resolve(strict=True))))
    mutex = api.CreateMutex(None, False, f"mill-arena-folder-{name}")
    try:
        while _winapi.WaitForSingleObject(mutex, 50) == _winapi.WAIT_TIMEOUT:
            pass  # in short waits, between which Ctrl-C is heard
        try:
            yield
        finally:
            api.ReleaseMutex(mutex)
    finally:
        _winapi.CloseHandle(mutex)


def sync_folder(folder: Path) -> None:
    """NTFS keeps a journal of names, and a folder cannot be opened to flush it."""


def name_fault(name: str) -> str:
    if found := _FORBIDDEN.search(name):
        return f"Windows allows no {found[0]!r} in a file's name"
    if name.endswith((".", " ")):
        return "Windows allows no dot or space at the end of a file's name"
    if found := WINDOWS_DEVICE.match(name):
        return f'Windows keeps the name "{found[1]}" for a device'
    return ""


def open_files_limit() -> int:
    return 8192  # the C library's, and there is no lower one


def split_command(text: str) -> list[str]:
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    return list(words)


def join_command(words: Iterable[str]) -> str:
    """For PowerShell. The Command Prompt reads it too, unless it needs single quotes."""
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if _PLAIN.fullmatch(word):
        return word
    if _SAFE_IN_DOUBLE_QUOTES.fullmatch(word):
        return f'"{word}"'
    return "'" + _SINGLE_QUOTE.sub(r"\g<0>\g<0>", word) + "'"


def is_executable(path: Path) -> bool:
    return path.suffix.lower() in (".com", ".exe", ".bat", ".cmd")


def find_program(path: Path) -> Path:
    if is_executable(path):
        return path
    whole = (Path(f"{path}{suffix}") for suffix in (".com", ".exe", ".bat", ".cmd"))
    return next(filter(os.path.isfile, whole), path)
