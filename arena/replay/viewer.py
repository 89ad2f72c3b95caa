"""The replay viewer for a browser, and the JSON that its scripts draw.

The scripts know no rule. They get each turn's source, target and removed point, and the mills,
marks, values and sentences that were worked out here.
"""

import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial
from importlib.resources import files
from itertools import pairwise, zip_longest
from typing import Any
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup

from arena.analysis.review import Grader
from arena.records.game import UNSPECIFIED, Game
from arena.records.names import variant_names
from arena.replay import frames as playback
from arena.replay.frames import Course
from mill_common.words import escape_controls, shorten
from mill_engine.color import Color
from mill_engine.drawing import Spot, layout, mat_tiles
from mill_engine.endings import FORFEITS
from mill_engine.position import Position
from mill_engine.variant import Variant, packed, special_rules

_SCRIPTS = ("_board", "_games", "_parts", "_filters", "_graph", "_address", "", "_controls")
Json = dict[str, Any]

_COMMENT_LENGTH = 2000


def markup(data: Json, alone: bool) -> Markup:
    """The viewer of `games_data`. One that is `alone` on its page always has the keys."""
    return Markup(_template("viewer.html").render(data=data, alone=alone, script=script()))


def page(
    games: Sequence[Game], title: str, remark: str = "", mat: bool = False, estimate: bool = False
) -> str:
    """A whole page that needs no other file. With `mat`, boards start out drawn as tiles."""
    viewer = markup(games_data(games, estimate=estimate) | {"mat": mat}, alone=True)
    return _template("viewer_page.html").render(
        viewer=viewer, title=escape_controls(title), remark=remark
    )


