"""Reads TOML however it was typed."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mill_common.decoding import PLAIN_PUNCTUATION, read_text
from mill_common.errors import InputError

_LONGEST_TOML_LINE = 4096  # the time to parse or mend one grows with the square of its length


def read_toml(path: Path, limit: int, keys: Iterable[str] = ()) -> dict[str, Any]:
    """The file's keys. Raises InputError with the line of a mistake."""
    text = read_text(path, limit)
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > _LONGEST_TOML_LINE:
            raise InputError(f"line {number} is longer than {_LONGEST_TOML_LINE:,} characters")
    try:
        return tomllib.loads(forgiving_toml_text(text, keys))
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}") from None


def with_plain_spaces(table: dict[str, Any]) -> dict[str, Any]:
    """For texts that are split into words, and may have been copied from a web page."""
    return {
        key: re.sub(r"\s", " ", value) if isinstance(value, str) else value
        for key, value in table.items()
    }


_PIECE = re.compile(
    r"""(?P<fine>"(?:[^"\\]|\\.)*+"|'[^']*'|\#.*)"""
    r"""|["“”„«»](?P<double>[^"“”„«»]*)["“”„«»]|[‘’‚](?P<single>[^‘’]*(?:’\w[^‘’]*)*)[‘’]"""
    r"""|(?P<remark>(?<!\S)(?:;|//))|[^ -~]"""
)
_SETTING = re.compile(r"""( *)(\w[\w .-]*+|"[^"]*") *[=:] *+((?:"[^"]*"|'[^']*'|[^#])*+)(#.*)?""")
_TITLE = re.compile(r"[-=*_ ]{3,}|\w[^=\[\]]*")
_TRUTH = {"true": "true", "yes": "true", "on": "true"}
_TRUTH |= {"false": "false", "no": "false", "off": "false"}


def forgiving_toml_text(text: str, keys: Iterable[str] = ()) -> str:
    """The text as valid TOML, where what was meant is plain. Valid text comes back unchanged.

    Mends curly quotes, odd spaces and dashes, `;` and `//` comments, `key: value`, spaces in a key,
    `True`, text without quotes, backslashes in a path, a Markdown fence and a title. Lines keep
    their numbers. A line that starts with one of `keys` lacks its `=`, and is never a title.
    """
    if _is_toml(text):
        return text
    lines = text.split("\n")
    starts = tuple(f"{key}_" for key in keys)
    quoted = begun = False
    for index, line in enumerate(lines):
        toggles = (line.count('"""') + line.count("'''")) % 2 == 1
        if not quoted and not toggles and len(line) <= _LONGEST_TOML_LINE:
            line = _PIECE.sub(_mend_piece, line)
            if setting := _SETTING.fullmatch(line):
                line = _mend_setting(setting)
            elif line.startswith("```") or (not begun and _is_title(line, starts)):
                line = "# " + line
            lines[index] = line
        quoted ^= toggles
        begun = begun or line.lstrip()[:1] not in ("", "#")
    return "\n".join(lines)


def _is_title(line: str, key_starts: tuple[str, ...]) -> bool:
    as_key = re.sub(r"\W+", "_", line.strip().lower()) + "_"
    return bool(_TITLE.fullmatch(line.strip())) and not as_key.startswith(key_starts)


def _is_toml(text: str) -> bool:
    try:
        tomllib.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _mend_piece(found: re.Match[str]) -> str:
    if found.lastgroup == "remark":
        return "#"
    if found.lastgroup in ("double", "single"):
        return _quoted(found[found.lastgroup])
    if found.lastgroup is None:
        return " " if found[0] == "\t" else found[0].translate(PLAIN_PUNCTUATION)
    return found[0] if _is_toml(f"key = [{found[0]}\n]") else _quoted(found[0][1:-1])


def _mend_setting(found: re.Match[str]) -> str:
    indent, key, value, remark = found.groups("")
    key, value = key.strip(), value.strip()
    if value[:1] not in "[{\"'" and not _is_toml(f"key = {value}"):
        value = _TRUTH.get(value.lower()) or _quoted(value)
    if not _is_toml(f"{key} = 0"):
        key = _quoted(key)
    return f"{indent}{key} = {value} {remark}".rstrip()


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
