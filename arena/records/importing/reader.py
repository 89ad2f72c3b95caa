"""Reads any file of games word by word into records. It knows no rules."""

import re
from collections.abc import Iterable, Iterator

from arena.records import limits
from arena.records.escapes import read_comment
from arena.records.game import BLACK_WINS, WHITE_WINS, black_moves_first
from arena.records.importing import tokens as words
from arena.records.importing.assembly import Record, RecordBuilder
from arena.records.importing.notes import Notes
from arena.records.legality import RecordError
from mill_common.words import shorten

_NAME = r"\[ *([a-z][\w+#-]*+)[ :=]*+"
_QUOTED_TAG = re.compile(_NAME + r'"((?:[^"\\]|\\.)*+)" *\]', re.IGNORECASE | re.ASCII)
_STRAY_QUOTES_TAG = re.compile(_NAME + r"""["'](.*?)["'] *\]""")
_BARE_TAG = re.compile(_NAME + r"""([^]"]*)\]""")
_TYPED_TAG = re.compile(r"(event|site|date|round|white|black|result|variant|fen) *[:=] *(?=\S)")
_NEXT_GAME = re.compile(r' *\[(?:event|white|variant) +"')
_IN_VARIATION = re.compile(r"[(){;]")
_ANY_LINE = re.compile("")
_NO_TAG = re.compile(r"(?!\s*\[)")
_LATER_NUMBER = re.compile(r"\s*(?!1\D)[0-9]+\.")


