"""Chooses the games that a report embeds, as many as its size allows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from arena.analysis.review import Grader
from arena.records.game import Game, loser_of, name_of
from arena.records.loading.game_set import GameSet
from arena.replay import viewer
from arena.replay.viewer import Json, games_data
from arena.report.pseudonyms import public_ids
from arena.report.report_data import ReportData
from arena.stats.fit import DRAWN, Integers
from arena.stats.ratings import RatingTable
from arena.stats.sample import Codes
from arena.stats.summary import with_moves
from mill_engine.endings import FORFEITS

FORFEIT, UPSET = "forfeit", "upset"
_FAVOURED = 150  # upsets, and forfeits beyond the examples
_UNDERDOG = 0.4  # the expected score below which a win is an upset
_TRIAL = 100  # games whose size stands for that of the others
_OVERHEAD = 20  # a game's names and result take about as much room as so many turns


class GameNumbers:
    """The numbers that games have on a page, and the links to them."""

    def __init__(self, games: GameSet) -> None:
        self.games = games
        self.ids, listed = public_ids(games)
        self.order = listed.argsort()
        self._repeats = pd.Series(self.ids).groupby(self.ids).cumcount().to_numpy()

    def key(self, row: int) -> str:
        """Games from several sources may share an id."""
        repeat = self._repeats[row]
        return f"{self.ids[row]}-{repeat + 1}" if repeat else str(self.ids[row])

    def link(self, row: int, turn: int | None = None) -> str:
        return f"#game={self.key(row)}" + ("" if turn is None else f"&turn={turn}")

    def viewer_data(self, games: dict[int, Game], captions: dict[int, str], grader: Grader) -> Json:
        """Of games by their rows, in the page's order."""
        rows = sorted(games, key=self.order.__getitem__)
        numbered = [replace(games[row], id=int(self.ids[row])) for row in rows]
        data = games_data(numbered, [captions.get(row, "") for row in rows], grader=grader)
        for row, entry in zip(rows, data["games"], strict=True):
            entry["key"] = self.key(row)
        return data


class Embedding(NamedTuple):
    markup: Markup
    links: set[str]  # those that lead to one of its games; a link to a game has no turn here
    rows: list[int]
    remark: str


def embed_games(
    report: ReportData, numbers: GameNumbers, examples: Sequence[int], room: int
) -> Embedding:
    """The viewer within so many bytes, but with one game at least. There must be one with moves."""
    wanted, captions = in_order_of_want(report, examples)
    rows = wanted[: _about_enough(report.games, wanted, room)].tolist()
    in_file_order = sorted(rows)
    games = dict(zip(in_file_order, report.games.games(in_file_order), strict=True))
    data = numbers.viewer_data(games, captions, report.grader)
    sizes = {entry["key"]: _size(entry) for entry in data["games"]}
    room -= len(viewer.markup(data | {"games": []}, alone=False).encode())
    totals = np.cumsum([sizes[numbers.key(row)] for row in rows])
    rows = rows[: max(1, int(np.searchsorted(totals, room, "right")))]
    keys = set(map(numbers.key, rows))
    data["games"] = [entry for entry in data["games"] if entry["key"] in keys]
    links = {link for row in rows for link in (numbers.link(row), *_links_to(games[row]))}
    remark = _describe(len(rows), len(wanted), len(report.games.frame))
    return Embedding(viewer.markup(data, alone=False), links, rows, remark)


