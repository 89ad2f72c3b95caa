"""Where the points and lines of a board lie, and the board in characters and as SVG."""

import cmath
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from mill_engine.catalog import get_variant
from mill_engine.color import Color
from mill_engine.move import Move
from mill_engine.notation import coordinates
from mill_engine.variant import Variant

Spot = tuple[float, float]

_WIDEST = 16  # past this many grid steps, files or ranks without a point are left out
_CURVE_STEPS = 32
_BOWS = (0.6, -0.6, 0.8, -0.8, 0.45, -0.45, 1.2, -1.2, 1.5, -1.5, 2.0, -2.0)
_NOTCH = 0.54  # how far from a star's centre its edges meet, where a tip is at 1
_BRAILLE = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))  # a character's dots, by row
_CROSSINGS = {frozenset("─│"): "┼", frozenset("╱╲"): "╳"}

_Cell = tuple[int, int]  # row from the top, column
# Some characters, and what they show: "white", "black", "line", "source", "removed",
# "marked" or "".
Glyphs = tuple[str, str]

_SIDE = 240  # pixels of a picture's longer side, without its margins
_MARGIN = 26
_LEAST_WIDTH = 290  # which has room for a caption
MARK_COLOR = "#8d8778"  # of the square on a marked point
_WOOD, _INK = "#ecd9b0", "#2b2620"
_FILLS = {Color.WHITE: "#ffffff", Color.BLACK: "#1c2026"}


class LinkPath(NamedTuple):
    """Two neighbours. `path` leads from `one` to `other`, and has two spots if it is straight.

    It is `shaped` if it follows the variant's circle or star.
    """

    one: str
    other: str
    path: tuple[Spot, ...]
    shaped: bool = False

    @property
    def straight(self) -> bool:
        return len(self.path) == 2


@dataclass(frozen=True)
class BoardLayout:
    """x runs to the right, and y upwards.

    Files and ranks lie on whole numbers counted from 0, and so does every point but a star's.
    """

    points: Mapping[str, Spot]
    links: tuple[LinkPath, ...]
    files: Mapping[str, int]
    ranks: Mapping[str, int]
    radius: float  # of a piece

    @property
    def width(self) -> int:
        return max(self.files.values())

    @property
    def height(self) -> int:
        return max(self.ranks.values())

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, bottom, right and top of all that is drawn, pieces and curves included."""
        xs, ys = zip(*(spot for link in self.links for spot in link.path), (0, 0), strict=True)
        return (
            min(-self.radius, *xs),
            min(-self.radius, *ys),
            max(self.width + self.radius, *xs),
            max(self.height + self.radius, *ys),
        )

    def trace(self, mill: Sequence[str]) -> list[tuple[Spot, ...]]:
        """The paths that mark a mill: the board's lines where they join it, else straight ones."""
        paths = [link.path for link in self.links if link.one in mill and link.other in mill]
        if len(paths) >= 2:
            return sorted(paths, key=len)[:2]
        return [tuple(self.points[point] for point in mill)]


def layout(variant: Variant) -> BoardLayout:
    """The variant's board. A line that would run over a third point curves round it instead."""
    pairs = tuple((a, b) for a in variant.points for b in variant.neighbours[a] if a < b)
    return _layout(variant.points, pairs, variant.circle, variant.star)


