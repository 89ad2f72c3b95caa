"""What is to be debugged: one bot in one logged game, its turns and its files."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from arena.players.driver import Driver
from arena.players.entrants import Entrant, from_snapshot, snapshot_folder
from arena.players.lookup import resolve
from arena.players.names import split_options, split_spec, with_options
from arena.players.registry import read_registry
from arena.players.script.pickled import ENTRY, renamed
from arena.players.seat import TIME, Seat
from arena.players.turn import TurnReply
from arena.records.game import Game, loser_of, name_of
from arena.records.manifest import Player, Settings
from arena.records.tournament import Tournament
from mill_common.errors import UsageError
from mill_common.words import shorten
from mill_engine.color import Color
from mill_engine.endings import FORFEITS
from mill_engine.position import Position


class AskedTurn(NamedTuple):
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

    def turns(self) -> Iterator[AskedTurn]:
        """Those that the bot was asked for."""
        game = self.game
        position = game.first_position()
        for number, move in enumerate([*game.moves, *[None] * self.forfeited], 1):
            if position.turn is self.color and number > game.opening_turns:
                yield AskedTurn(number, position, move)
            position = position.play(move) if move else position

    def is_logged(self, termination: str, turn: int) -> bool:
        """Whether the log has that forfeit. It gives the getting ready, turn 0, as the first."""
        game = self.game
        number = turn or game.opening_turns + 1
        return self.forfeited and (termination, number) == (game.termination, len(game.moves) + 1)

    def timed_out(self, turn: int) -> bool:
        return self.is_logged("timeout", turn) and (turn == 0) == ("get ready" in self.game.comment)


def find_case(tournament: Tournament, game: Game, name: str | None, stop: int | None) -> Case:
    """Without a name: the bot that forfeited, or else the only one that is not built in."""
    players = {color: tournament.names.players[name_of(game, color)] for color in Color}
    own = [color for color, player in players.items() if player.kind not in ("builtin", "person")]
    both = f"{game.white} and {game.black}"
    if name is not None:
        found = [color for color in Color if name_of(game, color) in tournament.names.called(name)]
        if len(found) != 1:
            raise UsageError(f'"{shorten(name)}" does not name one bot of game {game.id}: {both}')
    else:
        found = [color for color in own if color is _forfeiter(game)] or own
        if len(found) > 1:
            raise UsageError(f"game {game.id} has two bots to debug, {both}; choose one with --bot")
    if not found or found[0] not in own:
        who = f"{name} is" if found else f"{both} are"
        raise UsageError(f"{who} no script or program of yours; `arena replay` shows the game")
    case = Case(game, players[found[0]], found[0], tournament.manifest.settings, stop)
    numbers = [turn.number for turn in case.turns()]
    if stop is not None and stop not in numbers:
        shown = [*numbers[:2], "...", numbers[-1]] if len(numbers) > 4 else numbers
        raise UsageError(
            f"{case.player.label} was not asked for turn {stop} of game {game.id}; its turns were: "
            + (", ".join(map(str, shown)) or "none")
        )
    return case


def _forfeiter(game: Game) -> Color | None:
    return loser_of(game) if game.termination in FORFEITS else None


class Rerun:
    """The game follows the log whatever the bot replies. `begin` and `ask` raise Forfeit."""

    def __init__(self, case: Case, seat: Seat) -> None:
        self._case = case
        self._notes = case.game.notes
        self.driver = Driver(seat, case.settings.time_for(case.player))
        self.departures: list[int] = []  # the turns whose replies were not the logged ones

    def begin(self) -> None:
        game = self._case.game
        self.driver.begin(
            game.first_position(), game.seed or 0, int(self._case.color is Color.BLACK)
        )

    def ask(self, turn: AskedTurn) -> TurnReply:
        """A legal reply, in our own spelling."""
        reply = self.driver.ask(turn.position, list(self._case.game.moves[: turn.number - 1]))
        if turn.logged is not None:
            self.driver.charge_instead(float(self._notes[turn.number - 1].get(TIME, reply.spent)))
            self.departures += [turn.number] * (self.driver.move != turn.logged)
        return TurnReply(self.driver.move, reply.spent, reply.notes)


def entrant_of(folder: Path, player: Player, workspace: Path, current: bool) -> Entrant:
    """The tournament's snapshot, or with `current` the bot as it is now in the workspace."""
    if not current:
        return from_snapshot(folder, player)
    if player.entry == ENTRY:
        raise UsageError(f"{player.label} was entered from Python, and has no file for --current")
    found = _origin(player, workspace)
    if found is None:
        raise UsageError(
            f"--current cannot find {player.base_name} in this folder; register it with "
            f"`arena bot add PATH --name {player.base_name}`"
        )
    entrant = resolve(with_options(found[0], split_options(player.name)[1]), workspace)
    is_tuned = entrant.player.name != player.name  # and so has values that its files lack
    return entrant.with_player(options=player.options) if is_tuned else entrant


def real_files(entrant: Entrant, folder: Path, workspace: Path) -> dict[str, str]:
    """For each module of the bot, the author's own file if that is the same, or the snapshot's."""
    found = _origin(entrant.player, workspace)
    homes = [*(found[1:] if found else ()), snapshot_folder(folder, entrant.player)]
    real: dict[str, str] = {}
    for name in entrant.bundle.files:
        for path in (home / name for home in homes if name.lower().endswith(".py")):
            if path.is_file() and path.read_bytes() == entrant.bundle.files[name]:
                real.setdefault(name, str(path.resolve()))
    return real


def _origin(player: Player, workspace: Path) -> tuple[str, Path] | None:
    """What the bot is called in the workspace today, and the folder that its files lie in."""
    known = read_registry(workspace)
    typed = "" if player.origin else split_spec(player.spec)[0]
    alone = player.entry if Path(player.entry).stem == player.base_name else ""
    for name in filter(None, (typed, player.base_name, alone)):
        path = workspace / (known[name].path if name in known else name)
        if name in known or path.is_file() or (path / player.entry).is_file():
            return name, path if path.is_dir() else path.parent
    return None


def show_as(copy: Path, real: Mapping[str, str]) -> None:
    """Has code that is imported from the copy name the real files, where breakpoints are set."""
    names = {os.path.normcase(copy / name): path for name, path in real.items()}
    get_code = SourceFileLoader.get_code

    def get_renamed(loader: SourceFileLoader, fullname: str) -> CodeType | None:
        code = get_code(loader, fullname)
        name = names.get(os.path.normcase(loader.path))
        return renamed(code, name) if code and name else code

    SourceFileLoader.get_code = get_renamed  # type: ignore[method-assign,assignment]
