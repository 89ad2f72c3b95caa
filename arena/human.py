"""A game between a person and a bot, for the terminal and the browser alike."""

import glob
import random
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple

from arena.players.driver import Driver
from arena.players.seat import Forfeit
from arena.players.standalone import open_bot
from arena.records.game import UNFINISHED, Game
from arena.records.manifest import LOG_FILE, Manifest, Player, Settings, Stage, write_manifest
from arena.records.pgn_writer import format_game
from arena.records.time_control import TimeControl
from arena.records.tournament import dated_names
from arena.version import __version__
from mill_common import checks
from mill_common.errors import ArenaError
from mill_common.files import write_atomically
from mill_engine.color import Color, Outcome
from mill_engine.endings import Ending
from mill_engine.move import Move
from mill_engine.position import Position
from mill_engine.variant import Variant

PLAYED_FOLDER = "played"  # apart from results/, so that it is never the latest tournament
_TOKEN = ".token"  # ends the name of an empty file in a game's folder
_POINT = "([a-w][1-9][0-9]?)"
_DASH = r"[\s,>\u2010-\u2015-]*"
_TYPED = re.compile(rf"(?:{_POINT}{_DASH})?{_POINT}(?:\s*[x×]\s*{_POINT})?")
_HINTED = 12


class HumanGame:
    """`record` is the game so far. It is saved whenever it changes, and a result stays saved."""

    def __init__(self, record: Game, person: Color, opponent: Driver, saved: "SavedGame") -> None:
        self.record = record
        self.person = person
        self.saved = saved
        self._opponent = opponent
        self._told: tuple[str, ...] | None = None  # the game as the bot knows it
        self._positions = record.positions()

    @property
    def position(self) -> Position:
        return self._positions[-1]

    @property
    def over(self) -> bool:
        return self.record.result != UNFINISHED

    @property
    def can_undo(self) -> bool:
        return len(self.record.moves) >= self._turns_to_undo()

    def go_on_from(self, earlier: "EarlierGame") -> None:
        self.record, self._positions = earlier.record, earlier.record.positions()
        self.saved.take_over(earlier)

    def play(self, move: Move) -> None:
        """Raises IllegalMoveError, and then nothing has changed."""
        self._positions.append(self.position.play(move))
        self._save((*self.record.moves, str(move)), self.position.outcome)

    def let_bot_move(self) -> None:
        """After an undo, the bot begins a new game."""
        moves, told, self._told = self.record.moves, self._told, None
        try:
            if told is None or moves[: len(told)] != told:
                side = list(Color).index(self.person.opponent)
                self._opponent.begin(self._positions[0], self.record.seed or 0, side)
            self._opponent.ask(self.position, list(moves))
        except Forfeit as forfeit:
            self._save(moves, Outcome(self.person, forfeit.termination), str(forfeit))
        else:
            self.play(Move.parse(self._opponent.move))
            self._told = self.record.moves

    def undo(self) -> bool:
        """Takes back a resignation, or else the person's last turn. False if there is neither.

        A game that was over goes on as a new one, in a folder of its own.
        """
        if not self.can_undo:
            return False
        if self.over:
            self.saved.start_anew()
        kept = len(self.record.moves) - self._turns_to_undo()
        del self._positions[kept + 1 :]
        self._save(self.record.moves[:kept], None)
        return True

    def resign(self) -> None:
        self._save(self.record.moves, Outcome(self.person.opponent, "resignation"))

    def _turns_to_undo(self) -> int:
        if self.record.termination == Ending.RESIGNATION.tag:
            return 0
        return 2 if self.position.turn is self.person else 1

    def _save(self, moves: tuple[str, ...], outcome: Outcome | None, comment: str = "") -> None:
        result, reason = (outcome.result, outcome.reason) if outcome else (UNFINISHED, "unfinished")
        self.record = replace(
            self.record, moves=moves, result=result, termination=reason, comment=comment
        )
        self.saved.save(self.record)


