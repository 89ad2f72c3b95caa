"""The text of tags and comments: their limits, their escapes, and notes such as `[%depth 7]`.

Any text goes in as one harmless line, and comes back. A reader refuses what passes a limit.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from mill_common.errors import ArenaError
from mill_common.words import escape_controls, shorten

MAX_TAG = 4096  # characters in a tag's value, as written
MAX_TAGS = 200  # in one game
MAX_COMMENT = 65_536  # characters, as written
MAX_TURN_COMMENTS = 1_000_000  # characters written for one game; any more are left out
MAX_NESTING = 64  # variations within variations
MAX_TURNS = 150_000  # above the longest game that any variant allows
MAX_WORDS = 400_000  # moves, numbers, marks, comments and lines in one game
MAX_GAME_SIZE = 4_000_000  # characters in one game, with all that comes before it
MAX_VARIANTS = 200  # named in one file
MAX_OPENINGS = 1_000_000  # in one file
_ESCAPE = re.compile(r'\\(x[0-9a-f]{2}|u[0-9a-f]{4}|[nrt"\\])')
_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}
# Ordo takes `[White "` for a tag wherever it stands, so such a bracket is never written bare.
_LIKE_A_TAG = re.compile(r'\[(?=[A-Za-z]+ (?:"|$))')
_LINE_BREAK = re.compile(r"\r?\n[ \t]*")
_LONGEST_ESCAPE = len(r"\u2028")
Note = bool | int | float | str

_NOTE = re.compile(r"\[%([a-z][a-z0-9_]{0,23}) ([^][]*)\]")
_PLAIN_TEXT = re.compile(r"\w(?:[\w .,:/+-]*\w)?")


@lru_cache(maxsize=1024)
def tag_line(name: str, value: str) -> str:
    written = escape_controls(value.replace("\\", "\\\\").replace('"', '\\"'))
    written = _LIKE_A_TAG.sub(r"\\x5b", written)
    if len(written) > MAX_TAG:
        raise ArenaError(f'"{shorten(value)}" is longer than the {MAX_TAG:,} characters of a tag')
    return f'[{name} "{written}"]\n'


def comment_text(text: str) -> str:
    """The comment with its braces. One that might pass the limit is cut short."""
    text = shorten(text, MAX_COMMENT // _LONGEST_ESCAPE).replace("\\", "\\\\")
    text = _LIKE_A_TAG.sub(r"\\x5b", escape_controls(text))
    return "{" + text.replace("{", r"\x7b").replace("}", r"\x7d") + "}"


def read_comment(written: str) -> str:
    """The text between a comment's braces, which may have been wrapped."""
    return unescape(_LINE_BREAK.sub(" ", written))


def unescape(written: str) -> str:
    """Undoes the escapes. A backslash that starts no escape stands for itself."""
    return _ESCAPE.sub(_character, written) if "\\" in written else written


def _character(found: re.Match[str]) -> str:
    code = found[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _LETTERS.get(code, code)


def whole_number(text: str | None, digits: int = 12) -> int | None:
    """A tag's number, or None if it holds something else, such as `?`."""
    return int(text) if text and len(text) <= digits and text.isascii() and text.isdigit() else None


def seconds(text: str | None) -> float | None:
    return float(text) if text and re.fullmatch(r"[0-9]{1,11}(\.[0-9]*)?", text) else None


def share_out(
    comments: Sequence[tuple[int, str]], turns: int, last_is_reason: bool
) -> tuple[str, tuple[str, ...]]:
    """A game's `comment` and `turn_comments`. Each comment comes with the turns before it."""
    reason = ""
    if comments and comments[-1][0] == turns and (last_is_reason or not turns):
        *comments, (_, reason) = comments
    by_turn: dict[int, list[str]] = {}
    for turn, text in comments:
        if turn and text.strip():
            by_turn.setdefault(turn - 1, []).append(text.strip())
    texts = (" ".join(by_turn.get(turn, ())) for turn in range(turns if by_turn else 0))
    return reason, tuple(texts)


def format_notes(notes: Mapping[str, Note]) -> str:
    """A comment that `parse_notes` reads back with the same types."""
    return " ".join(f"[%{key} {_spelled(value)}]" for key, value in notes.items())


def parse_notes(comment: str) -> dict[str, Note]:
    """The notes in a comment. Any other text in it is passed over."""
    return {key: _value(written) for key, written in _NOTE.findall(comment)}


def _spelled(value: Note) -> str:
    """JSON without brackets. Plain text needs no quotes, unless it looks like something else."""
    if isinstance(value, str) and _PLAIN_TEXT.fullmatch(value) and _value(value) == value:
        return value
    return json.dumps(value, ensure_ascii=False).replace("[", r"\u005b").replace("]", r"\u005d")


def _value(written: str) -> Note:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(written), Note):
            return value
    return written


def black_moves_first(start: str) -> bool:
    """Whether Black is to move in a position's text, be it ours or Sanmill's."""
    return start.lower().split(maxsplit=2)[1:2] == ["b"]