@lru_cache(maxsize=64)
def _layout(
    names: tuple[str, ...],
    pairs: tuple[tuple[str, str], ...],
    circle: tuple[str, ...],
    star: tuple[str, ...],
) -> BoardLayout:
    grid = {name: coordinates(name) for name in names}
    xs = _axis(x for x, _ in grid.values())
    ys = _axis(y for _, y in grid.values())
    points: dict[str, Spot] = {name: (xs[x], ys[y]) for name, (x, y) in grid.items()}
    if star:  # its tips are all as far out as the nearest
        centre = _centre([points[name] for name in star])
        tips = {name: cmath.polar(complex(*points[name]) - centre) for name in star}
        reach = min([far for far, _ in tips.values() if far])
        even = points | {name: _spot(centre, reach, angle) for name, (_, angle) in tips.items()}
        if min(math.dist(a, b) for a, b in combinations(even.values(), 2)) > 0.5:
            points = even
    closest = min(math.dist(a, b) for a, b in combinations(points.values(), 2))
    span = max(*xs.values(), *ys.values())
    radius = min(0.37 * closest, 0.1 + 0.075 * span)

    def link(one: str, other: str) -> LinkPath:
        for ring, steps, dip in ((circle, _CURVE_STEPS, 1.0), (star, 2, _NOTCH)):
            if one in ring and other in ring:
                centre = _centre([points[name] for name in ring])
                path = _round(centre, points[one], points[other], steps, dip)
                return LinkPath(one, other, path, shaped=True)
        return LinkPath(one, other, _path(points, one, other, radius))

    return BoardLayout(
        points=points,
        links=tuple(link(*pair) for pair in pairs),
        files={name[0]: xs[x] for name, (x, _) in grid.items()},
        ranks={name[1:]: ys[grid[name][1]] for name in sorted(names, key=lambda n: grid[n][1])},
        radius=radius,
    )


def _centre(spots: Sequence[Spot]) -> complex:
    return sum(complex(*spot) for spot in spots) / len(spots)


def _spot(centre: complex, reach: float, angle: float) -> Spot:
    found = centre + cmath.rect(reach, angle)
    return round(found.real, 6), round(found.imag, 6)


def _round(centre: complex, start: Spot, end: Spot, steps: int, dip: float) -> tuple[Spot, ...]:
    """The shorter way round the centre. Between its ends it is `dip` times as far out."""
    (near, angle), (far, last) = (cmath.polar(complex(*spot) - centre) for spot in (start, end))
    turn = math.remainder(last - angle, math.tau)
    shares = (step / steps for step in range(1, steps))
    between = (_spot(centre, dip * (near + t * (far - near)), angle + t * turn) for t in shares)
    return start, *between, end


def _axis(values: Iterable[int]) -> dict[int, int]:
    """The place of each file, or of each rank, that holds a point."""
    used = sorted(set(values))
    if used[-1] - used[0] > _WIDEST:
        return {value: place for place, value in enumerate(used)}
    return {value: value - used[0] for value in used}


def _path(points: Mapping[str, Spot], one: str, other: str, radius: float) -> tuple[Spot, ...]:
    """The straight line if no piece could touch it, else the flattest curve with the most room."""
    start, end = points[one], points[other]
    rest = [spot for name, spot in points.items() if name not in (one, other)]

    def room(bow: float) -> float:
        spots = _arc(start, end, bow, 2 * _CURVE_STEPS)
        return min([1.15 * radius, *(math.dist(a, b) for a in spots for b in rest)])

    if room(0) > radius:
        return start, end
    centre = (sum(x for x, _ in rest) / len(rest), sum(y for _, y in rest) / len(rest))
    left, right = (math.dist(_arc(start, end, bow, 2)[1], centre) for bow in (1, -1))
    outwards = 1 if left >= right else -1
    return _arc(start, end, max((outwards * bow for bow in _BOWS), key=room), _CURVE_STEPS)


