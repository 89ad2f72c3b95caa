"""The values of tags and comments: any text goes in as one harmless line, and comes back."""

import re
from functools import lru_cache

from arena.records.limits import MAX_COMMENT, MAX_TAG
from mill_common.errors import ArenaError
from mill_common.words import escape_controls, shorten

_ESCAPE = re.compile(r'\\(x[0-9a-f]{2}|u[0-9a-f]{4}|[nrt"\\])')
_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}
# Ordo takes `[White "` for a tag wherever it stands, so such a bracket is never written bare.
_LIKE_A_TAG = re.compile(r'\[(?=[A-Za-z]+ (?:"|$))')
_LINE_BREAK = re.compile(r"\r?\n[ \t]*")
_LONGEST_ESCAPE = len(r"\u2028")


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
