"""Puts a file's tags, numbers, moves and results together, and decides where each game ends."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from arena.records.game import RecordError
from arena.records.syntax import MAX_TAG, MAX_TAGS, MAX_TURNS, black_moves_first, unescape
from mill_common.words import composed
from mill_engine.variant import Variant

MoveNumbering = tuple[
    int, int
]  # the turns to a move number, and the turns counted before the first


class Assumptions:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._first: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    def add(self, kind: str, text: str) -> None:
        self._first.setdefault(kind, text)
        self._counts[kind] += 1

    def lines(self) -> list[str]:
        """The first note of each kind, with the number of the others."""
        return [
            f"{self._path}: {text}"
            + (f" (and {self._counts[kind] - 1:,} more like it)" if self._counts[kind] > 1 else "")
            for kind, text in self._first.items()
        ]


@dataclass
class WrittenGame:
    """A game as it is written. Tags' names are in lower case, and moves in our spelling."""

    line: int = 0  # where it starts
    tags: dict[str, str] = field(default_factory=dict)
    title: str = ""
    start: str = ""  # a set position, as it is written
    moves: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # of each move
    result: str | None = None  # after the moves
    comments: list[tuple[int, str]] = field(default_factory=list)  # with the turns before each
    numbering: set[MoveNumbering] | None = None  # those that fit its move numbers, if it has any
    numeric: bool = False  # whether its points were PlayOK's numbers
    fault: str = ""  # why it could not be read; only in a file of openings

    @property
    def names_a_result(self) -> bool:
        """Whether its tags make it a game even without moves."""
        return {"white", "black", "result"} <= self.tags.keys()

    def fit(self, variant: Variant) -> int:
        """How much of it suits this board: its set position, and each point that a move ends on."""
        board = self.start.partition(" ")[0].replace("/", "")
        ends = (move.replace("x", "-").rpartition("-")[2] for move in self.moves)
        return (len(board) == len(variant.points)) + sum(end in variant.points for end in ends)

    def line_of(self, turn: int) -> int:
        """The line of a turn, counted from 1; for 0, the record's first line."""
        return self.lines[turn - 1] if turn else self.line


