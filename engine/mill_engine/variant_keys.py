"""The keys of a variant file, and the reading of each as people type it."""

import re
import unicodedata
from collections.abc import Mapping
from itertools import combinations
from typing import Any

from mill_common.errors import WrongTypeError
from mill_common.words import did_you_mean, shorten
from mill_engine import rules
from mill_engine.errors import MalformedMoveError, VariantError
from mill_engine.move import Move
from mill_engine.notation import coordinates

LAST_RESORT = "last-resort"

# The keys that can also be overridden after a colon. `pieces` has no default.
SWITCHES: dict[str, Any] = {
    "pieces": 0,
    "mill": "remove",
    "flying": False,
    "slide_while_placing": False,
    "full_board_draws": False,
    "repetitions": 3,
    "quiet_limit": 100,
    "remove_from_mills": LAST_RESORT,
    "marks": False,
    "one_time_mills": False,
    "bar_mill_return": False,
    "endgame_quiet_limit": 0,
}
_LIMITS = ("homes", "enter_beside_opponent", "barred_first_turns")
SHAPES = ("circle", "star")  # these bear only on how the board is drawn
KEYS = (
    "name", "title", "description", "aliases", "points", "lines", "mills", "start",
    *SWITCHES, *_LIMITS, *SHAPES,
)  # fmt: skip
TRUTH_WORDS = dict.fromkeys(("true", "yes", "on", "1"), True)
TRUTH_WORDS |= dict.fromkeys(("false", "no", "off", "0"), False)
MAX_NAME = 64
MAX_DESCRIPTION = 1000


def spell_key(key: str) -> str:
    """`Quiet-Limit` as `quiet_limit`."""
    return re.sub(r"[\s\u2010-\u2015-]+", "_", _word(key))


