"""A position as text and as a notebook's picture."""

import math
from xml.etree import ElementTree

import pytest

from arena import Color, Position, Variant
from duels import after, random_positions
from mill_engine.catalog import get_variant
from mill_engine.drawing import layout
from played import ALL_VARIANTS, short_name

DRAWN = """\
3  W ──────·───────·
   │       │       │
   │       │       │
   │       │       │
2  ·────── B ──────·
   │       │       │
   │       │       │
   │       │       │
1  ·───────·────── W
   a       b       c
Black to move. In hand: White 1, Black 2."""


def test_a_position_is_drawn_with_its_turn_and_hands():
    assert after("mlynek", "a3 b2 c1").draw() == DRAWN


def test_a_finished_game_is_drawn_with_its_end():
    assert after("achi", "a1 b1 a2 b2 a3").draw().endswith("\nWhite has won (mill).")
    assert Position.parse("mlynek", "WWB/.B./W.B w 0 0 100").draw().endswith("(quiet-limit).")


@pytest.mark.parametrize("variant", ALL_VARIANTS, ids=short_name)
def test_the_picture_has_every_point_and_piece_within_its_frame(variant):
    *_, position = random_positions(variant, 1)
    picture = ElementTree.fromstring(position._repr_svg_())
    circles = picture.findall("{*}circle")
    assert len(circles) == len(position.variant.points)
    for color, fill in zip(Color, ("#ffffff", "#1c2026"), strict=True):
        assert sum(it.get("fill") == fill for it in circles) == len(position.pieces(color))
    for circle in circles:
        x, y, radius = (float(circle.get(key)) for key in ("cx", "cy", "r"))
        assert radius < x < float(picture.get("width")) - radius
        assert radius < y < float(picture.get("height")) - radius


def test_a_title_stays_text_in_the_picture():
    rules = Position.start("mlynek").variant.to_dict() | {"title": "<script>&"}
    picture = ElementTree.fromstring(Position.start(Variant.from_dict(rules))._repr_svg_())
    assert picture.find("{*}title").text.startswith("<script>&: White to move.")


@pytest.mark.parametrize(("name", "centre"), [("umul-gonu", "b2"), ("pat-gonu", "c3")])
def test_a_circle_is_round(name, centre):
    board = layout(get_variant(name))
    spots = [spot for link in board.links if link.shaped for spot in link.path]
    assert len(spots) > 90
    assert len({round(math.dist(spot, board.points[centre]), 3) for spot in spots}) == 1


def test_a_star_has_even_tips_and_notches_between_them():
    board = layout(get_variant("mu-torere"))
    edges = [link.path for link in board.links if link.shaped]
    reach = {tuple(round(math.dist(spot, board.points["b2"]), 2) for spot in it) for it in edges}
    assert (len(edges), reach) == (8, {(1, 0.54, 1)})
    assert "Also joined" not in Position.start("mu-torere").draw()


def test_a_marked_point_shows_in_text_and_in_a_notebook():
    plain = "W../.../.../WB..../.../.../W.. b 9 10 0"
    bare, marked = (Position.parse("cham-gonu", it) for it in (plain, plain.replace(".", "X", 1)))
    assert (bare.draw().count("#"), marked.draw().count("#")) == (0, 1)
    assert marked._repr_svg_().count("<rect") == bare._repr_svg_().count("<rect") + 1
