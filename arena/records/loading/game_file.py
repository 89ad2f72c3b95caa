"""The games of one source: a row for each, and the way back from a row to the whole game.

Files from elsewhere are first rewritten in our own format, so that they are read as a log is.
"""

import tempfile
import weakref
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import numpy as np

from arena import system
from arena.records.game import Game
from arena.records.importing.assembly import Assumptions
from arena.records.importing.importer import Importer
from arena.records.importing.reader import normalise
from arena.records.log.index import Rows, indexed_rows, scan_rows
from arena.records.log.reader import Scan
from arena.records.log.scanner import TEXT_FIELDS, Scanner
from arena.records.log.writer import is_being_written
from arena.records.manifest import LOG_FILE, read_manifest
from arena.records.pgn_writer import format_game
from arena.records.syntax import read_comment, seconds, share_out, unescape, whole_number
from arena.records.tournament import Tournament
from mill_common.errors import ArenaError
from mill_common.words import shorten
from mill_engine.endings import FORFEITS
from mill_engine.variant import Variant


@dataclass(kw_only=True)
class GameFile:
    """A tournament's log, or a file from elsewhere after it was rewritten in that form."""

    path: Path
    rows: Rows  # in the file's order
    texts: dict[str, list[str]]  # by field, what the rows' codes stand for
    variants: dict[str, Variant]
    tournament: Tournament | None = None
    fileno: Callable[[], int] | None = None  # of the rewritten file
    left_out: set[str] = field(default_factory=set)  # the variants that were not asked for
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def reader(self) -> Iterator[Callable[[int, int], Game]]:
        """Gives the game at a row's offset and length, as it is written. It is not replayed."""
        scanner = Scanner([{} for _ in TEXT_FIELDS], False)

        def read(offset: int, length: int) -> Game:
            try:
                parts = scanner.parts(system.read_at(descriptor, length, offset))
                return _game(*parts, self.variants)
            except (KeyError, ValueError):
                raise self.changed() from None

        with ExitStack() as stack:
            descriptor = (self.fileno or stack.enter_context(self.path.open("rb")).fileno)()
            yield read

    def changed(self) -> ArenaError:
        return ArenaError(f"{self.path} was edited while it was being read; try again")


def read_tournament(folder: Path, indexed: bool = True, workspace: Path | None = None) -> GameFile:
    """Reads what has been logged so far. Takes no lock, and needs no right to write."""
    manifest = read_manifest(folder)
    path = folder / LOG_FILE
    if not path.is_file():
        raise ArenaError(f"{path} is missing; `arena resume {folder.name}` plays its games")
    live = is_being_written(folder)
    with path.open("rb") as stream:
        scan = Scan(path, stream.fileno())
        rows = indexed_rows(scan) if indexed else scan_rows(scan)
        if live := live or is_being_written(folder):
            manifest = read_manifest(folder)  # a player may have been added meanwhile
        scan.check_names(manifest)
        _check_ids(scan, rows)
    found = GameFile(
        path=path,
        rows=rows,
        texts=texts_of(scan),
        variants={variant.name: variant for variant in manifest.variants},
        tournament=Tournament(folder, manifest, workspace),
    )
    if scan.torn and not live:
        found.notes.append(
            f"{path} ends in the middle of a game, which is left out; "
            f"`arena resume {folder.name}` finishes the tournament"
        )
    return found


def texts_of(scan: Scan) -> dict[str, list[str]]:
    return {name: scan.names(name) for name in TEXT_FIELDS}


def _check_ids(scan: Scan, rows: Rows) -> None:
    ids = np.sort(rows["id"])
    for twice in ids[1:][ids[1:] == ids[:-1]][:1]:
        second = rows["offset"][rows["id"] == twice][1]
        raise scan.damage(int(second), f"game {twice} is logged twice")


