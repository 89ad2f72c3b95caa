"""Opens what `bot add` is given, and tells a class from one student's bot."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from arena.players.bundle import MAX_BYTES
from arena.players.gathering import ENTRY
from arena.players.intake.archives import Member, open_archive, open_zip, shown_name
from arena.players.intake.course_systems import (
    Download,
    Upload,
    course_download,
    shared_start,
    sorted_by,
)
from arena.players.intake.file_kinds import (
    is_code,
    is_description,
    is_program,
    is_source,
)
from arena.players.intake.programs import Program
from arena.players.starters import DESCRIPTION
from mill_common.errors import ArenaError, UsageError
from mill_common.words import composed, shorten

# The folders of one student's project, which are nobody's name.
_PROJECT = re.compile(
    r"src|sources?|main|app|lib|include|bin|build|dist|out|target|vendor|docs?|data|assets|"
    r"resources|gradle|(test|example|tool|script|util|model|benchmark)s?|bench(es)?|__tests__",
    re.I,
)


def is_download(path: Path, program: Program | None = None) -> bool:
    """Whether it has to be taken in: a zip, a notebook, a lone source file, or a class's folder.

    With a `program` from the flags, a folder is that program unless it plainly holds several.
    """
    if not os.path.isdir(path):  # noqa: PTH112, as the path may be too long
        if path.name.lower().endswith(".zip"):
            return not program or program.home_of(path.name) is None
        return not program and is_source(path.name) and path.suffix.lower() != ".py"
    if not os.access(path, os.R_OK) or any((path / one).exists() for one in (ENTRY, DESCRIPTION)):
        return False
    with suppress(OSError), open_archive(path, str(path)) as members:
        if not members or course_download(members):
            return bool(members)
        found = _plain_class(members, path, program)
        if found is None or program is None:
            return found is not None
        named = {re.split(r"[/.]", word.removeprefix("./"))[0] for word in program.command}
        owners = [
            one
            for one in found.uploads
            if any(program.home_of(file.name) is not None for file in one.members)
        ]
        return len(owners) > 1 and named.isdisjoint(one.student for one in found.uploads)
    return False


@contextmanager
def open_download(
    path: Path, shown: str, name: str | None = None, program: Program | None = None
) -> Iterator[Download]:
    """With a `name`, it must be one bot."""
    if not os.path.exists(path):  # noqa: PTH110
        raise UsageError(f"{shown}: no such file or folder")
    with open_archive(path, shown) as members:
        if not members:
            raise ArenaError(f"{shown} has no files")
        download = course_download(members)
        if download and name is not None:
            raise UsageError(f"--name names one bot, and {shown} is a class's download")
        if download is None and name is None:
            download = _plain_class(members, path, program)
        if download is None:
            single = Upload("zip", name or _bot_name(path), members=members)
            download = Download([single], [], is_class=False, doubt="" if name else _doubt(members))
        yield replace(download, name=_bot_name(path))


def _bot_name(path: Path) -> str:
    """The file's stem, or for a `bot.zip` its folder's name, as for a `bot.py`."""
    stem = re.sub(r"\.(zip|ipynb|py\.txt|js|c|cpp|java)$", "", path.name, flags=re.I)
    return composed(path.absolute().parent.resolve().name if stem == "bot" else stem)


def _by_folder(members: Sequence[Member]) -> tuple[Download, list[str]]:
    """An upload for each folder or zip at the top; and the folders that lie round them all."""
    depth = 0
    while len({tuple(one.name.split("/")[: depth + 1]) for one in members}) == 1 and all(
        one.name.count("/") > depth for one in members
    ):
        depth += 1
        if members[0].name.split("/")[depth - 1].endswith("-submissions"):
            break  # which may hold a single clone

    def whose(member: Member) -> Upload | None:
        first, _, rest = member.name.split("/", depth)[-1].partition("/")
        if rest and first.strip("."):
            return Upload("zip", first, members=[member.named(rest)])
        if first.lower().endswith(".zip"):
            return Upload("zip", PurePosixPath(first).stem, members=[member.named(first)])
        return None

    return sorted_by(whose, members), members[0].name.split("/")[:depth]


def _plain_class(members: Sequence[Member], path: Path, program: Program | None) -> Download | None:
    """Clones are a class. So are two folders or zips with a bot, if none lies beside them."""

    def has_bot(member: Member) -> bool:
        return bool(program and program.home_of(member.name) is not None) or _has_bot(member)

    download, round_all = _by_folder(members)
    strays = set(download.strays)
    if "src" in round_all or any(has_bot(one) for one in members if one.name in strays):
        return None
    if clones := _clones(download, path.resolve().joinpath(*round_all)):
        return clones
    owners = [one.student for one in download.uploads if any(map(has_bot, one.members))]
    students = [name for name in owners if not _PROJECT.fullmatch(name)]
    return download if len(students) > 1 and "src" not in owners else None


def _clones(download: Download, folder: Path) -> Download | None:
    """GitHub Classroom clones each ASSIGNMENT-LOGIN into a folder ASSIGNMENT-submissions."""
    names = [upload.student for upload in download.uploads]
    title = re.sub(r"\.zip$", "", folder.name, flags=re.I)
    prefix = title.removesuffix("submissions")
    if not (title.endswith("-submissions") and any(name.startswith(prefix) for name in names)):
        names = [name for name in names if os.path.exists(folder / name / ".git")]  # noqa: PTH110
        if len(names) < 2 or len(names) <= len(download.uploads) / 2:
            return None
        prefix = shared_start(names, "-")
    uploads = [
        Upload("github", login, login, members=one.members, traces=(one.student,))
        for one in download.uploads
        for login in [one.student.removeprefix(prefix) or one.student]
    ]
    return replace(download, uploads=uploads)


def _doubt(members: Sequence[Member]) -> str:
    """A warning for what is taken as one bot, if it may be a class in a layout unknown to us."""
    download, _ = _by_folder(members)
    if any(map(is_description, download.strays)):
        return ""
    bots = [one.name for one in members if "test" not in one.name.lower() and _has_bot(one)]
    leads = [name for name in bots if PurePosixPath(name).stem.lower() in ("bot", "main")]
    folders = [one.student for one in download.uploads if not _PROJECT.fullmatch(one.student)]
    has_top = any(name in download.strays for name in leads)
    # Uploads that lie side by side are named after a student's number or address.
    marks = {
        found[0]: name for name in download.strays if (found := re.search(r"\d{3,}|.+@", name))
    }
    if len(bots) > (2 if len(leads) == 1 else 1):
        parts = bots
    elif not has_top and len(folders) > 1 and not any(map(is_source, download.strays)):
        parts = folders
    elif not has_top and len(marks) > 1 and any(name in marks.values() for name in bots):
        parts = list(marks.values())
    else:
        return ""
    listed = shorten(", ".join(map(shown_name, parts)), 200)
    return (
        f"is taken as one bot, but may hold several students' work: {listed}\n"
        "    If it is a class, give each student a folder of their own in it, with no bot beside "
        "them.\n    If it is one bot, --name says so."
    )


def _has_bot(member: Member) -> bool:
    if member.problem or not member.name.lower().endswith(".zip"):
        return is_source(member.name) and is_program(member.name, member.text())
    with suppress(Exception):  # whatever is wrong with it, unpacking it will tell
        if member.size <= MAX_BYTES:
            with member.open() as stream, open_zip(stream, member.name) as inner:
                sources = [one for one in inner if is_source(one.name)]
                return any(is_code(one.name) for one in sources) or any(map(_has_bot, sources))
    return False
