"""Reads games from the rows of a table: CSV as spreadsheets save it, or JSON."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from arena.records.game import BLACK_WINS, DRAW, UNFINISHED, WHITE_WINS, RecordError
from arena.records.importing.assembly import Assumptions, WrittenGame
from arena.records.importing.reader import PgnReader, normalise, read_result
from arena.records.syntax import MAX_GAME_SIZE, MAX_TAG
from mill_common.words import composed, fold, shorten

HEADER_LINES = 30  # a header stands within this many lines of the top
COLUMNS_NEEDED = "a table of results needs the columns white, black and result"

# By tag, the other titles that its column may have, folded.
_TITLES = {
    "white": "whiteplayer whitename playerwhite firstplayer",
    "black": "blackplayer blackname playerblack secondplayer",
    "result": "",
    "score": "whitescore outcome",
    "winner": "",
    "gameid": "id",
    "fen": "start",
    "plycount": "turns",
    **dict.fromkeys(("variant", "termination", "moves", "comment", "event", "date", "round"), ""),
    **dict.fromkeys(("pair", "seed", "openingturns", "whitetime", "blacktime"), ""),
}
_TAGS = {title: tag for tag, others in _TITLES.items() for title in (tag, *others.split())}
_COUNTS = ("gameid", "round", "pair", "openingturns", "plycount")
_RESULT_COLUMNS = ("result", "score", "winner")
# White's score, the winning side, and what spreadsheets make of 1-0, 1:0 and 0:1.
_RESULTS = {
    WHITE_WINS: r"1(?:[.,]0+)?|white|jan-00|0?1:00(?::00)?",
    BLACK_WINS: r"0(?:[.,]0+)?|black|0?0:01(?::00)?",
    DRAW: r"0?[.,]50*|=|=-=|tie",
    UNFINISHED: r"[-?]?",
}
_AS_TEXT = re.compile(r"""'(?= *[-=+@])(.*)|="(.*)\"""")  # keeps a cell from being worked out
_JSON = re.compile(r'\s*(?:\[\s*(?:\{|\]\s*$)|\{\s*"[^"]*"\s*:)')
_BETWEEN_ROWS = re.compile(r"[\s,\[\]]*")

_Cells = tuple[int, dict[str, str]]  # its line, and its cells by tag


def read_table(
    head: Sequence[str], lines: Iterator[str], notes: Assumptions, results_only: bool
) -> Iterator[WrittenGame] | None:
    """The games in the lines; None if the first of them, `head`, are not those of a table."""
    if _JSON.match("\n".join(map(_without_aside, head))):
        return _records(_json_rows(map(_without_aside, lines)), notes, results_only)
    for skipped, line in enumerate(head):
        for delimiter in ",;\t|" if len(line) <= MAX_TAG else "":
            tags = _tags(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
            if _is_header(tags) and not line.lstrip().startswith(("[", "{")):
                return _records(_csv_rows(lines, skipped, delimiter), notes, results_only)
    return None


def _without_aside(line: str) -> str:
    return "" if line.lstrip().startswith(("```", "//", "#")) else line


def _tags(titles: Iterable[str]) -> list[str]:
    return [_tag(title[:40]) for title in titles]


@lru_cache(maxsize=1024)
def _tag(title: str) -> str:
    return _TAGS.get(fold(title), "")


def _is_header(tags: Iterable[str]) -> bool:
    found = set(tags)
    return {"white", "black"} <= found and not found.isdisjoint((*_RESULT_COLUMNS, "moves"))


def _csv_rows(lines: Iterator[str], skipped: int, delimiter: str) -> Iterator[_Cells]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_GAME_SIZE))
    ended = (line + "\n" for line in islice(lines, skipped, None))
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=False)
    header: list[str] = []
    line = skipped + 1
    try:
        for cells in reader:
            if len(cells) >= len(header) - 1 and _is_header(tags := _tags(cells)):
                header = _checked(tags, line)  # tables get joined, each with its own header
            elif any(map(str.strip, cells[len(header) :])):
                cause = f'put a cell that holds "{delimiter}" in quotes'
                raise RecordError(f"the row has more cells than the header; {cause}").in_line(line)
            else:
                yield line, dict(zip(header, map(_cell, cells), strict=False))
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise RecordError(f"the row cannot be read: {error}").in_line(line) from None


