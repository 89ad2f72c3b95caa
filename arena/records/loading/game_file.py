"""The games of one source: a row for each, and the way back from a row to the whole game."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from arena import system
from arena.records.comments import share_out
from arena.records.escapes import read_comment, seconds, unescape, whole_number
from arena.records.game import FORFEITS, Game
from arena.records.log.index import Rows, indexed_rows, scan_rows
from arena.records.log.scan import Scan
from arena.records.log.scanner import TEXT_FIELDS, Scanner
from arena.records.log.writer import is_being_written
from arena.records.manifest import LOG_FILE, Manifest, read_manifest
from mill_common.errors import ArenaError
from mill_engine.variant import Variant


@dataclass(kw_only=True)
class GameFile:
    """A tournament's log, or a file from elsewhere after it was rewritten in that form."""

    path: Path
    rows: Rows  # in the file's order
    texts: dict[str, list[str]]  # by field, what the rows' codes stand for
    variants: dict[str, Variant]
    manifest: Manifest | None = None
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


def read_tournament(folder: Path, indexed: bool = True) -> GameFile:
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
        manifest=manifest,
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
        time_control=unescape(tags.get("TimeControl", "")),
        comment=comment,
        turn_comments=turn_comments,
    )
