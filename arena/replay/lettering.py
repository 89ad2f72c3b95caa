"""Writes any text on a picture, with no empty box for a letter that a font lacks."""

from bisect import bisect
from functools import cache
from itertools import groupby
from pathlib import Path

import matplotlib
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.ft2font import FT2Font
from PIL import ImageDraw, ImageFont

from mill_common.words import composed, escape_controls

FONT = "DejaVu Sans"
_NOT_FOR_NAMES = ("LastResort", "cm")  # placeholders, and TeX's own encodings


class Lettering:
    """Writes with Pillow, in one size."""

    def __init__(self, size: float, bold: bool = False) -> None:
        folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
        self._file = str(folder / f"DejaVuSans{'-Bold' * bold}.ttf")
        self._size = size
        self.font = _font(self._file, size)

    def lines(self, text: str, room: float, most: int = 1) -> list[str]:
        """The text broken to that width, and cut short if it needs more lines."""
        rest = spelled_out(escape_controls(composed(" ".join(text[: 200 * most].split()))))
        lines: list[str] = []
        while self._width(rest) > room:
            end = bisect(range(len(rest)), room, key=lambda n: self._width(rest[:n] + "…")) - 1
            if len(lines) == most - 1:
                return [*lines, rest[:end] + "…"]
            space = rest.rfind(" ", end // 2, end + 1)
            end = max(1, space if space > 0 else end)
            lines.append(rest[:end])
            rest = rest[end:].lstrip()
        return [*lines, rest] if rest else lines

    def write(self, pen: ImageDraw.ImageDraw, x: float, y: float, line: str, ink: str) -> None:
        """Writes one of `lines`, from `x`, with its middle at `y`."""
        for font, run in self._runs(line):
            pen.text((x, y + 0.35 * self._size), run, ink, font, "ls")
            x += font.getlength(run)

    def _width(self, line: str) -> float:
        return sum(font.getlength(run) for font, run in self._runs(line))

    def _runs(self, line: str) -> list[tuple[ImageFont.FreeTypeFont, str]]:
        return [
            (_font(file, self._size), "".join(signs))
            for file, signs in groupby(line, self._file_for)
        ]

    def _file_for(self, letter: str) -> str:
        other = None if ord(letter) in _letters(self._file) else font_with(letter)
        return other.fname if other else self._file


@cache
def _font(file: str, size: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size)


def spelled_out(text: str) -> str:
    """The text with each letter that no font has as its number, as in `\\u540d`."""
    return "".join(letter if font_with(letter) else ascii(letter)[1:-1] for letter in text)


@cache
def font_with(letter: str) -> FontEntry | None:
    """DejaVu Sans, which matplotlib brings along, or else an upright font of the system's."""
    fonts = (font for font in fontManager.ttflist if (font.style, font.weight) == ("normal", 400))
    for font in sorted(fonts, key=lambda font: (font.name != FONT, font.name, font.fname)):
        is_usable = not font.name.replace(" ", "").startswith(_NOT_FOR_NAMES)
        if is_usable and (letter.isascii() or ord(letter) in _letters(font.fname)):
            return font
    return None


@cache
def _letters(file: str) -> frozenset[int]:
    try:
        font = FT2Font(file)
    except (OSError, RuntimeError):  # it was removed or damaged since matplotlib listed it
        return frozenset()
    return frozenset(font.get_charmap() if font.scalable else ())
