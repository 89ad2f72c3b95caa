"""The sources that a server shows. A request picks one by name, and never gives a path."""

import re
import threading
from contextlib import suppress
from pathlib import Path
from time import monotonic

from arena.human.saved_game import FOLDER as PLAYED_FOLDER
from arena.records.manifest import MANIFEST_FILE, read_manifest
from arena.records.workspace import RESULTS_FOLDER, find_source, tournaments
from arena.report.disguise import words_of
from arena.serve.options import ServeOptions
from arena.serve.snapshot import Privacy
from arena.serve.source import Source
from mill_common.errors import ArenaError
from mill_common.files import exists
from mill_common.words import escape_controls
from mill_engine.variant import Variant

_IDLE_SECONDS = 600  # after which a source's games are let go


class Library:
    def __init__(self, options: ServeOptions) -> None:
        self._options = options
        self._workspace = options.workspace.resolve()
        self._given = [find_source(name, options.workspace).resolve() for name in options.sources]
        self._sources: dict[Path, Source] = {}
        self._lock = threading.Lock()

    def tournaments(self) -> list[Source]:
        """Those that were named, or else all that the workspace holds now."""
        found = []
        for path in dict.fromkeys(self._given or tournaments(self._workspace)):
            with suppress(ArenaError):  # with pseudonyms, one that cannot be read has no name
                found.append(self._source(RESULTS_FOLDER, path))
        return found

    def played(self) -> list[Source]:
        """The games of people, newest first. A public server lists none."""
        if self._options.public:
            return []
        manifests = (self._workspace / PLAYED_FOLDER).glob(f"*/{MANIFEST_FILE}")
        return [self.add_played(path.parent) for path in sorted(manifests, reverse=True)]

    def add_played(self, folder: Path) -> Source:
        return self._source(PLAYED_FOLDER, folder)

    def find(self, shelf: str, name: str) -> Source | None:
        with self._lock:
            known = list(self._sources.values())
        for source in known:
            if monotonic() - source.used > _IDLE_SECONDS:
                source.release()
        for listing in (known.copy, self.tournaments, self.played):
            for source in listing():
                if (source.shelf, source.name) == (shelf, name) and exists(source.path):
                    return source
        return None

    def variants(self) -> list[Variant]:
        """Those of the tournaments, whose rules are stored with them."""
        found: list[Variant] = []
        for source in self.tournaments():
            with suppress(ArenaError, OSError):
                found += read_manifest(source.path).variants if source.path.is_dir() else ()
        return found

    def _source(self, shelf: str, path: Path) -> Source:
        with self._lock:
            if path not in self._sources:
                key = self._options.pseudonyms if shelf == RESULTS_FOLDER else None
                name = stem = _neutral_name(path) if key else escape_controls(path.name)
                taken = [at.name for at in self._sources.values() if at.shelf == shelf]
                while name in taken:
                    taken.append(stem)
                    name = f"{stem}-{taken.count(stem)}"
                self._sources[path] = Source(shelf, name, path, Privacy(self._options.public, key))
            return self._sources[path]


def _neutral_name(path: Path) -> str:
    """A tournament keeps its name unless a bot's is in it. A file never does."""
    if not path.is_dir():
        return "games"
    manifest = read_manifest(path)
    bots = (player.base_name for player in manifest.players if player.kind != "builtin")
    if set(words_of(path.name)).isdisjoint(word for bot in bots for word in words_of(bot)):
        return escape_controls(path.name)
    return "tournament-" + re.sub(r"\D", "", manifest.created)[:14]
