"""Plays a tournament's games in a worker. The referee alone holds the true position."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from arena import system
from arena.players.driver import Driver, GameLoop
from arena.players.seat import Forfeit, RetryableForfeit, Seat
from arena.players.seats.builtin import INSTANT, BuiltinSeat
from arena.players.seats.roster import Roster
from arena.records.game import Game, Opening, loser_of, name_of
from arena.records.manifest import MAX_GAMES, Manifest
from arena.records.pgn_writer import format_game
from arena.records.schedule import Fixture, Meeting, meeting_fixture
from arena.tournament.adjudicator import Adjudicator
from arena.tournament.openings import opening_of
from arena.tournament.round_robin import PlayOrder
from mill_engine.color import OUTCOMES, Color, Outcome
from mill_engine.position import Position
from mill_engine.search.policy import Duel, Policy

TRIES = 3  # for a game whose forfeit need not be the bot's fault
_SIDES = ("White", "Black")
_IDS = MAX_GAMES + 1


class Referee:
    def __init__(self, manifest: Manifest, roster: Roster) -> None:
        self._manifest = manifest
        self._settings = settings = manifest.settings
        self._roster = roster
        self._starts = {variant.name: Position.start(variant) for variant in manifest.variants}
        self._duel = lru_cache(maxsize=16)(Duel)
        self._time_tags = {one.label: settings.time_for(one).tag for one in manifest.players}
        self._adjudicators = {
            variant.name: judge
            for variant in manifest.variants
            if (judge := Adjudicator(settings.adjudication, variant)).rules
        }

    def play(self, fixture: Fixture) -> Game:
        seats = self._roster.seat(fixture.white), self._roster.seat(fixture.black)
        opening = opening_of(self._manifest, fixture)
        if type(seats[0]) is BuiltinSeat and type(seats[1]) is BuiltinSeat:
            white, black = seats[0].policy(fixture.variant), seats[1].policy(fixture.variant)
            if (
                white.instant
                and black.instant
                and not (self._settings.record_turns or self._adjudicators)
            ):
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
        judge = self._adjudicators.get(fixture.variant.name)
        loop = GameLoop(white, black, self._settings.record_turns, judge.begin() if judge else None)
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
        control = self._time_tags[fixture.white.label]
        blacks = self._time_tags[fixture.black.label]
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
            time_control=control,
            black_time_control="" if blacks == control else blacks,
        )


@lru_cache(maxsize=1)
def _date(minute: int) -> str:
    return time.strftime("%Y.%m.%d", time.localtime(60 * minute))


class Printed(NamedTuple):
    """What a bot printed in one game, and why it forfeited, if it did."""

    label: str
    game: int
    text: str
    forfeit: str


@dataclass
class PlayedGames:
    pgn: bytes = b""
    games: list[Game] = field(default_factory=list)
    results: list[tuple[int, str]] = field(default_factory=list)  # by id, to pair rounds by
    printed: list[Printed] = field(default_factory=list)


@dataclass(frozen=True)
class GamesJob:
    """With `keep`, games come back as objects instead of as PGN."""

    manifest: Manifest
    private: tuple[Path, ...] = ()  # what a sandbox must hide
    keep: bool = False

    @contextmanager
    def open(self, scratch: Path) -> Iterator[Callable[[range, float], tuple[int, PlayedGames]]]:
        manifest = self.manifest
        numbers = work_numbers(manifest)
        has_processes = any(player.kind != "builtin" for player in manifest.players)
        with (
            system.own_core() if has_processes else nullcontext(),
            closing(Roster(manifest.settings, scratch, self.private)) as roster,
        ):
            referee = Referee(manifest, roster)

            def work(chunk: range, seconds: float) -> tuple[int, PlayedGames]:
                batch = PlayedGames()
                texts = []
                end = time.perf_counter() + seconds
                count = 0
                for fixture in numbers.fixtures(chunk):
                    game = referee.play(fixture)
                    count += 1
                    if manifest.settings.in_rounds:
                        batch.results.append((game.id, game.result))
                    if self.keep:
                        batch.games.append(game)
                    else:
                        texts.append(format_game(game))
                    if has_processes:
                        for color, player in zip(
                            Color, (fixture.white, fixture.black), strict=True
                        ):
                            _note(batch, game, color, roster.seat(player).take_output())
                    if time.perf_counter() > end:
                        break
                batch.pgn = "".join(texts).encode()
                return count, batch

            yield work


class MeetingNumbers:
    """Numbers that tell a worker all about a game that was paired in a round.

    Workers get the manifest once, and outlive the rounds so that their bots stay loaded. A number
    therefore holds the game's meeting as well as its id, as its digits.
    """

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._players = len(manifest.players)

    def of(self, meeting: Meeting, ids: range) -> range:
        """The numbers for these games, which all belong to the meeting."""
        prefix = (meeting.earlier * self._players + meeting.one) * self._players + meeting.other
        return range(prefix * _IDS + ids.start, prefix * _IDS + ids.stop)

    def fixtures(self, numbers: range) -> Iterator[Fixture]:
        for number in numbers:
            rest, game_id = divmod(number, _IDS)
            rest, other = divmod(rest, self._players)
            earlier, one = divmod(rest, self._players)
            yield meeting_fixture(self._manifest, Meeting(one, other, earlier), game_id)


def work_numbers(manifest: Manifest) -> PlayOrder | MeetingNumbers:
    """What a job's numbers stand for. With two bots and fixed pairings, they are the games' ids."""
    return MeetingNumbers(manifest) if manifest.settings.in_rounds else PlayOrder(manifest)


def _note(batch: PlayedGames, game: Game, color: Color, text: str) -> None:
    forfeit = game.comment if loser_of(game) is color else ""
    if text or forfeit:
        batch.printed.append(Printed(name_of(game, color), game.id, text, forfeit))
