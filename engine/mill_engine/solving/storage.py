"""Finished tables: in memory, in a file, and in the user's cache folder.

A file is a header, an index, and then the planes in blocks that zstd has packed one by one, so
that a look-up reads and unpacks only its own. The header has a fingerprint of the format, the
rules and the table's name; the table's figures; and a CRC-32. The index gives each block's place,
size and a CRC-32 that also covers its number.
"""

import hashlib
import os
import re
import struct
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from mill_common.files import remove_abandoned, write_atomically
from mill_engine.solving import packing
from mill_engine.solving.index import LEVELS, PLANES, Planes, plane_size
from mill_engine.solving.plan import LENGTHS, STRETCHES, Key, Material, shape
from mill_engine.solving.tablebase import BLOCK, DamagedTableError, ParallelMap, TableFigures
from mill_engine.symmetry import symmetries
from mill_engine.variant import Variant
from mill_engine.variant_keys import LAST_RESORT

if TYPE_CHECKING:
    import zstandard

_HEADER = struct.Struct("<32s8Q")  # fingerprint, file size, slots, a bit per plane, figures
_CHECKSUM = struct.Struct("<I")
_INDEX_START = _HEADER.size + _CHECKSUM.size
_ENTRY = struct.Struct("<QII")
_RUN = 64  # blocks that a thread takes at a time
_per_thread = threading.local()

_OLD_HEADER = struct.Struct("<32s5Q")  # fingerprint, wins, draws, losses, longest, longest stretch
_OLD_START = _OLD_HEADER.size + 8

_FORMAT = 2
_NO_TABLES = (FileNotFoundError, NotADirectoryError, PermissionError)  # no folder, or another's
_SETTLING = 3 * 10**9  # nanoseconds; the coarsest file systems count in steps of two seconds
_OLD, _IN_OLD_FILES = "table", (LENGTHS, STRETCHES)  # the suffix of format 1, and what it holds
_NAME = re.compile(r"(\d\d?)(?:\+(\d\d?))?v(\d\d?)(?:\+(\d\d?))?(?:-sliding)?\.([a-z]+\d*)")


class MemoryTable(NamedTuple):
    planes: Planes
    names: tuple[str, ...]
    figures: TableFigures
    levels: Sequence[int] = ()  # in each block, if it omits those of the wins

    @property
    def omits_wins(self) -> bool:
        return bool(self.levels)

    def block(self, name: str, number: int) -> memoryview:
        size = self.levels[number] if self.levels and name in LEVELS else BLOCK
        return self.planes.views[name][number * BLOCK : number * BLOCK + size]

    def load(self, name: str, into: memoryview, parallel_map: ParallelMap) -> None:
        into[:] = self.planes.views[name]


class TableFile:
    """It keeps no file open, so that another process can replace or delete it on any system."""

    def __init__(self, path: Path, rules: str) -> None:
        """Reads the header. Raises DamagedTableError if that fails its checks."""
        self.path = path
        self.damaged = False  # whether a block has been found to be
        with _reading(path, buffering=0) as stream:
            start = stream.read(_INDEX_START)
            self._size = stream.seek(0, os.SEEK_END)
        header = start[: _HEADER.size]
        self._seed = zlib.crc32(header[:32])
        if len(header) < _HEADER.size or start != _sealed(header):
            raise DamagedTableError(path, "is damaged in its header")
        found, expected_size, self._slots, present, *figures = _HEADER.unpack(header)
        self.omits_wins = found != _fingerprint(rules, path)
        if (found, expected_size) != (_fingerprint(rules, path, self.omits_wins), self._size):
            raise DamagedTableError(path, "is damaged in its header")
        self.names = tuple(name for bit, name in enumerate(PLANES) if present >> bit & 1)
        self.figures = TableFigures(*figures)
        self._numbers = _block_numbers(self.names, self._slots)

    def block(self, name: str, number: int) -> memoryview:
        [packed] = self._read(self._numbers[name][number : number + 1])
        return memoryview(_unpacker().decompress(packed))

    def load(self, name: str, into: memoryview, parallel_map: ParallelMap) -> None:
        first = self._numbers[name].start

        def unpack(run: range) -> list[bytes]:
            reader = _unpacker().stream_reader(b"".join(self._read(run)), read_across_frames=True)
            part = into[(run.start - first) * BLOCK : (run.stop - first) * BLOCK]
            while part and (done := reader.readinto(part)):
                part = part[done:]
            return []

        for _ in parallel_map(unpack, runs_of(self._numbers[name])):
            pass

    def verify(self) -> None:
        """Checks every block, without unpacking any."""
        for numbers in self._numbers.values():
            for run in runs_of(numbers):
                self._read(run)

    def _read(self, run: range) -> list[bytes]:
        found = []
        with _reading(self.path, buffering=0) as stream, suppress(struct.error):  # if cut short
            stream.seek(_INDEX_START + _ENTRY.size * run.start)
            entries = list(_ENTRY.iter_unpack(stream.read(_ENTRY.size * len(run))))
            # A damaged index may point anywhere.
            start = stream.seek(min(entries[0][0], self._size)) if entries else 0
            span = stream.read(sum(min(size, 2 * BLOCK) for _, size, _ in entries))
            for number, (offset, size, checksum) in zip(run, entries, strict=False):
                packed = span[offset - start : offset - start + size]
                if len(packed) != size or zlib.crc32(packed, self._seed ^ number) != checksum:
                    break
                found.append(packed)
        if len(found) < len(run):
            self.damaged = True
            raise DamagedTableError(self.path, f"is damaged in block {run[len(found)]:,}")
        return found


