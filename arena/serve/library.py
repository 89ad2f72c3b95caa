"""The tournaments that a server shows, kept loaded and up to date for the pages.

A request picks one by name, and never gives a path. Counting new games is cheap and happens at
once. Loading and rating them all is not, so while a tournament runs that gets only a small share
of the time, and happens in the background.
"""

import re
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from time import monotonic, thread_time
from urllib.parse import quote

from arena.human import PLAYED_FOLDER
from arena.records.loading.game_set import GameSet
from arena.records.loading.sources import load_games
from arena.records.manifest import MANIFEST_FILE, read_manifest
from arena.records.tournament import RESULTS_FOLDER, Progress, find_source, tournaments
from arena.report.document import checked_title
from arena.report.pseudonyms import neutral_title
from arena.serve.public_url import PublicUrl
from arena.serve.snapshot import LogCount, LogCounter, Memo, Privacy, Snapshot, stamp_of
from arena.stats.summary import is_decided
from mill_common.errors import ArenaError, UsageError
from mill_common.files import exists
from mill_common.words import escape_controls
from mill_engine.variant import Variant

DEFAULT_PORT = 8642
LOOK_SECONDS = 0.5  # between two counts of a running tournament
LOADING_SHARE = 0.025  # of one core, while it runs
SAVED_UP = 0.5  # seconds of loading that a tournament starts with, and can save up
SECONDS_A_GAME = 5e-6  # about what loading and rating costs in a large tournament
PATIENCE = 0.3  # seconds for which a page waits for newer games when it has older ones
_IDLE_SECONDS = 600  # after which a source's games are let go


@dataclass(frozen=True, kw_only=True)
class ServeOptions:
    """The flags of `arena serve`."""

    workspace: Path = Path()
    sources: Sequence[str | Path] = ()  # with none, the whole workspace
    host: str | None = None  # any value makes it a classroom's server
    port: int | None = None  # 0 for any free one; None for the default, or else any free one
    public_url: str | None = None  # so does this, the address under which a proxy offers it
    pseudonyms: Path | None = None
    titles: Sequence[str] = ()  # none, or one for each of the sources
    results_only: bool = False
    bots: Sequence[str] = ()  # opponents besides the built-in and the registered ones
    variants: Sequence[str | Variant] = ()  # besides the built-in ones and the tournaments'
    move_time: float = 1.0
    sandbox: bool = False
    seed: int | None = None

    def __post_init__(self) -> None:
        if self.host is not None and not self.host.strip():
            raise UsageError("--host needs an address, such as 0.0.0.0 for all of this computer's")
        if self.port is not None and not 0 <= self.port < 2**16:
            raise UsageError(f"--port is a number from 0 to 65535, not {self.port}")
        if self.titles and len(self.titles) != len(self.sources):
            raise UsageError("name the tournaments to show, and give --title once for each of them")
        if self.public and self.bots:
            flag = "--public-url" if self.proxied else "--host" if self.host else "--pseudonyms"
            raise UsageError(f"{flag} offers only built-in opponents, so it does not take --bot")

    @cached_property
    def proxied(self) -> PublicUrl | None:
        return None if self.public_url is None else PublicUrl.parse(self.public_url)

    @property
    def root(self) -> str:
        """What stands before the path in each link."""
        return self.proxied.root if self.proxied else ""

    @property
    def classroom(self) -> bool:
        """Whether other people's computers may connect."""
        return self.host is not None or self.proxied is not None

    @property
    def public(self) -> bool:
        """Whether others see the pages, which then hold no path and nothing that a bot wrote."""
        return self.classroom or self.pseudonyms is not None


@dataclass(frozen=True)
class View:
    """What a page is made from. In a running tournament the snapshot may be behind the count."""

    source: "Source"
    count: LogCount
    snapshot: Snapshot
    memo: Memo

    @property
    def games(self) -> GameSet:
        return self.snapshot.games

    @cached_property
    def progress(self) -> Progress:
        if self.count.tournament is None:
            return Progress("finished", len(self.games.frame))
        return _progress(self.count, lambda: self.games)

    @property
    def is_cup(self) -> bool:
        return bool(self.count.tournament and self.count.tournament.manifest.settings.cup)

    @property
    def behind(self) -> bool:
        return self.progress.logged > len(self.games.frame)


def _progress(count: LogCount, games: Callable[[], GameSet]) -> Progress:
    """Only a sequential test that is at rest needs its `games` loaded."""
    assert count.tournament
    manifest = count.tournament.manifest
    active = set(manifest.stages[-1].players)
    played = sum(n for (_, white, black, _), n in count.results.items() if {white, black} <= active)
    decided = bool(manifest.settings.sprt) and not count.running and is_decided(games())
    return count.tournament.progress(count.results.total(), played, decided, count.running)


