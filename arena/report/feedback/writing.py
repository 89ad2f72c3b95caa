"""Writes the feedback's folder, replacing earlier feedback and nothing else."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from arena.analysis.review import Grader
from arena.records.loading.game_set import GameSet
from arena.report.document import FEEDBACK, as_csv, as_html, taking_turns
from arena.report.embedded_games import GameNumbers
from arena.report.feedback.marks import find_students, marks_of
from arena.report.feedback.page import Pages
from arena.report.pseudonyms import Pseudonyms
from arena.report.report_data import ReportData
from mill_common.errors import ArenaError
from mill_common.files import write_atomically

MARKS = "marks.csv"
_DIGESTS = ".marks.sha256"  # of marks.csv as we wrote it, to notice a teacher's own entries


def check_feedback_folder(folder: Path) -> None:
    """Refuses to go on if marks that someone typed would be lost."""
    if folder.exists() and not folder.is_dir():
        raise ArenaError(f"the feedback needs a folder, and {folder} is a file")
    marks, digests = folder / MARKS, folder / _DIGESTS
    if marks.exists():
        ours = digests.read_bytes().split() if digests.exists() else []
        if _digest(marks.read_bytes()) not in ours:
            raise ArenaError(
                f"{marks} is not as arena report wrote it, so it is left alone; rename it, or "
                "name another folder for the feedback"
            )


def write_feedback(
    folder: Path,
    games: GameSet,
    public: Mapping[str, str],
    data: ReportData | None,
    numbers: GameNumbers,
    key: Pseudonyms | None,
    workspace: Path,
) -> None:
    """`data` is the class's, in which `games`' bots have their `public` names."""
    students = find_students(games, workspace, public, data.listed if data else [])
    pseudonyms = key.of(student.name for student in students) if key else {}
    marks = marks_of(students, data, public, pseudonyms)
    pages = Pages(games, public, data, numbers, data.grader if data else Grader())
    with taking_turns(folder):
        check_feedback_folder(folder)
        earlier = {path for path in folder.glob("*.html") if _is_ours(path)}
        wanted = [folder / student.page for student in students]
        for path in wanted:
            if path.exists() and not _is_ours(path):
                raise ArenaError(f"{path} is no earlier feedback, so it is left alone; move it")
        for path in earlier.difference(wanted):
            path.unlink()
        for path, student, mark in zip(wanted, students, marks.to_dict("records"), strict=True):
            write_atomically(path, as_html(pages.document(student, mark)))
        _write_marks(folder, b"\xef\xbb\xbf" + as_csv(marks))  # Excel needs the mark of UTF-8


def _write_marks(folder: Path, content: bytes) -> None:
    """Both digests are stored first, so that a crash leaves a file that we know for ours."""
    path = folder / MARKS
    versions = [content, *([path.read_bytes()] if path.exists() else [])]
    write_atomically(folder / _DIGESTS, b"\n".join(map(_digest, versions)) + b"\n")
    write_atomically(path, content)


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return FEEDBACK.encode() in stream.read(400)
