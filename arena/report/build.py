"""Writes a report: one HTML page, the same in Markdown, PNG charts and CSV tables."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from arena.records.loading.game_set import GameSet
from arena.report import writers
from arena.report.chart_style import chart_style
from arena.report.document import PSEUDONYMOUS, SIGNATURE, Document, Section, Viewer
from arena.report.embedded_games import Numbering, embed_games
from arena.report.estimates import Study
from arena.report.feedback.writing import check_feedback_folder, write_feedback
from arena.report.findings import cautions, findings
from arena.report.folder import earlier_files, save
from arena.report.pseudonyms import Pseudonyms
from arena.report.section_first_move import first_move_section
from arena.report.section_forfeits import find_causes, forfeits_section
from arena.report.section_play import accuracy_section, endings_section, times_section
from arena.report.section_progress import curve_section, nights_section
from arena.report.section_ratings import ratings_section
from arena.report.section_repeat import record_section
from arena.stats.curve import Point, series_of
from arena.stats.present.ratings import describe_unfinished
from arena.stats.present.tables import find_anchor
from arena.stats.ratings import check_method
from arena.stats.renamed import RenamedGames, current_names
from arena.stats.summary import with_moves
from arena.stats.tournaments import entries, shortfalls
from mill_common.errors import UsageError
from mill_common.words import plural

PAGE_BYTES = 10_000_000
_MOST_SCRIPTS_OF_ONE_AUTHOR = 4  # by name; a tournament with more is taken for a class's
_GAMES_SECTION_BYTES = 2000  # without its viewer

Curve = tuple[str, Mapping[str, Sequence[Point]]]
PathLike = str | os.PathLike[str]


def write_report(
    games: GameSet,
    folder: Path,
    method: str = "trueskill",
    *,
    anchor: str | None = None,
    curve: str | None = None,
    pseudonyms: PathLike | None = None,
    feedback: PathLike | None = None,
    workspace: Path = Path(),
) -> Path:
    """Replaces an earlier report in the folder, and nothing else. Returns the page's path.

    `anchor` is as in "greedy=25", and `curve` is the name of a numeric option of the bots.
    `pseudonyms` is the key's file, and `feedback` the folder for the private pages and the marks.
    """
    check_method(method)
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
        public, names = key.disguise(games), key.names(games)
    elif for_class:
        names = current_names(games)
        public = RenamedGames(games, names)
    fixed = fixed and fixed._replace(bot=names.get(fixed.bot, fixed.bot))
    study = Study.of(public, method, fixed, for_class) if _has_results(games) else None
    numbering = Numbering(public, anew=key is not None)
    if study:
        document = _document(study, numbering, lines)
    else:
        sections = [] if key else [record_section(games)]
        summary, remarks = plural(len(games.frame), "game"), [describe_unfinished(public)]
        document = Document(public.name, summary, [], remarks, sections)
    page = save(document._replace(signature=PSEUDONYMOUS if key else SIGNATURE), folder)
    if feedback is not None:
        write_feedback(Path(feedback), games, names, study, numbering, key, workspace)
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
    players = [entry.player for entry in entries(games).values()]
    scripts = {player.base_name for player in players if player.kind != "builtin"}
    return len(scripts) > _MOST_SCRIPTS_OF_ONE_AUTHOR


def _document(study: Study, numbering: Numbering, curve: Curve | None) -> Document:
    games, causes = study.games, find_causes(study.games, study.listed)
    replay = Section("games", "Games")
    with chart_style():
        sections = [
            *([curve_section(study, *curve)] if curve else []),
            ratings_section(study),
            nights_section(study),
            first_move_section(study),
            forfeits_section(study, causes, numbering),
            replay,
            endings_section(study),
            times_section(study),
            accuracy_section(study),
            *([] if study.disguised else [record_section(games)]),
        ]
    notice = writers.notice_for(study.overall.method)
    document = Document(
        games.name, _summary(study), findings(study), cautions(study), sections, notice
    )
    if not with_moves(games.frame).any():
        return document.with_links(set())
    room = PAGE_BYTES - len(writers.html(document)) - _GAMES_SECTION_BYTES
    embedding = embed_games(study, numbering, [cause.row for cause in causes], room)
    replay.add(Viewer(embedding.markup, embedding.remark))
    return document.with_links(embedding.links)


def _summary(study: Study) -> str:
    variants = study.variants
    parts = [
        plural(len(study.games.frame), "game"),
        plural(len(study.listed), "bot"),
        variants[0].title if len(variants) == 1 else plural(len(variants), "variant"),
    ]
    return " · ".join([*parts, *(["not finished"] if any(shortfalls(study.games)) else [])])
