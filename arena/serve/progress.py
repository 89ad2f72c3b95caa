"""How far a tournament has come, counted from only the part of its log that is new."""

from array import array
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena.records.game import BLACK_WINS, DRAW, RESULTS, WHITE_WINS
from arena.records.log.scan import Scan
from arena.records.log.scanner import FIELDS
from arena.records.log.writer import is_being_written
from arena.records.manifest import LOG_FILE, MANIFEST_FILE, Manifest, read_manifest
from mill_common.errors import ArenaError
from mill_common.words import plural

OUTCOMES = ("wins", "draws", "losses")
_FOR_BOTH_SIDES = {WHITE_WINS: ("wins", "losses"), DRAW: ("draws", "draws")}
_FOR_BOTH_SIDES[BLACK_WINS] = ("losses", "wins")
_COLUMNS = [FIELDS.index(name) for name in ("variant", "white", "black", "result")]
_BATCH = 20_000 * len(FIELDS)

Stamp = tuple[int, ...]


class Progress(NamedTuple):
    """`played` counts towards `planned`, which leaves out the games of retired bots."""

    manifest: Manifest | None
    stamp: Stamp  # changes whenever the files do
    running: bool = False
    logged: int = 0
    played: int = 0
    planned: int | None = None
    records: Mapping[tuple[str, str, str], int] = {}  # by variant, label and one of OUTCOMES

    @property
    def state(self) -> str:
        if self.running:
            return "running"
        return "stopped" if self.planned and self.played < self.planned else "finished"

    @property
    def words(self) -> str:
        if self.planned and self.played < self.planned:
            return f"{self.played:,} of {plural(self.planned, 'game')}"
        return plural(self.logged, "game")


def stamp_of(*paths: Path) -> Stamp:
    statuses = [path.stat() for path in paths]
    return tuple(number for at in statuses for number in (at.st_ino, at.st_size, at.st_mtime_ns))


class LogCounter:
    """Keeps its place in one tournament's log between calls."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._scan = Scan(folder / LOG_FILE, -1)
        self._last: Progress | None = None

    def count(self) -> Progress:
        running = is_being_written(self._folder)
        stamp = stamp_of(self._folder / MANIFEST_FILE, self._scan.path)
        last, self._last = self._last, None  # after an error, all is read again
        if last and last.stamp == stamp:
            self._last = last if last.running == running else last._replace(running=running)
        elif last and last.running and _has_grown(last.stamp, stamp):
            try:
                self._last = self._read_on(last._replace(stamp=stamp, running=running))
            except ArenaError:  # it may have been edited since the run ended
                return self.count()
        else:
            manifest = read_manifest(self._folder)
            open_ended = manifest.settings.sprt or manifest.has_person
            planned = None if open_ended else manifest.planned_games
            self._scan = Scan(self._scan.path, -1)
            self._last = self._read_on(Progress(manifest, stamp, running, planned=planned))
        return self._last

    def _read_on(self, before: Progress) -> Progress:
        assert before.manifest
        active = set(before.manifest.stages[-1].players)
        logged, played, records = before.logged, before.played, Counter(before.records)
        for variant, white, black, result, games in self._new_results():
            logged += games
            played += games * (white in active and black in active)
            for label, outcome in zip(
                (white, black), _FOR_BOTH_SIDES.get(result, ()), strict=False
            ):
                records[variant, label, outcome] += games
        return before._replace(logged=logged, played=played, records=records)

    def _new_results(self) -> Iterator[tuple[str, str, str, str, int]]:
        """Each variant, White, Black and result, with its number of games."""
        with self._scan.path.open("rb") as stream:
            self._scan.descriptor = stream.fileno()
            batch = array("q")
            for rows in self._scan.rows(openings=False):
                batch += rows
                if len(batch) >= _BATCH:
                    yield from self._grouped(batch)
                    batch = array("q")
            yield from self._grouped(batch)

    def _grouped(self, rows: "array[int]") -> Iterator[tuple[str, str, str, str, int]]:
        if not rows:
            return
        variants, whites, blacks = (self._scan.names(FIELDS[at]) for at in _COLUMNS[:3])
        shape = len(variants), len(whites), len(blacks), len(RESULTS)
        codes = np.frombuffer(rows, np.int64).reshape(-1, len(FIELDS))[:, _COLUMNS]
        keys, counts = np.unique(np.ravel_multi_index(tuple(codes.T), shape), return_counts=True)
        groups = np.column_stack([*np.unravel_index(keys, shape), counts]).tolist()
        for variant, white, black, result, games in groups:
            yield variants[variant], whites[white], blacks[black], RESULTS[result], games


def _has_grown(before: Stamp, now: Stamp) -> bool:
    """Whether the manifest is unchanged, and the log is the same file and no shorter."""
    return before[:4] == now[:4] and before[4] <= now[4]
