"""Reads any file of games word by word into records. It knows no rules.

The patterns expect text that has been through `normalise`.
"""

import re
from collections.abc import Iterable, Iterator

from arena.records.game import BLACK_WINS, DRAW, UNFINISHED, WHITE_WINS, RecordError
from arena.records.importing.assembly import Assumptions, RecordBuilder, WrittenGame
from arena.records.syntax import (
    MAX_COMMENT,
    MAX_GAME_SIZE,
    MAX_NESTING,
    MAX_TAG,
    MAX_WORDS,
    black_moves_first,
    read_comment,
)
from mill_common.decoding import PLAIN_PUNCTUATION
from mill_common.words import shorten
from mill_engine.notation import MEMORY_WORD

# PlayOK numbers the points of Nine Men's Morris row by row.
_ROWS = "a7 d7 g7 b6 d6 f6 c5 d5 e5 a4 b4 c4 e4 f4 g4 c3 d3 e3 b2 d2 f2 a1 d1 g1"
NUMBERED_POINTS = {str(number): point for number, point in enumerate(_ROWS.split(), 1)}

_SIGNS = PLAIN_PUNCTUATION | str.maketrans("×✕→>…İ", "xx--.i")

_HALF = r"(?:1/2|½|0[.,]5)"
_RESULTS = {
    WHITE_WINS: r"1 ?[-:] ?0|white (?:wins|won)|black (?:resigns|resigned)",
    BLACK_WINS: r"0 ?[-:] ?1|black (?:wins|won)|white (?:resigns|resigned)",
    DRAW: rf"{_HALF}(?: ?[-:] ?{_HALF})?|drawn?(?: agreed)?",
    UNFINISHED: r"\*",
}
_RESULT = rf"(?:{'|'.join(_RESULTS.values())})(?![\w/])"
_POINT = r"[a-w][1-9][0-9]?"
_ENDS = r"(?![a-wyz0-9])"
_STEP = rf"{_POINT}(?:(?: {{0,3}}-{{1,3}} {{0,3}})?{_POINT})?{_ENDS}"
_NUMERIC_STEP = r"[0-9]{1,9}(?: ?- ?[0-9]{1,2})?" + _ENDS
_TAKEN = rf"x {{0,3}}(?:{_POINT}|[0-9]{{1,2}})"

# `lastgroup` names the kind. `noise` is marks, such as !? and $2, and what PlayOK's page leaves.
# A `;` that clings to a word and has a move after it is a `separator`; any other starts a comment.
WORD = re.compile(
    rf""" *(?:(?P<step>{_STEP})|(?P<result>{_RESULT}|\({_RESULT}\))"""
    rf"""|(?P<number>[0-9]{{1,9}} ?(?:[.):](?: ?\.)*))|(?P<numeric>{_NUMERIC_STEP})"""
    rf"""|(?P<take>(?:-?/)?{_TAKEN}{_ENDS}|\({_TAKEN}\))|(?P<comment>\{{)|(?P<variation>\()"""
    r"""|(?P<tag>\[)|(?P<resigns>resign(?:s|ed)?\b)"""
    rf"""|(?P<separator>(?<=\S);+(?= {{0,3}}(?:[0-9*]|x?{_POINT})))|(?P<rest>;|//|(?<!\S)[#%]|$)"""
    r"""|(?P<noise>[!?+#,.|]+|\$[0-9]{1,3}|txt\b)|(?P<other>\S+|\s))"""
)
STEP_FOLLOWS = re.compile(rf"[ ,;|]*+{_STEP}")
MOVES_FOLLOW = re.compile(rf" *+(?:[0-9]{{1,9}}\. ?)?{_STEP}")
TIDY_MOVES = re.compile(rf"(?:(?:[0-9]{{1,6}}\. )?{_POINT}(?:-{_POINT})?(?:x{_POINT})?(?: |$))+")
POINTS = re.compile(rf"{_POINT}|[0-9]+")
# Sanmill's FEN, or our own text for a position. Whether it is a right one, the variant decides.
POSITION = re.compile(
    r"((?:[*o@x]++(?:/[*o@x]*+)++(?![^ |])|[wbx.]*+(?:/[wbx.]++)++"
    r"|[wbx]*+\.[wbx.]*+(?= +[wb] +[0-9]))"
    rf"(?: ++(?:{MEMORY_WORD}|[a-z]|-?[0-9]++|[a-z]++:\S++)(?![^ |]))*+)(?: +moves\b)?"
)
# A move that goes on in the next line.
BROKEN_OFF = re.compile(rf"(?:{_POINT}|[0-9]{{1,2}}) ?-|x")

