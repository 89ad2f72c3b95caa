"""Hands out the games of an adaptive tournament, and pairs a round when the last is complete."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from arena.records.game import RESULTS
from arena.records.loading.game_file import read_tournament
from arena.records.log.ids import IdSet
from arena.records.manifest import LOG_FILE, MAX_GAMES, Manifest
from arena.records.rounds import Round, read_rounds
from arena.tournament.plan.adaptive import Counts, next_round, owed_meetings
from arena.tournament.plan.schedule import RoundSchedule
from arena.tournament.plan.tickets import Tickets
from mill_common.errors import ArenaError


class League:
    """`logged` are the games that the log holds at the outset."""

    def __init__(self, folder: Path, manifest: Manifest, logged: IdSet) -> None:
        self._manifest = manifest
        self._catching_up = False
        self.rounds = read_rounds(folder, manifest)
        self.schedule = RoundSchedule(manifest, self.rounds)
        if logged.highest > self.schedule.last_id:
            raise ArenaError(
                f"{folder / LOG_FILE} holds game {logged.highest}, but {self.rounds.path} plans "
                f"only {self.schedule.last_id:,}; restore that file from a copy"
            )
        self._counts: Counts = _count(folder, manifest) if logged else Counter()
        self._missing = [gap for ids in self.schedule.wanted() for gap in logged.gaps(ids)]
        self._open = sum(map(len, self._missing))  # games that are paired and not yet logged
        self.done = sum(map(len, self.schedule.wanted())) - self._open  # at the outset

    @property
    def status(self) -> str:
        return "newcomers catch up" if self._catching_up else f"round {self.rounds.regular:,}"

    def games_left(self) -> tuple[int, int]:
        """Those that are sure to be played, and the most that newcomers may get besides.

        With no last round, no further regular round is counted.
        """
        manifest, stage = self._manifest, self._manifest.stages[-1]
        rounds = max(0, (stage.rounds or 0) - self.rounds.regular)
        sure = self._open + rounds * (len(stage.players) // 2) * self.schedule.width
        owed = owed_meetings(manifest, self.rounds)
        if owed and not sure and not self._next(endless=False):
            owed = {}
        return sure, sum(owed.values()) * self.schedule.width

    def numbers(self, endless: bool) -> Iterator[range | None]:
        """The tickets of the games to play, and None while a round's results are awaited.

        Only if `endless` does a league with no last round get further regular ones.
        """
        tickets, schedule = Tickets(self._manifest), self.schedule
        spans = self._missing
        while True:
            for span in spans:
                for meeting, ids in schedule.meetings(span):
                    yield tickets.of(meeting, ids)
            while self._open:
                yield None
            if not (new := self._next(endless)):
                return
            first = schedule.last_id + 1
            self.rounds.store(new)
            self._catching_up = new.catch_up
            spans = [range(first, schedule.last_id + 1)]
            self._open = len(spans[0])

    def record(self, results: Iterable[tuple[int, str]]) -> None:
        """Takes the id and the result of games that were logged."""
        for game_id, result in results:
            self._counts[(*self.schedule.indices(game_id), RESULTS.index(result))] += 1
            self._open -= 1

    def _next(self, endless: bool) -> Round | None:
        manifest = self._manifest
        new = next_round(manifest, self.rounds, self._counts)
        if not new or not (new.catch_up or endless or manifest.stages[-1].rounds):
            return None
        fits = self.schedule.last_id + len(new.pairings) * self.schedule.width <= MAX_GAMES
        return new if fits else None


def _count(folder: Path, manifest: Manifest) -> Counts:
    log = read_tournament(folder)
    labels = [player.label for player in manifest.players]
    variants = [variant.name for variant in manifest.variants]
    columns = [
        np.array([known.index(text) for text in log.texts[field]])[log.rows[field]]
        for field, known in (("variant", variants), ("white", labels), ("black", labels))
    ]
    shape = len(variants), len(labels), len(labels), len(RESULTS)
    keys, games = np.unique(
        np.ravel_multi_index((*columns, log.rows["result"]), shape), return_counts=True
    )
    cells = zip(*(column.tolist() for column in np.unravel_index(keys, shape)), strict=True)
    return Counter(dict(zip(cells, games.tolist(), strict=True)))
