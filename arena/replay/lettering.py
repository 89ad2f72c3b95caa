"""Writes any text on a picture, with no empty box for a letter that a font lacks."""

from bisect import bisect
from functools import cache
from itertools import groupby
from pathlib import Path

import matplotlib
from matplotlib.ft2font import FT2Font
from PIL import ImageDraw, ImageFont

from mill_common.words import composed, escape_controls


class Lettering:
    """DejaVu Sans, which matplotlib brings along, and the system's fonts for what it lacks.

    A letter that no font has is spelled by its number, as in `\\u540d`.
    """

    def __init__(self, size: float, bold: bool = False) -> None:
        folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
        self._file = str(folder / f"DejaVuSans{'-Bold' * bold}.ttf")
        self._size = size
        self.font = _font(self._file, size)

    def lines(self, text: str, room: float, most: int = 1) -> list[str]:
        """The text broken to that width, and cut short if it needs more lines."""
        text = escape_controls(composed(" ".join(text[: 200 * most].split())))
        rest = "".join(sign if _file_for(sign, self._file) else ascii(sign)[1:-1] for sign in text)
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
            for file, signs in groupby(line, lambda sign: _file_for(sign, self._file))
        ]


@cache
def _font(file: str, size: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size)


@cache
def _file_for(sign: str, usual: str) -> str:
    """The font that has this letter, or "" if none has."""
    if ord(sign) in _letters(usual):
        return usual
    return next((file for file in _system_fonts() if ord(sign) in _letters(file)), "")


@cache
def _letters(file: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(file).get_charmap())
    except (OSError, RuntimeError):  # it was removed or damaged since matplotlib listed it
        return frozenset()


def _system_fonts() -> list[str]:
    """Upright fonts first. A font of last resort has only boxes, and matplotlib's own are odd."""
    from matplotlib.font_manager import fontManager

    fonts = sorted(fontManager.ttflist, key=lambda font: (font.style != "normal", font.fname))
    return [
        font.fname
        for font in fonts
        if "lastresort" not in font.name.lower().replace(" ", "")
        and not font.fname.startswith(matplotlib.get_data_path())
    ]