class RecordBuilder:
    """The reader keeps `line`, `line_start` and `after_blank` true, and empties `finished`.

    With `lists`, each line of moves is a record unless it has tags or goes on by number.
    """

    def __init__(self, lists: bool) -> None:
        self.record = WrittenGame()
        self.finished: list[WrittenGame] = []
        self.line = 0
        self.line_start = self.after_blank = False
        self._lists = lists
        self._numbered_turn = 0
        self._doubt: tuple[RecordError, int] | None = None

    def add_title(self, title: str, as_a_move: RecordError) -> None:
        """Text right under moves may be a mistyped move: it passes only above a clear start."""
        if self.record.moves or self.record.result:
            if not (self.record.result or self.after_blank):
                self._doubt = as_a_move, self.line
            self._finish()
        if any(map(str.isalnum, title)):
            self.record.title = self.record.title or title

    def add_position(self, text: str) -> None:
        """A position on a line of its own, or before its moves."""
        record = self.record
        if record.moves or record.result or record.start:
            self._finish()
        self._doubt, self.line_start = None, False
        self._begun().start = text

    def add_tag(self, name: str, written: str) -> None:
        record = self.record
        again = name in record.tags or (name == "event" and record.tags)
        whole = record.names_a_result and name in record.tags
        whole |= bool(record.start) and (name == "fen" or not record.tags) and self._lists
        if record.moves or record.result or whole or (again and self.after_blank):
            self._finish()
        self._doubt, self.after_blank = None, False
        tags = self._begun().tags
        if len(written) > MAX_TAG:
            raise RecordError(f"a tag is longer than {MAX_TAG:,} characters")
        if len(tags) >= MAX_TAGS:
            raise RecordError(f"a game has more than {MAX_TAGS} tags")
        value = composed(unescape(written.replace("\xa0", " ").strip()))
        if tags.setdefault(name, value) != value:
            raise RecordError(f"the game has two different {name.title()} tags")
        if name == "fen":
            self.record.start = value

    def add_number(self, number: int, black: bool) -> None:
        """Numbers that are out of step give away a move that is missing, or there twice."""
        turns = len(self.record.moves)
        if number == 1 and not black:
            self._doubt = None
            ended = self.record.result or self._starts_an_opening()
            if turns > 1 or (turns and (self.after_blank or self._lists)) or ended:
                self._finish()
        elif self.record.result:
            raise self.fault(f"move {number} comes after the result")
        record = self._begun()
        turns = len(record.moves)
        skipped = int(black_moves_first(record.start))
        if black and not turns and not skipped:
            raise self.fault(f"the game starts with Black's move {number}, and White moves first")
        possible = record.numbering
        if possible is None:  # from a set position, the numbers may go on from an earlier game's
            before = number - 1 if record.start and not turns else 0
            possible = {(1, before), (2, 2 * before), (2, 2 * before + skipped)}
        if turns > self._numbered_turn + 1:
            possible = {(per, before) for per, before in possible if per == 2}
        due = {(per, before): (before + turns) // per + 1 for per, before in sorted(possible)}
        record.numbering = {numbering for numbering in due if due[numbering] == number}
        if not record.numbering:
            raise self.fault(
                f"the number {number} stands where {[turns // 2 + 1, *due.values()][-1]} is due, "
                "so a move is missing or one too many"
            )
        self._numbered_turn, self.line_start = turns, False

    def add_move(self, move: str, numeric: bool) -> None:
        record = self.record
        if record.result and not self.line_start:
            raise self.fault(f"{move} comes after the result")
        if record.result or self._starts_an_opening():
            self._finish()
        record = self._begun()
        if record.moves and numeric != record.numeric:
            raise self.fault("points are named by letters and by PlayOK's numbers in one game")
        if len(record.moves) >= MAX_TURNS:
            raise RecordError(f"a game is longer than {MAX_TURNS:,} turns")
        record.moves.append(move)
        record.lines.append(self.line)
        record.numeric, self.line_start = numeric, False

    def add_removal(self, point: str, numeric: bool) -> None:
        record = self._begun()
        if not record.moves or record.result or numeric != record.numeric:
            raise self.fault(f"the removal x{point} follows no move")
        if "x" in record.moves[-1]:
            raise RecordError(f"x{point} is a second removal in one turn", len(record.moves))
        record.moves[-1] += f"x{point}"

    def add_result(self, result: str | None) -> None:
        record = self._begun()
        if not (record.moves or record.tags or record.start):
            raise RecordError(f"the result {result} follows no game")
        if record.result not in (None, result):
            raise RecordError(f"the game has two results, {record.result} and {result}")
        record.result, self.line_start = result, False

    def close(self) -> None:
        self._settle_doubt()
        if self.record.line:
            self._finish()

    def fault(self, cause: str) -> RecordError:
        """An error in the turn that is due."""
        return RecordError(cause, len(self.record.moves) + 1)

    @property
    def in_doubt(self) -> bool:
        """Whether the last finished record may yet turn out to hold a mistyped move."""
        return self._doubt is not None

    def _starts_an_opening(self) -> bool:
        record = self.record
        begun = bool(record.moves or record.start)
        return self._lists and self.line_start and begun and not record.tags

    def _settle_doubt(self) -> None:
        if self._doubt:
            error, self.line = self._doubt
            if not self._lists:
                self.finished.pop()
            raise error

    def _begun(self) -> WrittenGame:
        self._settle_doubt()
        self.record.line = self.record.line or self.line
        return self.record

    def _finish(self) -> None:
        record = self.record
        if not (record.moves or record.result or record.start or record.names_a_result):
            self.line = self.record.line
            raise RecordError("the game has no moves, nor the tags White, Black and Result")
        self.finished.append(self.record)
        self.record = WrittenGame()
