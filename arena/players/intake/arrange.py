"""Lays out one upload as a bot's folder: unpacked, renamed, and with its entry at the top."""

import errno
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from arena import system
from arena.players.entry.bundle import Bundle, Content, FileOnDisk, Files
from arena.players.intake.archive import MAX_NESTING, Unpacker, open_archive, safe_path, shown_name
from arena.players.intake.downloads import Upload, is_code
from arena.players.intake.entry_file import SeveralEntries, could_play, find_entry
from arena.players.intake.sources import (
    MAX_CODE_BYTES,
    MAX_SOURCE_BYTES,
    importable,
    notebook_files,
)
from arena.players.intake.submissions import Submission
from mill_common.errors import ArenaError
from mill_common.words import shorten

_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".ppt", ".pptx", ".odp")
_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz")
# Canvas adds -1 to -7, and then a UUID, to a name that the student has uploaded before.
_RENAMED = re.compile(r"(.+?)-(?:[0-9]{1,3}|[0-9a-f]{8}-[0-9a-f-]{27})((?:\.\w+)*)")


@dataclass
class Arranged:
    """With a `problem` there is no entry, and the files are as far as they could be unpacked."""

    bundle: Bundle
    digest: str  # of the files, wherever the entry is
    entry: str = ""
    entry_as_handed_in: str = ""
    remarks: list[str] = field(default_factory=list)
    problem: str = ""


def arrange(
    upload: Upload, unpacker: Unpacker, entries: Sequence[str], before: Submission
) -> Arranged:
    """`entries` are the teacher's choices. One that was made `before` holds for the same files."""
    files = _Upload(unpacker)
    problem = ""
    try:
        files.take(upload)
    except ArenaError as error:
        problem = str(error)
    whole = files.bundle()
    digest = whole.digest(problem)
    if problem:
        return Arranged(whole, digest, problem=problem)
    chosen = [name.replace("\\", "/").removeprefix(f"{before.bot}/") for name in entries]
    chosen += [before.entry] * (digest == before.digest and not before.problem)
    try:
        entry, others = find_entry(files.scripts, files.shown, chosen)
    except SeveralEntries as error:
        example = system.join_command([f"{before.bot}/FILE"])
        return Arranged(whole, digest, problem=f"{error}; choose with --entry {example}")
    except ArenaError as error:
        return Arranged(whole, digest, problem=str(error))
    shown, remarks = files.shown[entry], files.remarks
    if others:
        remarks.append(f"{shown} plays; {shorten(', '.join(others), 200)} could too")
    places = _places(list(whole.files), entry)
    bundle = Bundle(Files({place: whole.contents[name] for place, name in places.items()}))
    return Arranged(bundle, digest, _file(entry), shown, remarks)


def write_new(bundle: Bundle, folder: Path) -> None:
    """Refuses two names that this disk takes for one, as a Mac's does `Bot.py` and `bot.py`."""
    folder.mkdir(parents=True)
    for name in bundle.files:
        try:
            if (folder / name).exists():
                raise FileExistsError
            bundle.write_file(name, folder / name)
        except (FileExistsError, NotADirectoryError):
            raise ArenaError(f"{shown_name(name)} clashes with another of its files") from None
        except OSError as error:
            if error.errno not in (errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ):
                raise
            raise ArenaError(f"this disk cannot hold a file named {shown_name(name)}") from None


