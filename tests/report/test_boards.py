"""Boards as geometry, as characters and as animations."""

import io
import math

import pytest
from PIL import Image

from arena import Color, Position, Variant
from arena.replay import frames as playback
from arena.replay.gif import animate
from arena.replay.lettering import Lettering
from arena.replay.text import draw_board
from mill_engine.catalog import get_variant
from mill_engine.drawing import hidden_links, layout, mat_tiles
from played import ALL_VARIANTS, USER_VARIANTS, game_of, random_game, short_name

every_variant = pytest.mark.parametrize("name", ALL_VARIANTS, ids=short_name)


@every_variant
def test_each_pair_of_neighbours_has_a_line_that_touches_no_other_piece(name):
    variant = get_variant(name)
    board = layout(variant)
    left, bottom, right, top = board.bounds
    pairs = [(a, b) for a in variant.points for b in variant.neighbours[a] if a < b]
    assert [(link.one, link.other) for link in board.links] == pairs
    for one, other, path, _ in board.links:
        assert (path[0], path[-1]) == (board.points[one], board.points[other])
        (x1, y1), (x2, y2) = path[:2]
        spots = [*path, *((x1 + (x2 - x1) * n / 60, y1 + (y2 - y1) * n / 60) for n in range(60))]
        others = [board.points[point] for point in variant.points if point not in (one, other)]
        assert min(math.dist(a, b) for a in spots for b in others) > board.radius
        assert all(left <= x <= right and bottom <= y <= top for x, y in spots)
    assert all(link.straight != link.shaped for link in board.links) != name.endswith("tangle.toml")


def test_a_sparse_board_is_drawn_compactly():
    variant = Variant.from_dict(
        {"name": "far", "lines": ["a1 a2 w99"], "pieces": 1, "mill": "none"}
    )
    assert layout(variant).points == {"a1": (0, 0), "a2": (0, 1), "w99": (1, 2)}


def test_the_mat_is_for_the_board_of_nine_mens_morris():
    tiles = mat_tiles(get_variant("lasker"))
    assert (len(tiles), sum(tiles.values()), (3, 3) in tiles) == (48, 24, False)
    assert (tiles[0, 0], tiles[1, 0]) == (True, False)
    assert not mat_tiles(get_variant("twelve-mens-morris"))


def test_characters_mark_the_move_the_mill_and_the_removal():
    frame = playback.frames(game_of("6mm:pieces=3", "a5 b2 c5 c2 e3 d3 e3-e5xd3"))[-1]
    lines = draw_board(frame.position, frame.move, frame.closed[0])
    assert [line.plain.rstrip() for line in lines] == [
        "5 =W=─────=W=─────[W]",
        "   │       │       │",
        "4  │   ·───·───·   │",
        "   │   │       │   │",
        "3  ·───·       x ─( )",
        "   │   │       │   │",
        "2  │   B ─ B ──·   │",
        "   │       │       │",
        "1  ·───────·───────·",
        "   a   b   c   d   e",
    ]


@every_variant
def test_characters_put_each_piece_at_its_file_and_rank(name):
    frames = playback.frames(random_game(name, 1))
    position = frames[len(frames) // 2].position
    *rows, files = (line.plain for line in draw_board(position))
    for color, sign in zip(Color, "WB", strict=True):
        assert position.pieces(color) == tuple(
            sorted(
                files[column] + row.split()[0]
                for row in rows
                for column in range(len(row))
                if row[column] == sign
            )
        )


def test_lines_that_characters_cannot_draw_are_listed():
    assert hidden_links(Position.start("12mm").variant) == ""
    listed = hidden_links(Position.start(USER_VARIANTS[-1]).variant)
    assert listed == "Also joined: b10-d11, b11-b9, b9-d11, b9-d9, e11-e9"


def test_a_game_from_elsewhere_plays_on_past_our_draw_rules():
    moves = "a1 c3 a2 c2 b1 b3" + " a2-b2 c2-c1 b2-a2 c1-c2" * 4
    game = game_of("mlynek", moves, result="1/2-1/2", termination="agreement")
    assert playback.frames(game)[-1].turn == 22
    assert playback.describe_ending(game) == "Draw: the players agreed."


@every_variant
def test_an_animation_has_a_picture_for_each_turn(name):
    moves = random_game(name, 2).moves[:4]
    assert Image.open(io.BytesIO(animate(game_of(name, moves)))).n_frames == len(moves) + 1


def test_an_animation_shows_pieces_come_and_go():
    picture = Image.open(io.BytesIO(animate(game_of("morris", "g7 a1 a7 b4 d7xa1 d2"))))
    a1, g7 = (62 + 8, 483 - 8), (418 + 8, 127 - 8)
    seen = []
    for turn in (0, 2, 6):
        picture.seek(turn)
        brightness = [picture.convert("L").getpixel(spot) for spot in (a1, g7)]
        seen.append(["B" if value < 60 else "W" if value > 245 else "." for value in brightness])
    assert seen == [[".", "."], ["B", "W"], [".", "W"]]
    assert picture.info["duration"] > 2000


def test_a_game_with_no_turn_is_one_picture():
    game = game_of("morris", "", result="0-1", termination="timeout", white="名\n" * 500)
    assert Image.open(io.BytesIO(animate(game, mat=True))).n_frames == 1


def test_an_animation_gives_a_forfeits_reason_under_the_last_picture_alone():
    game = game_of("morris", "a1", result="1-0", termination="crash", comment="ValueError " * 40)
    picture = Image.open(io.BytesIO(animate(game)))
    darkest = []
    for turn in (0, 1):
        picture.seek(turn)
        darkest.append(picture.convert("L").crop((0, 630, 480, picture.height)).getextrema()[0])
    assert darkest[0] > 250
    assert darkest[1] < 100


def test_a_letter_that_no_font_has_is_spelled_by_its_number():
    assert Lettering(14).lines("Łódź \U0010fffd", 500) == ["Łódź \\U0010fffd"]
    assert Lettering(14).lines("one two three four five six", 70, 2) == ["one two", "three fo…"]
