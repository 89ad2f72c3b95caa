"""A variant, which is a board and its rule switches, and the checks of a variant file's keys.

A variant is data, and has no code of its own.
"""

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from types import MappingProxyType
from typing import Any

from mill_common.errors import WrongTypeError
from mill_common.words import did_you_mean, shorten
from mill_engine import notation, rules
from mill_engine.color import REASONS, Color
from mill_engine.errors import PositionError, VariantError
from mill_engine.move import Codec
from mill_engine.notation import coordinates as coordinates
from mill_engine.rules import Rules

# Stored rules and fingerprints leave this value of `remove_from_mills` out: it was the only one.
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
}
KEYS = ("name", "title", "description", "aliases", "points", "lines", "mills", "start", *SWITCHES)
TRUTH_WORDS = dict.fromkeys(("true", "yes", "on", "1"), True)
TRUTH_WORDS |= dict.fromkeys(("false", "no", "off", "0"), False)
_MAX_NAME = 64
_MAX_DESCRIPTION = 1000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Variant:
    """Immutable. Two variants are equal when their rules are, whatever they are called."""

    name: str  # with any overrides, as in `mlynek:repetitions=0`
    title: str
    description: str
    aliases: tuple[str, ...]
    points: tuple[str, ...]  # sorted
    lines: tuple[tuple[str, ...], ...]  # points that follow each other on a line are neighbours
    mills: tuple[tuple[str, ...], ...]  # three points each
    pieces: int
    mill: str  # what closing one does: "none", "remove" or "win"
    remove_from_mills: str = LAST_RESORT  # or "always", or "never"
    flying: bool
    slide_while_placing: bool
    full_board_draws: bool
    repetitions: int
    quiet_limit: int
    start: str  # a position as text, or "" for the empty board

    @staticmethod
    def from_dict(given: Mapping[str, Any]) -> "Variant":
        """Checks the keys of a variant file. A mistake raises a VariantError that names the key."""
        data = _known_keys(given)
        name = _text(data, "name", 4 * _MAX_NAME)
        if not re.fullmatch(rf"\w[\w .'’-]{{0,{_MAX_NAME - 1}}}(:[a-z0-9_=,-]+)?", name):
            raise _mistake("name", f"is up to {_MAX_NAME} letters, digits, spaces and dashes")
        lines = _groups(data, "lines")
        points = _board_points(data, lines)
        variant = Variant(
            name=name,
            title=_text(data, "title", 4 * _MAX_NAME) or name,
            description=_text(data, "description", _MAX_DESCRIPTION),
            aliases=_aliases(data),
            points=points,
            lines=lines,
            mills=_mills(data, lines, points),
            pieces=_number(data, "pieces", 1, rules.MAX_PIECES),
            mill=_choice(data, "mill"),
            remove_from_mills=_choice(data, "remove_from_mills"),
            flying=_flag(data, "flying"),
            slide_while_placing=_flag(data, "slide_while_placing"),
            full_board_draws=_flag(data, "full_board_draws"),
            repetitions=_number(data, "repetitions", 0, rules.MAX_REPETITIONS),
            quiet_limit=_number(data, "quiet_limit", 0, rules.MAX_QUIET),
            start=_text(data, "start", 4 * _MAX_NAME).replace("…", "..."),
        )
        _check_rules(variant)
        _check_start(variant)
        return variant

    def to_dict(self) -> dict[str, Any]:
        """The full rules, as `from_dict` reads them."""
        data = asdict(self)
        if self.remove_from_mills == LAST_RESORT:
            del data["remove_from_mills"]
        return data

    @cached_property
    def neighbours(self) -> Mapping[str, tuple[str, ...]]:
        """For each point, the sorted points that a piece can slide to from there."""
        found: dict[str, set[str]] = {point: set() for point in self.points}
        for line in self.lines:
            for one, other in pairwise(line):
                found[one].add(other)
                found[other].add(one)
        return MappingProxyType({point: tuple(sorted(near)) for point, near in found.items()})

    @property
    def neighbors(self) -> Mapping[str, tuple[str, ...]]:
        """`neighbours`, as it is spelled in America."""
        return self.neighbours

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all the rules, and of nothing else."""
        hashed = (self._packed.board_fingerprint, self.repetitions, self.quiet_limit)
        return hashlib.sha256(repr(hashed).encode()).hexdigest()

    @cached_property
    def _packed(self) -> "PackedVariant":
        return PackedVariant(self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Variant):
            return NotImplemented
        return self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<Variant {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (tuple(self.to_dict().items()),)


@lru_cache(maxsize=64)
def _restore(items: tuple[tuple[str, Any], ...]) -> Variant:
    """Unpickles to one shared object, so that its tables are built once per process."""
    return Variant(**dict(items))


class PackedVariant:
    """A variant in the engine's own terms: sets of points as bits, and moves as numbers.

    This is the engine's inner interface, for the code of this project. `packed` gives it.
    """

    def __init__(self, variant: Variant) -> None:
        self._variant = variant
        self.codec = Codec(variant.points)
        self.ranks = notation.ranks(variant.points)

    @cached_property
    def rules(self) -> Rules:
        variant, index = self._variant, self._variant.points.index
        return Rules(
            [sum(1 << index(near) for near in variant.neighbours[at]) for at in variant.points],
            [tuple(map(index, mill)) for mill in variant.mills],
            mill=variant.mill,
            remove_from_mills=variant.remove_from_mills,
            flying=variant.flying,
            slide_while_placing=variant.slide_while_placing,
            full_board_draws=variant.full_board_draws,
            repetitions=variant.repetitions,
            quiet_limit=variant.quiet_limit or rules.MAX_QUIET,
        )

    @cached_property
    def start(self) -> notation.State:
        variant = self._variant
        if variant.start:
            return self.read(variant.start)
        return 0, 0, variant.pieces, variant.pieces, 0, 0

    @cached_property
    def board_fingerprint(self) -> str:
        """A hash of the rules without our two draw rules."""
        it = self._variant
        switches = [it.pieces, it.mill, it.flying, it.slide_while_placing, it.full_board_draws]
        if it.remove_from_mills != LAST_RESORT:
            switches.append(it.remove_from_mills)
        mills = sorted(sorted(mill) for mill in it.mills)
        hashed = (sorted(it.neighbours.items()), mills, tuple(switches), self.start)
        return hashlib.sha256(repr(hashed).encode()).hexdigest()

    def read(self, text: str) -> notation.State:
        """The state for a position's text or FEN. Refuses what no game could hold."""
        if not isinstance(text, str):
            raise WrongTypeError.of("a position is read from text", text)
        variant = self._variant
        try:
            if notation.is_fen(text):
                state = notation.read_fen(variant.points, text)
            else:
                state = notation.read_state(variant.points, variant.pieces, text)
            self._check(state)
        except PositionError as error:
            raise PositionError(f'"{shorten(text)}" is no position of {variant}: {error}') from None
        return state

    def _check(self, state: notation.State) -> None:
        variant = self._variant
        white, black, white_hand, black_hand, side, quiet = notation.swap_for_black(state)
        if quiet > rules.MAX_QUIET:
            raise PositionError(f"the quiet count is at most {rules.MAX_QUIET}")
        totals = white.bit_count() + white_hand, black.bit_count() + black_hand
        for index, (color, total) in enumerate(zip(Color, totals, strict=True)):
            if total > variant.pieces:
                raise PositionError(f"{color} has {total} pieces, and a side has {variant.pieces}")
            if variant.mill == "remove" and index != side and total < 3:
                raise PositionError(
                    f"{color} has fewer than three pieces, so the game ended earlier"
                )
        own = set(notation.names(variant.points, state[0]))
        if variant.mill == "win" and any(own.issuperset(mill) for mill in variant.mills):
            raise PositionError("the side to move has a mill, so the game ended earlier")