@contextmanager
def open_game(
    bot: str,
    variant: Variant,
    color: str,
    workspace: Path,
    move_time: float,
    seed: int | None,
    sandbox: bool = False,
    *,
    start: str = "",
    token: str = "",
) -> Iterator[HumanGame]:
    """Starts the bot. `color` is the person's: white, black or random.

    `start` is a set position, and `token` a secret by which `saved_game` finds the game again.
    """
    settings, seed = Settings(time=TimeControl.of(move_time)), checks.seed("--seed", seed)
    side = random.Random(seed).choice(list(Color)) if color == "random" else Color(color)
    with open_bot(bot, variant, workspace, move_time, sandbox) as opponent:
        try:
            opponent.driver.begin(Position.start(variant), seed, 0)
        except Forfeit as forfeit:
            raise ArenaError(f"{opponent.player.name} cannot start: {forfeit}") from None
        name = "person" if opponent.player.label == "human" else "human"
        person = Player(label=name, name=name, version="", kind="person")
        white, black = (person, replace(opponent.player, spec=bot))[
            :: 1 if side is Color.WHITE else -1
        ]
        record = Game(
            id=1,
            variant=variant,
            white=white.label,
            black=black.label,
            result=UNFINISHED,
            termination="unfinished",
            moves=(),
            start=start,
            event="arena play",
            date=f"{date.today():%Y.%m.%d}",
            seed=seed,
        )
        saved = SavedGame(workspace, (white, black), settings, token)
        yield HumanGame(record, side, opponent.driver, saved)


class EarlierGame(NamedTuple):
    folder: Path
    record: Game
    person: Color
    opponent: Player


def saved_game(workspace: Path, token: str) -> EarlierGame | None:
    from arena.records.loading.sources import load_games

    paths = (workspace / PLAYED_FOLDER).glob(f"*/{glob.escape(token)}{_TOKEN}")
    if (path := max(paths, default=None)) is None:
        return None
    games = load_games([path.parent])
    white, black = games.manifests[0].players
    person, opponent = (Color.WHITE, black) if white.kind == "person" else (Color.BLACK, white)
    return EarlierGame(path.parent, games.game(0), person, opponent)


def token_in(folder: Path) -> str | None:
    return next((path.stem for path in folder.glob(f"*{_TOKEN}")), None)


class SavedGame:
    """The first `save` makes a new folder, which also holds the variant's full rules."""

    def __init__(
        self, workspace: Path, players: tuple[Player, ...], settings: Settings, token: str = ""
    ) -> None:
        self._token = token
        self._workspace = workspace
        self._players = players
        self._settings = settings
        self._left: Path | None = None
        self.folder: Path | None = None

    def save(self, game: Game) -> None:
        folder = self.folder or self._new_folder()
        if self.folder is None:
            write_manifest(folder, self._manifest(folder.name, game))
        write_atomically(folder / LOG_FILE, format_game(game).encode())
        if self.folder is None and self._token:
            (folder / f"{self._token}{_TOKEN}").touch()
            if self._left:
                (self._left / f"{self._token}{_TOKEN}").unlink(missing_ok=True)
        self.folder = folder

    def start_anew(self) -> None:
        """Leaves what was saved as it is. The token moves on to the next folder."""
        self._left, self.folder = self.folder, None

    def take_over(self, earlier: EarlierGame) -> None:
        """Goes on in that folder, unless the opponent has changed since."""
        self.folder = earlier.folder
        if not any(map(earlier.opponent.is_same_bot, self._players)):
            self.start_anew()

    def _new_folder(self) -> Path:
        (self._workspace / PLAYED_FOLDER).mkdir(exist_ok=True)
        names = dated_names()
        while True:
            folder = self._workspace / PLAYED_FOLDER / next(names)
            try:
                folder.mkdir()
            except FileExistsError:
                continue
            return folder

    def _manifest(self, name: str, game: Game) -> Manifest:
        return Manifest(
            name=name,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            arena_version=__version__,
            seed=game.seed or 0,
            settings=self._settings,
            variants=(game.variant,),
            players=self._players,
            stages=(Stage(players=(game.white, game.black), games=1),),
        )


def read_move(typed: str) -> Move:
    """Forgives letter case, spaces and a missing dash. Raises MalformedMoveError."""
    found = _TYPED.fullmatch(typed.strip().lower())
    return Move(*found.groups()) if found else Move.parse(typed)


def removals(position: Position, step: Move) -> dict[str, Move]:
    """The turns that complete a step which closes a mill, by the point that each removes."""
    return {
        move.removed: move
        for move in position.legal_moves()
        if move.removed and Move(move.source, move.target) == step
    }


def steps(moves: Iterable[Move]) -> list[str]:
    """The moves without their removals, which are asked for later."""
    return list(dict.fromkeys(str(Move(move.source, move.target)) for move in moves))


def hint(position: Position, tried: Move | None) -> str:
    """The legal moves that are most like the one tried, or else some of all."""
    legal = position.legal_moves()
    if tried and (completions := removals(position, Move(tried.source, tried.target))):
        return "You can play: " + " ".join(map(str, completions.values()))
    named = {tried.source or tried.target} if tried else set()
    near = [move for move in legal if named & {move.source, move.target}]
    options = steps(near or legal)
    rest = ' ... ("moves" lists all)' if len(options) > _HINTED else ""
    return "You can play: " + " ".join(options[:_HINTED]) + rest
