"""A finished table, in memory or in a file.

A file is a header, an index, and then the planes in blocks that zstd has packed one by one, so
that a look-up reads and unpacks only its own. The header has a fingerprint of the format, the
rules and the table's name; the table's figures; and a CRC-32. The index gives each block's place,
size and a CRC-32 that also covers its number.
"""

import os
import struct
import threading
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, Protocol

from mill_common.errors import InputError
from mill_engine.solving.planes import PLANES, Planes, plane_size
from mill_engine.solving.table import BLOCK

if TYPE_CHECKING:
    import zstandard

_HEADER = struct.Struct("<32s8Q")  # fingerprint, file size, slots, a bit per plane, figures
_CHECKSUM = struct.Struct("<I")
_INDEX_START = _HEADER.size + _CHECKSUM.size
_ENTRY = struct.Struct("<QII")
_RUN = 64  # blocks that a thread takes at a time
_per_thread = threading.local()

# Like `map`, but it may use several threads.
Spread = Callable[[Callable[[range], list[bytes]], Iterable[range]], Iterable[list[bytes]]]


class DamagedTableError(InputError):
    """A table's file that fails its checks."""

    def __init__(self, path: Path, part: str = "") -> None:
        where = f" in {part}" if part else ""
        super().__init__(f'{path} is damaged{where}; "arena solve" builds it again')
        self.path = path


class Figures(NamedTuple):
    """Of every placement of a table's pieces, with no symmetry, for the side to move."""

    wins: int
    draws: int
    losses: int
    spoiled: int  # of the wins and losses
    longest: int  # the highest level, less 1


class Stored(Protocol):
    @property
    def names(self) -> Collection[str]:
        """The planes that it has."""

    @property
    def figures(self) -> Figures: ...

    def block(self, name: str, number: int) -> memoryview:
        """BLOCK bytes of a plane, or fewer at its end."""

    def load(self, name: str, into: memoryview, spread: Spread) -> None:
        """Fills a buffer with a whole plane."""


class InMemory(NamedTuple):
    planes: Planes
    names: tuple[str, ...]
    figures: Figures

    def block(self, name: str, number: int) -> memoryview:
        return self.planes.views[name][number * BLOCK : (number + 1) * BLOCK]

    def load(self, name: str, into: memoryview, spread: Spread) -> None:
        into[:] = self.planes.views[name]


class TableFile:
    """It keeps no file open, so that another process can replace or delete it on any system."""

    def __init__(self, path: Path, fingerprint: bytes) -> None:
        """Reads the header. Raises DamagedTableError, or OSError if there is no file to read."""
        self.path = path
        self.damaged = False  # whether a block has been found to be
        with path.open("rb", buffering=0) as stream:
            start = stream.read(_INDEX_START)
            size = stream.seek(0, os.SEEK_END)
        header = start[: _HEADER.size]
        self._seed = zlib.crc32(header[:32])
        if len(header) < _HEADER.size or start != _sealed(header):
            raise DamagedTableError(path, "its header")
        found, expected_size, self._slots, present, *figures = _HEADER.unpack(header)
        if (found, expected_size) != (fingerprint, size):
            raise DamagedTableError(path, "its header")
        self.names = tuple(name for bit, name in enumerate(PLANES) if present >> bit & 1)
        self.figures = Figures(*figures)
        self._numbers = _block_numbers(self.names, self._slots)

    def block(self, name: str, number: int) -> memoryview:
        [packed] = self._read(self._numbers[name][number : number + 1])
        return memoryview(_unpacker().decompress(packed))

    def load(self, name: str, into: memoryview, spread: Spread) -> None:
        first = self._numbers[name].start

        def unpack(run: range) -> list[bytes]:
            for number, packed in enumerate(self._read(run), run.start - first):
                into[number * BLOCK : (number + 1) * BLOCK] = _unpacker().decompress(packed)
            return []

        for _ in spread(unpack, _runs(self._numbers[name])):
            pass

    def verify(self) -> None:
        """Checks every block, without unpacking any."""
        for numbers in self._numbers.values():
            for run in _runs(numbers):
                self._read(run)

    def _read(self, run: range) -> list[bytes]:
        found = []
        try:
            with self.path.open("rb", buffering=0) as stream:
                stream.seek(_INDEX_START + _ENTRY.size * run.start)
                entries = _ENTRY.iter_unpack(stream.read(_ENTRY.size * len(run)))
                for number, (offset, size, checksum) in zip(run, entries, strict=False):
                    stream.seek(offset)
                    packed = stream.read(min(size, 2 * BLOCK))
                    if len(packed) != size or zlib.crc32(packed, self._seed ^ number) != checksum:
                        break
                    found.append(packed)
        except (OSError, OverflowError, ValueError, struct.error):
            pass  # the file is gone or cut short, or its index points nowhere
        if len(found) < len(run):
            self.damaged = True
            raise DamagedTableError(self.path, f"block {run[len(found)]:,}")
        return found


def write_table(stream: BinaryIO, fingerprint: bytes, table: InMemory, spread: Spread) -> None:
    slots = table.planes.layout.slots
    numbers = _block_numbers(table.names, slots)
    offset = stream.seek(_INDEX_START + _ENTRY.size * sum(map(len, numbers.values())))
    seed = zlib.crc32(fingerprint)
    index: list[bytes] = []
    for name in table.names:
        for packed in _packed_blocks(table, name, len(numbers[name]), spread):
            index.append(_ENTRY.pack(offset, len(packed), zlib.crc32(packed, seed ^ len(index))))
            offset += stream.write(packed)
    present = sum(1 << PLANES.index(name) for name in table.names)
    stream.seek(0)
    stream.write(_sealed(_HEADER.pack(fingerprint, offset, slots, present, *table.figures)))
    stream.write(b"".join(index))


def _packed_blocks(table: InMemory, name: str, total: int, spread: Spread) -> Iterator[bytes]:
    import zstandard

    # Short matches are chance here: without them the files are smaller, and quicker to make.
    settings = zstandard.ZstdCompressionParameters.from_level(1, source_size=BLOCK, min_match=7)

    def pack(run: range) -> list[bytes]:
        packer = zstandard.ZstdCompressor(compression_params=settings)
        return [packer.compress(table.block(name, number)) for number in run]

    for blocks in spread(pack, _runs(range(total))):
        yield from blocks


def _sealed(header: bytes) -> bytes:
    return header + _CHECKSUM.pack(zlib.crc32(header))


def _block_numbers(names: Iterable[str], slots: int) -> dict[str, range]:
    numbers, first = {}, 0
    for name in names:
        numbers[name] = range(first, first + -(-plane_size(name, slots) // BLOCK))
        first = numbers[name].stop
    return numbers


def _runs(numbers: range) -> list[range]:
    return [numbers[first : first + _RUN] for first in range(0, len(numbers), _RUN)]


def _unpacker() -> "zstandard.ZstdDecompressor":
    if not hasattr(_per_thread, "unpacker"):
        import zstandard

        _per_thread.unpacker = zstandard.ZstdDecompressor()
    unpacker: zstandard.ZstdDecompressor = _per_thread.unpacker
    return unpacker
