"""What is to be debugged: one bot in one logged game."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from arena.players.entry.entrants import is_called
from arena.records.game import BLACK_WINS, FORFEITS, Game
from arena.records.manifest import Manifest, Player, Settings
from mill_common.errors import UsageError
from mill_common.words import shorten
from mill_engine.color import Color
from mill_engine.position import Position


class Turn(NamedTuple):
    number: int  # from 1
    position: Position
    logged: str | None  # None for the turn of a forfeit


@dataclass(frozen=True)
class Case:
    game: Game
    player: Player
    color: Color
    settings: Settings
    stop: int | None = None  # the turn before which to stop

    @property
    def forfeited(self) -> bool:
        return self.color is _forfeiter(self.game)

    def turns(self) -> Iterator[Turn]:
        """Those that the bot was asked for."""
        game = self.game
        position = game.first_position()
        for number, move in enumerate([*game.moves, *[None] * self.forfeited], 1):
            if position.turn is self.color and number > game.opening_turns:
                yield Turn(number, position, move)
            position = position.play(move) if move else position

    def is_logged(self, termination: str, turn: int) -> bool:
        """Whether the log has that forfeit. It gives the getting ready, turn 0, as the first."""
        game = self.game
        number = turn or game.opening_turns + 1
        return self.forfeited and (termination, number) == (game.termination, len(game.moves) + 1)

    def timed_out(self, turn: int) -> bool:
        return self.is_logged("timeout", turn) and (turn == 0) == ("get ready" in self.game.comment)


def find_case(manifest: Manifest, game: Game, name: str | None, stop: int | None) -> Case:
    """Without a name: the bot that forfeited, or else the only one that is not built in."""
    players = {
        Color.WHITE: player_of(manifest, game.white),
        Color.BLACK: player_of(manifest, game.black),
    }
    own = [color for color, player in players.items() if player.kind not in ("builtin", "person")]
    both = f"{game.white} and {game.black}"
    if name is not None:
        found = [color for color, player in players.items() if is_called(player, name)]
        found = found or [color for color, player in players.items() if player.base_name == name]
        if len(found) != 1:
            raise UsageError(f'"{shorten(name)}" does not name one bot of game {game.id}: {both}')
    else:
        found = [color for color in own if color is _forfeiter(game)] or own
        if len(found) > 1:
            raise UsageError(f"game {game.id} has two bots to debug, {both}; choose one with --bot")
    if not found or found[0] not in own:
        who = f"{name} is" if found else f"{both} are"
        raise UsageError(f"{who} no script or program of yours; `arena replay` shows the game")
    case = Case(game, players[found[0]], found[0], manifest.settings, stop)
    numbers = [turn.number for turn in case.turns()]
    if stop is not None and stop not in numbers:
        shown = [*numbers[:2], "...", numbers[-1]] if len(numbers) > 4 else numbers
        raise UsageError(
            f"{case.player.label} was not asked for turn {stop} of game {game.id}; its turns were: "
            + (", ".join(map(str, shown)) or "none")
        )
    return case


def player_of(manifest: Manifest, shown: str) -> Player:
    """The player whom a loaded game calls so: by its label, or with some digits of its version."""
    labelled = (player for player in manifest.players if player.label == shown)
    hashed = (one for one in manifest.players if f"{one.name}@{one.version}".startswith(shown))
    return next(chain(labelled, hashed))


def _forfeiter(game: Game) -> Color | None:
    if game.termination not in FORFEITS:
        return None
    return Color.WHITE if game.result == BLACK_WINS else Color.BLACK
