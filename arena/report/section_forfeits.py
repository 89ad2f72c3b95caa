"""The report's forfeits, by bot and cause."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from arena.records.game import loser_of, name_of
from arena.records.loading.game_set import GameSet, debug_command
from arena.report.document import Block, Cell, Head, Section, Table, Text, head_and_fold
from arena.report.embedded_games import FORFEIT, GameNumbers
from arena.report.report_data import ReportData
from arena.stats.sample import codes
from mill_common.words import plural, shorten
from mill_engine.color import Color
from mill_engine.endings import ENDINGS, FORFEITS

_MOST_CAUSES = 5  # for a bot and a kind; the rest go together
_SHOWN = 8
_MESSAGE_ROOM = 1_000_000  # characters, for all the messages
_PREAMBLE = re.compile(r"^(White|Black) forfeits at turn \d+: ")
_VARYING = re.compile(r"0x[0-9a-f]+|\b[a-z]\d+(?:[-x][a-z]\d+)*|-?\d+(?:[.,]\d+)*")


class Cause(NamedTuple):
    """A bot's forfeits of one kind whose messages differ at most in numbers and moves."""

    bot: str
    kind: str
    games: int
    row: int  # of the first such game
    turns: int  # in that game
    message: str  # in that game
    mixed: bool = False  # whether it stands for all the bot's rarer messages of the kind


def find_causes(games: GameSet, bots: Iterable[str]) -> list[Cause]:
    """The bots that forfeited most come first, and of each the most frequent cause."""
    frame = games.frame
    loser = np.where(frame["score"] == 0, codes(frame["white"]), codes(frame["black"]))
    theirs = frame["white"].cat.categories.isin(list(bots))[loser]
    rows = np.flatnonzero(frame["termination"].isin(FORFEITS).to_numpy() & theirs).tolist()
    found: dict[tuple[str, str], dict[str, Cause]] = defaultdict(dict)
    totals: dict[str, int] = defaultdict(int)
    for row, game in zip(rows, games.games(rows), strict=True):
        bot = name_of(game, loser_of(game) or Color.WHITE)
        message = _PREAMBLE.sub("", game.comment).strip()
        alike, pattern = found[bot, game.termination], _VARYING.sub("#", message)
        first = alike.get(pattern, Cause(bot, game.termination, 0, row, len(game.moves), message))
        alike[pattern] = first._replace(games=first.games + 1)
        totals[bot] += 1
    causes = [cause for alike in found.values() for cause in _most_frequent(alike.values())]
    return sorted(causes, key=lambda it: (-totals[it.bot], it.bot, it.mixed, -it.games))


def _most_frequent(causes: Iterable[Cause]) -> list[Cause]:
    ranked = sorted(causes, key=lambda cause: -cause.games)
    if len(ranked) <= _MOST_CAUSES:
        return ranked
    kept, rest = ranked[: _MOST_CAUSES - 1], ranked[_MOST_CAUSES - 1 :]
    return [*kept, rest[0]._replace(games=sum(cause.games for cause in rest), mixed=True)]


def cause_cells(cause: Cause, numbers: GameNumbers, room: int = _MESSAGE_ROOM) -> list[Cell | str]:
    """For the columns of `CAUSE_HEADS`."""
    kind = ENDINGS[cause.kind].title + (", with other messages, such as" if cause.mixed else "")
    example = Cell(str(numbers.ids[cause.row]), numbers.link(cause.row, cause.turns))
    text = f"{kind}: {shorten(cause.message, room)}" if cause.message else kind
    return [f"{cause.games:,}", text, example]


CAUSE_HEADS = (Head("Games"), Head("Cause", "message"), Head("Example"))


def forfeits_section(data: ReportData, causes: Sequence[Cause], numbers: GameNumbers) -> Section:
    """With no blocks if there are no causes."""
    section = Section("forfeits", "Forfeits")
    if not causes:
        return section
    total, bots = sum(cause.games for cause in causes), len({cause.bot for cause in causes})
    section.add(
        Text(
            f"{plural(bots, 'bot')} forfeited {plural(total, 'game')}. A forfeit is a loss in the "
            "ratings, and its pair of games is left out of first-move advantage."
        )
    )
    rows: list[list[Cell | str]] = []
    for at, cause in enumerate(causes):
        name = data.name_cell(cause.bot, FORFEIT)
        if not at or causes[at - 1].bot != cause.bot:
            name = name._replace(anchor=forfeits_anchor(data, cause.bot))
        rows.append([name, *cause_cells(cause, numbers, max(200, _MESSAGE_ROOM // len(causes)))])
    table = Table([Head("Bot", "name"), *CAUSE_HEADS], rows, "messages")
    section.add(*head_and_fold(table, _SHOWN, "causes"), *_debug_hint(data, causes[0]))
    return section


def forfeits_anchor(data: ReportData, bot: str) -> str:
    return f"forfeits-{data.listed.index(bot) + 1}"


def _debug_hint(data: ReportData, cause: Cause) -> list[Block]:
    command = "" if data.pseudonymous else debug_command(data.games, cause.row)
    return [Text(f"To look into a game: `{command}`", "aside")] if command else []
