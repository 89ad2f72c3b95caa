"""Rewrites files from elsewhere in our own format, so that they are then read as a log is.

They go to one nameless temporary file, which keeps their moves out of memory.
"""

import tempfile
import weakref
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import IO

import numpy as np

from arena.records.game import Game
from arena.records.importing.importer import Importer
from arena.records.importing.notes import Notes
from arena.records.importing.tokens import normalise
from arena.records.loading.game_file import GameFile, texts_of
from arena.records.log.index import scan_rows
from arena.records.log.scan import Scan
from arena.records.pgn_writer import format_game
from mill_common.errors import ArenaError
from mill_common.words import shorten
from mill_engine.variant import Variant


class Spool:
    def __init__(self, default: Variant | None, known: Sequence[Variant]) -> None:
        """`default` is the variant of games that name none; `known` are more that they may name."""
        self._default = default
        self._known = known
        self._stream: IO[bytes] | None = None

    def read(self, path: Path, override: bool = False) -> GameFile:
        """Games keep their GameId if each has its own, and are otherwise counted from 1.

        With `override`, all are of the default variant, whatever they name.
        """
        stream = self.stream()
        scan = Scan(path, stream.fileno(), end=stream.tell())
        importer = Importer(path, self._default, self._known, override)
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


def _note_lookalikes(names: Sequence[str], notes: Notes) -> None:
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
