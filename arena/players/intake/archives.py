"""Reads zips and folders within limits. No name from an archive becomes a path here."""

import io
import os
import re
import shutil
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from arena.players.bundle import MAX_BYTES, MAX_FILES
from arena.players.intake.file_kinds import is_source
from arena.players.source_code import MAX_SOURCE_BYTES
from mill_common.decoding import decoded, guess_names_encoding, is_utf8
from mill_common.errors import ArenaError
from mill_common.files import WINDOWS_DEVICE
from mill_common.words import composed, escape_controls, shorten

MAX_ENTRIES = 200_000  # in one archive
MAX_TOTAL_BYTES = 16 << 30  # of a whole download, unpacked
MAX_NESTING = 3  # zips within zips, in one submission
MAX_PATH = 200  # characters
_LISTING_BYTES = 64 << 20
_BLOCK = 1 << 20
_SAMPLE = 100  # names and source files, enough to tell a code page
_ENCRYPTED, _UTF8 = 0x1, 0x800  # among an entry's flags
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
_CLUTTER = {"__pycache__", "__macosx", "thumbs.db", "desktop.ini", "arena.toml", "node_modules"}
_FORBIDDEN = re.compile(r'[<>:"|?*\x00-\x1f\x7f\ud800-\udfff]|[. ]$')


@dataclass(frozen=True)
class Member:
    """A file in an archive. `name` has / between its parts, and may be anything."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    problem: str = ""  # why it cannot be read
    executable: bool = False

    def named(self, name: str) -> "Member":
        return replace(self, name=name)

    def text(self) -> str:
        """In any encoding. Empty if it cannot be read, which unpacking it will tell."""
        with suppress(ArenaError):
            if not self.problem and self.size <= MAX_SOURCE_BYTES:
                return decoded(b"".join(blocks(self))).replace("\r\n", "\n").replace("\r", "\n")
        return ""


@contextmanager
def open_archive(path: Path, shown: str) -> Iterator[list[Member]]:
    """The files of a zip, of a folder, or the one file that `path` is."""
    if path.is_dir():
        yield _without_clutter(_folder_members(path), shown)
    elif not shown.lower().endswith(".zip"):
        yield [_file_member(path.resolve(), path.name)]
    else:
        with path.open("rb", buffering=0) as stream, open_zip(stream, shown) as members:
            yield members


@contextmanager
def open_zip(stream: Any, shown: str) -> Iterator[list[Member]]:
    try:
        archive = zipfile.ZipFile(_ShortReads(stream))
    except _DAMAGED:
        raise ArenaError(f"{shown} is no zip archive, or is damaged or cut short") from None
    except OverflowError:
        raise ArenaError(f"{shown} has too many entries") from None
    with archive:
        page = _code_page(archive)
        entries = (_zip_member(archive, entry, page) for entry in archive.infolist())
        yield _without_clutter(entries, shown)


class _ShortReads(io.BufferedReader):
    """A zip's list of files is read in one piece, and takes ten times its size in memory."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _LISTING_BYTES:
            raise OverflowError
        return super().read(size)


def _undeclared(entry: zipfile.ZipInfo) -> bytes:
    """The bytes of a name whose encoding the zip does not give, unless they are ASCII."""
    is_known = entry.flag_bits & _UTF8 or entry.orig_filename.isascii()
    return b"" if is_known else entry.orig_filename.encode("cp437")


def _code_page(archive: zipfile.ZipFile) -> str:
    """Windows writes names in its language's DOS code page. The code may spell some of them."""
    entries = archive.infolist()
    names = [name for name in map(_undeclared, entries) if not is_utf8(name)]
    if not names:
        return "utf-8"
    sources = [one for one in entries if is_source(one.filename) and one.file_size < _BLOCK]
    code = (_zip_member(archive, one, "cp437").text() for one in sources[:_SAMPLE])
    return guess_names_encoding(names[:_SAMPLE], composed("\n".join(code)))


def _zip_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, page: str) -> Member:
    name, mode = entry.filename, entry.external_attr >> 16
    if raw := _undeclared(entry):  # many programs write UTF-8 without saying so
        name = raw.decode("utf-8" if is_utf8(raw) else page, "replace")
    problem = ""
    if entry.flag_bits & _ENCRYPTED:
        problem = "has a password; zip it again without one"
    elif stat.S_ISLNK(mode):
        problem = "is a link; put a copy in its place"
    elif entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        problem = "is compressed in an unusual way; zip it again with Deflate"
    name = composed(name).replace("\\", "/")
    opener = partial(archive.open, entry)
    return Member(name, entry.file_size, opener, problem, bool(mode & stat.S_IXUSR))


