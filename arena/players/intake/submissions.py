"""`submissions/index.json`: who has handed in what, whether or not it ever started."""

import itertools
import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from arena.players.intake.archives import safe_name
from arena.players.intake.course_systems import Upload
from arena.players.likeness import is_starter
from arena.players.names import BUILTIN_BOTS, MAX_NAME, as_name
from mill_common import checks
from mill_common.errors import ArenaError
from mill_common.files import locked, write_atomically

SUBMISSIONS_FOLDER = "submissions"
INDEX_FILE = "index.json"
NOT_ADDED = "not-added"  # the folder, among the submissions, of the uploads that failed
FORMAT = 1
_FOLDER_BYTES = 100


@dataclass(frozen=True, kw_only=True)
class Submission:
    """A student's or a group's latest upload."""

    bot: str  # its name in arena.toml, and its players' `base_name`; it never changes
    student: str  # as the download spells it
    source: str  # a course system's name in lower case, or "zip"
    id: str = ""  # what that system calls the student or the group
    people: tuple[tuple[str, str], ...] = ()  # a group's names and ids, if the download has them
    traces: tuple[str, ...] = ()  # as in `Upload`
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
        flags = (f"{words} {', '.join(items)}" for words, items in said.items() if items)
        return (*flags, *["the starter, unchanged"] * is_starter(self.code))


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
        raise ArenaError(
            f"{path} is damaged: {error}\n    Restore it, or delete it and give arena bot add "
            "the class's latest download again. The students keep their bots."
        ) from None


def _submission(row: object) -> Submission:
    found = checks.converted(row, Submission)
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


class Naming:
    """Names that differ only in their letters' case count as one, as folders do on a Mac."""

    def __init__(self, home: Path, known: Collection[Submission], bots: Iterable[str]) -> None:
        names = (*BUILTIN_BOTS, *bots, *(one.bot for one in known))
        folders = (INDEX_FILE, NOT_ADDED, *(one.folder for one in known))
        self._names = {name.casefold() for name in names}
        self._folders = {name.casefold() for name in (*folders, *(p.name for p in home.iterdir()))}

    def first_submission(self, upload: Upload, has_namesake: bool) -> Submission:
        """Namesakes are told apart by their ids."""
        first = has_namesake and bool(upload.id)
        bot = _take(itertools.islice(bot_names(upload), first, None), self._names)
        return Submission(
            bot=bot, student=upload.student, source=upload.source, folder=self.new_folder(bot)
        )

    def new_folder(self, bot: str) -> str:
        short = safe_name(bot.encode()[:_FOLDER_BYTES].decode(errors="ignore"))
        return _take((short + end for end in _endings("")), self._folders)


def bot_names(upload: Upload) -> Iterator[str]:
    """What its bot can be called: by the name alone, with the id, and then with a number."""
    name = as_name(upload.student.lstrip("-. "))
    endings = _endings(upload.id and as_name(upload.id))
    return (name[: MAX_NAME - len(end)].rstrip() + end for end in endings)


def _endings(own_id: str) -> Iterator[str]:
    yield ""
    if own_id:
        yield f" ({own_id[:20]})"
    yield from (f" ({number})" for number in itertools.count(2))


def _take(names: Iterable[str], taken: set[str]) -> str:
    name = next(name for name in names if name.casefold() not in taken)
    taken.add(name.casefold())
    return name