def in_order_of_want(
    report: ReportData, examples: Sequence[int] = ()
) -> tuple[Codes, dict[int, str]]:
    """The rows of all games with moves, and captions for some. `examples` are cited forfeits.

    First comes a win for each side of every pairing, or any game of a pairing that has no win.
    """
    frame, everything = report.games.frame, report.overall.sample
    replayable = with_moves(frame)
    played = everything.where(replayable[everything.row])
    listed = np.isin(np.arange(len(played.bots)), report.overall.frame.index)
    unlisted = ~(listed[played.first] & listed[played.second])
    copy = ~np.isin(played.row, played.counted().row)
    played = played.where(np.lexsort((played.forfeit, played.outcome == DRAWN, copy, unlisted)))
    pairing = played.pairing() * len(played.variants) + played.variant
    winner = np.where(played.outcome == 0, played.first, played.second)
    side = 2 * pairing + (winner == np.minimum(played.first, played.second))
    decisive = played.outcome != DRAWN
    is_first = ~pd.Series(np.where(decisive, side, -1)).duplicated().to_numpy() & decisive
    is_first |= ~pd.Series(pairing).duplicated().to_numpy() & ~np.isin(pairing, pairing[decisive])
    lost = played.where(played.forfeit)
    forfeits = lost.row[_in_turn(np.where(lost.outcome == 0, lost.second, lost.first))]
    upsets = _upsets([item.ratings for item in report.variants])
    upsets = upsets[replayable[upsets]][:_FAVOURED]
    rows = np.concatenate(
        [
            played.row[is_first],
            np.array(examples, int),
            upsets,
            forfeits[:_FAVOURED],
            played.row[_in_turn(pairing)],
            np.flatnonzero(replayable),  # the unfinished ones
        ]
    )
    captions = dict.fromkeys(upsets.tolist(), UPSET) | dict.fromkeys(forfeits.tolist(), FORFEIT)
    return pd.unique(rows), captions


def _about_enough(games: GameSet, rows: Codes, room: int) -> int:
    """How many of the rows fill the room, and a few more."""
    if len(rows) <= 3 * _TRIAL:
        return len(rows)
    weights = games.frame["turns"].to_numpy()[rows].astype(np.int64) + _OVERHEAD
    likely = min(len(rows), max(_TRIAL, room // 500))
    tried = np.linspace(0, likely - 1, _TRIAL).astype(int)
    entries = games_data(list(games.games(sorted(rows[tried].tolist()))))["games"]
    each = sum(map(_size, entries)) / weights[tried].sum()
    return 1 + int(np.searchsorted(each * weights.cumsum(), 1.03 * room))


def _size(entry: Json) -> int:
    return len(htmlsafe_json_dumps(entry, separators=(",", ":"))) + 1


def _links_to(game: Game) -> Iterator[str]:
    for one, other in ((game.white, game.black), (game.black, game.white)):
        yield viewer.bot_link(one)
        yield viewer.pairing_link(one, other)
        yield viewer.pairing_link(one, other, game.variant.name)
    if game.termination in FORFEITS and (loser := loser_of(game)):
        yield viewer.bot_link(name_of(game, loser), FORFEIT)


def _describe(embedded: int, replayable: int, total: int) -> str:
    games = "games" if replayable == total else "games with moves"
    if embedded == replayable:
        return f"All the {games} are here ({replayable:,})."
    return (
        f"The page has room for {embedded:,} of the {replayable:,} {games}. It takes first a win "
        "for each side of every pairing, then forfeits and upsets (the wins that the ratings made "
        "least likely), then games from each pairing in turn."
    )


def _upsets(tables: Sequence[RatingTable]) -> Codes:
    """The rows of the underdogs' wins on the board, the least expected first."""
    rows, odds = [], []
    for table in tables:
        won = table.counted.where((table.counted.outcome != DRAWN) & ~table.counted.forfeit)
        lead = (table.fit.skills[won.first] - table.fit.skills[won.second]) * (1 - won.outcome)
        expected = table.fit.expected_score(lead)
        rows.append(won.row[expected < _UNDERDOG])
        odds.append(expected[expected < _UNDERDOG])
    return np.concatenate(rows)[np.argsort(np.concatenate(odds), kind="stable")]


def _in_turn(groups: Codes) -> Integers:
    """An order in which every group's first entry comes before any group's second, and so on."""
    return np.argsort(pd.Series(groups).groupby(groups).cumcount().to_numpy(), kind="stable")
