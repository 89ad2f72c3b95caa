"""One tournament or file of games, kept loaded and up to date for the pages.

Counting new games is cheap and happens at once. Loading and rating them all is not, so while a
tournament runs that gets only a small share of the time, and happens in the background.
"""

import threading
from pathlib import Path
from time import monotonic, thread_time
from typing import NamedTuple
from urllib.parse import quote

from arena.records.loading.game_set import GameSet
from arena.records.loading.sources import load_games
from arena.serve.progress import LogCounter, Progress, stamp_of
from arena.serve.snapshot import Memo, Privacy, Snapshot
from mill_common.errors import ArenaError

LOOK_SECONDS = 0.5  # between two counts of a running tournament
LOADING_SHARE = 0.025  # of one core, while it runs
SAVED_UP = 0.5  # seconds of loading that a tournament starts with, and can save up
SECONDS_A_GAME = 5e-6  # about what loading and rating costs in a large tournament
PATIENCE = 0.3  # seconds for which a page waits for newer games when it has older ones


class View(NamedTuple):
    """What a page is made from. In a running tournament the snapshot may be behind the counts."""

    source: "Source"
    progress: Progress
    snapshot: Snapshot
    memo: Memo

    @property
    def games(self) -> GameSet:
        return self.snapshot.games

    @property
    def behind(self) -> bool:
        return self.progress.logged > len(self.games.frame)


class Source:
    """`shelf` and `name` make its address."""

    def __init__(self, shelf: str, name: str, path: Path, privacy: Privacy) -> None:
        self.shelf = shelf
        self.name = name
        self.path = path
        self.url = f"/{shelf}/{quote(name, safe='', errors='replace')}"
        self.used = monotonic()
        self._privacy = privacy
        self._counter = LogCounter(path) if path.is_dir() else None
        self._counting = threading.Lock()
        self._progress: Progress | None = None
        self._counted = 0.0
        self._lock = threading.Lock()
        self._loader: threading.Thread | None = None
        self._loaded: Snapshot | Exception | None = None
        self._view: View | None = None
        self._cost = 0.0  # of the last loading
        self._paid_until = 0.0  # the moment by which the loading so far is within its share

    def progress(self) -> Progress:
        if self._counter is None:
            return self.view().progress
        with self._counting:
            known = self._progress
            if not known or not known.running or monotonic() - self._counted >= LOOK_SECONDS:
                self._progress = known = self._counter.count()
                self._counted = monotonic()
            return known

    def view(self) -> View:
        self.used = monotonic()
        progress = self.progress() if self._counter else Progress(None, stamp_of(self.path))
        with self._lock:
            loaded = self._newest(progress)
            if isinstance(loaded, Exception):
                self._loaded = None
                raise loaded
            if self._counter is None:
                progress = progress._replace(logged=len(loaded.games.frame))
            view = self._view
            if view is None or view.snapshot is not loaded or view.progress != progress:
                view = self._view = View(self, progress, loaded, Memo())
            return view

    def release(self) -> None:
        """Frees the loaded games, unless they are being asked for."""
        if self._lock.acquire(blocking=False):
            self._loaded = self._view = None
            self._lock.release()

    def _newest(self, progress: Progress) -> Snapshot | Exception:
        old = self._loaded if isinstance(self._loaded, Snapshot) else None
        if old and old.stamp == progress.stamp:
            return old
        can_go_on = old is not None and (progress.running or self._cost > PATIENCE)
        if self._loader and self._loader.is_alive():
            if can_go_on and old:
                return old
            self._loader.join()
            return self._newest(progress)
        if old and progress.running and not self._can_afford(progress):
            return old
        wanted = set(old.asked) if old else set()
        self._loader = threading.Thread(target=self._load, args=(progress, wanted), daemon=True)
        self._loader.start()
        self._loader.join(PATIENCE if can_go_on else None)
        return self._loaded or ArenaError(f"{self.name} could not be loaded")

    def _can_afford(self, progress: Progress) -> bool:
        """Whether the loading so far is paid for, or the next is small enough to come on top."""
        owed = (self._paid_until - monotonic()) * LOADING_SHARE
        expected = max(self._cost, progress.logged * SECONDS_A_GAME)
        return owed <= 0 or owed + expected <= SAVED_UP

    def _load(self, progress: Progress, ratings: set[bool]) -> None:
        began = thread_time()
        try:
            snapshot = Snapshot(load_games([self.path]), progress.stamp, self._privacy)
            for overall in ratings:
                snapshot.prepare(overall)
            self._loaded = snapshot
        except Exception as error:  # raised again by the request that wants the games
            self._loaded = error
        self._cost = thread_time() - began
        self._paid_until = max(self._paid_until, monotonic()) + self._cost / LOADING_SHARE
