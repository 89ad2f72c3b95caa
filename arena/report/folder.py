"""Puts a report's files into their folder, replacing an earlier report and nothing else."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena import system
from arena.records.loading.game_set import GameSet
from arena.replay.saving import reports_folder
from arena.report import writers
from arena.report.document import PSEUDONYMOUS, SIGNATURE, Document
from arena.report.estimates import slug_of
from mill_common.errors import ArenaError
from mill_common.files import write_atomically

PAGE, MARKDOWN = "index.html", "report.md"


def usual_folder(games: GameSet, pseudonyms: bool = False) -> Path:
    """`reports/NAME`, but for what must not replace the report that is there.

    A report of one variant leaves the whole one alone, and one with real names a published one.
    """
    folder = reports_folder(games)
    if games.narrowed:
        folder = folder.with_name(f"{folder.name}@{'+'.join(map(slug_of, games.variants))[:60]}")
    if not pseudonyms and (folder / MARKDOWN).is_file():
        with (folder / MARKDOWN).open("rb") as stream:
            if PSEUDONYMOUS.encode() in stream.readline():
                return folder.with_name(f"{folder.name}@private")
    return folder


def other_files(folder: Path) -> list[str]:
    """What the folder holds besides its report."""
    ours = {PAGE, MARKDOWN, *earlier_files(folder)}
    return sorted(path.name for path in folder.iterdir() if path.name not in ours)


def save(document: Document, folder: Path) -> Path:
    """Writes the page, its Markdown, the charts and the tables. Returns the page's path."""
    files = {chart.file: chart.png for chart in document.charts()}
    for section in document.sections:
        files |= {f"{name}.csv": writers.csv(frame) for name, frame in section.sheets.items()}
    with taking_turns(folder):
        earlier = earlier_files(folder)
        for name in files.keys() - earlier:
            if (folder / name).exists():
                raise _in_the_way(folder / name)
        # The Markdown file goes first: it lists the others, and so claims them even after a crash.
        files = {MARKDOWN: writers.markdown(document)} | files | {PAGE: writers.html(document)}
        for name in earlier - files.keys():
            (folder / name).unlink(missing_ok=True)
        for name, content in files.items():
            write_atomically(folder / name, content)
    return folder / PAGE


@contextmanager
def taking_turns(folder: Path) -> Iterator[None]:
    """Makes the folder, and waits for any other report that is being written into it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ArenaError(f"cannot write the report into {folder}: {error.strerror}") from None
    with system.folder_turn(folder):
        yield


def earlier_files(folder: Path) -> set[str]:
    """The charts and tables of the report that is there. Someone else's page is an error."""
    texts = {}
    for name in (PAGE, MARKDOWN):
        if (folder / name).exists():
            texts[name] = (folder / name).read_text(encoding="utf-8", errors="replace")
            if SIGNATURE not in texts[name][:400]:
                raise _in_the_way(folder / name)
    return set(re.findall(r"(?<!\\)\]\(([a-z0-9-]+\.(?:png|csv))\)", texts.get(MARKDOWN, "")))


def _in_the_way(path: Path) -> ArenaError:
    return ArenaError(
        f"{path} is not part of an earlier report, so it is left alone; move it, or write the "
        "report elsewhere with: arena report --output FOLDER"
    )