def packed(variant: Variant) -> PackedVariant:
    return variant._packed


def spell_key(key: str) -> str:
    """`Quiet-Limit` as `quiet_limit`."""
    return re.sub(r"[\s\u2010-\u2015-]+", "_", _word(key))


def _word(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().lower()


def _mistake(key: str, problem: str) -> VariantError:
    return VariantError(f'"{key}" {problem}')


def _known_keys(given: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise WrongTypeError.of("a variant's rules are a dict", given)
    data: dict[str, Any] = {}
    for written, value in given.items():
        key = spell_key(str(written))
        if key not in KEYS:
            hint = did_you_mean(key, KEYS) or f"; the keys are {', '.join(KEYS)}"
            raise VariantError(f'unknown key "{shorten(str(written))}"{hint}')
        if key in data:
            raise _mistake(key, "is given twice")
        data[key] = value
    for key in ("name", "lines", "pieces"):
        if key not in data:
            raise _mistake(key, "is missing")
    return SWITCHES | data


def _text(data: Mapping[str, Any], key: str, limit: int) -> str:
    value = data.get(key, "")
    if not isinstance(value, str) or len(value) > limit:
        raise _mistake(key, f"must be text in quotes, of up to {limit} characters")
    return " ".join(unicodedata.normalize("NFC", value).split())


def _choice(data: Mapping[str, Any], key: str) -> str:
    """`Last resort` as `last-resort`."""
    return spell_key(_text(data, key, _MAX_NAME)).replace("_", "-")


def _number(data: Mapping[str, Any], key: str, low: int, high: int) -> int:
    value = data[key]
    if isinstance(value, str) and re.fullmatch("[0-9]{1,9}", value.strip()):
        value = int(value)
    if type(value) is not int or not low <= value <= high:
        raise _mistake(key, f"must be a whole number from {low} to {high}")
    return value


def _flag(data: Mapping[str, Any], key: str) -> bool:
    value = data[key]
    word = _word(str(value)) if isinstance(value, str | bool) or value in (0, 1) else ""
    if word not in TRUTH_WORDS:
        raise _mistake(key, "must be true or false")
    return TRUTH_WORDS[word]


def _aliases(data: Mapping[str, Any]) -> tuple[str, ...]:
    value = data.get("aliases", ())
    if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
        raise _mistake("aliases", "must be a list of names")
    return tuple(value)


def _points(key: str, value: Any) -> tuple[str, ...]:
    """Points given as a list, or as one string with spaces, commas or dashes between them."""
    if isinstance(value, str):
        value = [word for word in re.split(r"[\s,;\u2010-\u2015-]+", value) if word]
    if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
        raise _mistake(key, 'must hold points, as in "a1 b1 c1" or ["a1", "b1", "c1"]')
    points = tuple(map(_word, value))
    for point in points:
        if not re.fullmatch("[a-w][1-9][0-9]?", point):  # x marks a removal
            raise _mistake(
                key, f'holds "{shorten(point)}"; a point is a file a to w and a rank 1 to 99'
            )
    return points


def _groups(data: Mapping[str, Any], key: str) -> tuple[tuple[str, ...], ...]:
    if not isinstance(data[key], list | tuple):
        raise _mistake(key, 'must be a list, as in ["a1 b1 c1", "a1 a2 a3"]')
    groups = tuple(_points(key, item) for item in data[key])
    for group in groups:
        ring = len(group) > 3 and group[0] == group[-1]
        if len(group) < 2 or len(set(group)) != len(group) - ring:
            raise _mistake(
                key, f'holds "{shorten(" ".join(group))}", which needs two or more different points'
            )
    return groups


def _board_points(data: Mapping[str, Any], lines: tuple[tuple[str, ...], ...]) -> tuple[str, ...]:
    on_lines = {point for line in lines for point in line}
    key = "points" if "points" in data else "lines"
    points = _points(key, data[key]) if key == "points" else tuple(on_lines)
    if len(set(points)) != len(points):
        twice = next(point for point in points if points.count(point) > 1)
        raise _mistake("points", f"holds {twice} twice")
    if not 2 <= len(points) <= rules.MAX_POINTS:
        raise _mistake(key, f"has {len(points)} points, and a board has 2 to {rules.MAX_POINTS}")
    if stray := on_lines.difference(points):
        raise _mistake("lines", f'holds {min(stray)}, which is not in "points"')
    return tuple(sorted(points))


def _mills(
    data: Mapping[str, Any], lines: tuple[tuple[str, ...], ...], points: tuple[str, ...]
) -> tuple[tuple[str, ...], ...]:
    """The mills as given, or else every three points that follow each other on a line."""
    if "mills" in data:
        mills = _groups(data, "mills")
    else:
        mills = tuple(line[at : at + 3] for line in lines for at in range(len(line) - 2))
    for mill in mills:
        if len(mill) != 3 or not set(mill).issubset(points):
            raise _mistake(
                "mills",
                f'holds "{shorten(" ".join(mill))}", which is not three points of the board',
            )
    distinct = tuple({frozenset(mill): mill for mill in mills}.values())
    if len(distinct) > rules.MAX_MILLS:
        raise _mistake("mills", f"has {len(distinct)} mills, and the limit is {rules.MAX_MILLS}")
    return distinct


def _check_rules(variant: Variant) -> None:
    links = sum(map(len, variant.neighbours.values())) // 2
    if links > rules.MAX_LINKS:
        raise _mistake("lines", f"joins {links} pairs of points; the limit is {rules.MAX_LINKS}")
    if variant.mill not in ("none", "remove", "win"):
        raise _mistake("mill", 'must be "none", "remove" or "win"')
    if variant.mill != "none" and not variant.mills:
        raise _mistake("mill", f'is "{variant.mill}", but the board has no mill; set it to "none"')
    if variant.remove_from_mills not in (LAST_RESORT, "always", "never"):
        raise _mistake("remove_from_mills", 'must be "last-resort", "always" or "never"')
    if variant.remove_from_mills != LAST_RESORT and variant.mill != "remove":
        raise _mistake("remove_from_mills", 'has no effect unless "mill" is "remove"')
    if variant.mill == "remove" and variant.pieces < 3:
        raise _mistake("pieces", "must be at least 3 where a mill removes a piece")
    if variant.repetitions == 1:
        raise _mistake("repetitions", "must be at least 2, or 0 to turn the rule off")
    if not variant.repetitions and not variant.quiet_limit:
        raise _mistake("quiet_limit", 'and "repetitions" are both 0, so a game might never end')


def _check_start(variant: Variant) -> None:
    try:
        own, opp, hand, _, side, quiet = packed(variant).start
    except PositionError as error:
        raise _mistake("start", f"is wrong: {error}") from None
    if side:
        raise _mistake("start", "must have w to move: White is whoever starts")
    if ending := packed(variant).rules.ending_at(own, opp, hand, quiet):
        raise _mistake("start", f"is a finished game ({REASONS[ending]})")