@cache
def script() -> Markup:
    """The viewer's scripts as one, which leaves no name behind in the page."""
    folder = files("arena.replay") / "templates"
    sources = [(folder / f"viewer{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS]
    return Markup("\n".join(['(() => {\n"use strict";', *sources, "})();"]))


def pairing_link(one: str, other: str, variant: str | None = None) -> str:
    """The link to the embedded games between two bots, with either colour."""
    return _link(bot=one, against=other, variant=variant)


def bot_link(bot: str, result: str | None = None, variant: str | None = None) -> str:
    """The link to a bot's embedded games. `result` is its own: win, loss, draw or forfeit."""
    return _link(bot=bot, variant=variant, result=result)


@lru_cache(maxsize=4096)
def _link(**wanted: str | None) -> str:
    return "#" + urlencode({key: escape_controls(text) for key, text in wanted.items() if text})


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("arena.replay"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(name)


def games_data(
    games: Sequence[Game],
    captions: Sequence[str] = (),
    estimate: bool = False,
    graded: bool = True,
    grader: Grader | None = None,
) -> Json:
    """A caption says why the game at the same index was chosen, as in "upset".

    `phrases` are the sentences on turns, which all games share; `%` in one is the move.
    """
    unroll = partial(Course, estimate=estimate, graded=graded, grader=grader or Grader())
    # Equal rules may go by two names, and two sources may use one name for different rules.
    variants = {(game.variant.name, game.variant): game.variant for game in games}
    index = {key: number for number, key in enumerate(variants)}
    phrases: dict[str, int] = {}
    return {
        "boards": [board_data(variant) for variant in variants.values()],
        "games": [
            {"key": key, "board": index[game.variant.name, game.variant]}
            | _game(game, caption or "", phrases, unroll)
            for game, key, caption in zip_longest(games, game_keys(games), captions[: len(games)])
        ],
        "phrases": list(phrases),
    }


def game_keys(games: Iterable[Game]) -> list[str]:
    """Each game's id, with `-2`, `-3` where games from several sources share one."""
    seen: Counter[int] = Counter()
    keys = []
    for game in games:
        seen[game.id] += 1
        keys.append(f"{game.id}" if seen[game.id] == 1 else f"{game.id}-{seen[game.id]}")
    return keys


def board_data(variant: Variant) -> Json:
    """A board in SVG's coordinates, where y runs downwards."""
    names = {
        "name": escape_controls(variant.name),
        "title": escape_controls(variant.title),
        "names": variant_names(variant),
    }
    if variant == UNSPECIFIED:
        return names
    board = layout(variant)
    left, bottom, right, top = board.bounds
    return names | {
        "box": [left, -top, right - left, top - bottom],
        "radius": board.radius,
        "points": {name: (x, -y) for name, (x, y) in board.points.items()},
        "rows": [[variant.points[at] for at in rank] for rank in packed(variant).ranks],
        "files": list(board.files.items()),
        "ranks": [(rank, -y) for rank, y in board.ranks.items()],
        "lines": _svg_path(link.path for link in board.links),
        "curves": {
            f"{ends[0]}-{ends[1]}": _svg_path([link.path[::step]])
            for link in board.links
            for ends, step in (((link.one, link.other), 1), ((link.other, link.one), -1))
            if not link.straight
        },
        "mills": [(mill, _svg_path(board.trace(mill))) for mill in variant.mills],
        "tiles": [(x, -y, point) for (x, y), point in mat_tiles(variant).items()],
        "start": position_data(Position.start(variant)),
    }


def position_data(position: Position) -> Json:
    return {
        "pieces": [position.pieces(color) for color in Color],
        "hands": [position.in_hand(color) for color in Color],
        "next": list(Color).index(position.turn),
        "quiet": position.quiet_turns,
    }


def _svg_path(paths: Iterable[Sequence[Spot]]) -> str:
    return "".join(
        "M" + "L".join(f"{round(x, 3):g} {round(-y, 3):g}" for x, y in path) for path in paths
    )


def _game(
    game: Game, caption: str, phrases: dict[str, int], unroll: Callable[[Game], Course]
) -> Json:
    """Empty keys are left out."""
    optional = {
        "event": escape_controls(game.event) if game.event != "?" else "",
        "caption": escape_controls(caption),
        "forfeit": game.termination in FORFEITS,
    }
    if game.has_moves:
        optional |= _turns(unroll(game), phrases)
    else:
        optional["bare"] = escape_controls(playback.describe_bare_result(game))
    return {
        "id": game.id,
        "players": [escape_controls(game.white), escape_controls(game.black)],
        "result": game.result,
        "moves": " ".join(game.moves),
    } | {key: value for key, value in optional.items() if value}


def _turns(course: Course, phrases: dict[str, int]) -> Json:
    """`mills` has the standing mills at each turn that changes them.

    `quiet` has the count of quiet turns where a game from elsewhere played on past a draw rule.
    """
    game, place = course.game, course.game.variant.mills.index
    quiet = enumerate(pairwise([position.quiet_turns for position in course.positions]), 1)
    return {
        "ending": playback.describe_ending(game),
        "comment": escape_controls(shorten(game.comment, _COMMENT_LENGTH), keep="\n"),
        "start": position_data(course.positions[0]) if game.start else None,
        "opening": game.opening_turns,
        "remark": playback.describe_opening(game, course.values[game.opening_turns]),
        "said": _said(course, phrases),
        "mills": {turn: list(map(place, mills)) for turn, mills in course.mills.items()},
        "quiet": {turn: now for turn, (before, now) in quiet if 0 < now <= before},
        "memory": _memory(course.positions) if special_rules(game.variant) else None,
        "marks": {
            turn: (mark.kind, mark.sign, mark.words, str(mark.better))
            for turn, mark in sorted(course.marks.items())
        },
        "notes": {turn: playback.describe_notes(course.frame(turn)) for turn in course.notes},
        "graphs": _graphs(course),
    }


def _said(course: Course, phrases: dict[str, int]) -> list[int]:
    """Most turns are freely chosen and close no mill, and those of one side then read alike."""

    def say(turn: int) -> int:
        return phrases.setdefault(playback.describe_turn(course.frame(turn), "%"), len(phrases))

    turns = range(len(course.positions))
    special = {*turns[: course.game.opening_turns + 1], *course.closing}
    said = [0] * len(turns)
    for side in (0, 1):
        if plain := next((turn for turn in turns[side::2] if turn not in special), 0):
            said[side::2] = [say(plain)] * len(turns[side::2])
    for turn in sorted(special):
        said[turn] = say(turn)
    return said


def _memory(positions: Sequence[Position]) -> dict[int, Json]:
    """What the rules remember, at each turn that changes it. `words` ends the position's text."""
    mills = [tuple(sorted(mill)) for mill in positions[0].variant.mills]
    every: list[Json] = [
        {
            "marked": at.marked,
            "spent": [list(map(mills.index, at.spent_mills(color))) for color in Color],
            "words": str(at).split()[5:],
        }
        for at in positions
    ]
    return {turn: now for turn, now in enumerate(every) if not turn or now != every[turn - 1]}


def _graphs(course: Course) -> list[Json]:
    """Each has White's prospects in every position, from 0 to 100, or None where unknown."""
    graphs = [
        ("estimate", "Estimated value", course.estimates),
        ("exact", "Exact value", course.values),
        *(
            ("own", f"{shorten(escape_controls(name))}'s own score", _own_scores(course, color))
            for color, name in zip(Color, (course.game.white, course.game.black), strict=True)
            if course.notes
        ),
    ]
    return [
        {"kind": kind, "title": title, "values": [v if v is None else round(100 * v) for v in row]}
        for kind, title, row in graphs
        if row.count(None) < len(row)
    ]


def _own_scores(course: Course, color: Color) -> list[float | None]:
    """A bot's scores, each held through the reply to it.

    Scores from 0 to 1 are taken as they are. Any others are squeezed into that range with 0 in
    the middle, so that a huge score for a win does not flatten the rest.
    """
    scores = {
        turn: float(score)
        for turn, notes in course.notes.items()
        if course.positions[turn].turn is not color
        and isinstance(score := notes.get("score"), int | float)
        and abs(score) < 1e300
    }
    if not scores:
        return []
    if not all(0 <= score <= 1 for score in scores.values()):
        usual = statistics.median(abs(score) for score in scores.values() if score)
        scores = {turn: 0.5 + s / (abs(s) + 2 * usual) / 2 for turn, s in scores.items()}
    held = (scores.get(turn, scores.get(turn - 1)) for turn in range(len(course.positions)))
    return [score if score is None or color is Color.WHITE else 1 - score for score in held]