class _Upload:
    """The files of an upload by their paths, in which a nested zip stands as a folder."""

    def __init__(self, unpacker: Unpacker) -> None:
        self._unpacker = unpacker
        self._data: dict[str, Path | bytes] = {}
        self.scripts: dict[str, bytes] = {}
        self.shown: dict[str, str] = {}  # each script's name as it was handed in
        self.remarks: list[str] = []
        self._code_bytes = 0

    def take(self, upload: Upload) -> None:
        found = self._unpacker.unpack(upload.members)
        if upload.source == "canvas":
            found = _as_uploaded(found)
        self._take_files(found, "", 0)
        if not self.scripts:
            raise ArenaError(_why_no_script([member.name for member in upload.members]))

    def bundle(self) -> Bundle:
        contents: dict[str, Content] = {
            name: one if isinstance(one, bytes) else FileOnDisk.at(one)
            for name, one in (self._data | self.scripts).items()
        }
        return Bundle(Files(contents))

    def _take_files(self, found: dict[str, Path], within: str, depth: int) -> None:
        for name in sorted(found, key=lambda name: (not name.endswith(".py"), name)):
            if is_code(name):
                self._take_code(within + name, found[name])
        for name, path in found.items():
            if name.lower().endswith(".zip") and not self._is_named(_file(name)):
                self._take_zip(within + name, path, depth + 1)
            elif not is_code(name) and not name.lower().endswith(_DOCUMENTS):
                self._data[within + name] = path

    def _is_named(self, name: str) -> bool:
        """Whether a script has the file's name in quotes, and so opens it by itself."""
        quoted = re.compile(re.escape(name.encode()) + rb"['\"]")
        return any(quoted.search(source) for source in self.scripts.values())

    def _take_zip(self, name: str, path: Path, depth: int) -> None:
        if depth > MAX_NESTING:
            raise ArenaError(f"it has zips within zips, more than {MAX_NESTING} deep")
        with open_archive(path, shown_name(name)) as members:
            found = self._unpacker.unpack(members)
        self._take_files(found, f"{name}/", depth)

    def _take_code(self, name: str, path: Path) -> None:
        shown = shown_name(name)
        if path.stat().st_size > MAX_SOURCE_BYTES:
            raise ArenaError(f"{shown} has more than {MAX_SOURCE_BYTES >> 20} MB")
        if name.lower().endswith(".ipynb"):
            self._take_notebook(name, path.read_bytes())
            return
        source, code_page = importable(path.read_bytes())
        if code_page:
            self.remarks.append(f"{shown} is not in UTF-8, and was read as {code_page}")
        self._add_script(re.sub(r"(\.py)+(\.txt)?$", "", name, flags=re.I), source, name)

    def _take_notebook(self, name: str, data: bytes) -> None:
        try:
            script, written = notebook_files(data, shown_name(name))
        except ArenaError as error:
            if not self.scripts:
                raise
            self.remarks.append(str(error))
            return
        folder = name.removesuffix(_file(name))
        for path, content in written.items():
            path = folder + safe_path(path)
            if path.endswith(".py"):
                self._add_script(path.removesuffix(".py"), content, path)
            else:
                self._data[path] = content
        if could_play(script) or not self.scripts:
            self._add_script(name[: -len(".ipynb")], script, name)

    def _add_script(self, stem: str, source: bytes, shown: str) -> None:
        """`bot.py.txt` becomes `bot.py`, unless there is another."""
        self._code_bytes += len(source)
        if self._code_bytes > MAX_CODE_BYTES:
            raise ArenaError(
                f"it has more than {MAX_CODE_BYTES >> 20} MB of code; put tables into data files"
            )
        while self.scripts.get(f"{stem}.py", source) != source:
            stem += "_"
        self.scripts[f"{stem}.py"] = source
        self.shown.setdefault(f"{stem}.py", shown)


def _why_no_script(names: list[str]) -> str:
    if not names:
        return "no file was handed in"
    advice = "; only zips are unpacked" * any(
        one.lower().endswith(_OTHER_ARCHIVES) for one in names
    )
    listed = shorten(", ".join(map(shown_name, names)), 200)
    return f"there is no Python script or notebook in {listed}{advice}"


def _as_uploaded(found: dict[str, Path]) -> dict[str, Path]:
    """Undoes Canvas's renaming. Data keeps a name like `layer-1.npy` unless the code says so."""
    small = (path for path in found.values() if path.stat().st_size <= MAX_SOURCE_BYTES)
    scripts = {path for name, path in found.items() if is_code(name)}.intersection(small)
    code = "\n".join(importable(path.read_bytes())[0].decode(errors="replace") for path in scripts)
    earlier = {}
    for name in found:
        if match := _RENAMED.fullmatch(name):
            is_program = is_code(match[1] + match[2]) or match[2].lower() == ".zip"
            is_wanted = re.search(re.escape(match[1]) + r"(?![-\w])", code) and name not in code
            if is_program or is_wanted:
                earlier[name] = match[1] + match[2]
    wanted = [*found, *earlier.values()]
    return {
        earlier[name] if name in earlier and wanted.count(earlier[name]) == 1 else name: path
        for name, path in found.items()
    }


def _places(names: list[str], entry: str) -> dict[str, str]:
    """The files by their paths from the entry's folder.

    A file outside that folder comes along, by its path from the nearest folder that the two
    share, if the name is free: `data/book.txt` beside `src/bot.py` stays `data/book.txt`.
    """
    home = entry.split("/")[:-1]
    ranked = []
    for name in names:
        *folders, last = name.split("/")
        shared = 0
        while shared < min(len(home), len(folders)) and home[shared] == folders[shared]:
            shared += 1
        rest = [part for part in folders[shared:] if not part.lower().endswith(".zip")]
        is_unzipped = len(rest) < len(folders[shared:])
        ranked.append((-shared, is_unzipped, "/".join([*rest, last]), name))
    taken: dict[str, str] = {}
    for _, _, place, name in sorted(ranked):
        taken.setdefault(place, name)
    return taken


def _file(name: str) -> str:
    return PurePosixPath(name).name
