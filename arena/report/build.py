"""Writes a report: one HTML page, the same in Markdown, PNG charts and CSV tables.

It replaces an earlier report in its folder, and nothing else.
"""

import re
from collections.abc import Mapping, Sequence
from copy import copy
from pathlib import Path

from arena.records.loading.game_set import GameSet, RenamedGames
from arena.replay.saving import reports_folder
from arena.report.chart_style import chart_style
from arena.report.document import (
    PSEUDONYMOUS,
    SIGNATURE,
    Document,
    Section,
    Viewer,
    as_csv,
    as_html,
    as_markdown,
    checked_title,
    notice_for,
    taking_turns,
)
from arena.report.embedded_games import GameNumbers, embed_games
from arena.report.feedback.page import check_feedback_folder, write_feedback
from arena.report.findings import cautions, findings, record_section
from arena.report.pseudonyms import Pseudonyms
from arena.report.report_data import ReportData, slug_of
from arena.report.section_cup import cup_section
from arena.report.section_first_move import first_move_section
from arena.report.section_play import (
    accuracy_section,
    endings_section,
    find_causes,
    forfeits_section,
    times_section,
)
from arena.report.section_progress import (
    curve_section,
    nights_section,
    time_odds_section,
    tuning_section,
    versions_section,
)
from arena.report.section_ratings import ratings_section
from arena.stats.present.ratings import describe_unfinished
from arena.stats.present.tables import find_anchor
from arena.stats.progress import Point, series_of
from arena.stats.ratings import METHODS
from arena.stats.summary import current_names, shortfalls, with_moves
from mill_common import checks
from mill_common.checks import PathLike
from mill_common.errors import ArenaError, UsageError
from mill_common.files import write_atomically
from mill_common.words import plural

PAGE_BYTES = 10_000_000
_MOST_SCRIPTS_OF_ONE_AUTHOR = 4  # by name; a tournament with more is taken for a class's
_GAMES_SECTION_BYTES = 2000  # without its viewer

CurveLines = tuple[str, Mapping[str, Sequence[Point]]]
PAGE, MARKDOWN = "index.html", "report.md"


def write_report(
    games: GameSet,
    folder: Path,
    method: str = "trueskill",
    *,
    anchor: str | None = None,
    curve: str | None = None,
    pseudonyms: PathLike | None = None,
    feedback: PathLike | None = None,
    title: str | None = None,
    workspace: Path = Path(),
) -> Path:
    """Replaces an earlier report in the folder, and nothing else. Returns the page's path.

    `anchor` is as in "greedy=25", and `curve` is the name of a numeric option of the bots.
    `pseudonyms` is the key's file, and `feedback` the folder for the private pages and the marks.
    """
    checks.choice("--method", method, METHODS)
    fixed = find_anchor(games, anchor)
    _check_private(folder, {"the key of pseudonyms": pseudonyms, "the feedback": feedback})
    if curve is not None and (pseudonyms, feedback) != (None, None):
        raise UsageError("a curve is for a bot's author, not for a class; write it by itself")
    lines = None if curve is None else (curve, series_of(games, curve))
    earlier_files(folder)  # refuses someone else's page before the slow part
    if feedback is not None:
        check_feedback_folder(Path(feedback))
    key = None if pseudonyms is None else Pseudonyms(pseudonyms)
    for_class = key is not None or feedback is not None or (curve is None and _is_class(games))
    public, names = games, {}
    if key:
        public, names = key.applied_to(games), key.names(games)
    elif for_class:
        names = current_names(games)
        public = RenamedGames(games, names)
    if title is not None:
        public = copy(public)
        public.name = checked_title(title)
    fixed = fixed and fixed._replace(bot=names.get(fixed.bot, fixed.bot))
    data = ReportData.of(public, method, fixed, for_class) if _has_results(games) else None
    numbers = GameNumbers(public)
    if data:
        document = _document(data, numbers, lines)
    else:
        with chart_style():
            sections = [] if key else [tuning_section(games), record_section(games)]
        summary, remarks = plural(len(games.frame), "game"), [describe_unfinished(public)]
        document = Document(public.name, summary, [], remarks, sections)
    page = save(document._replace(signature=PSEUDONYMOUS if key else SIGNATURE), folder)
    if feedback is not None:
        write_feedback(Path(feedback), games, names, data, numbers, key, workspace)
    return page


def _has_results(games: GameSet) -> bool:
    return bool(games.frame["score"].notna().any())


def _check_private(folder: Path, paths: Mapping[str, PathLike | None]) -> None:
    for what, path in paths.items():
        if path is not None and Path(path).resolve().is_relative_to(folder.resolve()):
            raise UsageError(
                f"{what} is private, and {path} would be published with the report in {folder}; "
                "name a place outside that folder"
            )


def _is_class(games: GameSet) -> bool:
    players = [entry.player for entry in games.appearances.values()]
    scripts = {player.base_name for player in players if player.kind != "builtin"}
    return len(scripts) > _MOST_SCRIPTS_OF_ONE_AUTHOR


def _document(data: ReportData, numbers: GameNumbers, curve: CurveLines | None) -> Document:
    games, causes = data.games, find_causes(data.games, data.listed)
    replay = Section("games", "Games")
    with chart_style():
        sections = [
            *([curve_section(data, *curve)] if curve else []),
            tuning_section(games),
            cup_section(data.cup),
            ratings_section(data),
            time_odds_section(data),
            versions_section(data),
            nights_section(data),
            first_move_section(data),
            forfeits_section(data, causes, numbers),
            replay,
            endings_section(data),
            times_section(data),
            accuracy_section(data),
            *([] if data.pseudonymous else [record_section(games)]),
        ]
    notice = notice_for(data.overall.method)
    document = Document(
        games.name, _summary(data), findings(data), cautions(data), sections, notice
    )
    if not with_moves(games.frame).any():
        return document.with_links(set())
    room = PAGE_BYTES - len(as_html(document)) - _GAMES_SECTION_BYTES
    embedding = embed_games(data, numbers, [cause.row for cause in causes], room)
    replay.add(Viewer(embedding.markup, embedding.remark))
    return document.with_links(embedding.links)


def _summary(data: ReportData) -> str:
    variants = data.variants
    parts = [
        plural(len(data.games.frame), "game"),
        plural(len(data.listed), "bot"),
        variants[0].title if len(variants) == 1 else plural(len(variants), "variant"),
    ]
    return " · ".join([*parts, *(["not finished"] if any(shortfalls(data.games)) else [])])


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
        files |= {f"{name}.csv": as_csv(frame) for name, frame in section.sheets.items()}
    with taking_turns(folder):
        earlier = earlier_files(folder)
        for name in files.keys() - earlier:
            if (folder / name).exists():
                raise _in_the_way(folder / name)
        # The Markdown file goes first: it lists the others, and so claims them even after a crash.
        files = {MARKDOWN: as_markdown(document)} | files | {PAGE: as_html(document)}
        for name in earlier - files.keys():
            (folder / name).unlink(missing_ok=True)
        for name, content in files.items():
            write_atomically(folder / name, content)
    return folder / PAGE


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