class PgnReader:
    """`lists` reads a file of openings, as `RecordBuilder` describes, and goes on after a fault."""

    def __init__(self, notes: Notes, lists: bool = False) -> None:
        self._notes = notes
        self._lists = lists
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._games = RecordBuilder(self._lists)
        self._size = self._words = 0  # since the last game was handed over
        self._comment: list[str] | None = None  # the parts of an open comment
        self._comment_size = self._depth = self._opened_at = 0
        self._broken_off = ""
        self._spoiled: re.Pattern[str] | None = None  # the further lines of a faulty opening

    def records(self, lines: Iterable[str], start: str = "") -> Iterator[Record]:
        """The first record is from the position `start`. A RecordError knows its line."""
        self._games.record.start = start
        number = 0
        for number, line in enumerate(lines, 1):
            self._size += len(line) + 1
            if self._size > limits.MAX_GAME_SIZE:
                error = RecordError(f"a game is longer than {limits.MAX_GAME_SIZE:,} characters")
                raise error.in_line(number)
            yield from self._read(line, number)
        yield from self._read(None, number)

    def _read(self, line: str | None, number: int) -> Iterator[Record]:
        """One line, or for None the end of the file."""
        games = self._games
        games.line = number
        if self._spoiled and line is not None and self._spoiled.match(line):
            if self._spoiled is _ANY_LINE and line.strip() and not line.lstrip().startswith("["):
                self._spoiled = _NO_TAG
            return
        self._spoiled = None
        try:
            if line is None:
                self._read_end()
            elif not line:
                games.after_blank = True
            elif not self._read_tidy_line(line):
                yield from self._read_line(line)
            if games.finished:
                yield from self._hand_over()
        except RecordError as error:
            yield from games.finished
            if not self._lists:
                raise error.in_line(games.line) from None
            yield from self._recover(str(error), line, number)

    def _recover(self, fault: str, line: str | None, number: int) -> Iterator[Record]:
        """Hands over the faulty opening, and prepares to pass over the rest of it."""
        games, record = self._games, self._games.record
        if games.line_start and not record.tags and (record.moves or record.start):
            yield record  # the opening in the line before
        yield Record(line=games.line, fault=fault)
        self._start_afresh()
        if games.line < number:  # the fault showed only now
            yield from self._read(line, number)
        elif line is not None and line.lstrip().startswith("["):
            self._spoiled = _ANY_LINE
        else:
            self._spoiled = _NO_TAG if record.tags else _LATER_NUMBER

    def _hand_over(self) -> Iterator[Record]:
        while self._games.finished and not self._games.in_doubt:
            self._size = self._words = 0
            yield self._games.finished.pop(0)

    def _read_tidy_line(self, raw: str) -> bool:
        """A short cut for a tag or moves in our own spelling. False for any other line."""
        games = self._games
        if len(raw) > 200 or self._comment is not None or self._depth or self._broken_off:
            return False
        if tag := _QUOTED_TAG.fullmatch(raw):
            games.add_tag(tag[1].lower(), tag[2])
        elif words.TIDY_MOVES.fullmatch(raw):
            games.line_start = True
            for word in raw.split():
                if word[-1] == ".":
                    games.add_number(int(word[:-1]), False)
                else:
                    games.add_move(word, False)
            games.after_blank = False
        else:
            return False
        self._count_word()
        return True

    def _read_line(self, raw: str) -> Iterator[Record]:
        """`raw` is the line as it was written, and `line` the same made plain."""
        games = self._games
        raw, self._broken_off = self._broken_off + raw, ""
        line = words.normalise(raw)
        self._count_word()
        if line.isspace() or line.startswith("```"):
            games.after_blank = True
            return
        at = 0
        games.line_start = True
        if self._comment is None and not self._depth:
            at = self._read_heading(raw, line)
        elif _NEXT_GAME.match(line):
            raise self._unclosed()
        end = len(line.rstrip())
        while at < end:
            self._count_word()
            if self._comment is not None:
                at = self._read_comment(raw, at)
            elif self._depth:
                at = self._skip_variation(line, at)
            else:
                at = self._read_word(raw, line, at, end)
            if games.finished:
                yield from self._hand_over()
        games.after_blank = False

    def _count_word(self) -> None:
        self._words += 1
        if self._words > limits.MAX_WORDS:
            raise RecordError(f"a game has more than {limits.MAX_WORDS:,} words and lines")

    def _read_heading(self, raw: str, line: str) -> int:
        """Reads a title, or a tag typed as `White: Anna`. Returns where the rest starts."""
        games, record = self._games, self._games.record
        start = len(line) - len(line.lstrip())
        text = line.strip()
        if position := words.POSITION.match(text):
            games.add_position(" ".join(raw[start : start + position.end(1)].split()))
            return start + position.end()
        if typed := _TYPED_TAG.match(text):
            if typed[1] == "result" and record.moves:
                return start + typed.end()
            games.add_tag(typed[1], raw[start + typed.end() :])
            return len(line)
        length = words.title_length(text[: limits.MAX_TAG + 1])
        if length > limits.MAX_TAG:
            raise RecordError(f"a title is longer than {limits.MAX_TAG:,} characters")
        if title := raw[start : start + length].strip():
            games.add_title(title, self._no_move(title.split()[0]))
            if any(map(str.isalnum, title)):
                self._notes.add(
                    "title", f'line {games.line} was taken for a title: "{shorten(title)}"'
                )
        return start + length

    def _read_word(self, raw: str, line: str, at: int, end: int) -> int:
        found = words.WORD.match(line, at)
        assert found and found.lastgroup  # the last alternatives match anything
        games, kind, word, after = self._games, found.lastgroup, found[found.lastgroup], found.end()
        if end - at < 24 and words.BROKEN_OFF.fullmatch(rest := line[at:end].lstrip()):
            self._broken_off = rest
            return end
        if kind == "step":
            games.add_move("-".join(words.POINTS.findall(word)), numeric=False)
        elif kind == "number":
            games.add_number(int(words.POINTS.findall(word)[0]), black=word.count(".") > 1)
        elif kind == "numeric":
            self._read_digits(word, bool(words.STEP_FOLLOWS.match(line, after)))
        elif kind == "take":
            [point] = words.POINTS.findall(word)
            games.add_removal(self._point(point), numeric=point.isdigit())
        elif kind == "result":
            games.add_result(words.read_result(word))
        elif kind == "resigns":
            turns = len(games.record.moves) + black_moves_first(games.record.start)
            to_move_loses = WHITE_WINS if turns % 2 else BLACK_WINS
            games.add_result(games.record.result or to_move_loses)
        elif kind == "tag":
            return self._read_tag(raw, line, after - 1)
        elif kind == "comment":
            self._comment, self._comment_size, self._opened_at = [], 0, games.line
        elif kind == "variation":
            self._depth, self._opened_at = 1, games.line
        elif kind == "rest":
            if word == ";" and games.record.moves and words.MOVES_FOLLOW.match(line, after):
                self._notes.add("rest", f"the moves after ; in line {games.line} are a comment")
            return end
        elif kind == "other":
            raise self._no_move(raw[after - len(word) : after])
        return after

    def _read_digits(self, word: str, step_follows: bool) -> None:
        """Digits are PlayOK's points, or else a move number that has no dot."""
        record = self._games.record
        lettered = record.moves and not record.numeric and not record.result
        if word.isdigit() and (lettered or step_follows):
            self._games.add_number(int(word), black=False)
        elif lettered:
            raise self._no_move(word)
        else:
            points = map(self._point, words.POINTS.findall(word))
            self._games.add_move("-".join(points), numeric=True)

    def _point(self, written: str) -> str:
        if written.isdigit() and written not in words.NUMBERED_POINTS:
            raise self._games.fault(f"{written} is no point; PlayOK numbers them from 1 to 24")
        return words.NUMBERED_POINTS.get(written, written)

    def _read_tag(self, raw: str, line: str, at: int) -> int:
        end = at + limits.MAX_TAG + 100
        found = _QUOTED_TAG.match(raw, at, end) or _QUOTED_TAG.match(line, at, end)
        found = found or _STRAY_QUOTES_TAG.match(line, at, end) or _BARE_TAG.match(line, at, end)
        if not found and len(line) <= end:
            raise RecordError(f'{shorten(raw[at:].strip())} is no tag; write it as [Name "value"]')
        if not found:
            raise RecordError(f"a tag is longer than {limits.MAX_TAG:,} characters")
        self._games.add_tag(found[1].lower(), raw[found.start(2) : found.end(2)])
        return found.end()

    def _read_comment(self, raw: str, at: int) -> int:
        assert self._comment is not None
        close = raw.find("}", at)
        self._comment.append(raw[at:] if close < 0 else raw[at:close])
        self._comment_size += len(self._comment[-1]) + (close < 0)
        if self._comment_size > limits.MAX_COMMENT:
            raise RecordError(f"a comment is longer than {limits.MAX_COMMENT:,} characters")
        if close < 0:
            return len(raw)
        if not self._depth:
            record = self._games.record
            record.comments.append((len(record.moves), read_comment("\n".join(self._comment))))
        self._comment = None
        return close + 1

    def _skip_variation(self, line: str, at: int) -> int:
        found = _IN_VARIATION.search(line, at)
        if not found or found[0] == ";":
            return len(line)
        if found[0] == "{":
            self._comment, self._comment_size = [], 0
        self._depth += (found[0] == "(") - (found[0] == ")")
        if self._depth > limits.MAX_NESTING:
            raise RecordError(f"variations are nested more than {limits.MAX_NESTING} deep")
        return found.end()

    def _read_end(self) -> None:
        if self._comment is not None or self._depth:
            raise self._unclosed()
        if self._broken_off:
            raise self._games.fault(f'the file ends in the middle of the move "{self._broken_off}"')
        self._games.close()

    def _no_move(self, word: str) -> RecordError:
        return self._games.fault(f'"{shorten(word, 30)}" is no move')

    def _unclosed(self) -> RecordError:
        what = "variation" if self._depth else "comment"
        return RecordError(f"the {what} that opens in line {self._opened_at} is never closed")