_FIRST_MOVE = re.compile(rf"(?<![^ :])1\. ?{_STEP}")
_STARTS_WITH_MOVE = re.compile(rf"(?:[0-9]{{1,9}} ?[.):]* *)?(?:{_STEP}|{_TAKEN}{_ENDS})")
_TWO_MOVES_OR_A_TAG = re.compile(r'\b[a-w][1-9][ ,-]{1,9}[a-w][1-9]|\[[a-z]+ "|" *\]')
_LIKE_A_MOVE = re.compile(r"\b[a-z]{1,2}[0-9]")
_DATE = re.compile(r"[0-9]{4}[-./] ?[0-9]{1,2}[-./]|[0-9][-./] ?[0-9]{1,2}[-./] ?[0-9]{4}")
_LONG_WORD = re.compile(r"[^\W\d]{3}")
_ASIDE = re.compile(rf"(?:[{{(#]| ;|; ).*|{_RESULT}|resign\w*|txt")
_NAME = r"\[ *([a-z][\w+#-]*+)[ :=]*+"
_QUOTED_TAG = re.compile(_NAME + r'"((?:[^"\\]|\\.)*+)" *\]', re.IGNORECASE | re.ASCII)
_STRAY_QUOTES_TAG = re.compile(_NAME + r"""["'](.*?)["'] *\]""")
_BARE_TAG = re.compile(_NAME + r"""([^]"]*)\]""")
_TYPED_TAG = re.compile(r"(event|site|date|round|white|black|result|variant|fen) *[:=] *(?=\S)")
_NEXT_GAME = re.compile(r' *\[(?:event|white|variant) +"')
_IN_VARIATION = re.compile(r"[(){;]")
_MOVES_OF_ANY_GAME = re.compile(r"(?!%)[^[{(;]*[^[{(;\s]")
_ANY_LINE = re.compile("")
_NO_TAG = re.compile(r"(?!\s*\[)")
_LATER_NUMBER = re.compile(r"\s*(?!1\D)[0-9]+\.")


def normalise(line: str) -> str:
    """The line in lower case and plain punctuation, with every character where it was."""
    return (line.replace("\t", " ") if line.isascii() and ">" not in line else _swap(line)).lower()


def _swap(line: str) -> str:
    return line.translate(_SIGNS).replace("\t", " ")


def read_result(text: str) -> str | None:
    """Our spelling of a result, or None if the text is none."""
    text = normalise(text).strip(" ()")
    return next((key for key, forms in _RESULTS.items() if re.fullmatch(forms, text)), None)


def title_length(line: str) -> int:
    """How much of a stripped line is a title or a remark. In doubt it is none, and gets refused."""
    if line[0] in "[{(;#%*" or line.startswith("//") or _STARTS_WITH_MOVE.match(line):
        return 0
    if (first := _FIRST_MOVE.search(line)) and not _LIKE_A_MOVE.search(line, 0, first.start()):
        return first.start()
    if _TWO_MOVES_OR_A_TAG.search(line):
        return 0
    words = _ASIDE.sub("", line)
    if _LONG_WORD.search(words) or _DATE.search(words):
        return 0 if line[0].isdigit() and _LIKE_A_MOVE.search(words) else len(line)
    return 0 if not words.strip(" .!,") or re.search("[0-9]", words) else len(line)


