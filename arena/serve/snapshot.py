"""A tournament at one moment: how far its log has come, and its games as visitors may know them."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import pandas as pd

from arena.records.game import Game
from arena.records.loading.game_set import GameSet
from arena.records.log.index import ResultCounts, count_results, scan_batches
from arena.records.log.reader import Scan
from arena.records.log.writer import is_being_written
from arena.records.manifest import LOG_FILE, MANIFEST_FILE
from arena.records.tournament import Tournament
from arena.report.pseudonyms import Pseudonyms, public_ids
from arena.stats.present.tables import rate
from arena.stats.ratings import RatingTable
from arena.stats.sample import BOTH_FAILED, double_forfeits
from mill_common.errors import ArenaError

Stamp = tuple[int, ...]
T = TypeVar("T")

_LISTED = ["id", "variant", "white", "black", "result", "termination", "turns", "offset"]
_MOST_REMEMBERED = 200


class LogCount(NamedTuple):
    """The results in a tournament's log. A file of games has neither."""

    tournament: Tournament | None
    stamp: Stamp  # changes whenever the files do
    running: bool
    results: ResultCounts

    @property
    def moment(self) -> tuple[Stamp, bool]:
        return self.stamp, self.running


def stamp_of(*paths: Path) -> Stamp:
    statuses = [path.stat() for path in paths]
    return tuple(number for at in statuses for number in (at.st_ino, at.st_size, at.st_mtime_ns))


class LogCounter:
    """Counts only the part of a tournament's log that is new since the last call."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._scan = Scan(folder / LOG_FILE, -1)
        self._last: LogCount | None = None

    def count(self) -> LogCount:
        running = is_being_written(self._folder)
        stamp = stamp_of(self._folder / MANIFEST_FILE, self._scan.path)
        last, self._last = self._last, None  # after an error, all is read again
        if last and last.moment == (stamp, running):
            self._last = last
        elif last and (last.stamp == stamp or (last.running and _has_grown(last.stamp, stamp))):
            # Once it has stopped, its plan is read again, as newcomers' rounds may have been added.
            tournament = last.tournament if running else Tournament.open(self._folder)
            try:
                self._last = LogCount(tournament, stamp, running, last.results + self._read_on())
            except ArenaError:  # it may have been edited since the run ended
                return self.count()
        else:
            tournament, self._scan = Tournament.open(self._folder), Scan(self._scan.path, -1)
            self._last = LogCount(tournament, stamp, running, self._read_on())
        return self._last

    def _read_on(self) -> ResultCounts:
        results = ResultCounts()
        with self._scan.path.open("rb") as stream:
            self._scan.descriptor = stream.fileno()
            for rows in scan_batches(self._scan, openings=False):
                results.update(count_results(rows, self._scan.names))
        return results


def _has_grown(before: Stamp, now: Stamp) -> bool:
    """Whether the manifest is unchanged, and the log is the same file and no shorter."""
    return before[:4] == now[:4] and before[4] <= now[4]


class Privacy(NamedTuple):
    public: bool = False  # nothing that a bot wrote is shown
    key: Path | None = None  # of pseudonyms


class Memo:
    """Works a thing out once for all who ask for it."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            if key not in self._known:
                if len(self._known) >= _MOST_REMEMBERED:
                    self._known.clear()
                self._known[key] = make()
            return cast(T, self._known[key])


class Snapshot:
    """`names` has what the pages call each label of the log."""

    def __init__(self, games: GameSet, stamp: Stamp, privacy: Privacy) -> None:
        self.names = games.player_names[0]
        if privacy.key:
            key = Pseudonyms(privacy.key)
            public = key.names(games)
            self.names = {label: public[bot] for label, bot in self.names.items()}
            games = key.applied_to(games)
        games.workspace = None  # no name in a request may lead to a file
        self.games = games
        self.stamp = stamp
        self.memo = Memo()
        self.reviews = Memo()  # apart, as they are slow and must hold up no page
        self.asked: set[bool] = set()  # the ratings that someone wanted, to have ready next time
        self._privacy = privacy
        self._ratings = Memo()

    def ratings(self, overall: bool) -> list[RatingTable]:
        self.asked.add(overall)
        return self.prepare(overall)

    def prepare(self, overall: bool) -> list[RatingTable]:
        return self._ratings.get(overall, lambda: rate(self.games, overall=overall))

    @cached_property
    def listed(self) -> pd.DataFrame:
        """The games in the order and with the ids that the pages give them."""
        frame = self.games.frame[_LISTED].assign(**{BOTH_FAILED: double_forfeits(self.games.frame)})
        if not self._privacy.key:
            return frame
        ids, order = public_ids(self.games)
        return frame.assign(id=ids).iloc[order]

    def game(self, game_id: int) -> Game | None:
        rows = self.listed.index[self.listed["id"].to_numpy() == game_id]
        if rows.empty:
            return None
        game = replace(self.games.game(rows[0]), id=game_id, event="?")
        return replace(game, comment="", turn_comments=()) if self._privacy.public else game
