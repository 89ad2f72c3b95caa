"""Reads zips and downloads within limits, and tells whose each file is.

No name from an archive becomes a path here. Moodle's and Canvas's names say who handed it in.
"""

import io
import os
import re
import shutil
import stat
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from arena.players.bundle import MAX_BYTES, MAX_FILES
from arena.players.gathering import ENTRY
from arena.players.source_code import MAX_SOURCE_BYTES
from mill_common.errors import ArenaError, UsageError
from mill_common.files import WINDOWS_DEVICE
from mill_common.words import composed, escape_controls, shorten

MAX_ENTRIES = 200_000  # in one archive
MAX_TOTAL_BYTES = 16 << 30  # of a whole download, unpacked
MAX_NESTING = 3  # zips within zips, in one submission
MAX_PATH = 200  # characters
_LISTING_BYTES = 64 << 20
_BLOCK = 1 << 20
_ENCRYPTED, _UTF8 = 0x1, 0x800  # among an entry's flags
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
_CLUTTER = {"__pycache__", "__macosx", "thumbs.db", "desktop.ini", "arena.toml", "node_modules"}
_FORBIDDEN = re.compile(r'[<>:"|?*\x00-\x1f\x7f\ud800-\udfff]|[. ]$')
# The name has spaces in place of its own underscores. The default group has no number, and
# releases differ in the underscores round it. A file follows in a folder, or in the same name.
_MOODLE = re.compile(
    r"(?:[^/]*/)*?(?P<student>[^/]+?)(?:_(?P<id>[0-9]+))?_+assignsubmission_"
    r"(?P<plugin>[a-z0-9]+)(?:_?/|_)(?P<file>.+)",
    re.S,
)
# The name is in lower case, and has only letters, digits and underscores.
_CANVAS = re.compile(
    r"(?:[^/]*/)?(?:(?P<anonymous>(?:LATE_)?anon)_(?P<code>[A-Za-z0-9]{5})"
    r"|(?P<student>[^/\s.]*?)(?P<late>_LATE|_late)?_(?P<id>[0-9]+))"
    r"_(?:[0-9]+_(?P<file>[^/]+)|(?:text|link)\.html)",
)
_CODE = (".py", ".py.txt", ".ipynb")


@dataclass(frozen=True)
class Member:
    """A file in an archive. `name` has / between its parts, and may be anything."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]
    problem: str = ""  # why it cannot be read

    def named(self, name: str) -> "Member":
        return replace(self, name=name)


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
        entries = (_zip_member(archive, entry) for entry in archive.infolist())
        yield _without_clutter(entries, shown)


class _ShortReads(io.BufferedReader):
    """A zip's list of files is read in one piece, and takes ten times its size in memory."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _LISTING_BYTES:
            raise OverflowError
        return super().read(size)


def _zip_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Member:
    name = entry.filename
    if not entry.flag_bits & _UTF8:
        with suppress(UnicodeError):  # many programs write UTF-8 without saying so
            name = name.encode("cp437").decode()
    problem = ""
    if entry.flag_bits & _ENCRYPTED:
        problem = "has a password; zip it again without one"
    elif stat.S_ISLNK(entry.external_attr >> 16):
        problem = "is a link; put a copy in its place"
    elif entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        problem = "is compressed in an unusual way; zip it again with Deflate"
    name = composed(name).replace("\\", "/")
    return Member(name, entry.file_size, partial(archive.open, entry), problem)


def _folder_members(folder: Path) -> Iterator[Member]:
    for root, folders, names in os.walk(folder):
        links = [name for name in folders if Path(root, name).is_symlink()]
        for path in (Path(root, name) for name in (*names, *links)):
            yield _file_member(path, path.relative_to(folder).as_posix())


def _file_member(path: Path, name: str) -> Member:
    status = path.lstat()
    problem = "" if stat.S_ISREG(status.st_mode) else "is a link; put a copy in its place"
    return Member(composed(name), status.st_size, lambda: path.open("rb"), problem)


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
        return path


def blocks(member: Member) -> Iterator[bytes]:
    try:
        with member.open() as source:
            while block := source.read(_BLOCK):
                yield block
    except _DAMAGED as error:
        raise ArenaError(f"{shown_name(member.name)} cannot be unpacked: {error}") from None


@dataclass
class Upload:
    """What one student or group has handed in."""

    source: str
    student: str
    id: str = ""
    late: bool = False
    members: list[Member] = field(default_factory=list)

    @property
    def key(self) -> tuple[str, str]:
        return self.source, self.id or self.student


@dataclass
class Download:
    uploads: list[Upload]
    strays: list[str]  # the files that are nobody's
    is_class: bool = True


def is_code(name: str) -> bool:
    return name.lower().endswith(_CODE)


