"""Who gets feedback, which is everyone who handed something in, and their rows of `marks.csv`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from arena import system
from arena.players.intake.submissions import read_submissions
from arena.players.names import file_name
from arena.records.loading.game_set import GameSet
from arena.report.pseudonyms import owners
from arena.report.report_data import ReportData
from arena.stats.summary import conduct
from mill_engine.endings import FORFEITS

RANKED, NO_GAMES, NOT_ENTERED = "ranked", "no games yet", "not entered"
NEVER_STARTED, RETIRED = "never started", "retired"
_WHO = ("student", "id", "bot", "pseudonym", "status")
_COUNTS = ("games", "wins", "draws", "losses", "forfeits", *FORFEITS)
_RESULTS = ("rank", "class_rank", "group", "rating", "low", "high", "note", "score", *_COUNTS)
_REST = ("versions", "late", "flags", "problem", "page")


@dataclass(kw_only=True)
class Student:
    name: str  # the bot's, without options
    student: str = ""
    id: str = ""
    people: tuple[tuple[str, str], ...] = ()  # a group's names and ids
    late: bool = False
    flags: tuple[str, ...] = ()  # for the teacher alone
    problem: str = ""  # why the latest version did not start
    versions: list[str] = field(default_factory=list)  # as the games name them, oldest first
    bot: str | None = None  # the version that stands for it now
    waiting: bool = False  # it starts, but the tournament does not have it yet
    page: str = ""


def find_students(
    games: GameSet, workspace: Path, public: Mapping[str, str], ranking: Sequence[str]
) -> list[Student]:
    """By name. `ranking` has the active bots by their `public` names, best first."""
    entered, gone = games.appearances, games.retired
    versions = defaultdict(list)
    for bot, name in owners(games).items():
        versions[name].append(bot)
    found = {name: Student(name=name, student=name) for name in versions}
    for manifest in games.manifests.values():
        for name, reason in manifest.left_out.items():
            name = name.partition(":")[0]
            found.setdefault(name, Student(name=name, student=name)).problem = reason
    for item in read_submissions(workspace):
        student = found.setdefault(item.bot, Student(name=item.bot))
        student.student, student.id, student.late = item.student, item.id, item.late
        student.flags, student.people = item.flags, item.people
        student.problem = item.problem or student.problem
        student.waiting = bool(item.added) and not item.removed and item.bot not in versions
    places = {bot: place for place, bot in enumerate(ranking)}
    for name, bots in versions.items():
        bots.sort(key=lambda bot: entered[bot].since if bot in entered else ("", 0))
        active = [bot for bot in reversed(bots) if bot not in gone]
        found[name].versions = bots
        if active:
            found[name].bot = min(active, key=lambda bot: places.get(public[bot], len(places)))
    students = sorted(found.values(), key=lambda student: (student.name.casefold(), student.name))
    _name_pages(students)
    return students


def _name_pages(students: Sequence[Student]) -> None:
    """No two alike, even where letter case does not count."""
    taken = {"index"}  # a web server would show that one to all
    for student in students:
        stem, number = file_name(student.name), 1
        while stem.casefold() in taken or system.name_fault(f"{stem}.html"):
            number += 1
            stem = f"{file_name(student.name).replace('.', '_')}-{number}"
        taken.add(stem.casefold())
        student.page = f"{stem}.html"


def marks_of(
    students: Sequence[Student],
    data: ReportData | None,
    public: Mapping[str, str],
    pseudonyms: Mapping[str, str],
) -> pd.DataFrame:
    """In the students' order. Results are those of the present version, and empty without one."""
    results = _results(data) if data else {}
    rows = []
    for student in students:
        own = results.get(public[student.bot], {}) if student.bot else {}
        who = student.student, student.id, student.name, pseudonyms.get(student.name, "")
        flags, problem = "; ".join(student.flags), student.problem.partition("\n")[0]
        rest = len(student.versions), student.late, flags, problem, student.page
        rows.append(
            dict(zip(_WHO, (*who, RANKED if own else _why_unranked(student)), strict=True))
            | own
            | dict(zip(_REST, rest, strict=True))
        )
    variants = data.variants if data and len(data.variants) > 1 else []
    columns = [*_WHO, *_RESULTS, *(f"rating_{item.slug}" for item in variants), *_REST]
    columns.append("opposition")
    marks = pd.DataFrame(rows, columns=columns).astype({"rank": float})
    marks["class_rank"] = marks.groupby("group")["rank"].rank(method="min")
    return marks.astype(dict.fromkeys(("rank", "class_rank", "group", *_COUNTS), "Int64"))


def per_person(marks: pd.DataFrame, students: Sequence[Student]) -> pd.DataFrame:
    """With a group's row once for each known member, as a gradebook has them."""
    people = [student.people or ((student.student, student.id),) for student in students]
    rows = marks.loc[marks.index.repeat(list(map(len, people)))]
    names, ids = ([person[at] for group in people for person in group] for at in (0, 1))
    return rows.assign(student=names, id=ids)


def _why_unranked(student: Student) -> str:
    if student.bot:
        return NO_GAMES
    if student.problem and not student.waiting and not student.versions:
        return NEVER_STARTED
    return RETIRED if student.versions else NOT_ENTERED


def _results(data: ReportData) -> dict[Any, dict[Any, Any]]:
    """By the public names of the bots that have played."""
    rows = data.overall.frame.rename(columns={"mu": "rating"}).set_index("bot")
    rows = rows[rows["games"] > 0].join(conduct(data.games.frame).set_index("bot")[[*FORFEITS]])
    rows = rows[[key for key in (*_RESULTS, "opposition") if key in rows]]
    for item in data.variants:
        rows = rows.join(item.ratings.frame.set_index("bot")["mu"].rename(f"rating_{item.slug}"))
    return rows.round(4).to_dict("index")
