"""Writes each student's page, replacing earlier feedback and nothing else.

Of an opponent, a page holds nothing but what the class's report does.
"""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from arena.analysis.deciding import (
    DECIDING_NODES,
    TurningPoint,
    decide,
    describe_decision,
    to_blame,
    turn_to_show,
)
from arena.analysis.loss_sentences import describe_losses
from arena.analysis.losses import Example, Losses
from arena.analysis.review import Grader, mover_of
from arena.players.process.captured_output import GAME_HEADING
from arena.records.game import Game, loser_of, name_of
from arena.records.loading.game_set import GameSet
from arena.replay import viewer
from arena.report.document import (
    FEEDBACK,
    Cell,
    Code,
    Document,
    Finding,
    Head,
    Heading,
    Section,
    Table,
    Text,
    Viewer,
    as_csv,
    as_html,
    head_and_fold,
    notice_for,
    taking_turns,
)
from arena.report.embedded_games import GameNumbers
from arena.report.feedback import marks
from arena.report.feedback.marks import Student, find_students, marks_of, per_person
from arena.report.pseudonyms import Pseudonyms
from arena.report.report_data import ReportData
from arena.report.section_play import CAUSE_HEADS, Cause, cause_cells, find_causes
from arena.report.section_progress import describe_nights, spark
from arena.stats.present.numbers import MISSING, percent
from arena.stats.present.ratings import describe_double_forfeits, describe_interval, describe_scale
from arena.stats.summary import shortfalls, with_moves
from arena.tournament.bot_logs import log_paths
from mill_common.errors import ArenaError
from mill_common.files import write_atomically
from mill_common.words import plural
from mill_engine.color import Color
from mill_engine.endings import ENDINGS, FORFEITS

_MOST_GAMES = 200
_GAMES_IN_VIEW = 10
_FULLY_SAMPLED = 20  # bots; more of them share the samples that so many would get
_CLASS_NODES = 4_000_000  # the nodes for a position, times the losses to examine
_LEAST_NODES = 1_000
_NIGHTS_IN_VIEW = 7
_OUTPUT_BYTES = 100_000
_HEADING = re.compile(rf"^{GAME_HEADING}(\d{{1,18}})", re.MULTILINE)
_UNRANKED = {
    marks.NO_GAMES: "Your bot is entered, and has not finished a game yet.",
    marks.NOT_ENTERED: "Your bot is not in this tournament.",
    marks.NEVER_STARTED: "Your bot did not start, so it has played no games.",
    marks.RETIRED: "Your bot was taken out of the tournament, so it has no rank.",
}
LEGEND = (
    "An exact turn is the blunder that decided the game. An estimate is the loser's last turn at "
    "which a search gave it a fair chance, and the true mistake may be some turns away."
)
MARKS = "marks.csv"
_DIGESTS = ".marks.sha256"  # of marks.csv as we wrote it, to notice a teacher's own entries


