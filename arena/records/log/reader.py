"""Reads a log from front to back in constant memory: which games it holds, and any damage."""

import os
import re
import zlib
from array import array
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from arena import system
from arena.records.log.scanner import FIELDS, PADDING, TEXT_FIELDS, Scanner
from arena.records.manifest import MANIFEST_FILE, Manifest
from arena.records.syntax import MAX_GAME_SIZE, unescape
from mill_common.errors import ArenaError
from mill_common.words import shorten
from mill_engine.endings import ENDINGS

BLOCK = 100_000  # small enough for the allocator to reuse, where more would be mapped afresh
_REMEDY = "mend it, or delete that game's lines and let `arena resume` play it again"


@dataclass
class Scan:
    """How far the open log has been read. `rows` goes on from there."""

    path: Path
    descriptor: int
    end: int = 0  # after the result of the last whole game
    checksum: int = 0  # CRC-32 of the bytes before `end`
    texts: list[dict[bytes, int]] = field(default_factory=lambda: [{} for _ in TEXT_FIELDS])
    torn: bool = False  # whether anything but white space follows `end`

    def rows(self, openings: bool = True) -> "Iterator[array[int]]":
        """Blocks of rows, as `Scanner` makes them, up to where the log ends now."""
        scanner = Scanner(self.texts, openings)
        size = os.fstat(self.descriptor).st_size
        stop = self._written_size(size)
        if self.end == 0 and system.read_at(self.descriptor, 3, 0) == BOM_UTF8:
            self.end, self.checksum = 3, zlib.crc32(BOM_UTF8)
        rest = b""
        while more := self._read(self.end + len(rest), stop):
            block = b"".join((rest, more, PADDING))
            rows, used = scanner.scan(block, self.end)
            yield rows
            if scanner.fault:
                raise self.damage(self.end + scanner.fault_at, scanner.fault)
            self.checksum = zlib.crc32(memoryview(block)[:used], self.checksum)
            self.end += used
            rest = block[used : -len(PADDING)]
            if len(rest) > MAX_GAME_SIZE:
                start = self.end + len(rest) - len(rest.lstrip())
                raise self.damage(start, f"a game is longer than {MAX_GAME_SIZE:,} characters")
        self.torn = bool(rest.strip()) or stop < size

    def blocks(self, stop: int) -> Iterator[bytes]:
        """The log's bytes from its start to that offset."""
        for at in range(0, stop, BLOCK):
            yield self._read(at, stop)

    def names(self, name: str) -> list[str]:
        """A text field's values, in the order of their codes."""
        joined = b"\n".join([*self.texts[FIELDS.index(name)], b""]).decode(errors="replace")
        written = joined.split("\n")[:-1]
        return list(map(unescape, written)) if "\\" in joined else written

    def check_names(self, manifest: Manifest) -> None:
        """Refuses a player, variant or termination that the tournament cannot have."""
        labels = {player.label for player in manifest.players}
        for name, known, where in (
            ("variant", {variant.name for variant in manifest.variants}, MANIFEST_FILE),
            ("white", labels, MANIFEST_FILE),
            ("black", labels, MANIFEST_FILE),
            ("termination", set(ENDINGS), "the list of terminations"),
        ):
            for code, text in enumerate(self.names(name)):
                if text not in known:
                    problem = f'the {name.title()} tag holds "{shorten(text)}"'
                    offset = self._first_with(name, code)
                    raise self.damage(offset, f"{problem}, which is not in {where}")

    def _first_with(self, name: str, code: int) -> int:
        """The offset of the first game with that text, which is found by reading the log again."""
        for rows in Scan(self.path, self.descriptor, texts=self.texts).rows(openings=False):
            codes = rows[FIELDS.index(name) :: len(FIELDS)]
            if code in codes:
                return rows[codes.index(code) * len(FIELDS) + FIELDS.index("offset")]
        return 0

    def damage(self, offset: int, problem: str) -> ArenaError:
        line = 1 + sum(block.count(b"\n") for block in self.blocks(offset))
        return ArenaError(
            f"{self.path} is damaged at line {line}{self._game_at(offset)}: {problem}; {_REMEDY}"
        )

    def _game_at(self, offset: int) -> str:
        """`, in game 7`, if the tags around the offset still tell."""
        start = max(0, offset - BLOCK)
        text = system.read_at(self.descriptor, 2 * BLOCK, start)
        opens = text.rfind(b"\n[Event ", 0, offset - start + len("[Event "))
        game = text[opens + 1 :].split(b"\n[Event ", 1)[0]
        number = game.partition(b'[GameId "')[2].partition(b'"')[0]
        return f", in game {number.decode()}" if number.isdigit() and len(number) < 13 else ""

    def _read(self, at: int, stop: int) -> bytes:
        return system.read_at(self.descriptor, max(0, min(BLOCK, stop - at)), at)

    def _written_size(self, size: int) -> int:
        """The size without the NUL bytes that a power cut can leave at the end."""
        while size > 0:
            start = max(0, size - BLOCK)
            if kept := len(self._read(start, size).rstrip(b"\0")):
                return start + kept
            size = start
        return 0


class IdSet:
    """Game ids, in one bit each."""

    def __init__(self) -> None:
        self._bits = bytearray()
        self._count = 0
        self.highest = 0

    def add(self, game_id: int) -> bool:
        """Returns whether the id is new."""
        byte, bit = game_id >> 3, 1 << (game_id & 7)
        if byte >= len(self._bits):
            self._bits += bytes(byte + 4096 - len(self._bits))
        if self._bits[byte] & bit:
            return False
        self._bits[byte] |= bit
        self._count += 1
        if game_id > self.highest:
            self.highest = game_id
        return True

    def __contains__(self, game_id: int) -> bool:
        byte = game_id >> 3
        return 0 <= byte < len(self._bits) and self._bits[byte] >> (game_id & 7) & 1 == 1

    def __iter__(self) -> Iterator[int]:
        for found in re.finditer(rb"[^\0]", self._bits):
            at = found.start()
            yield from (8 * at + bit for bit in range(8) if self._bits[at] >> bit & 1)

    def __len__(self) -> int:
        return self._count

    def gaps(self, ids: range) -> Iterator[range]:
        """The runs of these ids that are not in the set."""
        start, stop = ids.start, min(ids.stop, self.highest + 1)
        held = int.from_bytes(self._bits[start >> 3 : (stop + 7) >> 3], "little") >> (start & 7)
        digits = f"{held:b}"[::-1][: max(0, stop - start)]
        for found in re.finditer("1+", digits):
            if ids.start + found.start() > start:
                yield range(start, ids.start + found.start())
            start = ids.start + found.end()
        if start < ids.stop:
            yield range(start, ids.stop)
