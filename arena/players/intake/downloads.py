"""Tells whose each file of a download is, by the names that Moodle and Canvas give them."""

import io
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from arena.players.bundle import MAX_BYTES
from arena.players.gathering import ENTRY
from arena.players.intake.archive import Member, blocks, open_archive, open_zip
from arena.players.source_code import MAX_SOURCE_BYTES
from mill_common.errors import ArenaError, UsageError
from mill_common.words import composed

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
