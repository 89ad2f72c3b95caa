"""A log's rows as a NumPy array, and `games.index`, which keeps them from one command to the next.

The file is a CRC-32 of the rest, a line of JSON, and the rows. It is trusted while the log's size,
inode and change time are what they were; otherwise only if the bytes that it covers still have
their checksum, and then just the new games are scanned.
"""

import itertools
import json
import os
import time
import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.records.game import RESULTS
from arena.records.log.reader import Scan
from arena.records.log.scanner import FIELDS, TEXT_FIELDS
from mill_common.files import write_atomically

INDEX_FILE = "games.index"
WORTH_INDEXING = 1 << 22  # bytes of log; fewer are scanned in a few milliseconds
SETTLED_SECONDS = 2  # a later edit could share the timestamp of a log changed this recently

_LAYOUT = 2
_NARROW = (*TEXT_FIELDS, "opening_turns", "result", "turns", "length")
_ROW = np.dtype([(name, "<i4" if name in _NARROW else "<i8") for name in FIELDS])
_BATCH = 1024 * len(FIELDS)

Rows = NDArray[np.void]
ResultCounts = Counter[tuple[str, str, str, str]]  # games by variant, White, Black and result


def scan_batches(scan: Scan, openings: bool = True) -> Iterator[Rows]:
    """The rows of the rest of the log, a bounded number at a time."""
    batch = array("q")
    for rows in scan.rows(openings):
        batch += rows
        if len(batch) >= _BATCH:
            yield _pack(batch)
            batch = array("q")
    yield _pack(batch)


def scan_rows(scan: Scan, packed: bytearray | None = None) -> Rows:
    """The rows already packed, followed by those of the rest of the log."""
    packed = bytearray() if packed is None else packed
    for rows in scan_batches(scan):
        packed += rows.view(np.uint8).data
    return np.frombuffer(packed, _ROW)


def indexed_rows(scan: Scan) -> Rows:
    """As `scan_rows`, through the index beside the log, which is renewed where that is allowed."""
    path = scan.path.with_name(INDEX_FILE)
    status = os.fstat(scan.descriptor)
    stamp = [status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns]
    settled = time.time() - status.st_ctime > SETTLED_SECONDS
    try:
        packed, stamped = _restore(path, scan, stamp)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        packed, stamped = bytearray(), False
    covered = scan.end
    rows = scan_rows(scan, packed)
    if scan.end - covered >= WORTH_INDEXING or (covered and settled and not stamped):
        with suppress(OSError):  # a read-only folder, or a full disk
            _save(path, scan, stamp if settled else None, packed)
    return rows


def count_results(rows: Rows, names: Callable[[str], list[str]]) -> ResultCounts:
    """`names` gives a text field's values, in the order of their codes."""
    texts = [*map(names, ("variant", "white", "black")), list(RESULTS)]
    shape = [max(1, len(values)) for values in texts]
    columns = tuple(rows[field] for field in ("variant", "white", "black", "result"))
    keys, games = np.unique(np.ravel_multi_index(columns, shape), return_counts=True)
    cells = np.column_stack([*np.unravel_index(keys, shape), games]).tolist()
    return Counter(
        {(texts[0][v], texts[1][w], texts[2][b], texts[3][r]): n for v, w, b, r, n in cells}
    )


def _pack(batch: "array[int]") -> Rows:
    wide = np.frombuffer(batch, np.int64).reshape(-1, len(FIELDS))
    rows = np.empty(len(wide), _ROW)
    for column, name in enumerate(FIELDS):
        rows[name] = wide[:, column]
    return rows


def _save(path: Path, scan: Scan, stamp: list[int] | None, packed: bytearray) -> None:
    header = {
        "layout": _LAYOUT,
        "stamp": stamp,
        "end": scan.end,
        "checksum": scan.checksum,
        "texts": [b"\n".join([*known, b""]).decode("latin-1") for known in scan.texts],
    }
    line = json.dumps(header).encode() + b"\n"
    seal = zlib.crc32(packed, zlib.crc32(line)).to_bytes(4)
    if not path.is_symlink():  # in a folder from a stranger, it could lead anywhere
        write_atomically(path, b"".join((seal, line, packed)))


def _restore(path: Path, scan: Scan, stamp: list[int]) -> tuple[bytearray, bool]:
    """Advances the scan past the index's rows. Returns them, and whether the stamp vouched."""
    if not path.is_file():
        raise ValueError("no index")
    with path.open("rb") as stream:
        seal, line = stream.read(4), stream.readline()
        packed = bytearray(path.stat().st_size - stream.tell())
        stream.readinto(packed)
    header: dict[str, Any] = json.loads(line)
    if zlib.crc32(packed, zlib.crc32(line)).to_bytes(4) != seal or header["layout"] != _LAYOUT:
        raise ValueError("a damaged index")
    end, stamped = int(header["end"]), header["stamp"] == stamp
    if not stamped and (end > stamp[0] or _checksum(scan, end) != header["checksum"]):
        raise ValueError("a stale index")
    texts = [
        dict(zip(joined.encode("latin-1").split(b"\n")[:-1], itertools.count()))
        for joined in header["texts"]
    ]
    scan.end, scan.checksum, scan.texts = end, int(header["checksum"]), texts
    return packed, stamped


def _checksum(scan: Scan, end: int) -> int:
    checksum = 0
    for block in scan.blocks(end):
        checksum = zlib.crc32(block, checksum)
    return checksum
