"""`submissions/index.json`: who has handed in what, whether or not it ever started."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from mill_common.errors import ArenaError
from mill_common.files import locked, write_atomically

SUBMISSIONS_FOLDER = "submissions"
INDEX_FILE = "index.json"
NOT_ADDED = "not-added"  # the folder, among the submissions, of the uploads that failed
FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class Submission:
    """A student's or a group's latest upload."""

    bot: str  # its name in arena.toml, and its players' `base_name`; it never changes
    student: str  # as the download spells it
    source: str  # "moodle", "canvas" or "zip"
    id: str = ""  # Moodle's number for the participant or the group, or Canvas's for the user
    late: bool = False  # only Canvas tells
    folder: str = ""  # its own, in the folder of submissions
    digest: str = ""  # of the upload's files, to tell whether the next one differs
    entry: str = ""  # the script that plays, as it was handed in
    added: str = ""  # the digest of the last upload that started; empty if none ever has
    problem: str = ""  # why the latest upload was not added; the first line stands by itself
    uses: tuple[str, ...] = ()  # what it imports of ours, that a course may forbid
    code: str = ""  # the hash of its scripts alone
    same_as: tuple[str, ...] = ()  # the bots that have that hash too
    removed: bool = False  # by `arena bot remove`, which holds until the next upload

    @property
    def flags(self) -> tuple[str, ...]:
        """For the teacher alone: they may name other students."""
        said = {"imports": self.uses, "same code as": self.same_as}
        return tuple(f"{words} {', '.join(items)}" for words, items in said.items() if items)

    @property
    def key(self) -> tuple[str, str]:
        """What stays the same from download to download."""
        return self.source, self.id or self.student


def read_submissions(workspace: Path) -> list[Submission]:
    """All that `bot add` has taken from archives, by the bots' names."""
    path = workspace / SUBMISSIONS_FOLDER / INDEX_FILE
    try:
        data = json.loads(path.read_bytes())
        if data["format"] > FORMAT:
            raise ArenaError(f"{path} has format {data['format']}; upgrade mill-arena to read it")
        return [_submission(row) for row in data["submissions"]]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise ArenaError(f"{path} is damaged: {error}") from None


def _submission(row: dict[str, Any]) -> Submission:
    values: dict[str, Any] = {}
    for item in fields(Submission):
        if item.name in row:
            value = row[item.name]
            if type(value) is not (item.type if item.type in (str, bool) else list):
                raise ValueError(f'"{item.name}" has the wrong type')
            values[item.name] = tuple(map(str, value)) if isinstance(value, list) else value
    found = Submission(**values)
    if found.folder[:1] in ("", ".") or set(found.folder) & set("/\\:"):
        raise ValueError(f'"{found.folder}" is not the name of a folder')
    return found


@contextmanager
def editing_submissions(workspace: Path) -> Iterator[list[Submission]]:
    """The submissions, which no other process changes meanwhile. It leaves no empty folder."""
    home = workspace / SUBMISSIONS_FOLDER
    with locked(home):
        is_new = not home.exists()
        if not (is_new or home.is_dir()):
            raise ArenaError(f"{home} is a file, where a folder for submissions must go; move it")
        home.mkdir(exist_ok=True)
        try:
            yield read_submissions(workspace)
        finally:
            with suppress(OSError):
                if is_new:
                    home.rmdir()


def write_submissions(workspace: Path, submissions: Iterable[Submission]) -> None:
    rows = [asdict(one) for one in sorted(submissions, key=lambda one: one.bot)]
    text = json.dumps({"format": FORMAT, "submissions": rows}, indent=1)
    write_atomically(workspace / SUBMISSIONS_FOLDER / INDEX_FILE, text.encode() + b"\n")