def _arc(start: Spot, end: Spot, bow: float, steps: int) -> tuple[Spot, ...]:
    """A parabola whose middle lies `bow` to the left of the straight line."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    scale = 4 * bow / math.hypot(dx, dy)
    return tuple(
        (start[0] + t * (dx - (1 - t) * scale * dy), start[1] + t * (dy + (1 - t) * scale * dx))
        for t in (step / steps for step in range(steps + 1))
    )


def mat_tiles(variant: Variant) -> dict[tuple[int, int], bool]:
    """The 48 tiles of the mat, True for a point; none unless this is Nine Men's Morris's board.

    The mat is the 7×7 grid without its centre. Its other 24 tiles connect points and stay empty.
    """
    if variant.star or variant.neighbours != get_variant("nine-mens-morris").neighbours:
        return {}
    points = set(layout(variant).points.values())
    return {(x, y): (x, y) in points for x in range(7) for y in range(7) if (x, y) != (3, 3)}


def board_rows(
    variant: Variant,
    pieces: Mapping[str, Color],
    marked: Collection[str] = (),
    move: Move | None = None,
    in_mills: Collection[str] = (),
) -> list[list[Glyphs]]:
    """The rows of the drawing, all of one width, with the turn that led here marked."""
    board = layout(variant)
    size = max(board.width, board.height)
    outline = [link.path for link in board.links if link.shaped]
    step = 4 if size <= 2 else 2  # rows to a rank
    if outline and size <= 4:
        step += 2 if variant.star else size > 2
    xs, ys = zip((0, 0), (board.width, board.height), *(s for p in outline for s in p), strict=True)
    left, top = round(-min(xs) * 2 * step), round(max(ys) * step)

    def place(spot: Spot) -> Spot:
        return top - spot[1] * step, left + 2 * step * spot[0] + 1

    def cell(spot: Spot) -> _Cell:
        row, column = place(spot)
        return round(row), round(column)

    canvas = _dotted([list(map(place, path)) for path in outline])
    for link in filter(_drawn, board.links):
        _draw_link(canvas, cell(link.path[0]), cell(link.path[-1]))
    for point, spot in board.points.items():
        row, column = cell(spot)
        signs, kind = _point(point, pieces.get(point), point in marked, move, in_mills)
        for offset, sign in enumerate(signs, -(len(signs) // 2)):
            canvas[row, column + offset] = sign, kind

    last_row, last_column = cell((max(xs), min(ys)))
    columns = range(last_column + 2)
    margin = max(map(len, board.ranks))
    ranks = {cell(spot)[0]: point[1:] for point, spot in board.points.items()}
    files = {cell(spot)[1]: point[0] for point, spot in board.points.items()}
    rows = [
        [(f"{ranks.get(row, ''):>{margin}} ", "")]
        + [canvas.get((row, column), (" ", "")) for column in columns]
        for row in range(last_row + 1)
    ]
    return [*rows, [(" " * (margin + 1) + "".join(files.get(at, " ") for at in columns), "")]]


def _dotted(paths: Iterable[Sequence[Spot]]) -> dict[_Cell, Glyphs]:
    """Paths of rows and columns in Braille characters, which have eight dots to draw with."""
    dots: defaultdict[_Cell, int] = defaultdict(int)
    for path in paths:
        for start, end in pairwise(path):
            steps = math.ceil(max(4 * abs(end[0] - start[0]), 2 * abs(end[1] - start[1]), 1))
            for step in range(steps + 1):
                y, x = (a + (b - a) * step / steps + 0.5 for a, b in zip(start, end, strict=True))
                (row, down), (column, across) = divmod(int(4 * y), 4), divmod(int(2 * x), 2)
                dots[row, column] |= _BRAILLE[down][across]
    return {cell: (chr(0x2800 + found), "line") for cell, found in dots.items()}


def hidden_links(variant: Variant) -> str:
    """A sentence on the lines that characters cannot draw, or nothing if there are none."""
    hidden = (link for link in layout(variant).links if not (link.shaped or _drawn(link)))
    links = [f"{link.one}-{link.other}" for link in hidden]
    return "Also joined: " + ", ".join(links) if links else ""


def board_text(
    variant: Variant, pieces: Mapping[str, Color], marked: Collection[str], caption: str
) -> str:
    drawn = board_rows(variant, pieces, marked)
    rows = ["".join(signs for signs, _ in row).rstrip() for row in drawn]
    return "\n".join([*rows, *filter(None, [hidden_links(variant), caption])])


def _drawn(link: LinkPath) -> bool:
    (x1, y1), (x2, y2) = link.path[0], link.path[-1]
    return link.straight and (x1 == x2 or y1 == y2 or math.isclose(abs(x1 - x2), abs(y1 - y2)))


def _draw_link(canvas: dict[_Cell, Glyphs], start: _Cell, end: _Cell) -> None:
    rows, columns = end[0] - start[0], end[1] - start[1]
    sign = "─" if not rows else "│" if not columns else "╲" if rows * columns > 0 else "╱"
    steps = abs(rows) or abs(columns)
    for step in range(1, steps):
        cell = start[0] + rows * step // steps, start[1] + columns * step // steps
        under = canvas.get(cell, (sign, ""))[0]
        canvas[cell] = _CROSSINGS.get(frozenset((under, sign)), sign), "line"


def _point(
    point: str, piece: Color | None, is_marked: bool, move: Move | None, in_mills: Collection[str]
) -> Glyphs:
    """What stands on a point, in one character or three."""
    if piece:
        left, right = "[]" if move and point == move.target else "==" if point in in_mills else "  "
        return left + piece.name[0] + right, piece.value
    if is_marked:
        return ("x#x", "removed") if move and point == move.removed else (" # ", "marked")
    if move and point == move.source:
        return "( )", "source"
    if move and point == move.removed:
        return " x ", "removed"
    return "·", ""


def board_svg(
    variant: Variant, pieces: Mapping[str, Color], marked: Collection[str], caption: str
) -> str:
    """A notebook's picture. With a background of its own, it suits light and dark pages."""
    from xml.etree.ElementTree import Element, SubElement, tostring

    board = layout(variant)
    left, bottom, right, top = board.bounds
    scale = _SIDE / max(right - left, top - bottom)
    width = max(_LEAST_WIDTH, round((right - left) * scale) + 2 * _MARGIN)
    height = round((top - bottom) * scale) + 3 * _MARGIN
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
    root.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}

    def add(tag: str, text: str = "", **values: float | str) -> None:
        attributes = {key.replace("_", "-"): str(value) for key, value in values.items()}
        SubElement(root, tag, attributes).text = text

    def place(spot: Spot) -> Spot:
        x, y = _MARGIN + (spot[0] - left) * scale, _MARGIN / 2 + (top - spot[1]) * scale
        return round(x + _MARGIN / 4, 1), round(y, 1)

    def write(text: str, x: float, y: float) -> None:
        add("text", text, x=x, y=y, fill=_INK, text_anchor="middle", style="font: 11px sans-serif")

    add("title", f"{variant.title}: {caption}")
    add("rect", width=width, height=height, rx=6, fill=_WOOD)
    for link in board.links:
        path = " ".join(f"{x},{y}" for x, y in map(place, link.path))
        add("polyline", points=path, fill="none", stroke=_INK, stroke_width=1.5)
    for point, spot in board.points.items():
        x, y = place(spot)
        radius, fill = round(board.radius * scale, 1), _INK
        if point in pieces:
            fill = _FILLS[pieces[point]]
        else:
            radius = min(3, radius / 3)
        add("circle", cx=x, cy=y, r=radius, fill=fill, stroke=_INK)
        if point in marked:
            side = round(1.3 * board.radius * scale, 1)
            corner = {"x": round(x - side / 2, 1), "y": round(y - side / 2, 1)}
            add("rect", "", **corner, width=side, height=side, rx=2, fill=MARK_COLOR, stroke=_INK)
    for file, x in board.files.items():
        write(file, place((x, 0))[0], height - 1.7 * _MARGIN)
    for rank, y in board.ranks.items():
        write(rank, _MARGIN / 2 + 2, place((0, y))[1] + 4)
    write(caption, width / 2, height - _MARGIN / 2)
    return tostring(root, encoding="unicode")
