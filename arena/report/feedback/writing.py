"""Writes the feedback's folder, replacing earlier feedback and nothing else."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from arena.records.loading.game_set import GameSet
from arena.report import writers
from arena.report.document import FEEDBACK
from arena.report.embedded_games import Numbering
from arena.report.estimates import Study
from arena.report.feedback.entrants import find_entrants
from arena.report.feedback.marks import marks_of
from arena.report.feedback.page import Pages
from arena.report.folder import taking_turns
from arena.report.pseudonyms import Pseudonyms
from arena.stats.grading import Grader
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
    study: Study | None,
    numbering: Numbering,
    key: Pseudonyms | None,
    workspace: Path,
) -> None:
    """`study` is the class's, in which `games`' bots have their `public` names."""
    entrants = find_entrants(games, workspace, public, study.listed if study else [])
    pseudonyms = key.of(entrant.name for entrant in entrants) if key else {}
    marks = marks_of(entrants, study, public, pseudonyms)
    pages = Pages(games, public, study, numbering, Grader())
    with taking_turns(folder):
        check_feedback_folder(folder)
        earlier = {path for path in folder.glob("*.html") if _is_ours(path)}
        wanted = [folder / entrant.page for entrant in entrants]
        for path in wanted:
            if path.exists() and not _is_ours(path):
                raise ArenaError(f"{path} is no earlier feedback, so it is left alone; move it")
        for path in earlier.difference(wanted):
            path.unlink()
        for path, entrant, mark in zip(wanted, entrants, marks.to_dict("records"), strict=True):
            write_atomically(path, writers.html(pages.document(entrant, mark)))
        _write_marks(folder, b"\xef\xbb\xbf" + writers.csv(marks))  # Excel needs the mark of UTF-8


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