@contextmanager
def _reading(path: Path, buffering: int = -1) -> Iterator[BinaryIO]:
    """The open file. An error of the system keeps its cause, and names the file."""
    try:
        with path.open("rb", buffering) as stream:
            yield stream
    except FileNotFoundError:
        raise DamagedTableError(path, "has been deleted") from None
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _file_parts(fingerprint: bytes, table: MemoryTable, parallel_map: ParallelMap) -> list[bytes]:
    """A file's bytes. The index precedes the blocks, so all of them are packed first."""
    import zstandard

    # Short matches are chance here: without them the files are smaller, and quicker to make.
    settings = zstandard.ZstdCompressionParameters.from_level(6, source_size=BLOCK, min_match=6)

    def pack(name: str, run: range) -> list[bytes]:
        packer = zstandard.ZstdCompressor(compression_params=settings)
        # The copy frees the room that zstd leaves for the worst case.
        return [bytes(memoryview(packer.compress(table.block(name, n)))) for n in run]

    slots = table.planes.layout.slots
    blocks: list[bytes] = []
    for name, numbers in _block_numbers(table.names, slots).items():
        blocks += chain(*parallel_map(partial(pack, name), runs_of(range(len(numbers)))))
    offset, seed, index = _INDEX_START + _ENTRY.size * len(blocks), zlib.crc32(fingerprint), []
    for number, packed in enumerate(blocks):
        index.append(_ENTRY.pack(offset, len(packed), zlib.crc32(packed, seed ^ number)))
        offset += len(packed)
    present = sum(1 << PLANES.index(name) for name in table.names)
    header = _HEADER.pack(fingerprint, offset, slots, present, *table.figures)
    return [_sealed(header), *index, *blocks]


def _sealed(header: bytes) -> bytes:
    return header + _CHECKSUM.pack(zlib.crc32(header))


