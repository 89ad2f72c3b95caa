"""One student's page. Of an opponent it holds nothing but what the class's report does."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arena.players.process.captured_output import GAME_HEADING
from arena.records.game import BLACK_WINS, DRAW, FORFEITS, WHITE_WINS, Game
from arena.records.loading.game_set import GameSet
from arena.replay import viewer
from arena.report import writers
from arena.report.document import (
    FEEDBACK,
    Cell,
    Code,
    Document,
    Finding,
    Head,
    Section,
    Table,
    Text,
    Viewer,
    head_and_fold,
)
from arena.report.embedded_games import Numbering
from arena.report.estimates import Study
from arena.report.feedback import marks
from arena.report.feedback.entrants import Entrant
from arena.report.feedback.turning_point import LEGEND, turning_point
from arena.report.section_forfeits import CAUSE_HEADS, Cause, cause_cells, find_causes
from arena.report.section_progress import describe_nights, spark
from arena.stats.grading import Grader
from arena.stats.present.numbers import percent
from arena.stats.present.ratings import describe_interval, describe_scale
from arena.stats.summary import with_moves
from arena.stats.tournaments import shortfalls
from arena.tournament.bot_logs import log_paths
from mill_common.words import plural

_MOST_GAMES = 200
_GAMES_IN_VIEW = 10
_NIGHTS_IN_VIEW = 7
_OUTPUT_BYTES = 100_000
_HEADING = re.compile(rf"^{GAME_HEADING}(\d{{1,18}})", re.MULTILINE)
_UNRANKED = {
    marks.NO_GAMES: "Your bot is entered, and has not finished a game yet.",
    marks.NOT_ENTERED: "Your bot is not in this tournament.",
    marks.NEVER_STARTED: "Your bot did not start, so it has played no games.",
    marks.RETIRED: "Your bot was taken out of the tournament, so it has no rank.",
}


@dataclass(frozen=True)
class Pages:
    """`games` has the real names and messages; `study` knows the bots by their `public` names."""

    games: GameSet
    public: Mapping[str, str]
    study: Study | None
    numbering: Numbering
    grader: Grader

    def document(self, entrant: Entrant, mark: Mapping[Any, Any]) -> Document:
        found = [self._standing(mark)]
        sections = [_problem(entrant)]
        if bot := entrant.bot or (entrant.versions[-1] if entrant.versions else None):
            causes = find_causes(self.games, [bot])
            sections += [self._forfeits(causes), self._nights(bot), *self._games(bot, causes)]
            sections.append(self._output(bot))
        tournament = self.study.games.name if self.study else self.games.name
        summary = [f"Private feedback on {tournament}"]
        if mark["pseudonym"]:
            summary.append(f"in the class's report you are {mark['pseudonym']}")
        notice = writers.notice_for(self.study.overall.method) if self.study else ""
        return Document(entrant.name, " · ".join(summary), found, [], sections, notice, FEEDBACK)

    def _standing(self, mark: Mapping[Any, Any]) -> Finding:
        question = "Where does my bot stand?"
        if mark["status"] != marks.RANKED or not self.study:
            return Finding(question, _UNRANKED[mark["status"]])
        table = self.study.overall
        rivals = int((table.frame["group"] == mark["group"]).sum())
        interval = describe_interval(mark["low"], mark["high"], mark["note"], table.digits)
        so_far = " so far" if any(shortfalls(self.games)) else ""
        among = "" if rivals == len(table.frame) else " that games connect"
        record = (
            f"In {plural(mark['games'], 'game')} it won {mark['wins']:,}, drew {mark['draws']:,} "
            f"and lost {mark['losses']:,}, a score of {percent(mark['score'])}."
        )
        if mark["versions"] > 1:
            record += " This page is about its present version."
        return Finding(
            question,
            f"Rank {mark['rank']:,} of {plural(rivals, 'bot')}{among}{so_far}, with a rating of "
            f"{mark['rating']:z.{table.digits}f} ({interval}).",
            [("", record), ("", describe_scale([table]))],
        )

    def _forfeits(self, causes: list[Cause]) -> Section:
        section = Section("forfeits", "Forfeits")
        if causes:
            rows = [cause_cells(cause, self.numbering) for cause in causes]
            lost = plural(sum(cause.games for cause in causes), "game")
            section.add(
                Text(f"Your bot forfeited {lost}, and a forfeit counts as a loss."),
                Table(CAUSE_HEADS, rows, "messages"),
            )
        return section

    def _nights(self, bot: str) -> Section:
        section, study = Section("nights", "By night"), self.study
        if not study or study.nights.empty:
            return section
        own = study.nights[study.nights["bot"] == self.public[bot]]
        if len(own) < 2:
            return section
        digits = study.overall.digits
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
        section.remark([describe_nights(study, advice=False)])
        section.add(spark(study, own.set_index("night")["mu"]))
        section.add(*head_and_fold(Table(heads, rows[::-1]), _NIGHTS_IN_VIEW, "nights"))
        return section

    def _games(self, bot: str, causes: list[Cause]) -> tuple[Section, Section]:
        listed, replay = Section("list", "Your games"), Section("games", "Replay")
        frame = self.games.frame
        as_white, as_black = ((frame[side] == bot).to_numpy() for side in ("white", "black"))
        rows = np.flatnonzero((as_white | as_black) & with_moves(frame) & frame["score"].notna())
        if not len(rows):
            return listed, replay
        score = np.where(as_white, frame["score"], 1 - frame["score"])[rows]
        cited = np.isin(rows, [cause.row for cause in causes])
        forfeited = frame["termination"].isin(FORFEITS).to_numpy()[rows]
        order = np.lexsort((self.numbering.order[rows], forfeited, score))
        kept = order[np.argsort(~cited[order], kind="stable")][:_MOST_GAMES]
        chosen = order[np.isin(order, kept)]
        games = dict(zip(rows[chosen].tolist(), self.games.games(rows[chosen]), strict=True))
        some = f"These are {len(games)} of {len(rows):,} games. " if len(games) < len(rows) else ""
        listed.remark([f"{some}Losses come first. {LEGEND}"])
        several = len(self.games.variants) > 1
        heads = [Head("Against", "name"), Head("Result", "text"), Head("Decided", "message")]
        heads += [*([Head("Variant", "text")] if several else []), Head("Game")]
        cells = [self._game_cells(row, game, bot, several) for row, game in games.items()]
        listed.add(*head_and_fold(Table(heads, cells, "messages"), _GAMES_IN_VIEW, "games"))
        shown = {row: self._as_seen_by(bot, game) for row, game in games.items()}
        data = self.numbering.viewer_data(shown, {})
        replay.add(Viewer(viewer.markup(data, alone=False), ""))
        return listed, replay

    def _game_cells(self, row: int, game: Game, bot: str, several: bool) -> list[Cell | str]:
        is_white = game.white == bot
        opponent = self.public[game.black if is_white else game.white]
        won = game.result == (WHITE_WINS if is_white else BLACK_WINS)
        result = "drew" if game.result == DRAW else "won" if won else "lost"
        turn, words = turning_point(game, self.grader.grade(game), is_white)
        return [
            Cell(opponent, short=self.study.short.get(opponent, "") if self.study else ""),
            f"{result} as {'White' if is_white else 'Black'}",
            Cell(words, self.numbering.link(row, turn)),
            *([game.variant.title] if several else []),
            Cell(str(self.numbering.ids[row]), self.numbering.link(row)),
        ]

    def _as_seen_by(self, bot: str, game: Game) -> Game:
        """With the bot's own message and notes, and none of its opponent's."""
        lost = game.result == (BLACK_WINS if game.white == bot else WHITE_WINS)
        starts = (game.first_position().turn.value == "white") == (game.white == bot)
        notes = tuple(
            note if turn % 2 != starts else "" for turn, note in enumerate(game.turn_comments)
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
                numbers = dict(zip(frame["id"][own], self.numbering.ids[own], strict=True))
                section.add(Code(_renumbered(text, numbers), "output"))
        return section


def _renumbered(output: str, numbers: Mapping[int, int]) -> str:
    return _HEADING.sub(lambda found: f"{GAME_HEADING}{numbers.get(int(found[1]), '?')}", output)


def _problem(entrant: Entrant) -> Section:
    section = Section("problem", "Why your latest version did not start")
    if entrant.problem:
        section.add(Code(entrant.problem, "output"))
        if entrant.bot:
            section.add(Text("An earlier version is playing in its place."))
    return section
