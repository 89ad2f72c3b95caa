"""A game as an animated GIF, with the same marks as the viewer's."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product

import numpy as np
from PIL import GifImagePlugin, Image, ImageColor, ImageDraw

from arena.records.game import Game
from arena.replay import frames as playback
from arena.replay.frames import Frame, Mark
from arena.replay.lettering import Lettering
from mill_engine.color import Color
from mill_engine.drawing import MARK_COLOR, Spot, layout, mat_tiles
from mill_engine.position import Position
from mill_engine.variant import Variant

_ZOOM = 2  # drawn this much larger and then reduced, as Pillow does not smooth shapes
_WIDTH = 480 * _ZOOM  # and the board's height
_ROW = 26 * _ZOOM
_TOP = 2 * _ROW + _ROW // 2
_PAD = 12 * _ZOOM
_TURN_MS = 700
_END_MS = 4000
_REASON_LINES = 4
_UNCHANGED = 255  # the transparent colour, which lies beyond the palette's own

_PAPER, _INK, _WOOD, _LINES = "#ffffff", "#1c2026", "#ecd9b0", "#5b4526"
_LAST, _MILL, _OLD_MILL, _REMOVED, _BETTER = "#0063a6", "#d98c00", "#e3b661", "#c13a00", "#006b4f"
_TILES = {True: "#f5ead0", False: "#d8bc86"}
_PIECES = {Color.WHITE: "#fdfcf8", Color.BLACK: "#17181b"}
_TAKEN = {Color.WHITE: "#f2e5c9", Color.BLACK: "#a1957c"}
_TEXT, _BOLD = Lettering(14 * _ZOOM), Lettering(14 * _ZOOM, bold=True)


def animate(game: Game, mat: bool = False, estimate: bool = False) -> bytes:
    """A GIF that loops, with one picture for the start and one for each turn."""
    frames = playback.frames(game, estimate)
    reason = _TEXT.lines(game.comment, _WIDTH - 2 * _PAD, _REASON_LINES)
    board = _Board(game.variant, mat, _TOP + _WIDTH + (3 + len(reason)) * _ROW + _ROW // 2)
    _draw_names(board.empty, game)
    palette = _palette()
    pictures = (
        _picture(game, board, frame, reason)
        .reduce(_ZOOM)
        .quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in frames
    )
    return b"".join(_encoded(pictures, [_TURN_MS] * len(game.moves) + [_END_MS]))


def board_picture(position: Position) -> Image.Image:
    """The board alone."""
    picture = _Board(position.variant, False, _TOP + _WIDTH).draw(
        playback.frame_at(0, position, None)
    )
    return picture.crop((0, _TOP, _WIDTH, _TOP + _WIDTH)).reduce(_ZOOM)


def _encoded(pictures: Iterator[Image.Image], durations: Sequence[int]) -> Iterator[bytes]:
    """The file in pieces. `Image.save` would hold every picture in memory until the end."""
    first = next(pictures)
    first.putpalette(bytes(first.getpalette() or ()).ljust(3 * 256, b"\0"))
    yield from GifImagePlugin.getheader(first, info={"loop": 0})[0]
    yield from GifImagePlugin.getdata(first, duration=durations[0])
    before = np.asarray(first)
    for picture, duration in zip(pictures, durations[1:], strict=True):
        now = np.asarray(picture)
        change = Image.fromarray(np.where(now == before, np.uint8(_UNCHANGED), now))
        yield b"".join(
            GifImagePlugin.getdata(change, duration=duration, transparency=_UNCHANGED, disposal=1)
        )
        before = now
    yield b";"


class _Board:
    """Draws on a copy of the empty board. Sizes are multiples of a piece's radius."""

    def __init__(self, variant: Variant, mat: bool, height: int) -> None:
        self.layout = layout(variant)
        left, bottom, right, top = self.layout.bounds
        self.scale = _WIDTH / (1.2 * max(right - left, top - bottom))
        self.centre = (left + right) / 2, (bottom + top) / 2
        self.radius = self.layout.radius * self.scale
        self._badge = Lettering(0.6 * self.radius, bold=True)
        self.empty = Image.new("RGB", (_WIDTH, height), _PAPER)
        self.pen = ImageDraw.Draw(self.empty)
        self._draw_empty(mat_tiles(variant) if mat else {})

    def _draw_empty(self, tiles: dict[tuple[int, int], bool]) -> None:
        self.pen.rectangle((0, _TOP, _WIDTH, _TOP + _WIDTH), _WOOD)
        for tile, holds in tiles.items():
            box = self._box(tile, 0.47 / self.layout.radius)
            self.pen.rounded_rectangle(box, 4 * _ZOOM, _TILES[holds], _LINES if holds else None, 2)
        thickness = (1 if tiles else 3) * _ZOOM / self.radius
        self._trace((link.path for link in self.layout.links), _LINES, thickness)
        for spot in self.layout.points.values():
            self.pen.ellipse(self._box(spot, min(6 * _ZOOM / self.radius, 0.33)), _LINES)
        left, bottom, _, _ = self.layout.bounds
        gap = 22 * _ZOOM / self.scale
        for file, x in self.layout.files.items():
            self.pen.text(self._at((x, bottom - gap)), file, _LINES, _TEXT.font, "mm")
        for rank, y in self.layout.ranks.items():
            self.pen.text(self._at((left - gap, y)), rank, _LINES, _TEXT.font, "mm")

    def draw(self, frame: Frame) -> Image.Image:
        picture = self.empty.copy()
        self.pen = ImageDraw.Draw(picture)
        for mill in sorted(frame.mills, key=frame.closed.__contains__):
            self._trace(self.layout.trace(mill), _MILL if mill in frame.closed else _OLD_MILL, 0.75)
        for point in frame.position.marked:
            box = self._box(self.layout.points[point], 0.65)
            self.pen.rounded_rectangle(box, 2 * _ZOOM, MARK_COLOR, _INK, _ZOOM)
        self._draw_move(frame)
        for color in Color:
            for point in frame.position.pieces(color):
                self._circle(point, 1, _PIECES[color], _INK, 0.06)
        if frame.move and frame.mark:
            self._draw_mark(frame.move.target, frame.mark)
        return picture

    def _draw_move(self, frame: Frame) -> None:
        move, points = frame.move, self.layout.points
        if move is None:
            return
        if move.source:
            ends = {move.source, move.target}
            along = [link.path for link in self.layout.links if {link.one, link.other} == ends]
            self._trace(along or [(points[move.source], points[move.target])], _LAST, 0.18)
            self._circle(move.source, 0.6, None, _LAST, 0.16)
        self._circle(move.target, 1.22, _LAST, None, 0)
        if move.removed:
            fill = None if move.removed in frame.position.marked else _TAKEN[frame.position.turn]
            self._circle(move.removed, 1, fill, _LINES, 0.03)
            (x, y), arm = points[move.removed], 0.65 * self.layout.radius
            strokes = [((x - arm, y - lean), (x + arm, y + lean)) for lean in (arm, -arm)]
            self._trace(strokes, _REMOVED, 0.28)

    def _draw_mark(self, played: str, mark: Mark) -> None:
        for point, thickness in ((mark.better.source, 0.06), (mark.better.target, 0.15)):
            if point:
                box = self._box(self.layout.points[point], 1.28)
                self.pen.rectangle(box, None, _BETTER, round(thickness * self.radius))
        x, y = (at + 0.8 * self.layout.radius for at in self.layout.points[played])
        self.pen.ellipse(self._box((x, y), 0.55), _REMOVED, _PAPER, _ZOOM)
        self.pen.text(self._at((x, y)), mark.sign, _PAPER, self._badge.font, "mm")

    def _at(self, spot: Spot) -> Spot:
        return (
            _WIDTH / 2 + (spot[0] - self.centre[0]) * self.scale,
            _TOP + _WIDTH / 2 - (spot[1] - self.centre[1]) * self.scale,
        )

    def _box(self, spot: Spot, size: float) -> tuple[float, float, float, float]:
        (x, y), reach = self._at(spot), size * self.radius
        return x - reach, y - reach, x + reach, y + reach

    def _circle(
        self, point: str, size: float, fill: str | None, edge: str | None, thickness: float
    ) -> None:
        box = self._box(self.layout.points[point], size)
        self.pen.ellipse(box, fill, edge, round(thickness * self.radius))

    def _trace(self, paths: Iterable[Sequence[Spot]], color: str, thickness: float) -> None:
        for path in paths:
            self.pen.line(list(map(self._at, path)), color, round(thickness * self.radius), "curve")


