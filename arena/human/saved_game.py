"""Keeps a person's game on disk, in the form of a tournament of one game."""

from datetime import UTC, datetime
from pathlib import Path

from arena.records.game import Game
from arena.records.manifest import LOG_FILE, Manifest, Player, Settings, Stage, write_manifest
from arena.records.pgn_writer import format_game
from arena.records.workspace import dated_names
from arena.version import __version__
from mill_common.files import write_atomically

FOLDER = "played"  # apart from results/, so that it is never the latest tournament


class SavedGame:
    """The first `save` makes a new folder, which also holds the variant's full rules."""

    def __init__(self, workspace: Path, players: tuple[Player, ...], settings: Settings) -> None:
        self._workspace = workspace
        self._players = players
        self._settings = settings
        self.folder: Path | None = None

    def save(self, game: Game) -> None:
        if self.folder is None:
            self.folder = self._new_folder()
            write_manifest(self.folder, self._manifest(self.folder.name, game))
        write_atomically(self.folder / LOG_FILE, format_game(game).encode())

    def _new_folder(self) -> Path:
        (self._workspace / FOLDER).mkdir(exist_ok=True)
        names = dated_names()
        while True:
            folder = self._workspace / FOLDER / next(names)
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
