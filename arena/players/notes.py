"""The values that a bot attaches to a turn, and their limits."""

import math
import re
from collections.abc import Mapping
from numbers import Integral, Real

from mill_common.words import escape_controls

Note = bool | int | float | str
Notes = dict[str, Note]

MAX_NOTES = 10  # in one turn
MAX_TEXT = 200
TIME = "time"  # the referee's own note
_KEY = re.compile(r"[a-z][a-z0-9_]{0,23}")


def add_notes(notes: Notes, values: Mapping[str, object]) -> list[str]:
    """Adds the values within the limits, and returns why any were left out. None removes one."""
    problems = []
    for given, value in values.items():
        key = "own_time" if given.lower() == TIME else given.lower()
        if value is None:
            notes.pop(key, None)
        elif not _KEY.fullmatch(key):
            problems.append(
                f'the note "{given[:40]}" is left out: a name is a letter from a to z, and up to '
                "23 more letters, digits or _"
            )
        elif key not in notes and len(notes) >= MAX_NOTES:
            problems.append(f'the note "{key}" is left out: a turn has at most {MAX_NOTES}')
        else:
            notes[key] = _plain(value)
    return problems


def read_note(text: str) -> Note:
    """A program's note is a number if it reads as one."""
    if re.fullmatch(r"[-+]?[0-9]{1,18}", text):
        return int(text)
    if re.fullmatch(r"[-+]?([0-9]+\.[0-9]*|\.?[0-9]+)([eE][-+]?[0-9]+)?", text):
        return float(text)
    return text


def _plain(value: object) -> Note:
    if getattr(value, "shape", None) == () and hasattr(value, "item"):  # NumPy's or PyTorch's
        value = value.item()
    if isinstance(value, bool):
        return value
    if isinstance(value, Integral):
        return int(value) if int(value).bit_length() < 64 else "too large"
    if isinstance(value, Real) and math.isfinite(value):
        return float(f"{float(value):.6g}")
    text = " ".join(map(str, value[:MAX_TEXT])) if isinstance(value, list | tuple) else str(value)
    text = escape_controls(" ".join(text[: 2 * MAX_TEXT].split()))
    return text if len(text) <= MAX_TEXT else text[:MAX_TEXT].rsplit(" ", 1)[0]