def _game(
    tags: dict[str, str],
    moves: list[str],
    comments: list[tuple[int, str]],
    variants: dict[str, Variant],
) -> Game:
    read = [(turn, read_comment(written)) for turn, written in comments]
    comment, turn_comments = share_out(read, len(moves), tags["Termination"] in FORFEITS)
    return Game(
        id=int(tags["GameId"]),
        variant=variants[unescape(tags["Variant"])],
        white=unescape(tags["White"]),
        black=unescape(tags["Black"]),
        result=tags["Result"],
        termination=unescape(tags["Termination"]),
        moves=tuple(moves),
        start=tags.get("FEN", ""),
        event=unescape(tags.get("Event", "?")),
        date=unescape(tags.get("Date", "????.??.??")),
        round=whole_number(tags.get("Round")),
        pair=whole_number(tags.get("Pair")),
        seed=whole_number(tags.get("Seed"), 40),
        opening_turns=whole_number(tags.get("OpeningTurns")) or 0,
        white_time=seconds(tags.get("WhiteTime")),
        black_time=seconds(tags.get("BlackTime")),
        time_control=unescape(tags.get("WhiteTimeControl", tags.get("TimeControl", ""))),
        black_time_control=unescape(tags.get("BlackTimeControl", "")),
        comment=comment,
        turn_comments=turn_comments,
    )


class Spool:
    def __init__(
        self, default: Variant | None, known: Sequence[Variant], results_only: bool
    ) -> None:
        """`default` is the variant of games that name none; `known` are more that they may name."""
        self._default = default
        self._known = known
        self._results_only = results_only
        self._stream: IO[bytes] | None = None

    def read(self, path: Path, override: bool = False) -> GameFile:
        """Games keep their GameId if each has its own, and are otherwise counted from 1.

        With `override`, all are of the default variant, whatever they name.
        """
        stream = self.stream()
        scan = Scan(path, stream.fileno(), end=stream.tell())
        importer = Importer(path, self._default, self._known, override, self._results_only)
        variants = {}
        pairs, pairing = array("q"), _Pairing()
        for game in importer.games():
            variants[game.variant.name] = game.variant
            pairs.append(pairing.number(game))
            try:
                stream.write(format_game(game).encode())
            except ArenaError as error:
                raise ArenaError(f"{path}, game {game.id}: {error}") from None
        stream.flush()
        rows = scan_rows(scan)
        rows["pair"] = pairs
        given = np.array(importer.given_ids, np.int64)
        if given.all() and len(np.unique(given)) == len(given):
            rows["id"] = given[rows["id"] - 1]
        texts = texts_of(scan)
        _note_lookalikes(texts["white"] + texts["black"], importer.notes)
        return GameFile(
            path=path,
            rows=rows,
            texts=texts,
            variants=variants,
            fileno=lambda: self.stream().fileno(),
            left_out=importer.left_out,
            notes=importer.notes.lines(),
        )

    def stream(self) -> IO[bytes]:
        if self._stream is None:
            self._stream = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._stream.close)
        return self._stream


def _note_lookalikes(names: Sequence[str], notes: Assumptions) -> None:
    """Names are typed by hand in such files, and a slip splits a player in two."""
    seen: dict[str, str] = {}
    for name in dict.fromkeys(names):
        plain = " ".join(normalise(name).rstrip(".").split())
        if (other := seen.setdefault(plain, name)) != name:
            notes.add("names", f'"{shorten(other)}" and "{shorten(name)}" count as two players')


class _Pairing:
    """Numbers pairs afresh, as files that were joined may use one Pair tag for several."""

    def __init__(self) -> None:
        self._waiting: dict[tuple[object, ...], int] = {}  # by the game that would complete them
        self._count = 0

    def number(self, game: Game) -> int:
        if game.pair is None:
            return -1
        key = (game.event, game.pair, game.variant.name)
        if number := self._waiting.pop((*key, game.white, game.black), 0):
            return number
        self._count += 1
        self._waiting[(*key, game.black, game.white)] = self._count
        return self._count
