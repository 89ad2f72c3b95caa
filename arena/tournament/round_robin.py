"""Hands out a round robin's games, in an order that lets the run stop at any moment.

Every pairing plays its first pair before any plays a second, and within such a pass every bot
plays once before any plays twice. Later passes are longer, which spares restarting bots. A game's
place in this order, from 1, is not stored: ids come from the schedule.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

from arena.records.log.reader import IdSet
from arena.records.manifest import Manifest, Player
from arena.records.schedule import Fixture, Schedule, derive_seed

_FIRST_PASSES = (0, 1, 2, 4, 7, 10)  # the pairs that a pairing has had before each
_LATER_PASS = 10
_LONGEST_SPAN = 100_000  # places that are looked at before any is handed out


class RoundRobin:
    """A gauntlet or a match too. `InRounds` is its twin for leagues and cups."""

    status = ""

    def __init__(self, manifest: Manifest, logged: IdSet) -> None:
        self._order = PlayOrder(manifest)
        self._logged = logged
        self.schedule = self._order.schedule
        self.done = self.schedule.count_wanted(logged)  # at the outset

    def games_left(self) -> tuple[int, int]:
        return self.schedule.planned - self.done, 0

    def numbers(self, endless: bool) -> Iterator[range | None]:
        return self._order.missing(self._logged)

    def record(self, results: Iterable[tuple[int, str]]) -> None:
        """No result changes the pairings."""


class PlayOrder:
    def __init__(self, manifest: Manifest) -> None:
        self.schedule = Schedule(manifest)
        self._pairings = _by_circle(manifest)
        self._pairs = manifest.stages[-1].games // 2
        self._width = 2 * len(manifest.variants)  # games, for each pair of a pairing

    def fixtures(self, places: range) -> Iterator[Fixture]:
        left = len(places)
        for ids in self._runs(places.start):
            yield from map(self.schedule.fixture, ids[:left])
            left -= len(ids)
            if left <= 0:
                return

    def missing(self, done: IdSet) -> Iterator[range]:
        """The places of the games that are not done, in order."""
        if not done:
            yield range(1, self.schedule.planned + 1)
            return
        span, place = range(1, 1), 1
        for ids in self._runs(1):
            for lacking in done.gaps(ids):
                start = place + lacking.start - ids.start
                if start > span.stop or len(span) >= _LONGEST_SPAN:
                    yield span
                    span = range(start, start)
                span = range(span.start, start + len(lacking))
            place += len(ids)
        yield span

    def _runs(self, place: int) -> Iterator[range]:
        """The ids from that place to the end."""
        across = self._width * len(self._pairings)
        pairs = self._pass((place - 1) // across)
        first, skip = divmod(place - 1 - across * pairs.start, self._width * len(pairs))
        while pairs:
            for pairing in range(first, len(self._pairings)):
                for ids in self.schedule.ids(*self._pairings[pairing], pairs):
                    yield ids[skip:]
                    skip = max(0, skip - len(ids))
            first, pairs = 0, self._pass(pairs.stop) if pairs.stop < self._pairs else range(0)

    def _pass(self, pair: int) -> range:
        """The pairs, counted from 0, that a pairing plays in a row with this one."""
        if pair < _FIRST_PASSES[-1]:
            at = bisect_right(_FIRST_PASSES, pair)
            start, stop = _FIRST_PASSES[at - 1 : at + 1]
        else:
            start = pair - pair % _LATER_PASS
            stop = start + _LATER_PASS
        return range(start, min(stop, self._pairs))


def _by_circle(manifest: Manifest) -> list[tuple[Player, Player]]:
    """The active pairings, by the circle method.

    Its rounds are shuffled, since the first few would link the bots only in a long chain.
    """
    players = sorted(manifest.active, key=lambda player: (player.name, player.version))
    seat = {player.label: at for at, player in enumerate(players)}
    circle = len(players) - 1 + len(players) % 2  # of an even number, the last is in the middle
    shuffled = [derive_seed(manifest.seed, "order", number) for number in range(circle)]

    def when(pairing: tuple[Player, Player]) -> int:
        one, other = (seat[player.label] for player in pairing)
        return shuffled[(one + (one if other == circle else other)) % circle]

    return sorted(manifest.pairings(manifest.stages[-1]), key=when)