@dataclass(frozen=True)
class Pages:
    """`games` has the real names and messages; `report` knows the bots by their `public` names."""

    games: GameSet
    public: Mapping[str, str]
    report: ReportData | None
    numbers: GameNumbers
    grader: Grader

    @cached_property
    def losses(self) -> dict[str, Losses]:
        """Of every bot, since one's loss is listed on its opponent's page too.

        A large class gets smaller samples and a shorter search, which keeps its report quick.
        """
        found = {bot: Losses(self.games, [bot]) for bot in self.games.bots}
        share = min(1, _FULLY_SAMPLED / len(found))
        samples = {bot: losses.sample(share) for bot, losses in found.items()}
        nodes = _CLASS_NODES // max(1, sum(map(len, samples.values())))
        nodes = min(max(nodes, _LEAST_NODES), DECIDING_NODES)
        for bot, rows in samples.items():
            found[bot].examine(rows, partial(decide, grader=self.grader, nodes=nodes))
        return found

    def document(self, student: Student, mark: Mapping[Any, Any]) -> Document:
        found = [self._standing(student, mark)]
        sections = [_problem(student)]
        if bot := student.bot or (student.versions[-1] if student.versions else None):
            causes = find_causes(self.games, [bot])
            examples = self.losses[bot].examples()
            cited = [*(cause.row for cause in causes), *(example.row for example in examples)]
            sections += [self._why_lost(bot, examples), self._forfeits(causes), self._nights(bot)]
            sections += [*self._games(bot, cited), self._output(bot)]
        summary = [f"Private feedback on {self.numbers.games.name}"]
        if mark["pseudonym"]:
            summary.append(f"in the class's report you are {mark['pseudonym']}")
        notice = notice_for(self.report.overall.method) if self.report else ""
        return Document(student.name, " · ".join(summary), found, [], sections, notice, FEEDBACK)

    def _standing(self, student: Student, mark: Mapping[Any, Any]) -> Finding:
        question = "Where does my bot stand?"
        if mark["status"] != marks.RANKED or not self.report or not student.bot:
            return Finding(question, _UNRANKED[mark["status"]])
        table = self.report.overall
        rivals = int((table.frame["group"] == mark["group"]).sum())
        interval = describe_interval(mark["low"], mark["high"], mark["note"], table.digits)
        so_far = " so far" if any(shortfalls(self.games)) else ""
        among = "" if rivals == len(table.frame) else " that games connect"
        record = (
            f"In {plural(mark['games'], 'game')} it won {mark['wins']:,}, drew {mark['draws']:,} "
            f"and lost {mark['losses']:,}, a score of {percent(mark['score'])}."
        )
        sample, place = table.sample, table.sample.bots.index(self.public[student.bot])
        if table.unequal_opposition:
            opposition = table.frame["opposition"][place]
            record += (
                f" Its opponents' mean rating was {opposition:z.{table.digits}f}."
                " The bots met unequal opposition, which ratings allow for and scores do not, so a"
                " bot with a lower score can rank higher."
            )
        if mark["versions"] > 1:
            record += " This page is about its present version."
        failed = sample.both_failed & ((sample.first == place) ^ (sample.second == place))
        details = [record, describe_double_forfeits(int(failed.sum())), describe_scale([table])]
        return Finding(
            question,
            f"Rank {mark['rank']:,} of {plural(rivals, 'bot')}{among}{so_far}, with a rating of "
            f"{mark['rating']:z.{table.digits}f} ({interval}).",
            [("", text) for text in details if text],
        )

    def _why_lost(self, bot: str, examples: list[Example]) -> Section:
        section = Section("losses", "Why it lost")
        if len(self.losses[bot].seats):
            section.add(*map(Text, describe_losses(self.losses[bot], "Your bot", self.public)))
        if examples:
            table = self._game_table({row: game for row, game, _ in examples}, bot)
            section.add(Heading("Games to look at"), table)
        return section

    def _forfeits(self, causes: list[Cause]) -> Section:
        section = Section("forfeits", "Forfeits")
        if causes:
            rows = [cause_cells(cause, self.numbers) for cause in causes]
            lost = plural(sum(cause.games for cause in causes), "game")
            section.add(
                Text(f"Your bot forfeited {lost}, and a forfeit counts as a loss."),
                Table(CAUSE_HEADS, rows, "messages"),
            )
        return section

    def _nights(self, bot: str) -> Section:
        section, report = Section("nights", "By night"), self.report
        if not report or report.nights.empty:
            return section
        own = report.nights[report.nights["bot"] == self.public[bot]]
        if len(own) < 2:
            return section
        digits = report.overall.digits
        rows = [
            [
                str(row["night"]),
                row["started"][:10],
                f"{row['mu']:z.{digits}f}",
                describe_interval(row["low"], row["high"], row["note"], digits),
            ]
            for row in own.to_dict("records")
        ]
        heads = [Head("Night"), Head("Date", "text"), *map(Head, ("Rating", "95% interval"))]
        section.remark([describe_nights(report, advice=False)])
        section.add(spark(report, own.set_index("night")["mu"]))
        section.add(*head_and_fold(Table(heads, rows[::-1]), _NIGHTS_IN_VIEW, "nights"))
        return section

    def _games(self, bot: str, cited_rows: list[int]) -> tuple[Section, Section]:
        listed, replay = Section("list", "Your games"), Section("games", "Replay")
        frame = self.games.frame
        as_white, as_black = ((frame[side] == bot).to_numpy() for side in ("white", "black"))
        rows = np.flatnonzero((as_white | as_black) & with_moves(frame) & frame["score"].notna())
        if not len(rows):
            return listed, replay
        score = np.where(as_white, frame["score"], 1 - frame["score"])[rows]
        cited = np.isin(rows, cited_rows)
        forfeited = frame["termination"].isin(FORFEITS).to_numpy()[rows]
        examined = np.isin(rows, list(self.losses[bot].decided))
        order = np.lexsort((self.numbers.order[rows], ~examined, forfeited, score))
        kept = order[np.argsort(~cited[order], kind="stable")][:_MOST_GAMES]
        chosen = order[np.isin(order, kept)]
        games = dict(zip(rows[chosen].tolist(), self.games.games(rows[chosen]), strict=True))
        some = f"These are {len(games)} of {len(rows):,} games. " if len(games) < len(rows) else ""
        listed.remark([f"{some}Losses come first. {LEGEND}"])
        listed.add(*head_and_fold(self._game_table(games, bot), _GAMES_IN_VIEW, "games"))
        shown = {row: self._as_seen_by(bot, game) for row, game in games.items()}
        data = self.numbers.viewer_data(shown, {}, self.grader)
        replay.add(Viewer(viewer.markup(data, alone=False), ""))
        return listed, replay

    def _game_table(self, games: Mapping[int, Game], bot: str) -> Table:
        several = len(self.games.variants) > 1
        heads = [Head("Against", "name"), Head("Result", "text"), Head("Ending", "text")]
        heads += [Head("Decided", "message"), *[Head("Variant", "text")] * several, Head("Game")]
        cells = [self._game_cells(row, game, bot, several) for row, game in games.items()]
        return Table(heads, cells, "messages")

    def _game_cells(self, row: int, game: Game, bot: str, several: bool) -> list[Cell | str]:
        loser, color = loser_of(game), Color.WHITE if game.white == bot else Color.BLACK
        if loser and game.white == game.black:
            color = loser
        opponent = self.public[name_of(game, color.opponent)]
        result = {None: "drew", color: "lost"}.get(loser, "won")
        examined = self.losses[name_of(game, loser)].decided.get(row) if loser else None
        decision = examined or decide(game, self.grader, nodes=0)
        return [
            Cell(opponent, short=self.report.short.get(opponent, "") if self.report else ""),
            f"{result} as {color.name.title()}",
            ENDINGS[game.termination].title if game.termination in ENDINGS else MISSING,
            Cell(
                self._decided(game, decision, color),
                self.numbers.link(row, turn_to_show(game, decision)),
            ),
            *([game.variant.title] if several else []),
            Cell(str(self.numbers.ids[row]), self.numbers.link(row)),
        ]

    def _decided(self, game: Game, decision: TurningPoint | None, color: Color) -> str:
        """In words for the player of that side."""
        if decision:
            words = ("you", "your") if to_blame(game, decision) is color else ("they", "their")
            return describe_decision(game, decision, *words)
        own = self.grader.review(game).grades[game.opening_turns :]
        if own and all(grade and not grade.better for grade in own):
            return "Neither side blundered"
        why = "Not examined" if loser_of(game) else "No single turn"
        return f"{why}; it ended at turn {len(game.moves)}"

    def _as_seen_by(self, bot: str, game: Game) -> Game:
        """With the bot's own message and notes, and none of its opponent's."""
        lost = loser_of(game) is (Color.WHITE if game.white == bot else Color.BLACK)
        notes = tuple(
            note if mover_of(game, turn) == bot else ""
            for turn, note in enumerate(game.turn_comments)
        )
        return replace(
            game,
            white=self.public[game.white],
            black=self.public[game.black],
            event="?",
            comment=game.comment if lost else "",
            turn_comments=notes,
        )

    def _output(self, bot: str) -> Section:
        section = Section("output", "What your bot printed", folded=True)
        frame = self.games.frame
        for source, manifest in self.games.manifests.items():
            paths = log_paths(self.games.paths[source].parent, manifest)
            for label, shown in self.games.player_names[source].items():
                if shown != bot or not paths[label].is_file():
                    continue
                with paths[label].open("rb") as stream:
                    text = stream.read(_OUTPUT_BYTES).decode(errors="replace")
                    if stream.read(1):
                        section.remark([f"These are its first {_OUTPUT_BYTES // 1000} kB."])
                own = (frame["source"] == source).to_numpy()
                numbers = dict(zip(frame["id"][own], self.numbers.ids[own], strict=True))
                section.add(Code(_renumbered(text, numbers), "output"))
        return section


def _renumbered(output: str, numbers: Mapping[int, int]) -> str:
    return _HEADING.sub(lambda found: f"{GAME_HEADING}{numbers.get(int(found[1]), '?')}", output)


def _problem(student: Student) -> Section:
    section = Section("problem", "Why your latest version did not start")
    if student.problem:
        section.add(Code(student.problem, "output"))
        if student.bot:
            section.add(Text("An earlier version is playing in its place."))
    return section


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
        sheet = as_csv(per_person(marks, students))
        _write_marks(folder, b"\xef\xbb\xbf" + sheet)  # Excel needs the mark of UTF-8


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
