"""The work of a tournament, as its workers see it."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from arena import system
from arena.players.seats.roster import Roster
from arena.records.game import Game, loser_of, name_of
from arena.records.manifest import MAX_GAMES, Manifest
from arena.records.pgn_writer import format_game
from arena.records.schedule import Fixture, Meeting, meeting_fixture
from arena.tournament.referee import Referee
from arena.tournament.round_robin import PlayOrder
from mill_engine.color import Color

_IDS = MAX_GAMES + 1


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
                    if manifest.settings.adaptive:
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
    """Numbers that tell a worker all about a game of an adaptive round.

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
    return MeetingNumbers(manifest) if manifest.settings.adaptive else PlayOrder(manifest)


def _note(batch: PlayedGames, game: Game, color: Color, text: str) -> None:
    forfeit = game.comment if loser_of(game) is color else ""
    if text or forfeit:
        batch.printed.append(Printed(name_of(game, color), game.id, text, forfeit))
