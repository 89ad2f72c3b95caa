"""Users' text kept as text, and names, counts and durations as messages word them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

# Control characters, line separators, direction overrides and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_controls(text: str, keep: str = "") -> str:
    """The text with each character that could steer a terminal spelled out, as in `\\x1b`.

    Characters in `keep`, such as a newline, stay as they are.
    """
    return _UNSAFE.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)


def composed(text: str) -> str:
    """Each accent joined to its letter, as keyboards type it. A Mac's file names split them."""
    return unicodedata.normalize("NFC", text)


def csv_cell(value: object) -> object:
    """A value that a spreadsheet will not run: text that looks like a formula gets a `'`."""
    if not isinstance(value, str):
        return value
    text = escape_controls(value)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def plural(number: int, noun: str) -> str:
    """`1 game`, `2,000 games`."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def exact(number: float) -> str:
    """With all its digits, and none that it does not need."""
    return repr(number).removesuffix(".0")


def listing(names: Iterable[str], most: int = 8) -> str:
    """`a, b and c`, or the first few and how many more."""
    items = list(names)
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def some_of(names: Sequence[str], most: int = 8) -> str:
    """As `listing`, for files and the like, which need no "and"."""
    return ", ".join([*names[:most], *[f"and {len(names) - most:,} more"] * (len(names) > most)])


def describe_duration(seconds: float) -> str:
    """In its two largest units, rounded up: `1 h 30 min`."""
    whole = max(0, math.ceil(seconds))
    if whole < 60:
        return f"{whole} s"
    if whole < 3600:
        words = "{} min {} s".format(*divmod(whole, 60))
    elif whole < 48 * 3600:
        words = "{} h {} min".format(*divmod(math.ceil(whole / 60), 60))
    else:
        words = "{:,} days {} h".format(*divmod(math.ceil(whole / 3600), 24))
    return words.partition(" 0 ")[0]


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """`; did you mean "x"?` for the closest of the known words, or nothing if none is close."""
    import difflib

    closest = difflib.get_close_matches(word, sorted(known), n=1)
    return f'; did you mean "{closest[0]}"?' if closest else ""


def shorten(text: str, limit: int = 60) -> str:
    """The text cut to a length that suits a message."""
    return text if len(text) <= limit else text[: limit - 3] + "..."


def fold(name: str) -> str:
    """A name reduced to its letters and digits: `Młynek` and `mlynek` fold alike."""
    letters = unicodedata.normalize("NFKD", name.casefold().replace("ł", "l"))
    return "".join(filter(str.isalnum, letters))