def is_download(path: Path) -> bool:
    """Whether it has to be taken in: a zip, a notebook, or a download that is unpacked already."""
    if not os.path.isdir(path):  # noqa: PTH112, as the path may be too long
        return path.name.lower().endswith((".zip", ".ipynb", ".py.txt"))
    if (path / ENTRY).exists() or not os.access(path, os.R_OK):
        return False
    names = [f"{one.name}/{ENTRY}" if one.is_dir() else one.name for one in path.iterdir()]
    return _class_download([Member(name, 0, io.BytesIO) for name in names]) is not None


@contextmanager
def open_download(path: Path, shown: str, name: str | None = None) -> Iterator[Download]:
    """With a `name`, it must be one bot."""
    if not os.path.exists(path):  # noqa: PTH110
        raise UsageError(f"{shown}: no such file or folder")
    with open_archive(path, shown) as members:
        if not members:
            raise ArenaError(f"{shown} has no files")
        download = _class_download(members)
        if download and name is not None:
            raise UsageError(f"--name names one bot, and {shown} is a class's download")
        if download is None and name is None:
            download = _plain_class(members)
        single = Upload("zip", name or _bot_name(path), members=members)
        yield download or Download([single], [], is_class=False)


def _bot_name(path: Path) -> str:
    """The file's stem, or for a `bot.zip` its folder's name, as for a `bot.py`."""
    stem = re.sub(r"\.(zip|ipynb|py\.txt)$", "", path.name, flags=re.I)
    return composed(path.absolute().parent.resolve().name if stem == "bot" else stem)


def _class_download(members: Sequence[Member]) -> Download | None:
    """None unless it comes from Moodle or Canvas."""
    moodle = _sorted_by(_from_moodle, members)
    if moodle.uploads:
        return moodle
    canvas = _sorted_by(_from_canvas, members)
    # A bot's own data may well be called `weights_1_2_a.npy`, but then its script is a stray.
    is_canvas = len(canvas.strays) < len(members) / 2 and not any(map(is_code, canvas.strays))
    return canvas if is_canvas else None


def _sorted_by(whose: Callable[[Member], Upload | None], members: Sequence[Member]) -> Download:
    uploads: dict[tuple[str, str], Upload] = {}
    strays = []
    for member in members:
        if (found := whose(member)) is None:
            strays.append(member.name)
        elif uploads.setdefault(found.key, found) is not found:
            uploads[found.key].members += found.members
    return Download(list(uploads.values()), strays)


def _from_moodle(member: Member) -> Upload | None:
    found = "_assignsubmission_" in member.name and _MOODLE.fullmatch(member.name[:2000])
    if not found:
        return None
    files = [member.named(found["file"])] if found["plugin"] == "file" else []
    return Upload("moodle", found["student"].strip(), found["id"] or "", members=files)


def _from_canvas(member: Member) -> Upload | None:
    found = _CANVAS.fullmatch(member.name[:2000])
    if not found:
        return None
    files = [member.named(found["file"])] if found["file"] else []
    if found["anonymous"]:
        late = found["anonymous"].startswith("LATE")
        return Upload("canvas", f"anon_{found['code']}", found["code"], late, files)
    student = found["student"] or found["id"]
    return Upload("canvas", student, found["id"], bool(found["late"]), files)


def _plain_class(members: Sequence[Member]) -> Download | None:
    """A zip is a class if two of its folders or zips have a bot, and none lies beside them."""
    depth = 0
    while len({tuple(one.name.split("/")[: depth + 1]) for one in members}) == 1 and all(
        one.name.count("/") > depth for one in members
    ):
        depth += 1  # a folder round them all

    def whose(member: Member) -> Upload | None:
        first, _, rest = member.name.split("/", depth)[-1].partition("/")
        if rest and first.strip("."):
            return Upload("zip", first, members=[member.named(rest)])
        if first.lower().endswith(".zip"):
            return Upload("zip", PurePosixPath(first).stem, members=[member.named(first)])
        return None

    download = _sorted_by(whose, members)
    strays = set(download.strays)
    if any(_has_bot(one) for one in members if one.name in strays):
        return None
    with_bot = sum(any(map(_has_bot, upload.members)) for upload in download.uploads)
    return download if with_bot > 1 else None


def _has_bot(member: Member) -> bool:
    if member.problem:
        return False
    with suppress(Exception):  # whatever is wrong with it, unpacking it will tell
        if member.name.lower().endswith(".zip") and member.size <= MAX_BYTES:
            with member.open() as stream, open_zip(stream, member.name) as inner:
                return any(is_code(one.name) for one in inner)
        if is_code(member.name) and member.size <= MAX_SOURCE_BYTES:
            text = b"".join(blocks(member)).replace(b"\0", b"")  # UTF-16 has zeros between
            return b"def choose_move" in text
    return False


def namesakes(uploads: Sequence[Upload]) -> set[str]:
    """The names, in folded case, that several students have."""
    counts = Counter(upload.student.casefold() for upload in uploads)
    return {name for name, count in counts.items() if count > 1}