def _word(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().lower()


def mistake(key: str, problem: str) -> VariantError:
    return VariantError(f'"{key}" {problem}')


def known_keys(given: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise WrongTypeError.of("a variant's rules are a dict", given)
    data: dict[str, Any] = {}
    for written, value in given.items():
        key = spell_key(str(written))
        if key not in KEYS:
            hint = did_you_mean(key, KEYS) or f"; the keys are {', '.join(KEYS)}"
            raise VariantError(f'unknown key "{shorten(str(written))}"{hint}')
        if key in data:
            raise mistake(key, "is given twice")
        data[key] = value
    for key in ("name", "lines", "pieces"):
        if key not in data:
            raise mistake(key, "is missing")
    return SWITCHES | data


def read_text(data: Mapping[str, Any], key: str, limit: int) -> str:
    value = data.get(key, "")
    if not isinstance(value, str) or len(value) > limit:
        raise mistake(key, f"must be text in quotes, of up to {limit} characters")
    return " ".join(unicodedata.normalize("NFC", value).split())


def read_choice(data: Mapping[str, Any], key: str) -> str:
    """`Last resort` as `last-resort`."""
    return spell_key(read_text(data, key, MAX_NAME)).replace("_", "-")


def read_number(data: Mapping[str, Any], key: str, low: int, high: int) -> int:
    value = data[key]
    if isinstance(value, str) and re.fullmatch("[0-9]{1,9}", value.strip()):
        value = int(value)
    if type(value) is not int or not low <= value <= high:
        raise mistake(key, f"must be a whole number from {low} to {high}")
    return value


def read_flag(data: Mapping[str, Any], key: str) -> bool:
    value = data[key]
    word = _word(str(value)) if isinstance(value, str | bool) or value in (0, 1) else ""
    if word not in TRUTH_WORDS:
        raise mistake(key, "must be true or false")
    return TRUTH_WORDS[word]


def read_aliases(data: Mapping[str, Any]) -> tuple[str, ...]:
    value = data.get("aliases", ())
    if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
        raise mistake("aliases", "must be a list of names")
    return tuple(value)


def _points(key: str, value: Any) -> tuple[str, ...]:
    """Points given as a list, or as one string with spaces, commas or dashes between them."""
    if isinstance(value, str):
        value = [word for word in re.split(r"[\s,;\u2010-\u2015-]+", value) if word]
    if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
        raise mistake(key, 'must hold points, as in "a1 b1 c1" or ["a1", "b1", "c1"]')
    points = tuple(map(_word, value))
    for point in points:
        if not re.fullmatch("[a-w][1-9][0-9]?", point):  # x marks a removal
            raise mistake(
                key, f'holds "{shorten(point)}"; a point is a file a to w and a rank 1 to 99'
            )
    return points


def read_groups(data: Mapping[str, Any], key: str) -> tuple[tuple[str, ...], ...]:
    if not isinstance(data[key], list | tuple):
        raise mistake(key, 'must be a list, as in ["a1 b1 c1", "a1 a2 a3"]')
    groups = tuple(_points(key, item) for item in data[key])
    for group in groups:
        ring = len(group) > 3 and group[0] == group[-1]
        if len(group) < 2 or len(set(group)) != len(group) - ring:
            raise mistake(
                key, f'holds "{shorten(" ".join(group))}", which needs two or more different points'
            )
    return groups


def read_board_points(
    data: Mapping[str, Any], lines: tuple[tuple[str, ...], ...]
) -> tuple[str, ...]:
    on_lines = {point for line in lines for point in line}
    key = "points" if "points" in data else "lines"
    points = _points(key, data[key]) if key == "points" else tuple(on_lines)
    if len(set(points)) != len(points):
        twice = next(point for point in points if points.count(point) > 1)
        raise mistake("points", f"holds {twice} twice")
    if not 2 <= len(points) <= rules.MAX_POINTS:
        raise mistake(key, f"has {len(points)} points, and a board has 2 to {rules.MAX_POINTS}")
    if stray := on_lines.difference(points):
        raise mistake("lines", f'holds {min(stray)}, which is not in "points"')
    return tuple(sorted(points))


def read_mills(
    data: Mapping[str, Any], lines: tuple[tuple[str, ...], ...], points: tuple[str, ...]
) -> tuple[tuple[str, ...], ...]:
    """The mills as given, or else every three points that follow each other on a line."""
    if "mills" in data:
        mills = read_groups(data, "mills")
    else:
        mills = tuple(line[at : at + 3] for line in lines for at in range(len(line) - 2))
    for mill in mills:
        if len(mill) != 3 or not set(mill).issubset(points):
            raise mistake(
                "mills",
                f'holds "{shorten(" ".join(mill))}", which is not three points of the board',
            )
    distinct = tuple({frozenset(mill): mill for mill in mills}.values())
    if len(distinct) > rules.MAX_MILLS:
        raise mistake("mills", f"has {len(distinct)} mills, and the limit is {rules.MAX_MILLS}")
    return distinct


def read_some_points(data: Mapping[str, Any], key: str, points: tuple[str, ...]) -> tuple[str, ...]:
    return _on_board(key, data.get(key, ()), points)


def _on_board(key: str, value: Any, points: tuple[str, ...]) -> tuple[str, ...]:
    found = set(_points(key, value))
    if stray := found.difference(points):
        raise mistake(key, f"holds {min(stray)}, which is not a point of the board")
    return tuple(sorted(found))


def read_homes(data: Mapping[str, Any], points: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    given = data.get("homes", ())
    if not isinstance(given, list | tuple) or len(given) not in (0, 2):
        raise mistake("homes", 'must be White\'s points and Black\'s, as in ["a1 b1", "a3 b3"]')
    homes = tuple(_on_board("homes", home, points) for home in given)
    if homes and (shared := set(homes[0]).intersection(homes[1])):
        raise mistake("homes", f"gives {min(shared)} to both sides")
    return homes if any(homes) else ()


def read_turns(data: Mapping[str, Any], key: str, points: tuple[str, ...]) -> tuple[str, ...]:
    given = data.get(key, ())
    if isinstance(given, str):
        given = given.replace(",", " ").split()
    if not isinstance(given, list | tuple) or not all(isinstance(item, str) for item in given):
        raise mistake(key, 'must be a list of turns, as in ["b2", "a3-b2"]')
    try:
        turns = {Move.parse(re.sub(r"\s*[\u2010-\u2015-]\s*", "-", _word(it))) for it in given}
    except MalformedMoveError as error:
        raise mistake(key, f"is wrong: {error}") from None
    for turn in sorted(turns):
        if turn.removed:
            raise mistake(key, f"holds {turn}; give a placement or a step without its removal")
        _on_board(key, [turn.source or turn.target, turn.target], points)
    return tuple(sorted(map(str, turns)))


def read_shape(data: Mapping[str, Any], key: str, points: tuple[str, ...]) -> tuple[str, ...]:
    found = read_some_points(data, key, points)
    spots = [complex(*coordinates(point)) for point in found]
    bends = (((b - a).conjugate() * (c - a)).imag for a, b, c in combinations(spots, 3))
    if found and (not any(bends) or sum(spots) / len(spots) in spots):
        raise mistake(key, "needs three points or more that lie round a centre")
    return found