def _checked(header: list[str], line: int) -> list[str]:
    for tag in filter(None, header):
        if header.count(tag) > 1:
            raise RecordError(f"two columns hold {tag}; delete or rename one").in_line(line)
    return header


def _cell(text: str) -> str:
    text = text.replace("\xa0", " ").strip()
    found = _AS_TEXT.fullmatch(text)
    return found[1] or found[2] if found else text


def _json_rows(lines: Iterator[str]) -> Iterator[_Cells]:
    """The objects of an array, or of a file that has one to a line, without holding them all."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str)
    text, at, line, ended = "", 0, 1, False
    while True:
        start = _BETWEEN_ROWS.match(text, at).end()  # type: ignore[union-attr]
        line, at = line + text.count("\n", at, start), start
        try:
            row, end = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            if ended and at == len(text):
                return
            if ended or len(text) - at > MAX_GAME_SIZE:
                cause = getattr(error, "msg", "it is nested too deeply")
                raise RecordError(f"the JSON is damaged: {cause}").in_line(line) from None
            more = _some_lines(lines, max(len(text) - at, 1 << 16))
            text, at, ended = text[at:] + more, 0, not more
            continue
        if not isinstance(row, dict) or not _is_header(_tags(row)):
            raise RecordError(COLUMNS_NEEDED).in_line(line)
        yield line, dict(zip(_checked(_tags(row), line), map(_text, row.values()), strict=True))
        line, at = line + text.count("\n", at, end), end


def _some_lines(lines: Iterator[str], size: int) -> str:
    taken = []
    for line in lines:
        taken.append(line + "\n")
        if (size := size - len(line) - 1) < 0:
            break
    return "".join(taken)


def _text(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, list) else str(value or "")


def _records(
    rows: Iterable[_Cells], notes: Assumptions, results_only: bool
) -> Iterator[WrittenGame]:
    for line, cells in rows:
        if results_only:
            cells.pop("moves", None)
        names = [cells.get(side, "").strip("-=:") for side in ("white", "black")]
        if all(names) or (any(names) and _written_result(cells)) or cells.get("moves"):
            try:
                yield _record(cells, line, notes)
            except RecordError as error:
                raise error.in_line(line) from None
        elif any(cell.strip("-=: ") for cell in cells.values()):
            notes.add("row", f"line {line} names no two players, and is left out")


def _record(cells: dict[str, str], line: int, notes: Assumptions) -> WrittenGame:
    moves, comment, start = (cells.pop(key, "") for key in ("moves", "comment", "fen"))
    tags = {tag: composed(cell) for tag, cell in cells.items() if tag and cell}
    if any(len(cell) > MAX_TAG for cell in (start, *tags.values())):
        raise RecordError(f"a cell is longer than {MAX_TAG:,} characters")
    for tag in tags.keys() & _COUNTS:
        with suppress(ValueError):  # a spreadsheet may write 3 as 3.0
            if (number := float(tags[tag])).is_integer():
                tags[tag] = str(int(number))
    if _written_result(tags) in ("0", "1"):
        notes.add("score", f"the result in line {line} is a number, and was read as White's score")
    record = WrittenGame(start=start)
    if moves and not moves.isdigit():  # a column of that name may merely count them
        found = list(islice(PgnReader(notes).records(moves.splitlines(), start), 2))
        if len(found) != 1:
            raise RecordError(f'"{shorten(moves)}" is not the moves of one game')
        [record] = found
    else:
        tags.pop("plycount", None)
    tags["result"] = _result(tags)
    record.tags, record.line, record.lines = tags, line, [line] * len(record.moves)
    record.result = record.result or tags["result"]
    if comment:
        record.comments.append((len(record.moves), comment))
    return record


def _written_result(cells: dict[str, str]) -> str:
    return next((cells[key] for key in _RESULT_COLUMNS if cells.get(key)), "")


def _result(tags: dict[str, str]) -> str:
    written = _written_result(tags)
    winners = [tags.get(side, "").casefold() == written.casefold() for side in ("white", "black")]
    if written and written == tags.get("winner") and sum(winners) == 1:
        return WHITE_WINS if winners[0] else BLACK_WINS
    plain = normalise(written).lstrip("'")
    found = (result for result, forms in _RESULTS.items() if re.fullmatch(forms, plain))
    if result := next(found, None) or read_result(plain):
        return result
    raise RecordError(
        f'"{shorten(written)}" is no result; use 1-0, 0-1 or 1/2-1/2, '
        "in a column of text so that no spreadsheet takes them for dates"
    )
