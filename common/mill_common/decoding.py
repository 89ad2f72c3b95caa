"""Turns bytes into text, however a file was saved."""

import codecs
import gzip
import re
import warnings
import zlib
from collections.abc import Iterator
from functools import partial
from itertools import chain, filterfalse
from pathlib import Path

from mill_common.errors import InputError

# What word processors and web pages put for a space, a dash or a quote; one character for one.
_SPACES = "\xa0\u2002\u2003\u2007\u2009\u200a\u202f\u3000\u200b\u200e\u200f\u2060\ufeff\x0b\x0c\x1a"
PLAIN_PUNCTUATION = {
    ord(sign): ord(plain)
    for plain, signs in ((" ", _SPACES), ("-", "‐‑‒–—―−"), ('"', "“”„‟«»″"), ("'", "‘’‚‛′"))
    for sign in signs
} | {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}  # full-width forms of ASCII

_BLOCK = 1 << 16
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive or an office document",
    b"\xd0\xcf\x11\xe0": "an office document",
    b"%PDF-": "a PDF document",
    b"{\\rtf": "a rich-text document",
}


# Moves and other ASCII say nothing of a code page, and would drown the few names that do.
_WORD = re.compile(rb"[0-9A-Za-z\x80-\xff]+")
_NO_HINT = re.compile(rb"[0-9]|^[A-Za-z]+$|^[\x91-\x97]$")
# One name is little to go by, so the code pages that our users most often have get a head start.
_WESTERN = "windows-1252"
_FAVOURED = {_WESTERN: 3.0, "windows-1250": 2.5, "windows-1251": 2.5}
_LETTERS = re.compile(r"[^\W\d_]+")
# What Windows writes the names in a zip in, each with its head start.
_DOS_PAGES = {"cp850": 1.5, "cp852": 1.5} | dict.fromkeys(
    ("cp437", "cp857", "cp866", "cp737", "cp775", "cp862", "cp932", "gb18030", "cp949", "big5"), 1.0
)


class EncodingGuessed(UserWarning):
    """A file was not Unicode. The message names the code page that it was read in."""


def guess_encoding(data: bytes) -> str:
    """The encoding of bytes that are not UTF-8."""
    import chardet

    if b"\0" not in data:  # as UTF-16 and UTF-32 have
        data = b" ".join([b"", *filterfalse(_NO_HINT.search, _WORD.findall(data)), b""])
    guesses = chardet.detect_all(data, True, encoding_era=chardet.EncodingEra.MODERN_WEB)
    odds = [((one["encoding"] or _WESTERN).lower(), one["confidence"]) for one in guesses]
    best, _ = max(odds, key=lambda guess: guess[1] * _FAVOURED.get(guess[0], 1))
    return _WESTERN if data.decode(best, "replace") == data.decode(_WESTERN, "replace") else best


def guess_names_encoding(names: list[bytes], text: str) -> str:
    """The DOS code page of files' names: the one in which `text` has most of their words."""
    import chardet

    joined = b" ".join(names)
    guesses = chardet.detect_all(joined, True, encoding_era=chardet.EncodingEra.ALL)
    odds = {codecs.lookup(one["encoding"] or "ascii").name: one["confidence"] for one in guesses}
    # A single letter could match by chance, but a single Chinese or Japanese sign is a word.
    known = {word for word in _LETTERS.findall(text) if len(word.encode()) > max(len(word), 2)}

    def merit(page: str) -> tuple[int, float]:
        words = _LETTERS.findall(joined.decode(page, "replace"))
        return len(known.intersection(words)), odds.get(page, 0) * _DOS_PAGES[page]

    return max(_DOS_PAGES, key=merit)


def misreadings(name: str) -> set[str]:
    """What a name in a zip looks like in each code page that it might be taken for."""
    spellings = {name.encode(page, "replace") for page in _DOS_PAGES}
    whole = (data for data in spellings if data.count(b"?") == name.count("?"))
    return {data.decode(page, "replace") for data in whole for page in _DOS_PAGES}


def decoded(data: bytes) -> str:
    is_plain = b"\0" not in data and is_utf8(data)
    return data.decode("utf-8" if is_plain else guess_encoding(data), "replace").lstrip("\ufeff")


def is_unicode(encoding: str) -> bool:
    return encoding.startswith("utf")


def describe_guess(encoding: str) -> str:
    return f"not UTF-8, and was read as {encoding}"


class TextFile:
    """UTF-8, UTF-16, UTF-32 or a code page, with any line ends, gzipped or not."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.code_page: str | None = None  # set once the reading has depended on a guess

    def lines(self, longest: int) -> Iterator[str]:
        """Streams the lines, without their ends. Raises InputError past `longest` bytes in one."""
        rest = b""
        number = 0
        for block in self._blocks():
            rest += block
            cut = max(rest.rfind(b"\n"), rest.rfind(b"\r", 0, -1)) + 1
            lines = self._decode(rest[:cut])
            yield from lines
            number += len(lines)
            rest = rest[cut:]
            if len(rest) > longest:
                raise InputError(f"line {number + 1} is longer than {longest:,} bytes")
        yield from self._decode(rest)

    def _decode(self, content: bytes) -> list[str]:
        lines = content.splitlines()
        try:
            return list(map(bytes.decode, lines))
        except UnicodeDecodeError:  # line by line, since files get joined
            foreign = {line for line in lines if not is_utf8(line)}
            page = self.code_page = self.code_page or guess_encoding(b"\n".join(sorted(foreign)))
            return [line.decode(page if line in foreign else "utf-8", "replace") for line in lines]

    def _blocks(self) -> Iterator[bytes]:
        """The content in UTF-8 or a code page."""
        try:
            with self.path.open("rb") as raw:
                stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
                head = stream.read(_BLOCK).removeprefix(codecs.BOM_UTF8)
                for mark, kind in _NOT_TEXT.items():
                    if head.startswith(mark):
                        raise InputError(f"it is {kind}; save it as plain text")
                blocks: Iterator[bytes] = chain([head], iter(partial(stream.read, _BLOCK), b""))
                if b"\0" in head and is_unicode(wide := guess_encoding(head)):
                    blocks = map(str.encode, codecs.iterdecode(blocks, wide))
                for block in blocks:
                    if b"\0" in block:
                        raise InputError("it holds NUL bytes, so it is damaged or is no text")
                    yield block
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"the gzip file is damaged: {error}") from None
        except UnicodeError:
            raise InputError(f"it starts as {wide} text, but is cut short or no text") from None


def is_utf8(line: bytes) -> bool:
    return line.decode(errors="ignore").encode() == line


def read_text(path: Path, limit: int) -> str:
    """The file's text, each line ending in a plain newline. Raises InputError past `limit`."""
    file, lines, size = TextFile(path), [], 0
    for line in file.lines(limit):
        lines.append(line + "\n")
        size += len(line) + 1
        if size > limit:
            raise InputError(f"the file is larger than {limit:,} bytes")
    if file.code_page:
        warnings.warn(f"{path}: it is {describe_guess(file.code_page)}", EncodingGuessed, 1)
    return "".join(lines)