def _block_numbers(names: Iterable[str], slots: int) -> dict[str, range]:
    numbers, first = {}, 0
    for name in names:
        numbers[name] = range(first, first + -(-plane_size(name, slots) // BLOCK))
        first = numbers[name].stop
    return numbers


def runs_of(numbers: range) -> list[range]:
    return [numbers[first : first + _RUN] for first in range(0, len(numbers), _RUN)]


def _unpacker() -> "zstandard.ZstdDecompressor":
    if not hasattr(_per_thread, "unpacker"):
        import zstandard

        _per_thread.unpacker = zstandard.ZstdDecompressor()
    unpacker: zstandard.ZstdDecompressor = _per_thread.unpacker
    return unpacker


class OldFile:
    """A file of format 1, which is not packed.

    It is a header, its CRC-32 together with all the rest, and two planes of 16-bit levels: the
    lengths and the stretches. Its rows and columns are those of today, with no padding. It has one
    checksum, so opening it reads it all, and raises DamagedTableError if that fails.
    """

    def __init__(self, path: Path, fingerprint: bytes, rows: int, width: int) -> None:
        self.path, self.rows, self.width = path, rows, width
        with _reading(path) as stream:
            header, expected = stream.read(_OLD_HEADER.size), stream.read(8)
            checksum = zlib.crc32(header)
            while part := stream.read(2**20):
                checksum = zlib.crc32(part, checksum)
            sound = stream.tell() == _OLD_START + 4 * rows * width and header[:32] == fingerprint
        if not sound or expected != checksum.to_bytes(8, "little"):
            raise DamagedTableError(path)
        self.figures: tuple[int, ...] = _OLD_HEADER.unpack(header)[1:]

    def levels(self, plane: int, first: int, total: int) -> bytes:
        """The 16-bit levels of that many slots of today's layout, or fewer at the table's end."""
        stride = (self.width + 31) & ~31
        last = min(first + total, self.rows * stride)
        parts = []
        with _reading(self.path) as stream:
            for row in range(first // stride, -(-last // stride)):
                start, stop = max(first - row * stride, 0), min(last - row * stride, stride)
                size = 2 * max(0, min(stop, self.width) - start)
                stream.seek(_OLD_START + 2 * ((plane * self.rows + row) * self.width + start))
                if len(part := stream.read(size)) < size:
                    raise DamagedTableError(self.path)
                parts.append(part.ljust(2 * (stop - start), b"\0"))
        return b"".join(parts)


class OldTable(NamedTuple):
    """One measure of an old file, as a stored table of today."""

    file: OldFile
    measure: str
    damaged: bool = False
    omits_wins: bool = False

    @property
    def figures(self) -> TableFigures:
        wins, draws, losses, longest, stretch = self.file.figures
        return TableFigures(wins, draws, losses, 0, longest if self.measure == LENGTHS else stretch)

    @property
    def names(self) -> tuple[str, ...]:
        return ("values", "low", "high") if self.figures.longest >= 255 else ("values", "low")

    def block(self, name: str, number: int) -> memoryview:
        import numpy as np

        slots = 4 * BLOCK if name == "values" else BLOCK
        plane = name != "values" and self.measure != LENGTHS
        levels = np.frombuffer(self.file.levels(plane, number * slots, slots), np.uint16)
        if name != "values":
            return memoryview((levels >> 8 * (name == "high")).astype(np.uint8).tobytes())
        values = (levels > 0) * np.where(levels & 1, packing.LOSS, packing.WIN)
        shifted = values.astype(np.uint64).reshape(-1, 32) << np.arange(0, 64, 2, dtype=np.uint64)
        return memoryview(np.bitwise_or.reduce(shifted, axis=1).tobytes())

    def load(self, name: str, into: memoryview, parallel_map: ParallelMap) -> None:
        for start in range(0, len(into), BLOCK):
            into[start : start + BLOCK] = self.block(name, start // BLOCK)

    def verify(self) -> None:
        """Opening the file has done that."""


class Stamp(NamedTuple):
    """Changes when a file does."""

    inode: int
    size: int
    changed: int


def cache_root() -> Path:
    if chosen := os.environ.get("MILL_ARENA_CACHE"):
        return Path(chosen).expanduser().absolute()
    import platformdirs

    return platformdirs.user_cache_path("mill-arena")


class TableCache:
    """A variant's folder in the user's cache, with a file for each material and measure.

    Variants share a table when the rules that bear on it agree. The number of pieces, the start and
    repetition bear on none, `slide_while_placing` only on those with pieces in hand, and the quiet
    limit only on the measure that is named after it.
    """

    def __init__(self, variant: Variant) -> None:
        self._variant = variant
        board = sorted(variant.neighbours.items()), sorted(sorted(mill) for mill in variant.mills)
        switches = variant.mill, variant.flying, variant.full_board_draws
        self._rules = _hashed(
            (_FORMAT, sys.byteorder), *board, (*switches, variant.remove_from_mills)
        )
        self.folder = cache_root() / "tables" / self._rules[:16]
        self._old_rules = ""  # format 1 knew only one rule for removing from mills
        if variant.remove_from_mills == LAST_RESORT:
            self._old_rules = _hashed((1, sys.byteorder), *board, switches)
        self._old_folder = self.folder.with_name(self._old_rules[:16] or "none")

    def path(self, material: Material, measure: str) -> Path:
        """Where the table is written."""
        return self.folder / self._name(material, measure)

    def source(self, material: Material, measure: str) -> Path:
        """Where the table is read: in a file of format 1, if there is only that."""
        path = self.path(material, measure)
        if measure in _IN_OLD_FILES and not path.exists():
            old = self._old_folder / self._name(material, _OLD)
            return old if old.exists() else path
        return path

    def listing(self) -> dict[Key, Stamp]:
        """The tables that have a file, sound or not."""
        old = self._files(self._old_folder)
        found = {
            (m, measure): old[m, _OLD] for m, its in old if its == _OLD for measure in _IN_OLD_FILES
        }
        return found | self._files(self.folder)

    def state(self) -> tuple[int, ...] | None:
        """Changes when a file comes or goes, and is far quicker to ask for than `listing`.

        It is None just after a change, when a second one might not move the folders' clocks.
        """
        changed = []
        for folder in (self.folder, self._old_folder):
            try:
                changed.append(folder.stat().st_mtime_ns)
            except _NO_TABLES:
                changed.append(0)
        return tuple(changed) if time.time_ns() - max(changed) > _SETTLING else None

    def _files(self, folder: Path) -> dict[Key, Stamp]:
        found = {}
        with suppress(*_NO_TABLES), os.scandir(folder) as files:
            for file in files:
                key = _key_of(file.name)
                if key and file.name == self._name(*key):
                    with suppress(*_NO_TABLES):
                        found[key] = _stamp(file.stat())
        return found

    def open(self, material: Material, measure: str) -> TableFile | OldTable | None:
        """None if the file is missing or its header damaged. An unchanged file opens only once."""
        path = self.source(material, measure)
        try:
            stamp = _stamp(path.stat())
            if path.parent == self.folder:
                return _opened(path, self._rules, stamp)
            rows, width = shape(symmetries(self._variant), material)
            file = _opened_old(path, _fingerprint(self._old_rules, path), rows, width, stamp)
            return OldTable(file, measure)
        except (FileNotFoundError, NotADirectoryError, DamagedTableError):
            return None

    def require(self, material: Material, measure: str) -> TableFile | OldTable:
        """`open` for a table that has been built. Raises DamagedTableError in place of None."""
        if (file := self.open(material, measure)) is None:
            raise DamagedTableError(self.path(material, measure), "is missing or damaged")
        return file

    @contextmanager
    def locked(self, waiting: Callable[[], None]) -> Iterator[None]:
        """Lets one build at a time work in the folder. Calls `waiting` if another is at work."""
        from filelock import FileLock, Timeout

        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / "lock")
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            waiting()
            held = lock.acquire()
        with held:
            yield

    def save(
        self, material: Material, measure: str, table: MemoryTable, parallel_map: ParallelMap
    ) -> None:
        """Puts the file in place whole or not at all, and clears away what killed builds left."""
        path = self.path(material, measure)
        remove_abandoned(self.folder)
        fingerprint = _fingerprint(self._rules, path, table.omits_wins)
        try:
            write_atomically(path, _file_parts(fingerprint, table, parallel_map))
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None

    def _name(self, material: Material, measure: str) -> str:
        sliding = self._variant.slide_while_placing and (material.own_hand or material.opp_hand)
        return f"{material}{'-sliding' if sliding else ''}.{measure}"


def _hashed(*rules: object) -> str:
    return hashlib.sha256(repr(rules).encode()).hexdigest()


def _fingerprint(rules: str, path: Path, omits_wins: bool = False) -> bytes:
    """A release that knows only whole planes of levels must not believe any other."""
    return hashlib.sha256(f"{rules} {path.name}{' omits wins' * omits_wins}".encode()).digest()


@lru_cache(maxsize=16384)
def _key_of(name: str) -> Key | None:
    parts = _NAME.fullmatch(name)
    return (Material(*(int(parts[n] or 0) for n in (1, 3, 2, 4))), parts[5]) if parts else None


def _stamp(status: os.stat_result) -> Stamp:
    return Stamp(status.st_ino, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=16384)
def _opened(path: Path, rules: str, stamp: Stamp) -> TableFile:
    return TableFile(path, rules)


@lru_cache(maxsize=4096)
def _opened_old(path: Path, fingerprint: bytes, rows: int, width: int, stamp: Stamp) -> OldFile:
    return OldFile(path, fingerprint, rows, width)