class PgnReader:
    """`lists` reads a file of openings, as `RecordBuilder` describes, and goes on after a fault."""

    def __init__(self, notes: Assumptions, lists: bool = False) -> None:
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

    def records(self, lines: Iterable[str], start: str = "") -> Iterator[WrittenGame]:
        """The first record is from the position `start`. A RecordError knows its line."""
        self._games.record.start = start
        number = 0
        for number, line in enumerate(lines, 1):
            self._size += len(line) + 1
            if self._size > MAX_GAME_SIZE:
                error = RecordError(f"a game is longer than {MAX_GAME_SIZE:,} characters")
                raise error.in_line(number)
            yield from self._read(line, number)
        yield from self._read(None, number)

    def _read(self, line: str | None, number: int) -> Iterator[WrittenGame]:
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

    def _recover(self, fault: str, line: str | None, number: int) -> Iterator[WrittenGame]:
        """Hands over the faulty opening, and prepares to pass over the rest of it."""
        games, record = self._games, self._games.record
        if games.line_start and not record.tags and (record.moves or record.start):
            yield record  # the opening in the line before
        yield WrittenGame(line=games.line, fault=fault)
        self._start_afresh()
        if games.line < number:  # the fault showed only now
            yield from self._read(line, number)
        elif line is not None and line.lstrip().startswith("["):
            self._spoiled = _ANY_LINE
        else:
            self._spoiled = _NO_TAG if record.tags else _LATER_NUMBER

    def _hand_over(self) -> Iterator[WrittenGame]:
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
        elif TIDY_MOVES.fullmatch(raw):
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

    def _read_line(self, raw: str) -> Iterator[WrittenGame]:
        """`raw` is the line as it was written, and `line` the same made plain."""
        games = self._games
        raw, self._broken_off = self._broken_off + raw, ""
        line = normalise(raw)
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
        if self._words > MAX_WORDS:
            raise RecordError(f"a game has more than {MAX_WORDS:,} words and lines")

    def _read_heading(self, raw: str, line: str) -> int:
        """Reads a title, or a tag typed as `White: Anna`. Returns where the rest starts."""
        games, record = self._games, self._games.record
        start = len(line) - len(line.lstrip())
        text = line.strip()
        if position := POSITION.match(text):
            games.add_position(" ".join(raw[start : start + position.end(1)].split()))
            return start + position.end()
        if typed := _TYPED_TAG.match(text):
            if typed[1] == "result" and record.moves:
                return start + typed.end()
            games.add_tag(typed[1], raw[start + typed.end() :])
            return len(line)
        length = title_length(text[: MAX_TAG + 1])
        if length > MAX_TAG:
            raise RecordError(f"a title is longer than {MAX_TAG:,} characters")
        if title := raw[start : start + length].strip():
            games.add_title(title, self._no_move(title.split()[0]))
            if any(map(str.isalnum, title)):
                self._notes.add(
                    "title", f'line {games.line} was taken for a title: "{shorten(title)}"'
                )
        return start + length

    def _read_word(self, raw: str, line: str, at: int, end: int) -> int:
        found = WORD.match(line, at)
        assert found and found.lastgroup  # the last alternatives match anything
        games, kind, word, after = self._games, found.lastgroup, found[found.lastgroup], found.end()
        if end - at < 24 and BROKEN_OFF.fullmatch(rest := line[at:end].lstrip()):
            self._broken_off = rest
            return end
        if kind == "step":
            games.add_move("-".join(POINTS.findall(word)), numeric=False)
        elif kind == "number":
            games.add_number(int(POINTS.findall(word)[0]), black=word.count(".") > 1)
        elif kind == "numeric":
            self._read_digits(word, bool(STEP_FOLLOWS.match(line, after)))
        elif kind == "take":
            [point] = POINTS.findall(word)
            games.add_removal(self._point(point), numeric=point.isdigit())
        elif kind == "result":
            games.add_result(read_result(word))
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
            if word == ";" and games.record.moves and MOVES_FOLLOW.match(line, after):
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
            points = map(self._point, POINTS.findall(word))
            self._games.add_move("-".join(points), numeric=True)

    def _point(self, written: str) -> str:
        if written.isdigit() and written not in NUMBERED_POINTS:
            raise self._games.fault(f"{written} is no point; PlayOK numbers them from 1 to 24")
        return NUMBERED_POINTS.get(written, written)

    def _read_tag(self, raw: str, line: str, at: int) -> int:
        end = at + MAX_TAG + 100
        found = _QUOTED_TAG.match(raw, at, end) or _QUOTED_TAG.match(line, at, end)
        found = found or _STRAY_QUOTES_TAG.match(line, at, end) or _BARE_TAG.match(line, at, end)
        if not found and len(line) <= end:
            raise RecordError(f'{shorten(raw[at:].strip())} is no tag; write it as [Name "value"]')
        if not found:
            raise RecordError(f"a tag is longer than {MAX_TAG:,} characters")
        self._games.add_tag(found[1].lower(), raw[found.start(2) : found.end(2)])
        return found.end()

    def _read_comment(self, raw: str, at: int) -> int:
        assert self._comment is not None
        close = raw.find("}", at)
        self._comment.append(raw[at:] if close < 0 else raw[at:close])
        self._comment_size += len(self._comment[-1]) + (close < 0)
        if self._comment_size > MAX_COMMENT:
            raise RecordError(f"a comment is longer than {MAX_COMMENT:,} characters")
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
        if self._depth > MAX_NESTING:
            raise RecordError(f"variations are nested more than {MAX_NESTING} deep")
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


class TagReader(PgnReader):
    """Reads the tags and results alone, so the moves may be those of any game."""

    def _read_tidy_line(self, raw: str) -> bool:
        return raw.startswith("[") and super()._read_tidy_line(raw)

    def _read_heading(self, raw: str, line: str) -> int:
        return super()._read_heading(raw, line) if _TYPED_TAG.match(line.strip()) else 0

    def _read_word(self, raw: str, line: str, at: int, end: int) -> int:
        if not (moves := _MOVES_OF_ANY_GAME.match(line, at)):
            return super()._read_word(raw, line, at, end)
        record, last = self._games.record, moves[0].split()[-1]
        if last in _RESULTS and record.result:
            raise RecordError("the game has no tags to name its players")
        if record.tags:  # anything else is a title
            record.moves = [last]  # so that the next tag starts a new game
            record.result = last if last in _RESULTS else record.result
        return moves.end()