def _draw_names(picture: Image.Image, game: Game) -> None:
    pen = ImageDraw.Draw(picture)
    for row, (color, name) in enumerate(zip(Color, (game.white, game.black), strict=True)):
        y, disc = _ROW * (row + 0.75), 8 * _ZOOM
        pen.ellipse((_PAD, y - disc, _PAD + 2 * disc, y + disc), _PIECES[color], _INK, _ZOOM)
        for line in _BOLD.lines(name, _WIDTH * 2 // 3):
            _BOLD.write(pen, _PAD + 3 * disc, y, line, _INK)


def _picture(game: Game, board: _Board, frame: Frame, reason: Sequence[str]) -> Image.Image:
    picture = board.draw(frame)
    pen = ImageDraw.Draw(picture)
    for row, color in enumerate(Color):
        hand = f"{frame.position.in_hand(color)} in hand"
        pen.text((_WIDTH - _PAD, _ROW * (row + 0.75)), hand, _INK, _TEXT.font, "rm")
    texts = [
        (f"Turn {frame.turn} of {len(game.moves)}: {playback.describe_turn(frame)}", _INK),
        (frame.mark.words if frame.mark else "", _REMOVED),
    ]
    if frame.turn == len(game.moves):
        texts += [(playback.describe_ending(game), _INK), *((line, _LINES) for line in reason)]
    lines = [(line, ink) for text, ink in texts for line in _TEXT.lines(text, _WIDTH - 2 * _PAD)]
    for row, (line, ink) in enumerate(lines):
        _TEXT.write(pen, _PAD, _TOP + _WIDTH + _ROW * (row + 0.75), line, ink)
    return picture


def _palette() -> Image.Image:
    """One palette for all pictures, so that nothing flickers: each ink faded into each ground."""
    inks = [_INK, _LINES, _LAST, _MILL, _OLD_MILL, _REMOVED, _BETTER, _TILES[False], MARK_COLOR]
    inks += [*_PIECES.values(), *_TAKEN.values()]
    grounds = [_PAPER, _WOOD, _PIECES[Color.BLACK]]
    shades = dict.fromkeys(
        tuple(
            round(a + (b - a) * step / 6)
            for a, b in zip(*map(ImageColor.getrgb, ends), strict=True)
        )
        for ends in product(grounds, inks)
        for step in range(7)
    )
    palette = Image.new("P", (1, 1))
    palette.putpalette(bytes(chain(ImageColor.getrgb(_TILES[True]), *shades)))
    return palette