class Source:
    """`area` and `slug` make its address, and pages call it `name`."""

    def __init__(self, area: str, slug: str, name: str, path: Path, options: ServeOptions) -> None:
        self.area = area
        self.slug = slug
        self.name = name
        self.path = path
        self.url = f"{options.root}/{area}/{quote(slug, safe='', errors='replace')}"
        self.used = monotonic()
        self._privacy = Privacy(
            options.public, options.pseudonyms if area == RESULTS_FOLDER else None
        )
        self._results_only = options.results_only
        self._counter = LogCounter(path) if path.is_dir() else None
        self._counting = threading.Lock()
        self._count: LogCount | None = None
        self._counted = 0.0
        self._lock = threading.Lock()
        self._loader: threading.Thread | None = None
        self._loaded: Snapshot | Exception | None = None
        self._view: View | None = None
        self._cost = 0.0  # of the last loading
        self._paid_until = 0.0  # the moment by which the loading so far is within its share

    def count(self) -> LogCount:
        if self._counter is None:
            return LogCount(None, stamp_of(self.path), False, Counter())
        with self._counting:
            known = self._count
            if not known or not known.running or monotonic() - self._counted >= LOOK_SECONDS:
                self._count = known = self._counter.count()
                self._counted = monotonic()
            return known

    def progress(self) -> Progress:
        """That of the `view`, without loading a tournament's games if it can be told so."""
        count = self.count()
        return (
            _progress(count, lambda: self.view().games)
            if count.tournament
            else self.view().progress
        )

    def view(self) -> View:
        self.used = monotonic()
        count = self.count()
        with self._lock:
            loaded = self._newest(count)
            if isinstance(loaded, Exception):
                self._loaded = None
                raise loaded
            view = self._view
            if view is None or view.snapshot is not loaded or view.count.moment != count.moment:
                view = self._view = View(self, count, loaded, Memo())
            return view

    def release(self) -> None:
        """Frees the loaded games, unless they are being asked for."""
        if self._lock.acquire(blocking=False):
            self._loaded = self._view = None
            self._lock.release()

    def _newest(self, count: LogCount) -> Snapshot | Exception:
        old = self._loaded if isinstance(self._loaded, Snapshot) else None
        if old and old.stamp == count.stamp:
            return old
        can_go_on = old is not None and (count.running or self._cost > PATIENCE)
        if self._loader and self._loader.is_alive():
            if can_go_on and old:
                return old
            self._loader.join()
            return self._newest(count)
        if old and count.running and not self._can_afford(count):
            return old
        wanted = set(old.asked) if old else set()
        self._loader = threading.Thread(target=self._load, args=(count, wanted), daemon=True)
        self._loader.start()
        self._loader.join(PATIENCE if can_go_on else None)
        return self._loaded or ArenaError(f"{self.name} could not be loaded")

    def _can_afford(self, count: LogCount) -> bool:
        """Whether the loading so far is paid for, or the next is small enough to come on top."""
        owed = (self._paid_until - monotonic()) * LOADING_SHARE
        expected = max(self._cost, count.results.total() * SECONDS_A_GAME)
        return owed <= 0 or owed + expected <= SAVED_UP

    def _load(self, count: LogCount, ratings: set[bool]) -> None:
        began = thread_time()
        try:
            games = load_games([self.path], results_only=self._results_only)
            snapshot = Snapshot(games, count.stamp, self._privacy)
            for overall in ratings:
                snapshot.prepare(overall)
            self._loaded = snapshot
        except Exception as error:  # raised again by the request that wants the games
            self._loaded = error
        self._cost = thread_time() - began
        self._paid_until = max(self._paid_until, monotonic()) + self._cost / LOADING_SHARE


class Library:
    def __init__(self, options: ServeOptions) -> None:
        self._options = options
        self._workspace = options.workspace.resolve()
        self._given = [find_source(name, options.workspace).resolve() for name in options.sources]
        self._titles = dict(zip(self._given, map(checked_title, options.titles), strict=False))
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

    def find(self, area: str, slug: str) -> Source | None:
        with self._lock:
            known = list(self._sources.values())
        for source in known:
            if monotonic() - source.used > _IDLE_SECONDS:
                source.release()
        for listing in (known.copy, self.tournaments, self.played):
            for source in listing():
                if (source.area, source.slug) == (area, slug) and exists(source.path):
                    return source
        return None

    def variants(self) -> list[Variant]:
        """Those of the tournaments, whose rules are stored with them."""
        found: list[Variant] = []
        for source in self.tournaments():
            with suppress(ArenaError, OSError):
                found += read_manifest(source.path).variants if source.path.is_dir() else ()
        return found

    def _source(self, area: str, path: Path) -> Source:
        with self._lock:
            if path not in self._sources:
                hidden = self._options.pseudonyms and area == RESULTS_FOLDER
                stem, name = _neutral_names(path) if hidden else [escape_controls(path.name)] * 2
                slug, taken = stem, [at.slug for at in self._sources.values() if at.area == area]
                while slug in taken:
                    taken.append(stem)
                    slug = f"{stem}-{taken.count(stem)}"
                name = self._titles.get(path, name + slug.removeprefix(stem))
                self._sources[path] = Source(area, slug, name, path, self._options)
            return self._sources[path]


def _neutral_names(path: Path) -> tuple[str, str]:
    """For the address, and for the pages."""
    manifest = read_manifest(path) if path.is_dir() else None
    slug = "tournament-" + re.sub(r"\D", "", manifest.created)[:14] if manifest else "games"
    return slug, neutral_title(manifest)