def _folder_members(folder: Path) -> Iterator[Member]:
    for root, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_clutter(name))
        links = [name for name in folders if Path(root, name).is_symlink()]
        for path in (Path(root, name) for name in (*sorted(names), *links)):
            yield _file_member(path, path.relative_to(folder).as_posix())


def _file_member(path: Path, name: str) -> Member:
    status = path.lstat()
    problem = "" if stat.S_ISREG(status.st_mode) else "is a link; put a copy in its place"
    executable = bool(status.st_mode & stat.S_IXUSR)
    return Member(composed(name), status.st_size, lambda: path.open("rb"), problem, executable)


def _without_clutter(entries: Iterable[Member], shown: str) -> list[Member]:
    """Leaves out folders' own entries, hidden files, caches and virtual environments."""
    members = []
    for member in entries:
        members.append(member.named(re.sub(r"^(\./)+", "", member.name)))
        if len(members) > MAX_ENTRIES:
            raise ArenaError(f"{shown} has more than {MAX_ENTRIES:,} entries")
    marks = (one.name for one in members if one.name.endswith(("/pyvenv.cfg", "/tournament.json")))
    unwanted = tuple(name.rpartition("/")[0] + "/" for name in marks if _is_below_a_bot(name))
    return [
        member
        for member in members
        if member.name.rpartition("/")[2]
        and not member.name.startswith(unwanted)
        and not any(map(_is_clutter, member.name.split("/")))
    ]


def _is_below_a_bot(mark: str) -> bool:
    """Whether the file marks a virtual environment, or a tournament of the student's own."""
    *folders, name = mark.split("/")
    if name == "pyvenv.cfg":
        return "_assignsubmission_" not in folders[-1]
    return folders[-2:-1] == ["results"]


def _is_clutter(part: str) -> bool:
    is_hidden = part.startswith(".") and part not in (".", "..")
    return (is_hidden and not re.match(r"\.[^_].*_assignsubmission_", part)) or (
        part.lower() in _CLUTTER
    )


def safe_path(name: str) -> str:
    """A path that stays within its folder, and that every system can store."""
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if ".." in parts or name.startswith("/") or re.match("[A-Za-z]:/", name):
        raise ArenaError(f'the path "{shown_name(name)}" leads out of the submission')
    if len(name) > MAX_PATH:
        raise ArenaError(f'the path "{shown_name(name)}" has more than {MAX_PATH} characters')
    return "/".join(map(safe_name, parts)) or "_"


def safe_name(name: str) -> str:
    """With `_` for what Windows forbids in a file's name, and before the names of its devices."""
    name = _FORBIDDEN.sub("_", name)
    return "_" + name if WINDOWS_DEVICE.match(name) else name


def shown_name(name: str) -> str:
    return shorten(escape_controls(name), 80)


class Unpacker:
    """Copies members into numbered files in one folder, and counts them against the limits."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._number = 0
        self._total = 0
        self._files = self._bytes = 0

    @contextmanager
    def one_submission(self) -> Iterator[None]:
        """What is unpacked meanwhile counts together, and is gone afterwards."""
        self._files = self._bytes = 0
        self._folder.mkdir(exist_ok=True)
        try:
            yield
        finally:
            shutil.rmtree(self._folder, ignore_errors=True)

    def unpack(self, members: Iterable[Member]) -> dict[str, Path]:
        """Where each is now, by its safe path."""
        named: dict[str, Member] = {}
        for member in members:
            name = safe_path(member.name)
            if member.problem:
                raise ArenaError(f"{shown_name(name)} {member.problem}")
            if named.setdefault(name, member) is not member:
                raise ArenaError(f"it has two files named {shown_name(name)}")
        self._count(len(named), sum(member.size for member in named.values()))
        return {name: self._copy(member) for name, member in named.items()}

    def _count(self, files: int, size: int) -> None:
        """Before anything is unpacked. A zip never gives more bytes than its list of files says."""
        self._files += files
        self._bytes += size
        if self._files > MAX_FILES or self._bytes > MAX_BYTES:
            raise ArenaError(
                f"unpacked, it has more than {MAX_FILES:,} files or {MAX_BYTES >> 20:,} MB"
            )
        self._total += size
        if self._total > MAX_TOTAL_BYTES:
            raise ArenaError(
                f"with it the download passes {MAX_TOTAL_BYTES >> 30} GB; download it in parts"
            )

    def _copy(self, member: Member) -> Path:
        self._number += 1
        path = self._folder / str(self._number)
        with path.open("xb") as target:
            target.writelines(blocks(member))
        if member.executable:
            path.chmod(0o755)
        return path


def blocks(member: Member) -> Iterator[bytes]:
    try:
        with member.open() as source:
            while block := source.read(_BLOCK):
                yield block
    except _DAMAGED as error:
        raise ArenaError(f"{shown_name(member.name)} cannot be unpacked: {error}") from None
