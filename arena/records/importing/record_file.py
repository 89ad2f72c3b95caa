"""Opens a file of games or openings, and picks the reader for it."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from arena.records.importing.assembly import Record
from arena.records.importing.notes import Notes
from arena.records.importing.reader import PgnReader
from arena.records.importing.tables import HEADER_LINES, read_table
from arena.records.legality import first_position
from arena.records.limits import MAX_GAME_SIZE, MAX_TAG
from mill_common.decoding import TextFile, describe_guess
from mill_common.errors import ArenaError, InputError
from mill_engine.variant import Variant

_EMPTY_BOARD = re.compile(r"\*{8}/\*{8}/\*{8} w [pr] p 0 (\d+) 0 \1 ")  # as Sanmill's FEN starts


def read_records(path: Path, notes: Notes, lists: bool = False) -> Iterator[Record]:
    """`lists` is for a file of openings. A fault in a record is a RecordError with its line."""
    text = TextFile(path)
    try:
        rest = text.lines(MAX_GAME_SIZE)
        head = []
        for line in islice(rest, HEADER_LINES):
            head.append(line)
            if len(line) > MAX_TAG:
                break
        lines = chain(head, rest)
        yield from read_table(head, lines, notes) or PgnReader(notes, lists).records(lines)
    except InputError as error:
        raise ArenaError(f"{path}: {error}") from None
    if text.code_page:
        notes.add("encoding", f"it is {describe_guess(text.code_page)}")


def set_position(record: Record, variant: Variant) -> str:
    """Where the record starts, in our own text; "" if that is the variant's own start."""
    empty = _EMPTY_BOARD.match(record.start)
    if not record.start or (empty and empty[1] == str(variant.pieces) and not variant.start):
        return ""
    text = str(first_position(variant, record.start))
    return "" if text == str(first_position(variant, "")) else text
