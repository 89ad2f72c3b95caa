"""Plays one game. The referee alone holds the true position and the clocks."""

import time
from functools import lru_cache

from arena.players.driver import Driver, GameLoop
from arena.players.seat import Forfeit, RetryableForfeit, Seat
from arena.players.seats.builtin import INSTANT, BuiltinSeat
from arena.players.seats.roster import Roster
from arena.records.game import Game, Opening
from arena.records.manifest import Manifest
from arena.records.schedule import Fixture
from arena.tournament.openings import opening_of
from mill_engine.color import OUTCOMES, Color, Outcome
from mill_engine.position import Position
from mill_engine.search.policy import Duel, Policy

TRIES = 3  # for a game whose forfeit need not be the bot's fault
_SIDES = ("White", "Black")


class Referee:
    def __init__(self, manifest: Manifest, roster: Roster) -> None:
        self._manifest = manifest
        self._settings = settings = manifest.settings
        self._roster = roster
        self._starts = {variant.name: Position.start(variant) for variant in manifest.variants}
        self._duel = lru_cache(maxsize=16)(Duel)
        self._time_tags = {one.label: settings.time_for(one).tag for one in manifest.players}

    def play(self, fixture: Fixture) -> Game:
        seats = self._roster.seat(fixture.white), self._roster.seat(fixture.black)
        opening = opening_of(self._manifest, fixture)
        if type(seats[0]) is BuiltinSeat and type(seats[1]) is BuiltinSeat:
            white, black = seats[0].policy(fixture.variant), seats[1].policy(fixture.variant)
            if white.instant and black.instant and not self._settings.record_turns:
                return self._play_in_engine(fixture, opening, white, black)
        attempt = 1
        while True:
            game, forfeit = self._play_seated(fixture, opening, seats)
            if forfeit is None:
                return game
            last_try = attempt == TRIES
            was_full = self._roster.make_room(last_try)
            if last_try or not (was_full or isinstance(forfeit, RetryableForfeit)):
                return game
            attempt += 1
            for seat in seats:
                seat.take_output()  # of a game that does not count

    def _play_in_engine(
        self, fixture: Fixture, opening: Opening, white: Policy, black: Policy
    ) -> Game:
        """The same game, with no clock: the turns take microseconds, which the sides share."""
        if opening.start:  # not cached: equal positions may differ in their quiet turns
            duel = Duel(white, black, opening.first_position(fixture.variant))
        else:
            duel = self._duel(white, black, self._starts[fixture.variant.name])
        began = time.perf_counter()
        moves, side, ending = duel.play(fixture.seed, opening.moves)
        half = min(time.perf_counter() - began, INSTANT * len(moves)) / 2
        outcome = OUTCOMES[side][ending]
        assert outcome is not None
        return self._record(fixture, opening, moves, outcome, [half, half])

    def _play_seated(
        self, fixture: Fixture, opening: Opening, seats: tuple[Seat, Seat]
    ) -> tuple[Game, Forfeit | None]:
        start = self._starts[fixture.variant.name]
        if opening.start:
            start = opening.first_position(fixture.variant)
        white = Driver(seats[0], self._settings.time_for(fixture.white))
        black = Driver(seats[1], self._settings.time_for(fixture.black))
        loop = GameLoop(white, black, self._settings.record_turns)
        comment, failure = "", None
        try:
            outcome = loop.play(start, opening.moves, fixture.seed)
        except Forfeit as forfeit:
            outcome = Outcome(Color.WHITE if loop.side else Color.BLACK, forfeit.termination)
            comment = f"{_SIDES[loop.side]} forfeits at turn {len(loop.moves) + 1}: {forfeit}"
            failure = forfeit.with_traceback(None)
        times = [white.spent, black.spent]
        times[loop.side] += failure.spent if failure else 0
        game = self._record(fixture, opening, loop.moves, outcome, times)
        game.comment, game.turn_comments = comment, loop.comments()
        return game, failure

    def _record(
        self,
        fixture: Fixture,
        opening: Opening,
        moves: list[str],
        outcome: Outcome,
        times: list[float],
    ) -> Game:
        return Game(
            id=fixture.id,
            variant=fixture.variant,
            white=fixture.white.label,
            black=fixture.black.label,
            result=outcome.result,
            termination=outcome.reason,
            moves=tuple(moves),
            start=opening.start,
            event=self._manifest.name,
            date=_date(int(time.time()) // 60),
            round=fixture.number,
            pair=(fixture.id + 1) // 2,
            seed=fixture.seed,
            opening_turns=len(opening.moves),
            white_time=times[0],
            black_time=times[1],
            time_control=self._time_tags[fixture.white.label],
        )


@lru_cache(maxsize=1)
def _date(minute: int) -> str:
    return time.strftime("%Y.%m.%d", time.localtime(60 * minute))
