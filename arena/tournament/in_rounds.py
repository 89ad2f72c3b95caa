"""Hands out the games of a tournament whose pairings follow from its results, such as a cup's."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from arena.records.cup import Cup
from arena.records.game import RESULTS
from arena.records.log.reader import IdSet
from arena.records.manifest import LOG_FILE, Manifest
from arena.records.schedule import Round, RoundSchedule, read_rounds
from arena.tournament.referee import MeetingNumbers
from mill_common.errors import ArenaError


class InRounds(ABC):
    """`logged` are the games that the log holds at the outset."""

    def __init__(self, folder: Path, manifest: Manifest, logged: IdSet) -> None:
        self._manifest = manifest
        self.rounds = read_rounds(folder, manifest)
        self.schedule = RoundSchedule(manifest, self.rounds)
        if logged.highest > self.schedule.last_id:
            raise ArenaError(
                f"{folder / LOG_FILE} holds game {logged.highest}, but {self.rounds.path} plans "
                f"only {self.schedule.last_id:,}; restore that file from a copy"
            )
        self._missing = deque(gap for ids in self.schedule.wanted() for gap in logged.gaps(ids))
        self._open = sum(map(len, self._missing))  # games that are paired and not yet logged
        self.done = sum(map(len, self.schedule.wanted())) - self._open  # at the outset

    @property
    @abstractmethod
    def status(self) -> str:
        """A few words for the line of progress."""

    @abstractmethod
    def games_left(self) -> tuple[int, int]:
        """Those that are sure to be played, and the most that may come besides."""

    @abstractmethod
    def record(self, results: Iterable[tuple[int, str]]) -> None:
        """Takes the id and the result of games that were logged."""

    @abstractmethod
    def _next(self, endless: bool) -> Round | None:
        """The round that follows those so far, whose games have all been played."""

    def numbers(self, endless: bool) -> Iterator[range | None]:
        """The `MeetingNumbers` of the games to play, and None while a round's results are awaited.

        Only if `endless` does a league with no last round get further regular ones.
        """
        numbers = MeetingNumbers(self._manifest)
        while self._open or self._pair(endless):
            if not self._missing:
                yield None
                continue
            for meeting, ids in self.schedule.meetings(self._missing.popleft()):
                yield numbers.of(meeting, ids)

    def _pair(self, endless: bool) -> bool:
        """Stores the next round, if there is one."""
        if new := self._next(endless):
            first = self.schedule.last_id + 1
            self.rounds.store(new)
            self._missing.append(range(first, self.schedule.last_id + 1))
            self._open = len(self._missing[-1])
        return bool(new)


class CupRounds(InRounds):
    def __init__(self, folder: Path, manifest: Manifest, logged: IdSet) -> None:
        super().__init__(folder, manifest, logged)
        self._scores: dict[int, float] = {}
        if logged:
            from arena.records.loading.sources import load_games

            self._scores = load_games([folder.resolve()], indexed=False).scores()
        self._cup = self._follow()

    @property
    def status(self) -> str:
        tie_break = ", tie-break" * self.rounds.catching_up
        return f"round {self.rounds.regular} of {self._cup.length}{tie_break}"

    def games_left(self) -> tuple[int, int]:
        due = self._cup.paired[self.rounds.count :]
        tie_breaks = sum(len(new.pairings) for new in due if new.catch_up) * self.schedule.width
        return self._open + self.schedule.unpaired + tie_breaks, self._cup.tie_break_games_left

    def record(self, results: Iterable[tuple[int, str]]) -> None:
        """Pairs the next round at once, so that a cup that stops here does not look finished."""
        for game_id, result in results:
            self._scores[game_id] = 1 - RESULTS.index(result) / 2
            self._open -= 1
        if not self._open:
            self._pair(endless=False)

    def _next(self, endless: bool) -> Round | None:
        self._cup = self._follow()
        return next(iter(self._cup.paired[self.rounds.count :]), None)

    def _follow(self) -> Cup:
        cup = Cup(self._manifest, self._scores)
        if game := cup.departure(self.rounds):
            raise ArenaError(
                f"from game {game} on, {self.rounds.path} has other pairings than the logged "
                "results give; restore the folder from a copy"
            )
        return cup
